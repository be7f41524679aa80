# %% [markdown]
# # 11b. Identification and regularity
#
# **A birdwatcher sees about six skylarks in each field. Are there many birds that hide
# well, or a few that do not?**
#
# **Needs:** lessons 2, 2b, 9, 10b and 11.
#
# **Exercises:** the track has none for this lesson.
#
# Earlier lessons made a promise: with enough data the MLE is near the truth, is about
# normal, and has a variance of one over the information. This lesson reads the small print.
# We start with the clause that matters most, and then break each of the others in turn. All
# the data is simulated, so that we know the truth.
#
# ## A question that the data cannot answer
#
# Say that the number of birds in a field, $N$, is Poisson with mean $\lambda$, and that
# each is seen with probability $p$. We record only the number seen, $y$. Here is the
# log-likelihood of 200 fields, simulated with $\lambda = 10$ and $p = 0.6$, by a formula
# that we derive just below.

# %%
from textwrap import fill  # it breaks a long message into lines

import course
import matplotlib.pyplot as plt
import numpy as np
from scipy.special import gammaln

import scratchmle as mle

rng = np.random.default_rng(0)
birds = rng.poisson(10, size=200)
seen = rng.binomial(birds, 0.6)
assert round(seen.mean()) == 6


def log_poisson(y, mean):
    return y * np.log(mean) - mean - gammaln(y + 1)  # gammaln(y + 1) is log y!


def one_visit(y, rate, p):
    return log_poisson(y, rate * p)


def draw_contours(row_loglik, *data):
    rate, p = np.meshgrid(np.linspace(5, 25, 200), np.linspace(0.2, 0.99, 200))
    loglik = row_loglik(*data, rate[..., None], p[..., None]).sum(axis=-1)
    ax = mle.plot.axes()
    lines = ax.contour(rate, p, loglik - loglik.max(), [-100, -30, -3], colors="grey")
    ax.clabel(lines, levels=[-100, -30])
    ax.contourf(rate, p, loglik - loglik.max(), [-3, 0], colors=mle.plot.COLORS[5])
    ax.plot(10, 0.6, "k*", label="the truth")
    ax.set(xlabel="birds in a field, λ", ylabel="chance of being seen, p")
    ax.set_title("ℓ, less its top; shaded within 3 of the top")
    ax.legend(frameon=False)


draw_contours(one_visit, seen)
course.show("11b_one_visit")

# %% [markdown]
# Each contour joins points of equal $\ell$. There is no peak, only a curved ridge. To see
# why, find the probability of $y$. The field may hold any number $m$ of unseen birds, so
# that $N = y + m$. Multiply the Poisson probability of $N$ by the binomial probability of
# seeing $y$ of them, and add over $m$. The first has $N!$ below the line and the second has
# it above, so it cancels, leaving
#
# $$
# \begin{aligned}
# P(y) &= \sum_{m=0}^\infty \frac{e^{-\lambda}\lambda^{y+m} p^y (1 - p)^m}{y!\, m!} \\
# &= \frac{e^{-\lambda}(\lambda p)^y}{y!}
# \sum_{m=0}^\infty \frac{(\lambda - \lambda p)^m}{m!} \\
# &= \frac{e^{-\lambda p}(\lambda p)^y}{y!}
# \end{aligned}
# $$
#
# since the last sum is the series for $e^{\lambda - \lambda p}$. So $y$ is Poisson with
# mean $\lambda p$. Ten birds seen with probability 0.6 give *exactly* the same distribution
# as twenty seen with probability 0.3. A million fields could not tell them apart.
#
# A model is *identified* if different values of its parameters always give different
# distributions of the data. This one is not, though the product $\lambda p$ is identified.
# It is a property of the model and of what is recorded, which you can check before you
# collect a single row.
#
# ## Why it matters
#
# In this lesson $\theta_0$ is the truth, and not a null hypothesis. Let $f$ be the model's
# density. By the law of large numbers, an average over the rows settles at its expectation.
# So, as in lesson 9,
#
# $$
# \begin{aligned}
# \frac{\ell(\theta_0) - \ell(\theta)}{n}
# &\to E\Big[\log\frac{f(y; \theta_0)}{f(y; \theta)}\Big] \\
# &= \text{KL}
# \end{aligned}
# $$
#
# A KL divergence is positive unless the two distributions are the same. So in an identified
# model, any given wrong $\theta$ falls behind the truth by about $n \cdot \text{KL}$, and
# sooner or later loses. That is the heart of why the MLE is consistent. Without
# identification, some wrong $\theta$ has $\text{KL} = 0$, and never falls behind.
#
# The information shows the symptom. For the birds,
# $\ell_i = y_i \log(\lambda p) - \lambda p$ plus a constant, so a row's two scores are
#
# $$
# \begin{aligned}
# \partial \ell_i/\partial \lambda &= (y_i - \lambda p)/\lambda \\
# \partial \ell_i/\partial p &= (y_i - \lambda p)/p
# \end{aligned}
# $$
#
# The information is $n$ times their covariance matrix (lesson 2b). A Poisson count's
# variance is its mean, $\lambda p$, so we divide that by $\lambda^2$, by $\lambda p$ and by
# $p^2$:
#
# $$
# I = n \begin{pmatrix} p/\lambda & 1 \\ 1 & \lambda/p \end{pmatrix}
# $$
#
# The second row is $\lambda/p$ times the first. So $I$ times the direction
# $(\lambda, -p)^\top$ is zero: along the ridge, $\ell$ does not bend. Such a matrix has no
# inverse, and there are no standard errors. `CustomModel` fits any function that gives each
# row's log-likelihood, from a start and the range of each parameter (lesson 14 says more),
# and it notices:

# %%
start, bounds = {"rate": 8.0, "p": 0.5}, {"rate": (0, None), "p": (0, 1)}
assert np.allclose(one_visit(seen, 10, 0.6), one_visit(seen, 20, 0.3))
try:
    mle.CustomModel(one_visit, start, bounds=bounds).fit(seen)
except mle.NoMaximumError as error:
    message = str(error)
print(fill(message))
assert "not identified" in message

# %% [markdown]
# ## The cure is a different kind of data
#
# Visit each field twice, and suppose that the birds wear rings, so that we can tell them
# apart. A bird is seen both times with probability $p^2$, and just once with probability
# $2p(1 - p)$. By the same sum as before, the numbers of such birds are independent Poisson
# counts. Call their means $a$, for once, and $b$, for twice:
#
# $$
# a = 2\lambda p(1 - p), \quad b = \lambda p^2
# $$
#
# The data determines $a$ and $b$. So to prove identification, solve for the parameters.
# Since $a + 2b = 2\lambda p$,
#
# $$
# p = \frac{2b}{a + 2b}, \quad \lambda = \frac{b}{p^2}
# $$
#
# If 4.8 birds a field are seen once and 3.6 twice, then $p = 7.2/12 = 0.6$, and
# $\lambda = 3.6/0.36 = 10$. By invariance (lesson 1b), putting the sample means into these
# formulas gives the MLE.


# %%
def two_visits(once, twice, rate, p):
    return log_poisson(once, 2 * rate * p * (1 - p)) + log_poisson(twice, rate * p**2)


def solve(a, b):
    p = 2 * b / (a + 2 * b)
    return b / p**2, p


assert np.allclose(solve(4.8, 3.6), [10, 0.6])
twice = rng.binomial(seen, 0.6)
first_only, second_only = seen - twice, rng.binomial(birds - seen, 0.6)
once = first_only + second_only
result = mle.CustomModel(two_visits, start, bounds=bounds).fit(once, twice).result_
for name, estimate, se in zip(result.names, result.params, result.se, strict=True):
    print(f"{name} = {estimate:.3f}, with a standard error of {se:.3f}")
assert np.allclose(result.params, solve(once.mean(), twice.mean()))
draw_contours(two_visits, once, twice)
course.show("11b_two_visits")

# %% [markdown]
# Now there is a peak. We have met the same trouble before, and there the cure was a
# convention that picks one of the equivalent answers:
#
# | Model | Changes nothing | Convention |
# |---|---|---|
# | Collinear columns (lesson 11) | moving along the ridge | drop a column |
# | Softmax (5b) | adding one vector to every class's coefficients | hold one class's at zero |
# | Probit (7) | doubling both $\beta$ and the noise | give the noise a variance of 1 |
# | Mixture (10b) | swapping the components, or *label switching* | number them by their means |
#
# A convention is harmless if you report only what does not depend on it, such as
# predictions. A prior also gives a single answer, but along the ridge that answer is the
# prior's alone.
#
# ## The regularity conditions
#
# Recall the argument of lesson 2. The MLE lies near the truth, and the score is zero there.
# So, to first order,
#
# $$
# \begin{aligned}
# 0 = \ell'(\hat\theta) &\approx \ell'(\theta_0) + \ell''(\theta_0)(\hat\theta - \theta_0) \\
# \hat\theta - \theta_0 &\approx \ell'(\theta_0)/I(\theta_0)
# \end{aligned}
# $$
#
# The score $\ell'(\theta_0)$ is a sum over rows, so it is nearly normal. Its mean is 0 and
# its variance is $I$, which leaves $\hat\theta$ with the variance $1/I$. Each step assumed
# something. These assumptions are the *regularity conditions*, here without their technical
# details:
#
# | | Condition | Is needed for |
# |---|---|---|
# | 1 | The model is identified | $\hat\theta$ to be near the truth |
# | 2 | The number of parameters stays fixed as $n$ grows | the same |
# | 3 | The truth is not on a boundary | a zero score at $\hat\theta$ |
# | 4 | The data's range does not depend on $\theta$ | the score's mean and variance |
# | 5 | $\ell$ is smooth | the Taylor expansion |
# | 6 | The information is not zero | dividing by it |
# | 7 | The rows are independent, and the model is right | the score's variance to be $I$ |
#
# ### 1. Not identified, just where we test
#
# The birds broke this condition everywhere. A mixture of two normals also breaks it when
# the truth is *one* normal. For then the second weight may be 0, and the second mean
# anything at all. Or the two components may be equal, and the weight anything at all. The
# null hypothesis is not one point, and the fit is free to hunt among all those means for a
# chance bump in the data. That is why the likelihood-ratio test of one component against
# two is not χ². For mixtures, `mle.lr_test` finds its p-value by simulating from the
# smaller model.
#
# ### 2. A parameter for every row
#
# Weigh each of $n$ objects twice, on a scale whose noise has the variance $\sigma^2$. Each
# object has its own true weight $\mu_i$, whose MLE is the mean of its two readings. If
# these differ by $d_i$, each residual is $\pm d_i/2$: readings of 10 and 12 leave −1 and
# +1. The MLE of $\sigma^2$ is the mean of the $2n$ squared residuals:
#
# $$
# \hat\sigma^2 = \frac{1}{2n}\sum_i \Big(2 \cdot \frac{d_i^2}{4}\Big)
# = \frac1n \sum_i \frac{d_i^2}{4}
# $$
#
# But $d_i$ is the difference of two independent noises, so $E[d_i^2] = 2\sigma^2$. Thus
# $\hat\sigma^2$ settles at $\sigma^2/2$. **The MLE is not consistent.** Dividing by $n$
# where $n - 1$ would be unbiased is harmless in one large sample, but here we have many
# samples of two. This is the *Neyman-Scott problem*.

# %%
for n in [10, 1000, 100_000]:
    readings = rng.uniform(0, 100, size=(n, 1)) + rng.normal(size=(n, 2))  # σ² = 1
    variance = np.mean((readings - readings.mean(axis=1, keepdims=True)) ** 2)
    print(f"With {n:7,} objects, the MLE of σ² is {variance:.3f}")
assert abs(variance - 0.5) < 0.01

# %% [markdown]
# ### 3. The truth on a boundary
#
# Lesson 11 had a normal mean that may not be negative. If it is really 0, then half of all
# samples give an estimate of exactly 0. No normal distribution does that.
#
# ### 4. A range that moves
#
# The values that the data can take are called the model's *support*. The score's mean was
# shown to be zero by differentiating under an integral over them, which fails if its limits
# move with $\theta$.
#
# For waits that are uniform between 0 and $\theta$, lesson 2 found $\hat\theta = \max x$.
# Wherever the likelihood is not zero, $\ell = -n\log\theta$. So the score is $-n/\theta$ in
# every sample, and its mean is not 0. The estimate always falls short, by $\theta/(n + 1)$
# on average. It closes in like $1/n$, *faster* than the usual $1/\sqrt n$.
#
# ### 5. A corner
#
# The Laplace density $\tfrac12 e^{-|x - \theta|}$ gives $\ell = -\sum_i |x_i - \theta|$
# plus a constant, with its top at the median. For the values 1, 2 and 6, the slope of
# $\ell$ is the number of values above $\theta$ less the number below: 3, then 1, then −1,
# then −3. So $\ell''$ is zero between the values and undefined at them, and the observed
# information is useless.
#
# Yet the damage is slight. Each row's score is $\pm 1$, with the variance 1, and the median
# does prove to be about normal with the variance $1/n$. The conditions are enough for the
# promise, but not all are necessary.
#
# ### 6. No information
#
# Let the data be normal with mean $\theta^3$ and variance 1. This is identified, since
# different numbers have different cubes, and by invariance $\hat\theta = \sqrt[3]{\bar x}$.
# But
#
# $$
# \begin{aligned}
# \ell'(\theta) &= 3\theta^2 \sum_i (x_i - \theta^3) \\
# I(\theta) &= 9n\theta^4
# \end{aligned}
# $$
#
# which is zero if the truth is $\theta_0 = 0$. Then $\bar x$ is of the size $n^{-1/2}$, and
# its cube root is of the size $n^{-1/6}$. To halve that takes $2^6 = 64$ times the data,
# and not 4 times.
#
# We simulate cases 4 to 6, and measure how far each estimate typically is from the truth,
# by the root of the mean squared distance. On log scales, a power of $n$ is a straight
# line, with that power for its slope.


# %%
def misses(n, samples=3000):
    """θ̂ − θ₀ in each of many simulated samples, for each model."""
    size = (samples, n)
    return {
        "4: uniform": rng.uniform(size=size).max(axis=1) - 1,
        "5: Laplace": np.median(rng.laplace(size=size), axis=1),
        "6: mean θ³": np.cbrt(rng.normal(size=size).mean(axis=1)),
    }


sizes = np.array([30, 100, 300, 1000])
runs, ax = [misses(n) for n in sizes], mle.plot.axes()
for name, power, marker in zip(runs[0], [-1, -1 / 2, -1 / 6], "o^s", strict=True):
    distance = [np.sqrt(np.mean(run[name] ** 2)) for run in runs]
    slope = np.polyfit(np.log(sizes), np.log(distance), 1)[0]
    ax.loglog(sizes, distance, marker=marker, label=f"{name}, slope {slope:.2f}")
    assert abs(slope - power) < 0.05
assert abs(1000 * runs[-1]["5: Laplace"].var() - 1) < 0.15
ax.loglog(sizes, sizes**-0.5, "k:", label="the usual 1/√n")
ax.set(xlabel="rows, n", ylabel="typical distance from the truth")
ax.legend(frameon=False)
course.show("11b_rates")

_, panels = plt.subplots(1, 2, figsize=(6.4, 2.8), layout="constrained")
for ax, name in zip(panels, ["4: uniform", "6: mean θ³"], strict=True):
    mle.plot.axes(ax).hist(runs[-1][name], 40)
    ax.set(title=f"{name}, n = 1000", xlabel="estimate − truth", ylabel="samples")
    ax.locator_params(nbins=3)
course.show("11b_not_normal")

# %% [markdown]
# Even with 1,000 rows, neither histogram is a bell. The second has two humps, and avoids
# the truth.
#
# ### 7. Rows that are not independent
#
# Suppose that a clerk enters each row four times. The estimate is the same, but $\ell$ is
# four times as large, and so is its curvature. The standard error halves, with no new
# evidence. A "95%" interval now reaches only 0.98 true standard errors each way, and holds
# the truth 67% of the time. Pupils in one class, or days in one week, are partial copies of
# this kind. The plain sandwich of lesson 9 mends the standard errors of a wrong model, but
# it too takes the copies for new rows. Here we need its clustered form, with each row's
# copies as one group.

# %%
originals = rng.normal(size=(10_000, 50))  # a sample in each row; the mean is 0
copied = np.tile(originals, 4)
se = 1 / np.sqrt(copied.shape[1])  # σ/√n, if we believe in all 200 values
coverage = np.mean(abs(copied.mean(axis=1)) < 1.96 * se)
print(f"The 95% interval held the truth in {coverage:.0%} of the samples.")
assert abs(coverage - 0.67) < 0.015

# %% [markdown]
# ## What to do with a new model
#
# Ask whether two values of the parameters could give the same data. Then do what this
# lesson did: simulate from the model, fit it many times, and see whether the estimates and
# intervals behave as promised. A fit can notice a level ridge or a boundary. It will not
# warn you when condition 2 or 7 fails, for there the hill looks perfectly round.
#
# ## Read next
#
# `scratchmle/likelihood/collinearity.py` finds the ridges of a regression, and
# `scratchmle/inference/components_test.py` simulates the test for a mixture.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Identified or not?** For each model, decide whether *both* $a$ and $b$ are
#    identified. Put the numbers of those where they are in the set `identified`. (1) $y$ is
#    normal with mean $a + b$ and variance 1. (2) $y$ is normal with mean $a + b$ and
#    variance $b > 0$. (3) $y$ is normal with mean $a + bx$ and variance 1, and $x = 5$ in
#    every row. (4) The same, but $x$ is 5 in half the rows and 6 in the rest. (5) $y$ is
#    normal with mean $a$ and variance $b^2$, where $b$ may have either sign.
#
#        assert 2 in identified, "In (2), the variance gives b. What does the mean give?"
#        assert 4 in identified, "In (4), two points determine a line."
#        assert not {1, 3} & identified, "In (1) and (3), a can make up for a change in b."
#        assert 5 not in identified, "In (5), compare b with −b."
#
# 2. **Mend Neyman-Scott.** The difference $d_i$ of an object's two `readings` does not
#    involve $\mu_i$. Write down the likelihood of the differences alone, and compute its
#    MLE of $\sigma^2$, as `mended`.
#
#        assert mended < 1.5, "That estimates the variance of d, which is 2σ²."
#        assert np.isclose(mended, 2 * variance), "Each d is normal, with a known mean of 0."
#
# 3. **Barely identified.** With two visits, the birds are identified for any $p$ between 0
#    and 1. But let $\lambda = 120$ and $p = 0.05$, so that a visit still shows six birds.
#    Simulate 2,000 surveys of 200 fields, apply `solve` to each, and find the standard
#    deviation of $\hat\lambda$ over its true value, as `relative`. For $\lambda = 10$ and
#    $p = 0.6$ it is under 0.03. Which count has become scarce?
#
#        assert relative < 1, "Divide the standard deviation by the true λ."
#        assert 0.11 < relative < 0.15, "Give solve the means of 200 fields: once, twice."
