# %% [markdown]
# # Solutions to 1b. Standard errors, intervals and p-values

# %%
import math

import course
import numpy as np
from scipy.special import ndtr

import scratchmle as mle

# %% [markdown]
# ## 1. Counts again
#
# The score is $\ell' = n\bar x/\lambda - n$, so $\ell'' = -n\bar x/\lambda^2$. At
# $\hat\lambda = \bar x$ this gives $J = n/\hat\lambda$, and
# $\mathrm{se} = \sqrt{\hat\lambda/n}$. The slope of $\log\lambda$ is $1/\lambda$, so the
# standard error on the log scale is $\mathrm{se}/\hat\lambda$. Go 1.96 of those each way from
# $\log\hat\lambda$, and come back with the exponential.

# %%
articles = course.load("biochemists")["art"]
rate = articles.mean()
rate_se = np.sqrt(rate / len(articles))
ends = np.exp(np.log(rate) + np.array([-1.96, 1.96]) * rate_se / rate)

counts = mle.distributions.Poisson().fit(articles).result_
assert not np.isclose(rate_se, counts.se[0] ** 2), "That is 1/J. Take its root."
assert np.isclose(rate_se, counts.se[0]), "Use 1/√J, with J = −ℓ″ of all n rows."
assert not np.isclose(np.mean(ends), counts.params[0]), "Symmetric: use the log scale."
assert np.allclose(ends, counts.conf_int()[0]), "Stretch se by g′ = 1/λ̂, and come back."
print(f"1. The standard error is {rate_se:.4f}, and the interval is {ends.round(3)}.")

# %% [markdown]
# ## 2. Men and women
#
# The variance of a difference of independent variables is the *sum* of their variances:
# either one's luck can spoil it. The null hypothesis says that the true difference is 0, and
# it is firmly rejected. That does not say why the shares differ: men and women also held
# different jobs.

# %%
by_sex = course.load("cps1985").groupby("female")["union"]
members, asked = by_sex.sum().to_numpy(), by_sex.size().to_numpy()
assert (*members, *asked) == (68, 28, 289, 245)

shares = members / asked
z_gap = (shares[0] - shares[1]) / np.sqrt(np.sum(shares * (1 - shares) / asked))

assert abs(abs(z_gap) - 2.67) > 0.02, "Variances add. Standard errors do not."
assert abs(z_gap) < 4, "Too large: both estimates are uncertain, so add both variances."
assert abs(abs(z_gap) - 3.76) < 0.01, "Give each group its own p̂(1 − p̂)/n."
print(f"2. z = {z_gap:.2f}, and the p-value is {2 * ndtr(-abs(z_gap)):.4f}.")

# %% [markdown]
# ## 3. Is 95% really 95%?
#
# It is 84%. Most of the misses are samples with no member at all, which have probability
# $0.82^{10} = 0.137$. Their standard error is 0, so their interval is the single point 0. The
# coverage nears 95% as $n$ grows, in jumps, because $h$ is a whole number.


# %%
def wald_coverage(p, n):
    total = 0
    for h in range(n + 1):
        p_hat = h / n
        if abs(p_hat - p) <= 1.96 * np.sqrt(p_hat * (1 - p_hat) / n):
            total += math.comb(n, h) * p**h * (1 - p) ** (n - h)
    return total


coverage = wald_coverage(0.18, 10)

assert coverage < 0.9, "Too high. Each sample must use its own p̂ in its standard error."
assert coverage > 0.5, "Too low. Weight each h that holds the truth by its probability."
assert abs(coverage - 0.8412) < 0.0005, "Add the exact probabilities, for h = 0 to 10."
assert round(0.82**10, 3) == 0.137
print(f"3. The coverage is {coverage:.1%}.")

sizes = range(5, 201)
ax = mle.plot.axes()
ax.plot(sizes, [wald_coverage(0.18, n) for n in sizes], label="the Wald interval")
ax.axhline(0.95, color="black", linestyle=":", label="as promised")
ax.set(xlabel="sample size n", ylabel="coverage, when p = 0.18")
ax.legend(frameon=False)
course.show("01b_solution_coverage")
