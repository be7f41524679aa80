# %% [markdown]
# # Solutions to 1. Likelihood

# %%
import course
import numpy as np

import scratchmle as mle

workers = course.load("cps1985")
union = workers["union"].to_numpy()

# %% [markdown]
# ## 1. Counts
#
# One row has $\ell_i = x_i \log\lambda - \lambda - \log(x_i!)$. The last term has no
# $\lambda$ in it, so it vanishes from the score:
#
# $$
# \ell'(\lambda) = \sum_{i=1}^n \left(\frac{x_i}{\lambda} - 1\right)
# = \frac{n\bar x}{\lambda} - n.
# $$
#
# That is zero at $\hat\lambda = \bar x$. It is a peak, since
# $\ell'' = -n\bar x/\lambda^2$ is negative.

# %%
articles = course.load("biochemists")["art"]
rate = articles.sum() / len(articles)

best = mle.distributions.Poisson().fit(articles).rate_
assert not np.isclose(rate, 1 / best), "Upside down: solve ℓ′ = 0 for λ again."
assert np.isclose(rate, best), "ℓ′ is not 0 there. Each of the n rows adds a −λ to ℓ."
print(f"1. The students published {rate:.3f} articles each.")

# %% [markdown]
# ## 2. An interval from the curve
#
# The upper end is a little farther from $\hat p$. The curve is steeper on the side nearer to
# $p = 0$, where $h \log p$ plunges.


# %%
def loglik(p, tosses):
    return np.sum(np.log(np.where(tosses == 1, p, 1 - p)))


coin = mle.distributions.Bernoulli().fit(union)
grid = np.arange(1, 1000) / 1000
heights = np.array([loglik(p, union) for p in grid])
ends = grid[heights >= heights.max() - 1.92][[0, -1]]

drops = coin.result_.loglik - np.array([loglik(p, union) for p in ends])
assert drops.max() < 10, "Far too wide. Compare values of ℓ, not of L."
assert ends[0] < coin.p_ < ends[1], "Give the end below p̂, then the end above."
assert drops.max() <= 1.92, "ℓ is more than 1.92 below the top at one of your ends."
assert drops.min() > 1.8, "Too narrow: ℓ has not yet dropped by 1.92."
assert ends[1] - coin.p_ > coin.p_ - ends[0]
print(f"2. The interval runs from {ends[0]} to {ends[1]}, around {coin.p_:.3f}.")

# %% [markdown]
# ## 3. Another curve, another average
#
# $$
# \ell(m) = -n \log 2 - \sum_{i=1}^n \lvert x_i - m \rvert.
# $$
#
# Move $m$ a little to the right. It comes nearer to every wage above it, and goes as much
# farther from every wage below. So the slope of $\ell$ is the number of wages above $m$, less
# the number below. The top is where those are equal: at the middle value, or *median*.
#
# To choose a distribution is to choose how to count a miss. The normal squares it, so a few
# large wages pull the mean up. The Laplace does not.

# %%
wages = workers["wage"]
centres = np.arange(400, 1200) / 100
heights = np.array([np.sum(-np.abs(wages - m) - np.log(2)) for m in centres])
centre = centres[heights.argmax()]

assert abs(centre - wages.mean()) > 0.1, "That is the mean. This ℓ has no squares."
assert centre > 3, "Too low. Use wages, not logs, and look for the highest ℓ."
assert np.isclose(centre, np.quantile(wages, 0.5), atol=0.03), "ℓ is higher elsewhere."
print(f"3. The top is at {centre:.2f}. The median is {wages.median():.2f}.")

ax = mle.plot.axes()
ax.plot(centres, heights, linewidth=2)
ax.axvline(wages.median(), color="black", linestyle="--", label="the median")
ax.axvline(wages.mean(), color="grey", linestyle=":", label="the mean")
ax.set(xlabel="m, in dollars an hour", ylabel="Laplace log-likelihood")
ax.legend(frameon=False)
course.show("01_solution_median")
