# %% [markdown]
# # Solutions to 10. Heavy tails: Student's t by EM

# %%
import course
import numpy as np

import scratchmle as mle
from scratchmle.distributions import Normal, StudentT

x = course.load("stock_returns")["dax"].to_numpy()
n, student = len(x), StudentT().fit(x)

# %% [markdown]
# ## 1. One slip of the keyboard
#
# For the normal $w = 1$, so a day's pull grows without limit. For the t, $w$ falls like
# $1/z^2$, so the pull falls like $1/z$: a value that is absurd enough is ignored.

# %%
spoiled = x.copy()
spoiled[0] = 1000
normal_shift = Normal().fit(spoiled).mu_ - Normal().fit(x).mu_
t_shift = StudentT().fit(spoiled).loc_ - student.loc_
assert round(abs(normal_shift), 2) == 0.54, "Subtract the old mean from the new."
assert round(abs(t_shift), 4) == 0.0007, "Refit the t, ν too, and compare loc_."
print(f"1. The normal's centre moves by {normal_shift:.4f}, the t's by {t_shift:.4f}.")

# %% [markdown]
# ## 2. A faster EM
#
# When $\sigma$ is too large, every $z$ is too small and every weight too large, which
# holds $\sigma$ up. Dividing by $\sum_i w_i$ cancels much of that common factor.


# %%
def climb(divisor, nu=4):
    mu, sigma, last, steps = x.mean(), x.std(), np.inf, 0
    while abs(sigma - last) >= 1e-10:
        w = (nu + 1) / (nu + ((x - mu) / sigma) ** 2)
        mu = np.sum(w * x) / np.sum(w)
        last, sigma = sigma, np.sqrt(np.sum(w * (x - mu) ** 2) / divisor(w))
        steps += 1
    assert np.allclose([mu, sigma], StudentT(df=nu).fit(x).result_.params)
    return steps


plain, faster = climb(len), climb(np.sum)
assert abs(plain - 26) <= 1, "Stop on the change in σ, and update μ first."
assert abs(faster - 19) <= 1, "Divide by the sum of this step's weights."
print(f"2. Dividing by n takes {plain} steps, and by the sum of the weights {faster}.")

# %% [markdown]
# ## 3. Storms come together
#
# Wild days follow wild days. The t describes a day picked at random from these years, but
# it understates the risk during a storm, and overstates it during a calm.

# %%
mu, sigma, nu = student.result_.params
weights = (nu + 1) / (nu + ((x - mu) / sigma) ** 2)
memory = np.corrcoef(weights[:-1], weights[1:])[0, 1]
assert memory < 0.99, "That pairs each day with itself. Shift one copy by a day."
assert round(memory, 3) == 0.096, "Correlate the weights, not the returns."
print(f"3. The correlation is {memory:.3f}; chance allows {2 / np.sqrt(n):.3f}.")

ax = mle.plot.axes()
ax.plot(weights, ".", color="#C5D0DA", markersize=3, label="each day")
smooth = np.convolve(weights, np.ones(41) / 41, mode="valid")
ax.plot(np.arange(20, n - 20), smooth, linewidth=2, label="mean of 41 days")
ax.set(xlabel="trading day", ylabel="weight w (low on a wild day)")
ax.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
course.show("10_solution_storms")

# %% [markdown]
# ## 4. Two returns, one precision
#
# Each day multiplies the prior by $w^{1/2}e^{-z^2w/2}$. So the posterior is a gamma with
# the shape $(\nu + 2)/2 = 3$ and the rate $(\nu + 1^2 + 3^2)/2 = 7$. We check its mean by
# applying Bayes' rule on a fine grid.

# %%
shared = (4 + 2) / (4 + 1**2 + 3**2)
assert not np.isclose(shared, 5 / 14), "Each day adds 1/2 to the shape."
assert np.isclose(shared, 3 / 7), "Multiply one prior by both normal densities."

w = np.linspace(0, 10, 10_001)
posterior = w * np.exp(-2 * w)  # the prior, without its constant
for z in [1, 3]:
    posterior *= np.sqrt(w) * np.exp(-(z**2) * w / 2)
assert np.isclose(np.average(w, weights=posterior), shared)
print(f"4. The posterior mean is {shared:.3f}.")
