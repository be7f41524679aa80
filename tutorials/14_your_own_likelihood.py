# %% [markdown]
# # 14. Write your own likelihood
#
# **After a wild day on the stock market, is the next day wild too?**
#
# We have 1,859 daily returns of the German DAX index, in per cent, from 1991 to 1998. No
# model in the library answers this question, as its regressions move the *mean* of y, and
# we are asking about the variance. So we will write a new one. It takes one function.

# %%
import course
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import scratchmle as mle

returns = course.load("stock_returns")["dax"].to_numpy()
yesterday, today = returns[:-1], returns[1:]
assert len(returns) == 1859

print("The correlation from one day to the next")
print(f"  of the returns:    {np.corrcoef(yesterday, today)[0, 1]:6.3f}")
print(f"  of their sizes:    {np.corrcoef(abs(yesterday), abs(today))[0, 1]:6.3f}\n")

# %% [markdown]
# ## From a story to a function
#
# Yesterday says nothing of today's direction, but something of its size. Here is the
# simplest story of that, Engle's ARCH model. Today's return y is normal, with a variance
# that grows with the square of yesterday's, x:
#
#     y ~ Normal(μ, v)        v = ω + αx²        ω > 0, α ≥ 0
#
# The days are not independent. But any joint density is a product of conditional ones,
# f(y₂ | y₁)·f(y₃ | y₂, y₁)···, so its log is still a sum over rows, if we take the first
# day as given:
#
#     ℓ = −½ log 2πv − (y − μ)²/2v
#
# The function takes the data and then the parameters, and returns ℓ *for each row*. Keep
# the constants, so that the result can be compared with other models.


# %%
def arch(x, y, mu, omega, alpha):
    variance = omega + alpha * x**2
    return -np.log(2 * np.pi * variance) / 2 - (y - mu) ** 2 / (2 * variance)


# %% [markdown]
# ## Climbing without calculus
#
# Newton-Raphson wants a score and a Hessian, and differences can stand in for both:
#
#     ∂f/∂θⱼ ≈ (f(θ + heⱼ) − f(θ − heⱼ))/2h
#
# Apply that to ℓ for the score, and to the score for the Hessian. Nothing below knows
# which model it is fitting.


# %%
def derivative(f, theta, h=1e-4):
    steps = h * np.eye(len(theta))
    return np.array([(f(theta + e) - f(theta - e)) / (2 * h) for e in steps])


def loglik(theta):
    return arch(yesterday, today, *theta).sum()


def score(theta):
    return derivative(loglik, theta)


theta = np.array([0.0, 1.0, 0.1])
for _ in range(8):
    hessian = derivative(score, theta)
    theta = theta - np.linalg.solve(hessian, score(theta))  # θ ← θ − H⁻¹∇ℓ
errors = np.sqrt(np.diag(np.linalg.inv(-hessian)))

start = {"mu": 0.0, "omega": 1.0, "alpha": 0.1}
bounds = {"omega": (0, None), "alpha": (0, None)}
normal = mle.CustomModel(arch, start, bounds=bounds, name="ARCH").fit(yesterday, today)
assert np.allclose(theta, normal.result_.params)
assert np.allclose(errors, normal.result_.se, rtol=1e-4)
print(normal.summary())

# %% [markdown]
# `CustomModel` does what we did, with more care. It searches along each step, and keeps
# within the bounds. And it needs no h: it calls `arch` with numbers that carry their own
# derivatives, to which each operation applies the chain rule. That is *automatic
# differentiation*, and it is exact. It cannot see inside `scipy.stats`, which we use below,
# and there it takes differences, as we did. The summary says which ran.
#
# In return for that one function, the tests, intervals and plots of the earlier lessons
# all work on our model.
#
# If α = 0, yesterday does not matter. That is on a boundary, as in lesson 11, and the
# test allows for it.

# %%
test = mle.lr_test(normal, yesterday, today, null={"alpha": 0})
low, high = mle.profile_interval(normal, yesterday, today, name="alpha")
print(f"\n{test}\nThe profile interval for α is {low:.3f} to {high:.3f}.")
assert test.pvalue < 1e-6

# %% [markdown]
# ## Test it where you know the answer
#
# A slip in a likelihood seldom raises an error. It just fits some other model. So before
# you believe a new one, simulate from the *story*, with parameters that you chose, and see
# whether the fit finds them.

# %%
truth = {"mu": 0.05, "omega": 0.5, "alpha": 0.4}
rng, simulated = np.random.default_rng(0), np.zeros(5000)
for t in range(1, len(simulated)):
    variance = truth["omega"] + truth["alpha"] * simulated[t - 1] ** 2
    simulated[t] = rng.normal(truth["mu"], np.sqrt(variance))

trial = mle.CustomModel(arch, start, bounds=bounds).fit(simulated[:-1], simulated[1:])
misses = (trial.result_.params - list(truth.values())) / trial.result_.se
print(f"\nOn simulated returns we miss the truth by {misses.round(1)} standard errors.")
assert np.all(np.abs(misses) < 3)

# %% [markdown]
# ## Change the story
#
# The code is right. Is the story? Returns have heavy tails, and a few crashes might be
# fooling a normal model. To find out, let (y − μ)/√v have Student's t distribution, as in
# lesson 10. Dividing by √v stretches the density, which costs the term −½ log v.


# %%
def arch_t(x, y, mu, omega, alpha, df):
    scale = np.sqrt(omega + alpha * x**2)
    return stats.t.logpdf((y - mu) / scale, df) - np.log(scale)


heavy = mle.CustomModel(
    arch_t, start | {"df": 5.0}, bounds=bounds | {"df": (0, None)}, name="ARCH with t"
).fit(yesterday, today)
fits = {
    "normal": mle.distributions.Normal().fit(today),
    "normal, ARCH": normal,
    "t": mle.distributions.StudentT().fit(today),
    "t, ARCH": heavy,
}
print(f"\n{mle.compare(fits)}")
aic = {name: model.result_.aic for name, model in fits.items()}
assert aic["t, ARCH"] < aic["t"] - 10 < aic["normal, ARCH"] - 100

mu, omega, alpha, df = heavy.result_.params
reach = stats.t.ppf(0.975, df) * np.sqrt(omega + alpha * np.array([0, 3]) ** 2)
print(
    f"\nAfter a flat day, 95% of returns are within {reach[0]:.1f} points of the mean."
)
print(f"After a move of 3 points, they are within {reach[1]:.1f}.")

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4.4), layout="constrained")
x = np.linspace(yesterday.min(), yesterday.max(), 200)
band = stats.t.ppf(0.975, df) * np.sqrt(omega + alpha * x**2)
mle.plot.axes(left).fill_between(x, mu - band, mu + band, alpha=0.2, label="95% band")
left.plot(yesterday, today, "k.", markersize=3, alpha=0.5)
left.set(xlabel="yesterday's return, %", ylabel="today's return, %")
left.set_title("a wild day widens the next")
left.legend(frameon=False, loc="lower left")
mle.plot.likelihood(
    heavy, yesterday, today, params="alpha", limits=[(0, 0.2)], ax=right
)
right.set(title="α stands clear of zero", xticks=[0, 0.05, 0.1, 0.15, 0.2])
right.get_legend().set_loc("lower center")
course.show("14_arch")

# %% [markdown]
# Heavy tails are the larger part of the story, but the answer survives them: a wild day
# does foretell another.
#
# One tool does not carry over unchanged. `mle.bootstrap` draws rows as though they were
# independent, and days are not.
#
# ## Read next
#
# `scratchmle/models/custom.py` has the fit. `scratchmle/likelihood/autodiff/core.py` has
# the chain rule, and `scratchmle/likelihood/numerical.py` the differences.
#
# ## Exercises
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Do the calculus after all.** Write `arch_score`, with the arguments of `arch`, to
#    return a column for each of ∂ℓ/∂μ, ∂ℓ/∂ω and ∂ℓ/∂α. Find ∂ℓ/∂v first. Give it to a
#    model `exact` as `score=arch_score`. Then spoil a sign, and read what the check says.
#
#        assert mle.check_derivatives(exact, yesterday, today).ok
#
# 2. **Is bad news worse?** In `arch_t`, use one α after a fall and another after a rise.
#    Fit that as `uneven`, with the parameters `fall` and `rise` in the place of `alpha`.
#    Does a likelihood-ratio test against `heavy` find a difference?
#
#        assert uneven.params_["fall"] > uneven.params_["rise"]
#
# 3. **A longer memory.** One day is a poor guide to the mood of a market. Let `recent` be
#    the root mean square of up to 20 returns before each day, and fit `arch_t` as `monthly`
#    with that in the place of `yesterday`. Take care that today is not among the 20.
#
#        assert 50 < heavy.result_.aic - monthly.result_.aic < 200
