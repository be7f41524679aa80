# %% [markdown]
# # Solutions to 11c. From MAP to the whole posterior

# %%
import numpy as np
from scipy import stats
from scipy.special import expit

posterior = stats.beta(14, 1)

# %% [markdown]
# ## 1. The next two
#
# Given $p$, the probability is $p^2$, and its posterior mean is
# $\int_0^1 14p^{15}\,dp = 14/16$. Or go one patient at a time. The first has the chance
# $14/15$. That success makes the posterior $\text{Beta}(15, 1)$, so the second has the
# chance $15/16$. The product is more than $(14/15)^2$, because the first patient teaches us
# about the second.

# %%
both = 14 / 15 * 15 / 16
assert not np.isclose(both, (14 / 15) ** 2), "They share one p: average p²."
assert np.isclose(both, posterior.moment(2)), "Integrate p² times 14p¹³."
print(f"1. Both have a high grade with probability {both:.3f}.")

# %% [markdown]
# ## 2. Two groups
#
# The posteriors are $\text{Beta}(14, 1)$ and $\text{Beta}(18, 50)$, and they are
# independent. Any function of draws from a posterior is a draw from that function's
# posterior, so we need no formula for the difference. Subtracting the ends of two separate
# intervals would give too wide an answer, since both groups are seldom extreme at once.

# %%
rng = np.random.default_rng(0)
difference = rng.beta(14, 1, 100_000) - rng.beta(18, 50, 100_000)
ends = np.quantile(difference, [0.025, 0.975])
assert ends[0] > 0, "Subtract the group without new vessels from the other."
assert np.allclose(ends, [0.48, 0.80], atol=0.007), "Take quantiles of differences."
print(f"2. The chance is higher by {ends[0]:.2f} to {ends[1]:.2f}.")

# %% [markdown]
# ## 3. Laplace at a boundary
#
# Up to a constant, $g = 14\log p + \log(1 - p)$. With $dp/d\eta = p(1 - p)$, the chain rule
# gives
#
# $$
# \begin{aligned}
# g'(\eta) &= 14(1 - p) - p = 14 - 15p \\
# g''(\eta) &= -15p(1 - p)
# \end{aligned}
# $$
#
# So the top is at $p = 14/15$, where $\eta = \log 14$ and $A = 14/15$. The interval stays
# between 0 and 1, as it should. But it is too low, for the posterior is lopsided on this
# scale too.

# %%
centre, spread = np.log(14), np.sqrt(15 / 14)
assert np.isclose(expit(centre), 14 / 15), "Give the top as a log-odds."
assert abs(spread - 1.035) < 1e-3, "Differentiate twice in η, and take 1/√A."
by_laplace = expit(centre + np.array([-1.96, 1.96]) * spread)
exact = posterior.ppf([0.025, 0.975])
assert np.all(by_laplace < exact)
print(f"3. Laplace gives {by_laplace.round(3)}, and the exact one is {exact.round(3)}.")
