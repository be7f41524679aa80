# %% [markdown]
# # 2. How good is an estimate?
#
# **We timed 62 strikes. How far off is our estimate of the rate at which strikes end?**
#
# Suppose that a strike is as likely to end on one day as on any other. Then its length
# is exponential, with density λe^−λx, and the recipe of lesson 1 gives
#
#     ℓ(λ) = n log λ − λΣx        ℓ′(λ) = n/λ − Σx        λ̂ = 1/x̄

# %%
import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle
from scratchmle.distributions import Exponential, Normal, Uniform

days = course.load("strikes")["duration"].to_numpy()
assert len(days) == 62
rate = 1 / days.mean()
print(f"Strikes last {days.mean():.1f} days on average: a rate of {rate:.4f} a day.")

# %% [markdown]
# ## Run history again
#
# Another 62 strikes would have given another estimate. We cannot have them, but we can
# simulate a world whose true rate is the one that we found, and see how the estimates
# scatter there. That scatter is the *sampling distribution*.
#
# Its centre, less the truth, is the *bias*. An estimator is *consistent* if the whole
# scatter closes in on the truth as n grows.

# %%
rng = np.random.default_rng(2)


def estimates(n, worlds=20_000):
    return 1 / rng.exponential(1 / rate, (worlds, n)).mean(axis=1)  # λ̂ = 1/x̄


simulated = {n: estimates(n) for n in [5, 15, 62, 250]}
print("\nAs shares of the true rate:\n    n    bias  1/(n - 1)  deviation")
for n, found in simulated.items():
    bias, deviation = found.mean() / rate - 1, found.std() / rate
    print(f"{n:5} {bias:7.1%} {1 / (n - 1):10.1%} {deviation:10.1%}")
    assert abs(bias - 1 / (n - 1)) < 4 * deviation / np.sqrt(len(found))

# %% [markdown]
# So an MLE can be biased. x̄ is right on average, but 1/x̄ gains more from a low x̄ than it
# loses from a high one; exactly, E[λ̂] = λn/(n − 1). The bias fades like 1/n and the
# deviation only like 1/√n, so the bias soon stops mattering.
#
# ## Fisher information
#
# Can we know the deviation without simulating? The slope ℓ′ is called the *score*. At
# the true λ it averages zero: each sample tugs one way or the other. The estimate lies
# where the slope has run out, so if the curvature is about constant,
#
#     0 = ℓ′(λ̂) ≈ ℓ′(λ) + ℓ″(λ)(λ̂ − λ),   so   λ̂ − λ ≈ ℓ′(λ)/I,   with   I = E[−ℓ″]
#
# I is the *Fisher information*: the sharpness of the peak. It is also the variance of
# the score. (Differentiate ∫f = 1 twice to see why.) The score is a sum over rows, so it
# is nearly normal, and
#
#     λ̂ is about normal, with mean λ and variance I/I² = 1/I
#
# Here ℓ″ = −n/λ², so the *standard error* is 1/√I = λ/√n.

# %%
n = len(days)
information = n / rate**2  # I = E[−ℓ″]
# ℓ′ at the truth
scores = n / rate - rng.exponential(1 / rate, (20_000, n)).sum(axis=1)
print(f"\nThe score has variance {scores.var():,.0f}, and I = {information:,.0f}.")
assert np.isclose(scores.var(), information, rtol=0.05)

fit = Exponential().fit(days)
assert np.isclose(fit.result_.se[0], 1 / np.sqrt(information))
print(f"The answer: {rate:.4f} a day, give or take {fit.result_.se[0]:.4f}.")

_, panels = plt.subplots(1, 3, figsize=(13, 3.8), sharex=True, layout="constrained")
for size, ax in zip([5, 15, 62], panels, strict=True):
    ax = mle.plot.axes(ax)
    edges = np.linspace(0, 0.08, 81)
    shares = np.histogram(simulated[size], edges)[0] / len(simulated[size])
    ax.stairs(
        shares / np.diff(edges), edges, fill=True, color="#C5D0DA", label="simulated"
    )
    theory = Normal(mu=rate, sigma=rate / np.sqrt(size))
    ax.plot(edges, theory.pdf(edges), linewidth=2, label="normal, variance 1/I")
    ax.axvline(rate, color="black", linestyle=":", label="the truth")
    ax.set(title=f"{size} strikes", xlabel="estimated rate", yticks=[])
ax.legend(frameon=False)
course.show("02_sampling")

# %% [markdown]
# ## Could anything do better?
#
# Take any unbiased estimator T. Differentiating E[T] = λ gives Cov(T, ℓ′) = 1. A squared
# covariance cannot exceed the product of the variances, so 1 ≤ Var(T)·I:
#
#     Var(T) ≥ 1/I        the Cramér-Rao bound
#
# The MLE reaches the bound as n grows, which is the main reason to use it. A rival shows
# what is at stake: half of all strikes outlast (log 2)/λ, so (log 2)/median estimates λ
# too. It is consistent, but needs about twice the data to do as well.

# %%
print("\nVariance, as a multiple of the bound:\n    n    MLE  by the median")
for size in [15, 62, 250]:
    samples, bound = rng.exponential(1 / rate, (10_000, size)), rate**2 / size
    by_mle = np.var(1 / samples.mean(axis=1)) / bound
    by_median = np.var(np.log(2) / np.median(samples, axis=1)) / bound
    print(f"{size:5} {by_mle:6.2f} {by_median:14.2f}")
assert abs(by_mle - 1) < 0.1 and abs(by_median - 2) < 0.3

# %% [markdown]
# The library runs this experiment for any model. It also counts the *coverage*: how
# often the 95% interval held the truth.

# %%
study = mle.sampling_distribution(fit, n=62, n_sim=2000, progress=False)
print(f"\n{study}")
assert np.isclose(study.cramer_rao[0], 1 / information)
assert abs(study.coverage[0] - 0.95) < 0.02

# %% [markdown]
# ## Where the theory fails
#
# A bus comes every θ minutes, and you arrive at random, so your wait is uniform between
# 0 and θ. After n waits, L(θ) = 1/θⁿ, unless θ is less than the longest wait, which
# would be impossible. So θ̂ = max x, and the top is the edge of a cliff.
#
# The slope is not zero there, and the range of x depends on θ, so that we cannot
# differentiate under the integral. Every step above fails. Instead use
# P(θ̂ ≤ t) = (t/θ)ⁿ: the estimate always falls short, by θ/(n + 1) on average. Its error
# is not normal, and it shrinks like 1/n, faster than any 1/√n.

# %%
theta, sizes = 10, np.array([10, 30, 100, 300])
waits = rng.uniform(0, theta, 10)  # simulated
bus = Uniform(low=0).fit(waits)
assert bus.high_ == waits.max()
print(f"\n{bus.summary()}")

worlds = [rng.uniform(0, theta, (5000, size)) for size in sizes]
_, (left, right) = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
mle.plot.likelihood(bus, waits, ax=left).set(title="ten waits", xlabel="θ")
right = mle.plot.axes(right)
for label, estimator, power, style in [
    ("the longest wait (MLE)", lambda x: x.max(axis=1), -1, "o-"),
    ("twice the mean wait", lambda x: 2 * x.mean(axis=1), -0.5, "^--"),
]:
    errors = [np.sqrt(np.mean((estimator(x) - theta) ** 2)) for x in worlds]
    slope = np.polyfit(np.log(sizes), np.log(errors), 1)[0]
    assert abs(slope - power) < 0.07
    right.loglog(sizes, errors, style, label=f"{label}: slope {slope:.2f}")
right.set(xlabel="n", ylabel="root mean squared error", title="many simulations")
right.legend(frameon=False)
course.show("02_uniform")

# %% [markdown]
# The library gives no standard error here, and takes its interval from the exact law.
#
# ## Read next
#
# `scratchmle/inference/simulation.py` runs the experiment, and
# `scratchmle/distributions/uniform.py` has the cliff.
#
# ## Exercises
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Why n − 1?** Draw 100,000 samples of 5 standard normal values, and put the MLE of
#    σ² from each in `variances`. Then compare its mean squared error with that of the
#    unbiased estimate, which divides by n − 1. Which is closer to the truth?
#
#        assert np.isclose(variances.mean(), 4 / 5, atol=0.01)
#
# 2. **A coin's information.** Derive I(p) for n tosses, and evaluate it as `coin_info`
#    for 96 yeses in 534. For which p is a survey least precise?
#
#        coin = mle.distributions.Bernoulli().fit([1, 0], sample_weight=[96, 438])
#        assert np.isclose(coin.result_.se[0], coin_info**-0.5)
#
# 3. **An exact interval.** From P(θ̂ ≤ t) = (t/θ)ⁿ, find the `upper` for which θ lies
#    between θ̂ and `upper` in 95% of samples. Compute it for `waits`.
#
#        assert np.isclose(upper, bus.result_.conf_int()[0, 1])
