# %% [markdown]
# # 9. When the model is wrong
#
# **How much does a mentor matter, and can a wrong model tell us?**
#
# **Needs:** lessons 1b, 2, 2b, 6 and 8.
#
# **Exercises:** [ex08_inference.py](exercises/ex08_inference.py).
#
# In lesson 6 we fitted Poisson regression to the articles of 915 PhD students, and saw
# that the counts are not Poisson. Here they are again, beside the Poisson distribution
# that fits them best. A Poisson's variance equals its mean. These counts have the mean
# 1.69 and the variance 3.71, with too many zeros and too long a tail.

# %%
from itertools import product

import course
import numpy as np
from scipy.stats import norm, poisson

import scratchmle as mle
from scratchmle.distributions import Poisson

students = course.load("biochemists")
table, y = students.drop(columns="art"), students["art"].to_numpy()
n = len(y)
assert (n, round(y.mean(), 2), round(y.var(), 2)) == (915, 1.69, 3.71)

values, times = np.unique(y, return_counts=True)
g = times / n  # the share of students with each count

ax = mle.plot.axes()
ax.bar(values, g, color="lightgrey", label="the data, g")
ax.plot(values, poisson.pmf(values, y.mean()), "o-", label="the best Poisson, f")
ax.set(xlabel="articles", ylabel="share of students", xlim=(-0.6, 10.6))
ax.legend(frameon=False)
course.show("09_counts")

# %% [markdown]
# The model is *misspecified*: no value of its parameter gives the true distribution. That
# is the usual state of affairs, for no model of real data is exactly right. Yet the
# theory of lesson 2 began from "the true $\theta$". If there is none, what does maximum
# likelihood estimate? And what becomes of its standard errors?
#
# ## The nearest wrong model
#
# Say that the data comes from the distribution $g$, and that our model is $f$. The
# *Kullback-Leibler divergence* measures how far $f$ is from $g$. It is the log-likelihood
# that we lose on an average row, by using $f$ in the place of the truth:
#
# $$
# \mathrm{KL}(g, f) = \sum_y \left[ g(y) \log\frac{g(y)}{f(y)} \right]
# $$
#
# The sum is over the possible values $y$. For densities it is an integral.
#
# **By hand.** A coin is fair, but our model gives heads the chance 0.8. Then
#
# $$
# \tfrac12 \log\frac{0.5}{0.8} + \tfrac12 \log\frac{0.5}{0.2} = 0.223
# $$
#
# The model gains on each head, but loses more on each tail. With the roles swapped we
# would get 0.193, so KL is not symmetric, as a true distance would be.
#
# It is never negative, though. The curve $\log u$ lies below its tangent at 1, which is
# to say that $\log u \le u - 1$. Apply that to $u = f/g$:
#
# $$
# \begin{aligned}
# -\mathrm{KL} &= \sum_y \left[ g(y) \log\frac{f(y)}{g(y)} \right] \\
# &\le \sum_y \big[ f(y) - g(y) \big] \le 0
# \end{aligned}
# $$
#
# The last step holds because $g$ adds up to 1, and $f$, over the values that $g$ can
# give, to no more than 1. And KL is 0 only if $u = 1$ throughout, when the model is the
# truth.
#
# Now give the model its parameter, and split the log of the ratio. With $E_g$ for a mean
# over the true distribution,
#
# $$
# \mathrm{KL} = E_g[\log g(y)] - E_g[\log f(y; \theta)]
# $$
#
# The first term does not involve $\theta$. The second is what $\ell(\theta)/n$ estimates,
# since that is the average of $\log f(y_i; \theta)$ over rows drawn from $g$, and by the
# law of large numbers an average settles at its mean. So to maximise $\ell$ is, in the
# long run, to minimise KL. **The MLE aims at the member of our family that is nearest to
# the truth.** We call its parameter $\theta^*$, the *pseudo-true value*. If the model is
# right, the nearest member is the truth itself, which is why the MLE is consistent.
#
# We can watch this happen, with the students' own shares as $g$.


# %%
def divergence(g, f):
    return np.sum(g * np.log(g / f))  # KL = Σ[g log(g/f)]


fair, bent = np.array([0.5, 0.5]), np.array([0.8, 0.2])
assert round(divergence(fair, bent), 3) == 0.223
assert round(divergence(bent, fair), 3) == 0.193

rates = np.linspace(0.8, 3, 2201)
kl = np.array([divergence(g, poisson.pmf(values, rate)) for rate in rates])
fit, nearest = Poisson().fit(y).result_, rates[kl.argmin()]
assert abs(nearest - fit.params[0]) < 0.001
assert np.isclose(kl.min(), g @ np.log(g) - fit.loglik / n)
print(f"KL is least at the rate {nearest:.3f}, and the MLE is {fit.params[0]:.3f}.")

ax = mle.plot.axes()
ax.plot(rates, kl)
ax.plot(fit.params[0], kl.min(), "ko", label="the MLE: nearest, but not at zero")
ax.set(xlabel="Poisson rate", ylabel="KL divergence from the data", ylim=(0, None))
ax.legend(frameon=False, loc="lower right")
course.show("09_nearest")

# %% [markdown]
# ## The sandwich
#
# How far does $\hat\theta$ stray from $\theta^*$? Lesson 6 answered that for Poisson
# regression, and now we can do so for any likelihood. We retrace lesson 2, taking care
# never to assume that the model is right. Begin with one parameter, and let
# $s_i = \ell_i'(\theta^*)$ be the score of row $i$.
#
# **Step 1: the scores average zero.** $\theta^*$ maximises the mean of $\ell_i$ under
# $g$, so the mean of the slope $s_i$ is zero there.
#
# **Step 2: follow the slope to the top.** Let $J = -\ell''$ be the curvature. The slope
# of $\ell$ is $\sum_i s_i$ at $\theta^*$, falls at the rate $J$, and is zero at
# $\hat\theta$. So
#
# $$
# \begin{aligned}
# 0 &\approx \sum_{i=1}^n s_i - J\,(\hat\theta - \theta^*) \\
# \hat\theta - \theta^* &\approx \frac{1}{J} \sum_{i=1}^n s_i
# \end{aligned}
# $$
#
# **Step 3: take the variance.** The rows are independent, so the variances of the $s_i$
# add. Each has the mean zero, so its variance is the mean of its square. We can thus
# estimate the variance of the sum by $B = \sum_i s_i^2$, using the scores at
# $\hat\theta$. In a large sample $J$ is as good as a constant, and dividing by a constant
# divides a variance by its square:
#
# $$
# \operatorname{Var}\hat\theta \approx \frac{B}{J^2}
# $$
#
# With several parameters, $s_i$ is a vector and $J = -H$ is a matrix. By lesson 2b, if a
# vector has the covariance matrix $B$, then $M$ times it has the covariance matrix
# $MBM^\top$. Here $M = J^{-1}$, which is symmetric, so
#
# $$
# \begin{aligned}
# \operatorname{Cov}\hat\theta &\approx J^{-1} B J^{-1} \\
# B &= \sum_{i=1}^n s_i s_i^\top
# \end{aligned}
# $$
#
# This is the *sandwich*, with $J^{-1}$ for the bread and $B$ for the meat. The square
# roots of its diagonal are called *robust standard errors*. (Many books, and the library's
# source, write $A$ for our $J$.)
#
# We have met both ingredients in lesson 2b: $J$ is the observed information, and $B$ is
# the outer-product information. If the model is right, the information equality makes
# them equal on average, and the sandwich shrinks to the usual $J^{-1}$. If the model is
# wrong, nothing ties the two together, and we need both.
#
# **By hand.** Four students wrote 0, 0, 1 and 7 articles, so the Poisson rate is
# $\hat\lambda = 2$. A row has $\ell_i = y_i\log\lambda - \lambda - \log y_i!$, so its
# score is $y_i/\lambda - 1$, and its curvature is $y_i/\lambda^2$.
#
# - The curvatures add up to $J = 8/4 = 2$. The usual variance is $1/J = 0.5$.
# - The scores are −1, −1, −0.5 and 2.5, so $B = 1 + 1 + 0.25 + 6.25 = 8.5$.
# - The sandwich is $8.5/2^2 = 2.125$.
#
# The standard error goes from 0.71 to 1.46. The usual one believes that counts near 2
# hardly ever reach 7. The sandwich has seen one do so. The library's name for it is
# `cov="HC0"`.

# %%
four = np.array([0, 0, 1, 7])
J, B = np.sum(four / 2**2), np.sum((four / 2 - 1) ** 2)
assert (J, B, B / J**2) == (2, 8.5, 2.125)
assert np.isclose(Poisson().fit(four).result_.se[0], 0.71, atol=0.005)
assert np.isclose(Poisson(cov="HC0").fit(four).result_.se[0] ** 2, 2.125)

# %% [markdown]
# ### The students
#
# Now bring back the predictors: whether the student is a woman (`fem`), or married
# (`mar`), the number of children aged five or under (`kid5`), the department's prestige
# (`phd`), and the number of articles by the student's mentor (`ment`). From lesson 6, a
# row's score is $(y_i - \mu_i)\,x_i$, where $\mu_i$ is its expected count. So
#
# $$
# \begin{aligned}
# J &= \sum_{i=1}^n \big[ \mu_i\, x_i x_i^\top \big] \\
# B &= \sum_{i=1}^n \big[ (y_i - \mu_i)^2\, x_i x_i^\top \big]
# \end{aligned}
# $$
#
# $J$ weighs each row by the variance that the model claims, and $B$ by the squared
# residual that we see. Comparing them is a check of the model. We try it on counts
# simulated from the fit, and then on the real ones.

# %%
usual = mle.PoissonRegression().fit(table, y)
X = np.column_stack([np.ones(n), table])


def j_and_b(counts):
    mu = mle.PoissonRegression().fit(table, counts).predict(table)
    scores = (counts - mu)[:, None] * X  # row i is sᵢ = (yᵢ − μᵢ)xᵢ
    return X.T @ (mu[:, None] * X), scores.T @ scores


print("The diagonal of B over that of J, which is near 1 if the model is right:")
for name, counts in [("simulated", usual.sample(table, seed=0)), ("real", y)]:
    J, B = j_and_b(counts)
    print(f"{name:>11} counts: {(np.diag(B) / np.diag(J)).round(1)}")

J, B = j_and_b(y)
bread = np.linalg.inv(J)
sandwich = bread @ B @ bread  # J⁻¹BJ⁻¹
robust = mle.PoissonRegression(cov="HC0").fit(table, y)
assert np.allclose(bread, usual.result_.cov)
assert np.allclose(sandwich, robust.result_.cov)

beta, names = usual.result_.params, usual.result_.names
usual_se, robust_se = np.sqrt(np.diag(bread)), np.sqrt(np.diag(sandwich))
print("\n                     standard errors\n           estimate   usual  sandwich")
for j, name in enumerate(names):
    print(f"{name:10} {beta[j]:8.4f} {usual_se[j]:7.4f} {robust_se[j]:9.4f}")
KID5, MENT = names.index("kid5"), names.index("ment")
assert np.all(robust_se > usual_se) and 1.8 < robust_se[MENT] / usual_se[MENT] < 2

# %% [markdown]
# These are lesson 6's robust standard errors. The sandwich does not change the estimates,
# but every standard error has grown, and the mentor's has nearly doubled. Which should we
# believe? It would be good to have a second opinion, from a method with no calculus in
# it.
#
# ## The bootstrap
#
# A standard error says how much an estimate would vary between samples drawn from $g$. We
# cannot draw from $g$, but our own rows are the best picture of it that we have. So the
# *bootstrap* draws from them:
#
# 1. Draw $n$ rows from our $n$, *with replacement*: each is put back, so that some appear
#    twice or more, and some not at all.
#
# 2. Fit the model to this *resample*. Its estimate is a *bootstrap replicate*, or just a
#    replicate.
#
# 3. Repeat many times. The standard deviation of the replicates is the standard error.
#
# **By hand.** With only two students, who wrote 1 and 7 articles, there are four equally
# likely resamples: (1, 1), (1, 7), (7, 1) and (7, 7). Their rates are 1, 4, 4 and 7, with
# the variance $(9 + 0 + 0 + 9)/4 = 4.5$. Our four students have $4^4 = 256$ resamples,
# which the computer can list. The variance of their rates is 2.125: exactly the sandwich!
# (The match is exact only because this estimate is a mean. In general it is close in a
# large sample.) For 915 students we cannot list them all, so we draw 500 at random.


# %%
def every_replicate(counts):
    return [np.mean(resample) for resample in product(counts, repeat=len(counts))]


assert every_replicate([1, 7]) == [1, 4, 4, 7] and np.var([1, 4, 4, 7]) == 4.5
assert np.isclose(np.var(every_replicate(four)), 2.125)

rng, rows = np.random.default_rng(0), table.to_numpy()
replicates = np.empty((500, len(beta)))
for r in range(500):
    drawn = rng.integers(n, size=n)  # with replacement; each y stays with its own x
    replicates[r] = mle.PoissonRegression().fit(rows[drawn], y[drawn]).result_.params

ours = replicates.std(axis=0, ddof=1)
theirs = mle.bootstrap(usual, table, y, n_boot=500, progress=False).se
assert np.allclose(ours, theirs, rtol=0.15)  # two different sets of random draws
assert np.allclose(ours, robust_se, rtol=0.15)
print(f"By the bootstrap, the mentor's slope has the standard error {ours[MENT]:.4f}.")

gaps = np.abs(replicates[:, MENT] - beta[MENT])
assert round(np.mean(gaps < 1.96 * usual_se[MENT]), 1) == 0.7
assert abs(np.mean(gaps < 1.96 * robust_se[MENT]) - 0.95) < 0.02


def draw(replicates, estimate, usual_se, robust_se, label):
    ax = mle.plot.axes()
    grid = np.linspace(replicates.min(), replicates.max(), 200)
    ax.plot(grid, norm.pdf(grid, estimate, robust_se), label="normal, by the sandwich")
    ax.plot(grid, norm.pdf(grid, estimate, usual_se), "--", label="normal, usual")
    ax.hist(replicates, 25, density=True, color="lightgrey", label="bootstrap")
    ax.set(xlabel=label, ylabel="density")
    ax.legend(frameon=False)


draw(
    replicates[:, MENT],
    beta[MENT],
    usual_se[MENT],
    robust_se[MENT],
    "the mentor's slope",
)
course.show("09_sandwich")

# %% [markdown]
# The bootstrap sides with the sandwich. A range of ±1.96 sandwich standard errors holds
# about 95% of the replicates, as it should. With the usual ones it holds only about 70%.
#
# ## The delta method
#
# A slope on a log scale is hard to feel, so we often report some function $h$ of the
# parameters. By invariance, its MLE is $h(\hat\theta)$. What is its standard error? As in
# lesson 1b, we use a straight line. Over the short range in which $\hat\theta$ varies, a
# smooth $h$ is close to its tangent:
#
# $$
# h(\hat\theta) \approx h(\theta^*) + h'(\theta^*)\,(\hat\theta - \theta^*)
# $$
#
# Adding a constant does not change a standard error, and multiplying by one scales it. So
# the standard error of $h(\hat\theta)$ is $|h'|$ times that of $\hat\theta$, where we
# take the slope at $\hat\theta$. With several parameters, whose covariance matrix is $V$,
# the gradient takes the place of the slope, and the rule $MVM^\top$ gives the *delta
# method*:
#
# $$
# \operatorname{Var} h(\hat\theta) \approx \nabla h^\top\, V\, \nabla h
# $$
#
# **By hand.** Our four students write $\hat\lambda = 2$ articles each, with the standard
# error 1.46. On the log scale, $h = \log\lambda$ and $h' = 1/\lambda = 0.5$. So
# $\log\hat\lambda = 0.69$ has the standard error $0.5 \times 1.46 = 0.73$.
#
# Now a plain question about the real students. How many more articles by the mentor would
# offset one young child? The expected count stays the same when
# $\beta_\text{kid5} + h\,\beta_\text{ment} = 0$, so
#
# $$
# \begin{aligned}
# h &= -\beta_\text{kid5} / \beta_\text{ment} \\
# \partial h/\partial\beta_\text{kid5} &= -1/\beta_\text{ment} \\
# \partial h/\partial\beta_\text{ment} &= \beta_\text{kid5}/\beta_\text{ment}^2
# \end{aligned}
# $$
#
# The gradient's other entries are 0. The method is only as good as the $V$ that we give
# it, so we give it the sandwich.

# %%
on_logs = mle.delta_method(Poisson(cov="HC0").fit(four), lambda rate: np.log(rate))
assert np.allclose([on_logs.estimate, on_logs.se], [0.69, 0.73], atol=0.005)

h = -beta[KID5] / beta[MENT]
gradient = np.zeros(len(beta))
gradient[[KID5, MENT]] = -1 / beta[MENT], beta[KID5] / beta[MENT] ** 2  # ∇h
h_se = np.sqrt(gradient @ sandwich @ gradient)  # √(∇hᵀV∇h)
derived = mle.delta_method(robust, lambda kid5, ment: -kid5 / ment)
assert np.allclose([h, h_se], [derived.estimate, derived.se])
print(f"A young child offsets {h:.1f} articles, with the standard error {h_se:.1f}.")

h_replicates = -replicates[:, KID5] / replicates[:, MENT]
low, high = np.quantile(h_replicates, [0.025, 0.975])
print(
    f"95% interval by the delta method: {h - 1.96 * h_se:.1f} to {h + 1.96 * h_se:.1f}"
)
print(f"The middle 95% of the replicates: {low:.1f} to {high:.1f}")

h_usual_se = np.sqrt(gradient @ bread @ gradient)
draw(h_replicates, h, h_usual_se, h_se, "mentor's articles that offset a young child")
course.show("09_delta")

percent = 100 * (np.exp(robust.result_.conf_int()[MENT]) - 1)
assert np.allclose(percent, [1.8, 3.4], atol=0.05) and round(h) == 7

# %% [markdown]
# The bootstrap needs no gradient: we just compute $h$ from each replicate. The middle 95%
# of the results is the *percentile interval*. Here the two methods nearly agree, though
# the replicates lean to the right, which a normal cannot. They would part further if $h$
# bent sharply within a standard error or two, as a ratio does when its denominator might
# be zero. Then the tangent is a poor guide.
#
# So how much does a mentor matter? **Each of the mentor's articles goes with 1.8% to 3.4%
# more articles by the student**, by the sandwich's 95% interval for
# $e^{\beta_\text{ment}}$. About seven of them offset a young child.
#
# ## What the sandwich cannot do
#
# It gives honest standard errors around $\theta^*$. Whether $\theta^*$ is worth knowing
# is another matter.
#
# - **It does not mend the model.** Here the score $(y_i - \mu_i)\,x_i$ averages zero
#   whenever the formula for $\mu_i$ is right, whatever the shape of the counts. So the
#   slopes keep their meaning. But the model's chance of a zero is as wrong as ever.
# - **It does not find causes.** If able students seek out productive mentors, no standard
#   error will turn this association into an effect.
# - **It needs many independent rows**, and so does the bootstrap. In a small sample both
#   tend to be too small. If rows come in groups, such as students of one mentor, add up
#   the scores within each group before forming $B$, or resample whole groups. That gives
#   *clustered standard errors*.
# - **It does not mend the likelihood ratio.** Lesson 8 found $\chi^2$ by taking the
#   curvature for one over the variance, which is the information equality again. So its
#   likelihood-ratio test and profile interval need the model to be right. When in doubt,
#   use `mle.wald_test` on a fit with `cov="HC0"`.
#
# ## Read next
#
# `scratchmle/inference/sandwich.py` has the covariances. `delta.py` and `bootstrap.py`
# stand beside it.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **An old friend.** Repeat the four students' sandwich with letters: find $J$ and $B$
#    for any counts with the mean $\bar y$, and simplify $\sqrt{B/J^2}$. Evaluate it for
#    `y`, as `by_hand`. Where have you met this formula?
#
#        assert not np.isclose(by_hand, np.sqrt(y.mean() / n)), "That is √(1/J), with no B."
#        expected = Poisson(cov="HC0").fit(y).result_.se[0]
#        assert np.isclose(by_hand, expected), "Take the root of B/J², with no n − 1."
#
# 2. **A bootstrap that believes the model.** The *parametric bootstrap* keeps the
#    predictors, and draws new counts from the fitted model. Run `mle.bootstrap` with
#    `kind="parametric"` and `n_boot=300`, as `believer`. Before you look: which standard
#    errors will it agree with?
#
#        assert np.allclose(believer.se, usual_se, rtol=0.15), "Did you resample whole rows?"
#
# 3. **Dollars or cents?** Wages are not counts at all, but Poisson regression will fit
#    their mean. With `course.load("cps1985")`, regress `wage` on `education`, in dollars
#    and then in cents. Put the slope's standard error in dollars over that in cents in
#    `ratio["hessian"]` and `ratio["HC0"]`, one for each `cov`. Which makes sense?
#
#        assert np.isclose(ratio["hessian"], 10), "Standard errors, dollars over cents."
#        assert np.isclose(ratio["HC0"], 1), "Pass cov='HC0' to both of these fits."
#
# 4. **A factor.** A young child multiplies the expected count by $e^{\beta_\text{kid5}}$.
#    Find the standard error of that factor by the delta method, as `factor_se`.
#
#        expected = mle.delta_method(robust, lambda kid5: np.exp(kid5)).se
#        assert np.isclose(factor_se, expected), "Multiply the sandwich's by h′ = e^β."
