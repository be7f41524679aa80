# %% [markdown]
# # 1. Likelihood
#
# **What share of American workers belonged to a union in 1985?**
#
# A survey asked 534 of them, and 96 said yes. You would answer 96/534 without thinking.
# This lesson finds the principle behind that answer, because the principle still works
# when no answer is obvious.

# %%
import math

import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle
from scratchmle.distributions import Bernoulli, Normal

workers = course.load("cps1985")
union = workers["union"].to_numpy()
assert (len(union), union.sum()) == (534, 96)

# %% [markdown]
# ## A coin
#
# Treat each worker as a toss of a coin that says yes with probability p. If the tosses
# are independent, the probability of exactly the answers that we got, h yeses in n, is
#
#     L(p) = pʰ(1 − p)ⁿ⁻ʰ
#
# Probability fixes p and asks about the data. Now turn that round: the data is fixed,
# and we try each p. Read that way, L is the *likelihood*. The *maximum likelihood
# estimate* (MLE) is the p under which what happened was most to be expected.


# %%
def likelihood(p, tosses):
    return np.prod(np.where(tosses == 1, p, 1 - p))  # pʰ(1 − p)ⁿ⁻ʰ


grid = np.arange(1, 1000) / 1000
_, ax = plt.subplots(figsize=(6.4, 4.2), layout="constrained")
ax = mle.plot.axes(ax)
for n, dashes in [(10, ":"), (50, "--"), (534, "-")]:
    heights = np.array([likelihood(p, union[:n]) for p in grid])
    best = grid[heights.argmax()]
    print(f"First {n:3} workers: the top is L = {heights.max():.1e}, at p = {best}")
    ax.plot(grid, heights / heights.max(), dashes, label=f"first {n} workers")
ax.set(xlim=(0, 0.6), xlabel="p", ylabel="likelihood, as a share of its top")
ax.legend(frameon=False)
course.show("01_coin")

# %% [markdown]
# The top is tiny, because any one list of 534 answers is improbable. Only *ratios* of
# likelihoods matter. And L is not the probability that p is right: its area is not 1.
# What more data does is to narrow the peak, so that fewer values of p can compete.
#
# ## Why we take logs
#
# Pretend that the survey was four times as large, with the same answers. The product
# falls below the smallest number that a computer can hold, and every p ties at zero.
# The log turns the product into a sum, and since it only ever rises, the top stays put:
#
#     ℓ(p) = log L(p) = h log p + (n − h) log(1 − p)


# %%
def loglik(p, tosses):
    return np.sum(np.log(np.where(tosses == 1, p, 1 - p)))


larger = np.tile(union, 4)
print("\nWith four copies of the survey:")
for p in [0.1, 0.18, 0.3]:
    print(f"  p = {p:<4}  L = {likelihood(p, larger)}  log L = {loglik(p, larger):.1f}")
assert all(likelihood(p, larger) == 0 for p in grid)

# %% [markdown]
# A sum is also easier to differentiate. At the top the slope is zero:
#
#     ℓ′(p) = h/p − (n − h)/(1 − p) = 0,   so   p̂ = h/n
#
# The obvious answer is the MLE. The library agrees, and adds a standard error and an
# interval, which come from the width of the peak. Lesson 2 explains how.

# %%
coin = Bernoulli().fit(union)
assert np.isclose(coin.p_, 96 / 534)
assert np.isclose(coin.result_.loglik, loglik(96 / 534, union))
print(f"\n{coin.summary()}")

# %% [markdown]
# ## A bell curve
#
# The same recipe serves for measurements, with a density in place of a probability:
# write one row's log-density, add up the rows, and set the slopes to zero. Let x be the
# log of a worker's wage, and suppose that it is normal with mean μ and deviation σ:
#
#     ℓ(μ, σ) = −n log σ − Σ(x − μ)²/2σ² − (n/2) log 2π
#
#     ∂ℓ/∂μ = Σ(x − μ)/σ² = 0             so   μ̂ = x̄
#     ∂ℓ/∂σ = −n/σ + Σ(x − μ)²/σ³ = 0     so   σ̂² = Σ(x − x̄)²/n
#
# In ℓ, the second term wants a large σ, to forgive the misses. The first charges for it,
# since a wide curve is low everywhere. Note that the MLE divides by n, not by n − 1.

# %%
x = np.log(workers["wage"]).rename("log wage")
mu = x.sum() / len(x)
sigma = np.sqrt(((x - mu) ** 2).sum() / len(x))

bell = Normal().fit(x)
assert np.allclose([mu, sigma], bell.result_.params)
print(f"\nLog wages have mean {mu:.3f} and deviation {sigma:.3f}.")

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4.4), layout="constrained")
curves = {
    "the MLE": bell,
    "σ too small": Normal(mu=mu, sigma=0.35),
    "σ too large": Normal(mu=mu, sigma=0.9),
}
scored = {f"{k}: ℓ = {curve.logpdf(x).sum():.0f}": curve for k, curve in curves.items()}
mle.plot.density(scored, x, ax=left)
mle.plot.likelihood(bell, x, ax=right)
course.show("01_normal")

# %% [markdown]
# ## When there is no obvious answer
#
# How many fish are in a lake? Catch M, mark them and let them go. Later catch C, and
# count the R that have marks. Write comb(N, C) for the number of ways to choose C
# fish from N. Of all those catches, the share with R marked and C − R unmarked is
#
#     L(N) = comb(M, R)·comb(N − M, C − R)/comb(N, C)
#
# N is a whole number, so there is no slope to set to zero. Compare neighbours instead:
#
#     L(N)/L(N − 1) = (N − M)(N − C)/(N(N − M − C + R))
#
# That exceeds 1 while N < MC/R, so N̂ is MC/R, rounded down. To try it where we know the
# truth, let our 534 workers be the fish, and simulate the two catches.

# %%
rng = np.random.default_rng(1)
M, C = 100, 80
marked, caught = (rng.choice(534, size, replace=False) for size in (M, C))
R = len(np.intersect1d(marked, caught))

sizes = np.arange(250, 1300)
chances = [math.comb(M, R) * math.comb(N - M, C - R) / math.comb(N, C) for N in sizes]
lake = mle.capture_recapture(M, C, R)
assert lake.estimate == M * C // R
assert np.isclose(np.log(max(chances)), lake.loglik(lake.estimate))
assert lake.interval[0] < 534 < lake.interval[1]
print(f"\n{R} of the {C} had marks. {lake}")

ax = mle.plot.axes()
ax.plot(sizes, chances, linewidth=2)
ax.axvspan(*lake.interval, alpha=0.12, linewidth=0, label="95% likelihood interval")
ax.axvline(534, color="grey", linestyle="--", label="the truth")
ax.plot(lake.estimate, max(chances), "ko", label="estimate")
ax.set(xlabel="population N", ylabel="likelihood", ylim=0)
ax.legend(frameon=False)
course.show("01_lake")

# %% [markdown]
# The curve is lopsided: the catch rules out a small lake more firmly than a large one.
# An estimate with a ± would hide that. The whole curve is the evidence.
#
# ## Read next
#
# In `scratchmle/distributions/`: `bernoulli.py`, `normal.py` and
# `capture_recapture.py`.
#
# ## Exercises
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Counts.** A Poisson count has probability λˣe^−λ/x!. Derive the MLE of λ, and
#    compute it as `rate` for `articles = course.load("biochemists")["art"]`.
#
#        assert np.isclose(rate, mle.distributions.Poisson().fit(articles).result_.params[0])
#
# 2. **An interval from the curve.** Keep each p in `grid` whose ℓ is within 1.92 of the
#    top, and call the least and the greatest `ends`. Lesson 8 says why 1.92.
#
#        assert np.allclose(ends, mle.profile_interval(coin, union, name="p"), atol=0.001)
#
# 3. **Another curve, another average.** The Laplace density is ½e^−|x − m|. Find the m
#    that maximises its ℓ for the log wages, on a fine grid, and call it `centre`. Which
#    familiar statistic is it, and why?
#
#        assert np.isclose((x < centre).mean(), 0.5, atol=0.02)
