# %% [markdown]
# # Solutions to 2. How good is an estimate?

# %%
import course
import numpy as np

import scratchmle as mle

rng = np.random.default_rng(2)

# %% [markdown]
# ## 1. Why n − 1?
#
# The values lie closer to their own mean than to the true one. Write $x_i - \mu$ as
# $(x_i - \bar x) + (\bar x - \mu)$, square it, and average over the rows. The cross term
# vanishes, because the $x_i - \bar x$ add up to zero:
#
# $$
# \frac1n \sum_{i=1}^n (x_i-\mu)^2 = \hat\sigma^2 + (\bar x - \mu)^2.
# $$
#
# Take expectations. The left side gives $\sigma^2$, and the last term gives the variance of
# $\bar x$, which is $\sigma^2/n$. So $E[\hat\sigma^2] = \sigma^2 (n-1)/n$: here 0.8, a bias
# of −0.2. Scaling the estimate up removes the bias but adds variance, and by mean squared
# error the biased estimator wins.

# %%
variances = rng.normal(size=(100_000, 5)).var(axis=1)
mse, unbiased = (np.mean((v - 1) ** 2) for v in (variances, variances * 5 / 4))

assert abs(variances.mean() - 1) > 0.05, "Unbiased? Use each sample's x̄, and n."
assert abs(variances.mean() - 0.8) < 0.01, "Estimate σ², not σ, from each 5 values."
assert abs(mse - variances.var()) > 0.01, (
    "That is the variance. It leaves out the bias."
)
assert abs(mse - 0.36) < 0.01, "Average the squared distances from the true σ², 1."
assert mse < unbiased
print(f"1. Mean squared error: {mse:.2f} for the MLE, {unbiased:.2f} for the unbiased.")

# %% [markdown]
# ## 2. A coin's information
#
# Over a common denominator, the score is $(h - np)/(p(1-p))$. The variance of $h$ is
# $np(1-p)$, so that of the score is $n/(p(1-p))$. For the other way, put $E[h] = np$ into the
# curvature:
#
# $$
# \begin{aligned}
# E[-\ell''] &= \frac{np}{p^2} + \frac{n - np}{(1-p)^2} \\
# &= \frac{n}{p(1-p)}.
# \end{aligned}
# $$
#
# That is least at $p = 1/2$: a close race is the hardest to measure.

# %%
n, p = 534, 96 / 534
coin_info = n / (p * (1 - p))

coin = mle.distributions.Bernoulli().fit(course.load("cps1985")["union"])
assert coin_info > 1, "I is positive, and large. Did you give ℓ″, or the variance of p̂?"
assert coin_info > 534, "Too small. Each of the n tosses adds at least 4."
assert np.isclose(coin_info**-0.5, coin.result_.se[0]), "Put E[h] = np into −ℓ″."
print(f"2. I = {coin_info:.0f}, so the standard error is {coin_info**-0.5:.4f}.")

grid = np.linspace(0, 1, 201)
ax = mle.plot.axes()
ax.plot(grid, np.sqrt(grid * (1 - grid) / n), linewidth=2)
ax.plot(p, coin_info**-0.5, "ko")
ax.text(p + 0.03, coin_info**-0.5, "union membership", va="top")
ax.set(xlabel="p", ylabel=f"standard error, from {n} tosses")
course.show("02_solution_coin")

# %% [markdown]
# ## 3. An exact interval
#
# Put $t = c\theta$. Then $P(\hat\theta \le c\theta) = c^n$, which is 0.05 when
# $c = 0.05^{1/n}$. In the other 95% of samples $\hat\theta > c\theta$, which is to say that
# $\theta < \hat\theta/c$. This holds for any sample, so we simulate a new one. The library's
# interval is the same.

# %%
waits = rng.uniform(0, 10, 10)
upper = waits.max() / 0.05 ** (1 / len(waits))

missed = (waits.max() / upper) ** len(waits)
assert missed < 1, "θ cannot be below the longest wait, so upper must be above it."
assert not np.isclose(missed, 0.025), "It cannot miss below, so put all 5% above."
assert np.isclose(missed, 0.05), f"Your interval misses in {missed:.1%} of samples."

bus = mle.distributions.Uniform(low=0).fit(waits)
assert np.isclose(upper, bus.result_.conf_int()[0, 1])
print(f"3. The bus comes every {waits.max():.1f} to {upper:.1f} minutes.")
