# %% [markdown]
# # 2b. Several parameters at once
#
# **You weigh a bowl, pour in some flour, and weigh it again. How well do you know the weight
# of the flour?**
#
# **Needs:** lessons 1, 1b and 2.
#
# **Exercises:** the track has none for this lesson.
#
# Less well than you know the bowl's, for a mistake about the bowl becomes a mistake about the
# flour. Nearly every useful model has several parameters, and their estimates lean on one
# another in this way. This lesson turns the slope into a vector, and the curvature and the
# variance into matrices. The rest of the book uses all three.
#
# ## A bowl of flour
#
# Let the bowl weigh $a$ grams, and the flour $b$. The scales add independent normal noise to
# each reading, with a standard deviation of 1 gram. They read $x_1 = 300$ for the bowl, and
# $x_2 = 800$ for both. By lesson 1, with $\sigma = 1$ and without the constant,
#
# $$
# \begin{aligned}
# \ell(a, b) = {}& -\tfrac12 (x_1 - a)^2 \\
# & -\tfrac12 (x_2 - a - b)^2.
# \end{aligned}
# $$
#
# Both squares vanish at $\hat a = x_1 = 300$ and $\hat b = x_2 - x_1 = 500$, so that is the
# MLE. Here are the contours of $\ell$. Beside them are the estimates from 500 simulated
# repeats of the experiment, in a world where 300 and 500 are the truth.

# %%
import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle
from scratchmle.distributions import Gamma, Normal


def loglik(a, b):
    return -((300 - a) ** 2) / 2 - (800 - a - b) ** 2 / 2


rng = np.random.default_rng(3)
bowl, both = rng.normal(300, 1, 20_000), rng.normal(800, 1, 20_000)
repeats = np.array([bowl, both - bowl])  # â and b̂, from each simulated experiment

_, (left, right) = plt.subplots(
    1, 2, figsize=(6.4, 4.2), sharex=True, sharey=True, layout="constrained"
)
left, right = mle.plot.axes(left), mle.plot.axes(right)
a, b = np.meshgrid(np.linspace(296, 304, 101), np.linspace(495, 505, 101))
levels = [-4.5, -2, -0.5]
left.clabel(left.contour(a, b, loglik(a, b), levels, colors="C0", linestyles="-"))
left.plot(300, 500, "ko")
left.set(title="ℓ, from one experiment", xlabel="bowl a", ylabel="flour b")
right.plot(*repeats[:, :500], ".", markersize=3)
right.set(title="500 pairs of estimates", xlabel="bowl a")
course.show("02b_bowl")

# %% [markdown]
# The hill is a tilted ridge: a heavier bowl with less flour explains the second reading just
# as well. And the cloud of estimates has the same tilt and the same shape. As in lesson 1b,
# one sample's likelihood shows how the estimates of other samples would scatter. We shall
# describe first the cloud and then the hill, each by a matrix.
#
# ## The cloud: a covariance matrix
#
# Stack the $k$ parameters in a column, $\theta = (\theta_1, \dots, \theta_k)^\top$, where
# $\top$ means transpose. The *covariance matrix* $V$ of the estimates is the $k \times k$
# table of lesson 2's covariances:
#
# $$
# V_{jm} = \operatorname{Cov}(\hat\theta_j, \hat\theta_m).
# $$
#
# A variable's covariance with itself is its variance, so **the standard errors are the square
# roots of the diagonal**. A covariance divided by both standard errors is a *correlation*,
# which has no units and lies between −1 and 1.
#
# **By hand.** $\hat a = x_1$ has variance 1. $\hat b = x_2 - x_1$ has variance $1 + 1 = 2$,
# because the readings are independent. A covariance splits over a difference, as an
# expectation does, so that of $x_1$ with $x_2 - x_1$ is
# $\operatorname{Cov}(x_1, x_2) - \operatorname{Cov}(x_1, x_1) = 0 - 1$. So
#
# $$
# V = \begin{pmatrix} 1 & -1 \\ -1 & 2 \end{pmatrix}.
# $$
#
# That answers the opening question: the flour has a standard error of $\sqrt2 = 1.41$ grams.
# The correlation is $-1/\sqrt2 = -0.71$.
#
# The entries off the diagonal matter whenever estimates are combined. Take a weighted sum,
# $c^\top\hat\theta = \sum_j (c_j \hat\theta_j)$. With $u_j = \hat\theta_j - E[\hat\theta_j]$,
# its variance is the mean of the square of $\sum_j (c_j u_j)$. Expanding that square gives a
# term $c_j c_m u_j u_m$ for each pair, and the mean of $u_j u_m$ is their covariance,
# $V_{jm}$:
#
# $$
# \begin{aligned}
# \operatorname{Var}(c^\top\hat\theta) &= \sum_{j=1}^k \sum_{m=1}^k (c_j c_m V_{jm}) \\
# &= c^\top V c.
# \end{aligned}
# $$
#
# For the total weight, $c = (1, 1)^\top$, and this is $1 - 1 - 1 + 2 = 1$. Of course: the
# total was weighed directly. To add the two variances alone would have given 3.
#
# The same expansion gives $c^\top V e$ for the covariance of two sums, with weights $c$ and
# $e$. Each row of a matrix $A$ is such a set of weights, so, taking every pair of rows, the
# covariance matrix of $A\hat\theta$ is $A V A^\top$. That holds for any random vector.

# %%
V = np.array([[1, -1], [-1, 2]])
print("The covariance matrix of the simulated estimates:")
print(np.cov(repeats).round(2))
assert np.allclose(np.cov(repeats), V, atol=0.05)

se = np.sqrt(np.diag(V))
assert np.allclose([se[1], V[0, 1] / (se[0] * se[1])], [1.41, -0.71], atol=0.005)
c = np.array([1, 1])
assert c @ V @ c == 1  # Var(cᵀθ̂) = cᵀVc

# %% [markdown]
# ## The hill: gradient and Hessian
#
# The *gradient* $\nabla\ell$ is the column of the $k$ partial derivatives
# $\partial\ell/\partial\theta_j$. It points uphill, as lesson 4 will show, and is zero at
# the top. As before, we also call it the score. The *Hessian* $H$ is the $k \times k$ matrix
# of second derivatives:
#
# $$
# H_{jm} = \frac{\partial^2 \ell}{\partial\theta_j \, \partial\theta_m}.
# $$
#
# It is symmetric, since the order of differentiation does not matter. Its diagonal says how
# $\ell$ bends along each axis. The other entries say how the slope in one parameter changes
# when another moves, which is what tilts the ridge. The observed information is now a matrix,
# $J = -H(\hat\theta)$.
#
# **By hand.** Differentiate the bowl's $\ell$ in $a$, and then in $b$:
#
# $$
# \nabla\ell = \begin{pmatrix} (x_1 - a) + (x_2 - a - b) \\ x_2 - a - b \end{pmatrix}.
# $$
#
# The first entry has slope −2 in $a$, and −1 in $b$. The second has slope −1 in each. So
#
# $$
# J = -H = \begin{pmatrix} 2 & 1 \\ 1 & 1 \end{pmatrix}.
# $$
#
# Take a step $d$ away from the top. Taylor's formula has a term for each pair of parameters,
# and no term in the gradient, which is zero there:
#
# $$
# \ell(\hat\theta + d) \approx \ell(\hat\theta) - \tfrac12 \, d^\top J d.
# $$
#
# This is lesson 1b's parabola, and its contours are ellipses. The point is a peak if every
# step leads down: if $d^\top J d > 0$ for every $d$ but zero. A symmetric matrix with that
# property is *positive definite*. It is the matrix version of a positive number, and such a
# matrix always has an inverse. Ours qualifies, since
#
# $$
# \begin{aligned}
# d^\top J d &= 2d_1^2 + 2d_1 d_2 + d_2^2 \\
# &= d_1^2 + (d_1 + d_2)^2,
# \end{aligned}
# $$
#
# and both squares are zero only if $d$ is. Had we skipped the first weighing, only
# $(d_1 + d_2)^2$ would be left. The ridge would be level along $d = (1, -1)^\top$, and no
# amount of weighing the full bowl could tell bowl from flour. Lesson 11b is about such
# models.
#
# ## From the hill to the cloud
#
# With one parameter, the variance was $1/J$. The natural guess is that now it is the inverse
# matrix, and multiplying out confirms it for the bowl:
#
# $$
# \begin{pmatrix} 2 & 1 \\ 1 & 1 \end{pmatrix}
# \begin{pmatrix} 1 & -1 \\ -1 & 2 \end{pmatrix}
# = \begin{pmatrix} 1 & 0 \\ 0 & 1 \end{pmatrix}.
# $$
#
# To see why it holds for any regular model, repeat lesson 2 with more indices. Write
# $s_i = \nabla\ell_i$ for the score of row $i$, at the true $\theta$, and $s_{ij}$ for its
# entry $j$. The trick is now $\partial f/\partial\theta_j = s_{ij} f$.
#
# **Step 1.** Differentiate $\int f \, dx = 1$ in $\theta_j$. This gives
# $\int s_{ij} f \, dx = 0$, so each entry of the score averages zero.
#
# **Step 2.** Differentiate that in $\theta_m$, by the product rule:
#
# $$
# E\left[\frac{\partial^2 \ell_i}{\partial\theta_j \, \partial\theta_m}\right]
# + E[s_{ij} s_{im}] = 0.
# $$
#
# The second term is a covariance, because the means are zero. Add up the independent rows,
# and we have the information equality for matrices. The covariance matrix of the score
# $\nabla\ell$ is the Fisher information,
#
# $$
# I(\theta) = E[-H] = \sum_{i=1}^n E[s_i s_i^\top].
# $$
#
# Here $s_i s_i^\top$, a column times a row, is the *outer product*: the matrix whose entries
# are $s_{ij} s_{im}$. (And $I$ is the information, not the identity matrix.)
#
# **Step 3.** Go from the truth to the estimate. Entry $j$ of the gradient changes by about
# $H_{jm}$ for each unit that $\theta_m$ moves. So the gradient changes by about $H$ times
# the step. It ends at zero, so $0 \approx \nabla\ell + H\,(\hat\theta - \theta)$. In a large
# sample $-H$ is close to $I$. Multiply by its inverse:
#
# $$
# \hat\theta - \theta \approx I^{-1} \nabla\ell.
# $$
#
# **Step 4.** That is a matrix times the score, so use the rule $A V A^\top$, with $I^{-1}$
# for $A$ and the score's covariance matrix in the middle. $I^{-1}$ is symmetric, so
#
# $$
# V \approx I^{-1} \, I \, I^{-1} = I^{-1}.
# $$
#
# The score is a sum over rows, so each estimate is nearly normal, and lesson 1b's intervals
# and tests apply to it. In practice we use $J$ for $I$:
#
# $$
# \mathrm{se}(\hat\theta_j) = \sqrt{(J^{-1})_{jj}}.
# $$
#
# **Invert first, and then take the diagonal.** The other order gives the flour
# $1/\sqrt{J_{22}} = 1$, not 1.41. That is its standard error if the bowl's weight were known
# exactly. It measures the hill along one axis, and misses the long way down the ridge.


# %%
def standard_errors(information):
    return np.sqrt(np.diag(np.linalg.inv(information)))  # √(J⁻¹)ⱼⱼ


J = np.array([[2, 1], [1, 1]])
d = np.array([0.3, -0.7])  # any step will do, since this ℓ is exactly quadratic
assert np.isclose(loglik(300 + d[0], 500 + d[1]), loglik(300, 500) - d @ J @ d / 2)
assert np.allclose(np.linalg.inv(J), V)
assert np.allclose(standard_errors(J), [1, np.sqrt(2)])

# %% [markdown]
# ## A ridge in real data
#
# The *gamma distribution* is a model for positive, lopsided values, such as wages. Its
# *shape* says how nearly it is a bell, its *scale* stretches it, and its mean is their
# product. No formula gives its MLE, so the library climbs to the top, as lesson 5 will show.
# It keeps $J^{-1}$ as `result_.cov`.

# %%
wages = course.load("cps1985")["wage"]
gamma = Gamma().fit(wages)
cov, se = gamma.result_.cov, gamma.result_.se
correlation = cov[0, 1] / (se[0] * se[1])
print(f"shape {gamma.shape_:.2f}, with standard error {se[0]:.2f}")
print(f"scale {gamma.scale_:.2f}, with standard error {se[1]:.2f}")
print(f"Their correlation is {correlation:.2f}.")
assert round(correlation, 2) == -0.93

mle.plot.likelihood(gamma, wages)
course.show("02b_gamma")

lowest = gamma.result_.conf_int()[:, 0]
corner = Gamma(shape=lowest[0], scale=lowest[1]).logpdf(wages).sum()
assert gamma.result_.loglik - corner > 50

# %% [markdown]
# The data pins down the mean wage well. So a larger shape must come with a smaller scale, and
# the correlation is −0.93. The two bars are the 95% intervals, each for one parameter alone.
# The dashed line bounds a *joint confidence region*, which holds the true *pair* in about 95%
# of samples. It is the contour 3.0 below the top: with two parameters to be wrong in, the
# drop must be larger than 1.92. (Lesson 8 finds such drops for any number of parameters.)
#
# Two intervals are no substitute for the region. Take the lower end of both. Each value is
# plausible alone, but together they give far too low a mean wage, and $\ell$ there is more
# than 50 below the top.
#
# We can check that drop of 3.0 on the simulated bowls. A region holds the truth if $\ell$ at
# the truth is within the drop of the top.

# %%
misses = repeats.T - [300, 500]  # a line d for each experiment
drops = np.sum((misses @ J) * misses, axis=1) / 2  # ½dᵀJd
for drop in [1.92, 3.0]:
    print(
        f"A drop of {drop:.2f} holds the true pair in {np.mean(drops < drop):.0%} of them."
    )
assert abs(np.mean(drops < 3.0) - 0.95) < 0.005

# %% [markdown]
# ## Three ways to estimate the information
#
# $I(\theta)$ is an average over samples that we never saw, at a $\theta$ that we do not know.
# The information equality offers three ways to estimate it, all evaluated at $\hat\theta$.
#
# | Information | Formula | Needs | `cov=` |
# |---|---|---|---|
# | *observed* | $J = -H$ | second derivatives | `"hessian"` |
# | *expected* | $I = E[-H]$ | those, and their means | `"expected"` |
# | *outer-product* | $B = \sum_i (s_i s_i^\top)$ | first derivatives | `"opg"` |
#
# The last is short for "outer product of gradients". Let us find all three for the normal
# distribution, with $\theta = (\mu, \sigma)^\top$. Write $z_i = (x_i - \mu)/\sigma$. Lesson
# 1's two partial derivatives, for one row, become
#
# $$
# s_i = \frac{1}{\sigma} \begin{pmatrix} z_i \\ z_i^2 - 1 \end{pmatrix}.
# $$
#
# Differentiate again, using $\partial z_i/\partial\mu = -1/\sigma$ and
# $\partial z_i/\partial\sigma = -z_i/\sigma$. In $\sigma$, the factor in front changes too,
# so use the product rule. Then change the sign, and add up the rows:
#
# $$
# -H = \frac{1}{\sigma^2} \sum_{i=1}^n
# \begin{pmatrix} 1 & 2z_i \\ 2z_i & 3z_i^2 - 1 \end{pmatrix}.
# $$
#
# Under the model, $E[z_i] = 0$ and $E[z_i^2] = 1$. So
#
# $$
# I = \frac{n}{\sigma^2} \begin{pmatrix} 1 & 0 \\ 0 & 2 \end{pmatrix}.
# $$
#
# A diagonal matrix is inverted entry by entry, so $\hat\mu$ has the standard error
# $\sigma/\sqrt n$, and $\hat\sigma$ has $\sigma/\sqrt{2n}$. The zeros say that they are
# uncorrelated, which is why the hill in lesson 1 had no tilt.
#
# At the MLE, the sample's own $z_i$ have mean 0 and mean square 1, exactly. So for this model
# $J$ equals $I$. That is true of several familiar models, but not of all: see question 3.
#
# **By hand.** The values 1, 3, 4, 5, 7 have $\hat\mu = 4$ and $\hat\sigma = 2$. So $J$ and
# $I$ have 1.25 and 2.5 on the diagonal. The rows' scores are:
#
# | $x_i$ | $z_i$ | score for $\mu$ | score for $\sigma$ |
# |--:|--:|--:|--:|
# | 1 | −1.5 | −0.75 | 0.625 |
# | 3 | −0.5 | −0.25 | −0.375 |
# | 4 | 0 | 0 | −0.5 |
# | 5 | 0.5 | 0.25 | −0.375 |
# | 7 | 1.5 | 0.75 | 0.625 |
#
# Each column of scores adds up to zero, as it must at the top. Their sums of squares are 1.25
# and 1.3125, which make the diagonal of $B$, and their products add up to 0. So $B$ has
# 1.3125 where $J$ has 2.5. The equality is about averages, and five rows are too few.


# %%
def informations(x):
    n, sigma = len(x), x.std()
    z = (x - x.mean()) / sigma
    scores = np.column_stack([z, z**2 - 1]) / sigma  # row i is sᵢᵀ
    cross = np.sum(2 * z)
    return {
        "hessian": np.array([[n, cross], [cross, np.sum(3 * z**2 - 1)]]) / sigma**2,
        "expected": np.diag([n, 2 * n]) / sigma**2,
        "opg": scores.T @ scores,  # Σᵢ(sᵢsᵢᵀ)
    }


five = informations(np.array([1, 3, 4, 5, 7]))
assert np.allclose([five["hessian"], five["expected"]], np.diag([1.25, 2.5]))
assert np.allclose(five["opg"], np.diag([1.25, 1.3125]))

# %% [markdown]
# Now try two large samples: the log wages, and lesson 1b's daily changes of the DAX.

# %%
log_wages = np.log(wages).to_numpy()
dax = course.load("stock_returns")["dax"].to_numpy()

ratios = []
for name, x in [("Log wages", log_wages), ("DAX", dax)]:
    print(f"{name:10}  se(mu)  se(sigma)")
    found = {kind: standard_errors(matrix) for kind, matrix in informations(x).items()}
    for kind, se in found.items():
        print(f"  {kind:8} {se[0]:7.4f} {se[1]:10.4f}")
        assert np.allclose(se, Normal(cov=kind).fit(x).result_.se)
    ratios.append(found["opg"] / found["hessian"])
assert np.allclose(ratios[0], 1, atol=0.04) and round(ratios[1][1], 1) == 0.5
assert len(dax) == 1859 and np.max(abs(dax - dax.mean())) > 9 * dax.std()

# %% [markdown]
# For the log wages, the three agree to within 4%. For the DAX, one standard error of
# $\hat\sigma$ is half of the others, and with 1,859 rows we cannot blame a small sample.
#
# Look back at the derivation. Every $E$ was an integral against the model's own $f$, so the
# information equality holds **only if the model is right**. Share prices have crashes: one of
# these days lies more than 9 standard deviations from the mean, which a normal distribution
# all but forbids. Such days have huge scores, and they inflate $B$.
#
# So which should you use? The observed information is the library's default: it needs no
# integral, and it describes the sample that you have. The expected information suits the
# planning of a study, since it needs no data. The outer product is the easiest to derive, and
# the least steady in a small sample. But when they disagree in a large one, trust none of
# them. Lesson 9 combines $J$ and $B$ into a standard error that survives a wrong model, and
# lesson 10 finds a better model for share prices.
#
# ## Read next
#
# `covariance_of`, in `scratchmle/inference/sandwich.py`, chooses among the three.
# `location_scale`, in `scratchmle/distributions/normal.py`, has the normal's gradient and
# Hessian.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **A third weighing.** Tip the flour out on to the scales, and weigh it alone. Add that
#    reading's term to $\ell$, find the new $J$, and compute the flour's standard error,
#    `flour_se`. Why do you not need to know what the scales read?
#
#    ```python
#    assert not np.isclose(flour_se, 0.5**0.5), "Invert J first, then take the diagonal."
#    assert not np.isclose(flour_se, 2 / 3), "That is the variance. Take its root."
#    assert np.isclose(flour_se, 0.8165, atol=0.001), "The new term adds to J₂₂ alone."
#    ```
#
# 2. **The mean wage.** By invariance, the MLE of the gamma's mean is shape × scale. Small
#    misses in the two change that product by about $c^\top(\hat\theta - \theta)$, where $c$
#    is the product's gradient. Use `gamma.result_.cov` to find its standard error, `mean_se`.
#
#    ```python
#    assert mean_se < 0.3, "Too large. Did you leave out the covariance, or swap c's entries?"
#    assert not np.isclose(mean_se, 0.0411, atol=0.001), "That is cᵀVc. Take its root."
#    assert np.isclose(mean_se, 0.2027, atol=0.001), "c holds the slopes of shape × scale."
#    ```
#
# 3. **Three different answers.** The *Cauchy* distribution with centre $m$ has
#    $\ell_i = -\log(1 + (x_i - m)^2) - \log\pi$, and an expected information of ½ a row. For
#    the two values −0.5 and 0.5, the MLE is $\hat m = 0$, and $I = 1$. Find the `observed`
#    and the `outer` information there.
#
#    ```python
#    assert observed > 0, "The information is minus the second derivative."
#    assert np.isclose(observed, 1.92), "Use the quotient rule on ℓᵢ′, and add both rows."
#    assert not np.isclose(outer, 0), "Square each row's score first, and then add."
#    assert np.isclose(outer, 1.28), "Each score is 2r/(1 + r²), with r = xᵢ − m."
#    ```
