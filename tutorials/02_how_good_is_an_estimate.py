# %% [markdown]
# # 2. How good is an estimate?
#
# **We timed 62 strikes. How far off is our estimate of the rate at which strikes end, and
# could a cleverer method do better?**
#
# **Needs:** lessons 1 and 1b.
#
# **Exercises:** the track has none for this lesson.
#
# Lesson 1b took two things on trust: that the MLE is nearly normal around the truth, and that
# the curvature of $\ell$ gives its standard error. This lesson shows why, and then that in a
# large sample there is little hope of doing better. It ends with a model for which all of
# this is false.
#
# Suppose that a strike that is still going is as likely to end on one day as on any other.
# Then its length $x$ is *exponential*, with density $\lambda e^{-\lambda x}$. The parameter
# $\lambda$ is the *rate*, and the mean length is $1/\lambda$. One row has
# $\ell_i = \log\lambda - \lambda x_i$, so the recipe of lesson 1 gives
#
# $$
# \begin{aligned}
# \ell(\lambda) &= n \log\lambda - \lambda n \bar x \\
# \ell'(\lambda) &= n/\lambda - n \bar x \\
# \ell''(\lambda) &= -n/\lambda^2.
# \end{aligned}
# $$
#
# The score is zero at $\hat\lambda = 1/\bar x$. **By hand:** strikes of 2, 3, 5 and 10 days
# have $\bar x = 5$, so $\hat\lambda = 0.2$ a day. Now for the real ones, from American
# factories.

# %%
import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle
from scratchmle.distributions import Exponential, Normal, Uniform

four = Exponential().fit([2, 3, 5, 10])
assert np.isclose(four.rate_, 0.2)

days = course.load("strikes")["duration"].to_numpy()
n, rate = len(days), 1 / days.mean()  # λ̂ = 1/x̄
fit = Exponential().fit(days)
assert n == 62 and np.isclose(fit.rate_, rate)
print(f"Strikes last {days.mean():.1f} days on average: a rate of {rate:.4f} a day.")

mle.plot.density(fit, days).set(xlabel="length of the strike, in days")
course.show("02_strikes")

# %% [markdown]
# ## Run history again
#
# Another 62 strikes would have given another estimate. As in lesson 1b, we simulate a world
# whose true rate is the one that we found, and look at the sampling distribution. There are
# two ways for an estimator to be poor: its scatter can be wide, or it can be centred in the
# wrong place. The standard error measures the first. The second is the *bias*,
#
# $$
# b = E[\hat\theta] - \theta,
# $$
#
# where $E$ averages over all the samples that the true $\theta$ could give. An estimator with
# no bias, whatever $\theta$ is, is *unbiased*.
#
# The *mean squared error*, $E[(\hat\theta-\theta)^2]$, counts both faults. Split the miss
# $\hat\theta - \theta$ into the luck, $u = \hat\theta - E[\hat\theta]$, and the bias. Then
# expand the square, and use $E[u] = 0$:
#
# $$
# \begin{aligned}
# E[(\hat\theta-\theta)^2] &= E[(u+b)^2] \\
# &= E[u^2] + 2b\,E[u] + b^2 \\
# &= \operatorname{Var}(\hat\theta) + b^2.
# \end{aligned}
# $$
#
# An estimator is *consistent* if its whole scatter closes in on the truth as $n$ grows. It is
# enough that the bias and the standard error both go to zero. Do they?

# %%
rng = np.random.default_rng(2)


def samples_of(size, worlds=20_000):
    return rng.exponential(1 / rate, (worlds, size))  # a simulated sample on each line


simulated = {size: 1 / samples_of(size).mean(axis=1) for size in [5, 15, 62, 250]}
print("As shares of the true rate:\n    n    bias  1/(n - 1)  standard error")
for size, found in simulated.items():
    bias, se = found.mean() / rate - 1, found.std() / rate
    print(f"{size:5} {bias:7.1%} {1 / (size - 1):10.1%} {se:15.1%}")
    assert abs(bias - 1 / (size - 1)) < 4 * se / np.sqrt(len(found))
assert np.isclose((1 / 20 + 1 / 60) / 2, 1 / 30)

# %% [markdown]
# So an MLE can be biased. $\bar x$ is right on average, but $1/\bar x$ gains more from a low
# $\bar x$ than it loses from a high one. If $\bar x$ were 20 or 60 with equal chances, its
# mean would be 40, but the mean of $1/\bar x$ would be 1/30, not 1/40. An integral that we
# skip gives the bias exactly, as $\lambda/(n-1)$, and the simulation agrees.
#
# The bias fades like $1/n$, and the standard error only like $1/\sqrt n$. So this estimator
# is consistent, and its bias soon stops mattering.
#
# ## The score is a random variable
#
# Can we know the standard error without simulating? The key is to stand still at the *true*
# parameter, and watch the slope of $\ell$ there as the sample changes.

# %%
_, panels = plt.subplots(2, figsize=(6.4, 5.6), sharex=True, layout="constrained")
rates = np.linspace(0.005, 0.05, 300)
for size, ax in zip([15, 250], panels, strict=True):
    ax = mle.plot.axes(ax)
    for mean in samples_of(size, worlds=8).mean(axis=1):
        gain = size * (np.log(rates / rate) - (rates - rate) * mean)  # ℓ − ℓ(truth)
        ax.plot(rates, gain, color="C0", linewidth=1)
        ax.plot(rates[gain.argmax()], gain.max(), "ko", markersize=4)
    ax.axvline(rate, color="black", linestyle=":")
    ax.set(
        title=f"8 simulated samples of {size}", ylabel="ℓ(λ) − ℓ(truth)", ylim=(-4, 3)
    )
ax.set(xlabel="rate λ (the dotted line is the truth)")
course.show("02_scores")

# %% [markdown]
# Each curve is one sample's log-likelihood, moved up or down to pass through zero at the
# truth, and the dot is its MLE. Some samples slope up at the truth, and their estimates land
# to the right. Others slope down. With more data the slopes are steeper, but the curves bend
# much faster, so the tops end up nearer. We need to know two things, then: how large the
# slope tends to be, and how fast the curve bends. Remarkably, one number gives both.
#
# Take any model with one parameter, and one row from it. Write $f$ for its density
# $f(x; \theta)$, and a prime for a derivative in $\theta$, never in $x$. The mean of any
# function $g$ of the row is $E[g] = \int g f \, dx$. (For counts, read sums for integrals.)
# We shall use one trick three times. The chain rule on $\ell_i = \log f$ gives
# $\ell_i' = f'/f$, so
#
# $$
# f' = \ell_i' \, f. \qquad (1)
# $$
#
# We also assume that the model is *regular*: above all, that $f$ is smooth in $\theta$, and
# that the range of possible $x$ does not depend on $\theta$. That lets us differentiate an
# integral by differentiating what is inside it.
#
# **The score averages zero.** A density has area 1, whatever $\theta$ is. So the derivative
# of its area is 0. Move the derivative inside, and use (1):
#
# $$
# \begin{aligned}
# 0 &= \frac{d}{d\theta} \int f \, dx = \int f' \, dx \\
# &= \int \ell_i' \, f \, dx = E[\ell_i'].
# \end{aligned}
# $$
#
# At the truth, a row may tug the estimate either way, but on average it does not tug at all.
#
# **Its variance is the mean curvature.** We have just found that $\int \ell_i' f \, dx$ is 0
# for every $\theta$, so its derivative is 0 too. Use the product rule, and then (1) again:
#
# $$
# \begin{aligned}
# 0 &= \int \left( \ell_i'' \, f + \ell_i' \, f' \right) dx \\
# &= \int \ell_i'' \, f \, dx + \int (\ell_i')^2 f \, dx \\
# &= E[\ell_i''] + E[(\ell_i')^2].
# \end{aligned}
# $$
#
# Since $\ell_i'$ has mean zero, the mean of its square is its variance. So
# $\operatorname{Var}(\ell_i') = E[-\ell_i'']$.
#
# **Add up the rows.** Means always add, and variances add because the rows are independent.
# So the whole sample's score has $E[\ell'] = 0$, and
#
# $$
# \operatorname{Var}(\ell'(\theta)) = E[-\ell''(\theta)] = I(\theta).
# $$
#
# This is the *information equality*, and the common value $I(\theta)$ is the *Fisher
# information*. It is $n$ times the information of one row. Lesson 1b's observed information
# $J$ is the curvature that our own sample has at its top; $I$ is the curvature to be expected
# at the truth. In a large sample they are close, so either will serve.
#
# **By hand.** Toss a coin once, with $p = 0.2$.
#
# | Toss | Probability | $\ell_i$ | $\ell_i'$ | $-\ell_i''$ |
# |---|--:|---|--:|--:|
# | yes | 0.2 | $\log p$ | 5 | 25 |
# | no | 0.8 | $\log(1-p)$ | −1.25 | 1.5625 |
#
# The score's mean is $0.2 \times 5 - 0.8 \times 1.25 = 0$. Its variance is
# $0.2 \times 5^2 + 0.8 \times 1.25^2 = 6.25$. The mean curvature is
# $0.2 \times 25 + 0.8 \times 1.5625$, which is 6.25 too. A hundred tosses have $I = 625$.
#
# For the strikes, $-\ell'' = n/\lambda^2$ in every sample, so that is $I$. We can check it
# against the variance of simulated scores.

# %%
p = 0.2
chances = np.array([p, 1 - p])
slopes = np.array([1 / p, -1 / (1 - p)])  # ℓᵢ′, for a yes and for a no
bends = np.array([1 / p**2, 1 / (1 - p) ** 2])  # −ℓᵢ″
assert np.allclose([slopes, bends], [[5, -1.25], [25, 1.5625]])
assert np.allclose(np.array([slopes, slopes**2, bends]) @ chances, [0, 6.25, 6.25])

information = n / rate**2  # I = E[−ℓ″]
scores = n / rate - samples_of(n).sum(axis=1)  # ℓ′ at the truth, for each sample
print(f"The score has variance {scores.var():,.0f}, and I = {information:,.0f}.")
assert abs(scores.mean()) < 0.03 * scores.std()
assert np.isclose(scores.var(), information, rtol=0.05)

# %% [markdown]
# ## Why the MLE is nearly normal
#
# We need two facts about many independent terms with the same distribution. The *law of large
# numbers* says that their average comes close to its expectation. The *central limit theorem*
# says that their sum is nearly normal, whatever the distribution of each, if its variance is
# finite.
#
# The estimate lies where the slope has run out. If that is not far from the truth, the slope
# falls along a nearly straight line between the two. The slope of that line is $\ell''$:
#
# $$
# 0 = \ell'(\hat\theta) \approx \ell'(\theta) + \ell''(\theta)\,(\hat\theta - \theta).
# $$
#
# Solve for the miss. It is the slope divided by the bend, as the picture suggested:
#
# $$
# \hat\theta - \theta \approx \frac{\ell'(\theta)}{-\ell''(\theta)}
# \approx \frac{\ell'(\theta)}{I}.
# $$
#
# The last step is the law of large numbers: $-\ell''$ is a sum over rows, so its ratio to its
# expectation $I$ is near 1. The score is also a sum over rows, so by the central limit
# theorem it is nearly normal, and we know its mean, 0, and its variance, $I$. Dividing it by
# $I$ divides that variance by $I^2$. So $\hat\theta$ is nearly normal, with
#
# $$
# E[\hat\theta] \approx \theta, \qquad
# \operatorname{Var}(\hat\theta) \approx \frac{I}{I^2} = \frac{1}{I}.
# $$
#
# There is lesson 1b's rule. $I$ grows in proportion to $n$, so the standard error
# $1/\sqrt I$ shrinks like $1/\sqrt n$. A result like this, which becomes exact only as $n$
# grows without end, is called *asymptotic*. (A full proof must first show that $\hat\theta$
# does come near the truth. Lesson 9 shows why it does.)
#
# For strikes, $1/\sqrt I = \lambda/\sqrt n$, with the estimate standing in for $\lambda$. Our
# four strikes have $I = 4/0.2^2 = 100$, and a standard error of 0.1. The 62 real ones give
# 0.0234 a day, with a standard error of 0.0030. How large must $n$ be before we can trust
# that? The picture sets the simulated estimates beside the normal that the theory predicts.

# %%
assert np.isclose(four.result_.se[0], 0.1)
assert np.isclose(fit.result_.se[0], 1 / np.sqrt(information))
assert np.allclose([rate, fit.result_.se[0]], [0.0234, 0.0030], atol=0.00005)

_, panels = plt.subplots(2, figsize=(6.4, 5.2), sharex=True, layout="constrained")
edges = np.linspace(0, 0.08, 101)
for size, ax in zip([5, 62], panels, strict=True):
    ax = mle.plot.axes(ax)
    shares = np.histogram(simulated[size], edges)[0] / len(simulated[size])
    ax.stairs(
        shares / np.diff(edges), edges, fill=True, color="#C5D0DA", label="simulated"
    )
    theory = Normal(mu=rate, sigma=rate / np.sqrt(size))
    ax.plot(edges, theory.pdf(edges), linewidth=2, label="normal, variance 1/I")
    ax.axvline(rate, color="black", linestyle=":", label="the truth")
    ax.set(title=f"{size} strikes", ylabel="density")
ax.set(xlabel="estimated rate")
ax.legend(frameon=False)
course.show("02_sampling")

# %% [markdown]
# With 5 strikes the sampling distribution is lopsided, and the theory is rough. With 62 it
# is close.
#
# ## Could anything do better?
#
# Let $T$ be any unbiased estimator at all: any function of the sample with $E[T] = \theta$
# for every $\theta$. We shall find a floor under its variance.
#
# We need the *covariance* of two random variables, which is positive if they tend to be high
# together:
#
# $$
# \operatorname{Cov}(A, B) = E[AB] - E[A]\,E[B].
# $$
#
# Multiplying out shows that this is also the mean of $(A - E[A])(B - E[B])$. It is zero if
# they are independent. To see how it enters a variance, expand both squares in
# $E[(A + cB)^2] - (E[A] + c\,E[B])^2$, and collect the powers of the number $c$:
#
# $$
# \begin{aligned}
# \operatorname{Var}(A + cB) = {}& \operatorname{Var}(A) + c^2 \operatorname{Var}(B) \\
# & + 2c \operatorname{Cov}(A, B).
# \end{aligned}
# $$
#
# **Step 1: $T$ must move with the score.** Now let $x$ stand for the whole sample, and $f$
# for its density, the product of the rows'. Then (1) reads $f' = \ell' f$, and an integral
# runs over all possible samples. To be unbiased is to have
# $\theta = \int T f \, dx$. Differentiate both sides. $T$ is computed from the data alone, so
# only $f$ has $\theta$ in it:
#
# $$
# \begin{aligned}
# 1 &= \int T f' \, dx = \int T \, \ell' f \, dx \\
# &= E[T \ell'] = \operatorname{Cov}(T, \ell').
# \end{aligned}
# $$
#
# The last step holds because $E[\ell'] = 0$.
#
# **Step 2: no variance is negative.** Apply that to $T - \ell'/I$, with $c = -1/I$ in the
# rule above. The score's variance is $I$, and the covariance is 1:
#
# $$
# \begin{aligned}
# 0 &\le \operatorname{Var}(T - \ell'/I) \\
# &= \operatorname{Var}(T) + \frac{I}{I^2} - \frac{2}{I} \\
# &= \operatorname{Var}(T) - \frac{1}{I}.
# \end{aligned}
# $$
#
# This is the *Cramér-Rao bound*:
#
# $$
# \operatorname{Var}(T) \ge \frac{1}{I(\theta)}.
# $$
#
# **By hand.** A hundred tosses with $p = 0.2$ have $I = 625$, so no unbiased estimator can
# have a standard error below $1/25 = 0.04$. By lesson 1b, $h/n$ has exactly that.
#
# An estimator that reaches the bound is *efficient*. As $n$ grows, the MLE's bias fades and
# its variance approaches $1/I$, so it is asymptotically efficient. That is the main reason to
# use it. (The bound says nothing of biased estimators. In a small sample, a little bias can
# buy a smaller mean squared error: see question 1, and lesson 3.)
#
# A rival shows what is at stake. A strike outlasts $t$ days with probability
# $e^{-\lambda t}$, which is one half at $t = (\log 2)/\lambda$. So $\log 2$ divided by the
# sample's median, its middle value, estimates $\lambda$ too.

# %%
print("Variance, as a multiple of the bound:\n    n    MLE  by the median")
for size in [15, 62, 250]:
    samples, bound = samples_of(size, worlds=10_000), rate**2 / size
    by_mle = np.var(1 / samples.mean(axis=1)) / bound
    by_median = np.var(np.log(2) / np.median(samples, axis=1)) / bound
    print(f"{size:5} {by_mle:6.2f} {by_median:14.2f}")
assert abs(by_mle - 1) < 0.1 and abs(by_median - 2) < 0.3

# %% [markdown]
# The rival is consistent, but in a large sample it has twice the variance, so it needs twice
# the data to do as well. To use it is to throw half of the strikes away.
#
# The library runs this kind of experiment for any model. Each simulated sample is a
# *replicate*. The column "Cramer-Rao" is $1/I$, to be compared with the variance beside it,
# and the coverage is the share of 95% intervals that held the truth.

# %%
study = mle.sampling_distribution(fit, n=62, n_sim=2000, progress=False)
print(study)
assert np.isclose(study.cramer_rao[0], 1 / information)
assert abs(study.coverage[0] - 0.95) < 0.02

# %% [markdown]
# ## Where the theory fails
#
# A bus comes every $\theta$ minutes, and you arrive at random, so your wait is *uniform*: its
# density is $1/\theta$ between 0 and $\theta$, and zero elsewhere. After $n$ waits,
# $L(\theta) = 1/\theta^n$, unless $\theta$ is less than the longest wait, which would make
# that wait impossible. So $L$ grows as $\theta$ shrinks, and then falls off a cliff. The MLE
# is the longest wait.
#
# **By hand.** After waits of 2, 5 and 8 minutes, $L(10) = 1/1000$, $L(8) = 1/512$, and
# $L(7.9) = 0$. So $\hat\theta = 8$. For the picture, we simulate ten waits for a bus that
# really comes every 10 minutes.

# %%
three = [2, 5, 8]
heights = [Uniform(low=0, high=high).pdf(three).prod() for high in [10, 8, 7.9]]
assert np.allclose(heights, [1 / 1000, 1 / 512, 0])

theta = 10
waits = rng.uniform(0, theta, 10)  # simulated
bus = Uniform(low=0).fit(waits)
assert bus.high_ == waits.max() and np.isnan(bus.result_.se[0])
print(f"The longest of ten waits is {bus.high_:.2f} minutes.")

mle.plot.likelihood(bus, waits).set(xlabel="minutes between buses, θ")
course.show("02_uniform")

# %% [markdown]
# The range of $x$ depends on $\theta$, so the model is not regular, and our very first step
# fails. The score at the truth is $-n/\theta$ in every sample, so it does not average zero.
# The top is no parabola, so neither $1/\sqrt J$ nor a drop of 1.92 means anything. The
# library gives no standard error here.
#
# We can still work directly. The longest wait is at most $t$ just when all $n$ waits are, so
#
# $$
# P(\hat\theta \le t) = (t/\theta)^n.
# $$
#
# The interval in the picture comes from this exact formula, as question 3 shows. The
# formula's derivative in $t$ is the density of $\hat\theta$, which gives the mean:
#
# $$
# E[\hat\theta] = \int_0^\theta t \, \frac{n t^{n-1}}{\theta^n} \, dt
# = \frac{n}{n+1}\,\theta.
# $$
#
# The estimate always falls short, by $\theta/(n+1)$ on average. So its miss shrinks like
# $1/n$, faster than the $1/\sqrt n$ of regular models. Compare it with twice the mean wait,
# which is unbiased. When both axes are logarithmic, $1/n$ is a line of slope −1, and
# $1/\sqrt n$ a line of slope −½.

# %%
sizes = np.array([10, 30, 100, 300])
worlds = [rng.uniform(0, theta, (5000, size)) for size in sizes]
assert np.isclose(worlds[0].max(axis=1).mean(), theta * 10 / 11, rtol=0.01)

ax = mle.plot.axes()
for label, estimates, power, style in [
    ("the longest wait (MLE)", [x.max(axis=1) for x in worlds], -1, "o-"),
    ("twice the mean wait", [2 * x.mean(axis=1) for x in worlds], -0.5, "^--"),
]:
    misses = [np.sqrt(np.mean((found - theta) ** 2)) for found in estimates]
    slope = np.polyfit(np.log(sizes), np.log(misses), 1)[0]  # of the nearest line
    assert abs(slope - power) < 0.07
    ax.loglog(sizes, misses, style, label=f"{label}: slope {slope:.2f}")
ax.set(xlabel="number of simulated waits n", ylabel="root of the mean squared error")
ax.legend(frameon=False)
course.show("02_rates")

# %% [markdown]
# Maximum likelihood still gives an excellent estimate. What has failed is the usual account
# of its uncertainty. Lesson 11b returns to the conditions that this account needs.
#
# ## Read next
#
# `scratchmle/inference/simulation.py` runs the experiment, and
# `scratchmle/distributions/uniform.py` has the cliff.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Why n − 1?** Draw 100,000 samples of 5 standard normal values, and put the MLE of
#    $\sigma^2$ from each in `variances`. What is its bias? Put its mean squared error in
#    `mse`, and compare that of the unbiased estimator, which divides by $n-1$. Which wins?
#
#    ```python
#    assert abs(variances.mean() - 1) > 0.05, "Unbiased? Use each sample's x̄, and n."
#    assert abs(variances.mean() - 0.8) < 0.01, "Estimate σ², not σ, from each 5 values."
#    assert abs(mse - variances.var()) > 0.01, "That is the variance. It leaves out the bias."
#    assert abs(mse - 0.36) < 0.01, "Average the squared distances from the true σ², 1."
#    ```
#
# 2. **A coin's information.** Derive $I(p)$ for $n$ tosses in both ways: as the variance of
#    the score, and as the mean curvature. Evaluate it as `coin_info` for $n = 534$ and
#    $p = 96/534$. For which $p$ is a survey least precise?
#
#    ```python
#    coin = mle.distributions.Bernoulli().fit(course.load("cps1985")["union"])
#    assert coin_info > 1, "I is positive, and large. Did you give ℓ″, or the variance of p̂?"
#    assert coin_info > 534, "Too small. Each of the n tosses adds at least 4."
#    assert np.isclose(coin_info**-0.5, coin.result_.se[0]), "Put E[h] = np into −ℓ″."
#    ```
#
# 3. **An exact interval.** From $P(\hat\theta \le t) = (t/\theta)^n$, find the `upper` for
#    which $\theta$ lies between $\hat\theta$ and `upper` in 95% of samples. Compute it for
#    `waits`.
#
#    ```python
#    missed = (waits.max() / upper) ** len(waits)
#    assert missed < 1, "θ cannot be below the longest wait, so upper must be above it."
#    assert not np.isclose(missed, 0.025), "It cannot miss below, so put all 5% above."
#    assert np.isclose(missed, 0.05), f"Your interval misses in {missed:.1%} of samples."
#    ```
