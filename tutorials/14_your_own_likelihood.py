# %% [markdown]
# # 14. Write your own likelihood
#
# **After a wild day on the stock market, is the next day wild too?**
#
# **Needs:** lessons 5, 8, 10, 11 and 11b.
#
# **Exercises:** the track has none for this lesson.
#
# We have 1,859 daily returns of the German DAX index, from 1991 to 1998. A *return* is the
# day's change in the index, in per cent. No model in the library answers our question, as
# its regressions move the *mean* of $y$, and we are asking about the variance. So we will
# write a new one. It takes one function, and a few habits that keep it honest.

# %%
import warnings
from textwrap import fill  # it breaks a long message into lines

import course
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import scratchmle as mle

returns = course.load("stock_returns")["dax"].to_numpy()
yesterday, today = returns[:-1], returns[1:]
assert len(returns) == 1859

shuffled = np.random.default_rng(0).permutation(returns)
_, panels = plt.subplots(2, figsize=(6.5, 4.2), sharex=True, layout="constrained")
series = {"in their true order": returns, "shuffled": shuffled}
for (name, values), ax in zip(series.items(), panels, strict=True):
    mle.plot.axes(ax).plot(values, linewidth=0.5)
    ax.set(title=name, ylabel="return, %")
panels[1].set_xlabel("trading day")
course.show("14_returns")

of_returns = np.corrcoef(yesterday, today)[0, 1]
of_sizes = np.corrcoef(abs(yesterday), abs(today))[0, 1]
print("The correlation from one day to the next")
print(f"  of the returns: {of_returns:7.4f}\n  of their sizes: {of_sizes:7.4f}")
assert abs(of_returns) < 0.01 and round(of_sizes, 2) == 0.11

# %% [markdown]
# Both panels hold the same numbers. In their true order they come in calm spells and stormy
# ones, which shuffling destroys. Yesterday says nothing of today's direction, but something
# of its size.
#
# ## From a story to a function
#
# Begin with a story that is exact enough to simulate. The simplest here is Engle's *ARCH*
# model (autoregressive conditional heteroskedasticity: a variance that depends on the
# past). Today's return $y$ is normal with the mean $\mu$, and a variance $v$ that grows
# with the square of yesterday's return, $x$:
#
# $$
# v = \omega + \alpha x^2
# \qquad
# \omega > 0,\ \alpha \ge 0
# $$
#
# So $\omega$ is the variance after a flat day, and $\alpha$ says how much of a shock
# carries over. The bounds keep $v$ positive, whatever $x$ may be. Our question has become:
# is $\alpha$ above 0?
#
# Until now we have mostly multiplied the rows' densities because they were independent, and
# these days are not. But, as for lesson 12b's Markov chains, the definition of a
# conditional density, $f(a, b) = f(a)\, f(b \mid a)$, can be used again and again:
#
# $$
# \begin{aligned}
# f(y_0, y_1, y_2, \ldots) = {} & f(y_0)\, f(y_1 \mid y_0) \\
# & \times f(y_2 \mid y_1, y_0) \cdots
# \end{aligned}
# $$
#
# In our story only yesterday matters, so each factor is $f(y_i \mid x_i)$, with
# $x_i = y_{i-1}$. The first day has no yesterday, so we take it as given and drop its
# factor. The log is then a sum over $n = 1858$ rows, each the log of a normal density:
#
# $$
# \begin{aligned}
# \ell(\theta) &= \sum_{i=1}^n \ell_i \\
# \ell_i &= -\frac12 \log(2\pi v_i) - \frac{(y_i - \mu)^2}{2 v_i}
# \end{aligned}
# $$
#
# The two terms pull against each other. The second punishes a large move on a day that we
# called calm. The first stops us from calling every day stormy.
#
# **By hand.** Take the returns 0, 2 and $-3$, with $\mu = 0$, $\omega = 1$ and
# $\alpha = 2$. The first row follows a flat day, so $v_1 = 1$ and
# $\ell_1 = -0.919 - 4/2 = -2.919$. The second has $v_2 = 1 + 2 \cdot 2^2 = 9$, so
# $\ell_2 = -2.018 - 9/18 = -2.518$. The larger move was the smaller surprise, because we
# had been warned.
#
# Our function takes the data and then the parameters, and returns $\ell_i$ **for each
# row**, not their sum. Lesson 9's sandwich, for one, needs each row's own score. Keep the
# constants, so that the AIC can be compared with other models'.


# %%
def arch(x, y, mu, omega, alpha):
    variance = omega + alpha * x**2  # v = ω + αx²
    return -np.log(2 * np.pi * variance) / 2 - (y - mu) ** 2 / (2 * variance)


by_hand = arch(np.array([0, 2]), np.array([2, -3]), mu=0, omega=1, alpha=2)
assert np.allclose(by_hand, [-2.919, -2.518], atol=5e-4)

# %% [markdown]
# ## Climbing without calculus
#
# Newton-Raphson wants a score and a Hessian. We could derive them (question 1), but a slope
# can also be measured, as it was in lesson 8. How well? For any smooth function $g$, expand
# a small step $h$ each way by Taylor's theorem:
#
# $$
# \begin{aligned}
# g(t \pm h) \approx {} & g(t) \pm h g'(t) \\
# & + \tfrac12 h^2 g''(t) \pm \tfrac16 h^3 g'''(t)
# \end{aligned}
# $$
#
# Subtract one from the other. The even terms cancel, and dividing by $2h$ leaves the
# *central difference*:
#
# $$
# \begin{aligned}
# &\frac{g(t + h) - g(t - h)}{2h} \\
# &\qquad \approx g'(t) + \tfrac16 h^2 g'''(t)
# \end{aligned}
# $$
#
# For $g = t^3$ at $t = 1$, with $h = 0.1$, it is $(1.331 - 0.729)/0.2 = 3.01$. The true
# slope is 3, so we miss by $h^2$, as promised. A smaller $h$ is better, until the two
# values of $g$ are so close that rounding spoils their difference.
#
# Move one parameter at a time, and this *finite difference* gives the score. Apply it to
# the score, and it gives the Hessian. The function `derivative` knows nothing of the model
# that it is fitting.


# %%
def derivative(g, theta, h=1e-4):
    steps = h * np.eye(len(theta))  # each row moves one parameter
    return np.array([(g(theta + e) - g(theta - e)) / (2 * h) for e in steps])


def loglik(theta):
    return arch(yesterday, today, *theta).sum()


def score(theta):
    return derivative(loglik, theta)


assert np.allclose(derivative(lambda t: t**3, np.ones(1), h=0.1), 3.01)

theta = np.array([0.0, 1.0, 0.1])
for _ in range(8):
    hessian = derivative(score, theta)
    theta = theta - np.linalg.solve(hessian, score(theta))  # θ ← θ − H⁻¹∇ℓ
se = np.sqrt(np.diag(np.linalg.inv(-hessian)))
print(f"Estimates {theta.round(4)}, with standard errors {se.round(4)}")

# %% [markdown]
# ## The same, with `CustomModel`
#
# Give `CustomModel` the function, and a start for each parameter by name. A bound is a pair
# (low, high), with `None` for no limit. Whatever you give to `fit` goes to the function's
# other arguments, in order.
#
# A rough start will do, so long as $\ell$ is finite there. Ours is near a simpler model:
# returns have a mean near 0 and a variance near 1, and we guess that yesterday matters a
# little.

# %%
start = {"mu": 0.0, "omega": 1.0, "alpha": 0.1}
bounds = {"omega": (0, None), "alpha": (0, None)}
normal = mle.CustomModel(arch, start, bounds=bounds, name="ARCH").fit(yesterday, today)
print(normal.summary())
assert np.allclose(theta, normal.result_.params)
assert np.allclose(se, normal.result_.se, rtol=1e-4)
assert "Derivatives: automatic (exact)" in str(normal.summary())

# %% [markdown]
# It does what we did, with more care: it searches along each step, and keeps within the
# bounds. It prints no z for $\omega$ or $\alpha$, as 0 is the edge of their range, and the
# next section shows why that matters.
#
# It also needs no $h$. It calls `arch` with numbers that carry their own derivatives, to
# which each operation applies the chain rule. That is *automatic differentiation*, which is
# exact, and which we will build in lesson 14b. It follows arithmetic, most of NumPy, much
# of `scipy.special`, and the library's own distributions. It cannot see inside `math` or
# `scipy.stats`, and there it takes differences, as we did. The line "Derivatives" says
# which ran.
#
# ## A test on the edge
#
# In return for one function, the tests and intervals of the earlier lessons work on our
# model. For lesson 8's likelihood-ratio test, fit again with $\alpha$ held at 0, which
# `fixed=` does, and take twice the drop in $\ell$.
#
# But $\alpha$ may not be negative, so the null is on a boundary, like the dispersion of 0
# in lesson 11. There we found that the statistic is exactly 0 in half of the null's
# samples. So **the p-value is half the usual one**, and the 5% threshold falls from 3.84 to
# 2.71. The library sees this from our `bounds`, and prints ½χ²(0) + ½χ²(1).
#
# That argument was for independent rows. Ours overlap, since one row's $y$ is the next
# row's $x$, so it is worth checking that it still holds. We simulate 200 markets in which
# $\alpha = 0$.

# %%
calm = mle.CustomModel(arch, start, bounds=bounds, fixed={"alpha": 0})
statistic = 2 * (normal.result_.loglik - calm.fit(yesterday, today).result_.loglik)
test = mle.lr_test(normal, yesterday, today, null={"alpha": 0})
low, high = mle.profile_interval(normal, yesterday, today, name="alpha")
print(f"{test}\nThe profile interval for α is {low:.3f} to {high:.3f}.")
assert np.isclose(statistic, test.statistic) and round(statistic, 1) == 30.5
assert np.isclose(test.pvalue, stats.chi2.sf(statistic, 1) / 2, atol=0)
assert np.allclose(stats.chi2.isf([0.05, 0.10], 1), [3.84, 2.71], atol=0.005)

rng, under_null = np.random.default_rng(0), np.zeros(200)
with warnings.catch_warnings():
    # We expect to end on the bound.
    warnings.simplefilter("ignore", mle.BoundaryWarning)
    for j in range(len(under_null)):
        days = rng.normal(size=len(returns))
        x, y = days[:-1], days[1:]
        free = mle.CustomModel(arch, start, bounds=bounds).fit(x, y)
        at_zero = arch(x, y, y.mean(), y.var(), 0).sum()  # with α = 0, a plain normal
        under_null[j] = 2 * (free.result_.loglik - at_zero)
zeros, beyond = np.mean(under_null < 1e-8), np.mean(under_null > 2.71)
print(f"Of 200 simulated statistics, {zeros:.0%} are 0 and {beyond:.1%} exceed 2.71.")
assert 0.4 < zeros < 0.6 and 0.02 < beyond < 0.08 and under_null.max() < statistic / 2

# %% [markdown]
# About half are 0, and the share above 2.71 is as near to 5% as 200 tries can show. The
# DAX's statistic, 30.5, is far beyond them all.
#
# ## Test it where you know the answer
#
# A slip in a likelihood seldom stops the program. It just fits some other model. So before
# you believe a new one, simulate from the *story*, with parameters that you chose, and see
# whether the fit finds them. Write the simulation from the story and not from your
# function, or it will share the slip.
#
# Here we try `arch`, and a copy with a common mistake: it hands the variance to a function
# that wants the standard deviation.


# %%
def slipped(x, y, mu, omega, alpha):
    return stats.norm.logpdf(y, mu, omega + alpha * x**2)  # the square root is missing


truth = {"mu": 0.05, "omega": 0.5, "alpha": 0.4}
rng, simulated = np.random.default_rng(0), np.zeros(5000)
for i in range(1, len(simulated)):
    variance = truth["omega"] + truth["alpha"] * simulated[i - 1] ** 2
    simulated[i] = rng.normal(truth["mu"], np.sqrt(variance))

misses = {}
for function in arch, slipped:
    trial = mle.CustomModel(function, start, bounds=bounds)
    result = trial.fit(simulated[:-1], simulated[1:]).result_
    misses[function] = (result.params - list(truth.values())) / result.se
    print(
        f"{function.__name__:8} misses by {misses[function].round(1)} standard errors."
    )
assert np.abs(misses[arch]).max() < 3 and np.abs(misses[slipped]).max() > 10

# %% [markdown]
# The right function lands within 3 standard errors of each true value. The wrong one
# converges just as happily, and misses by more than 10.
#
# Other slips leave no single top to find, and then `fit` looks for the cause. (Its messages
# call your function `row_loglik`.) Below, one function returns $-\ell_i$, as if for a
# minimiser. Another splits $\omega$ into two parts, of which only the sum matters, so that
# they are not identified (lesson 11b).


# %%
def upside_down(x, y, mu, omega, alpha):
    return -arch(x, y, mu, omega, alpha)


def split(x, y, mu, a, b):
    return arch(x, y, mu, a + b, 0.1)


for faulty, cause in [
    (mle.CustomModel(upside_down, start, bounds=bounds), "has a minimum"),
    (mle.CustomModel(split, {"mu": 0.0, "a": 0.5, "b": 0.5}), "not identified"),
]:
    message = ""
    try:
        faulty.fit(yesterday, today)
    except mle.NoMaximumError as problem:
        message = str(problem)
    print(fill(message), end="\n\n")
    assert cause in message

# %% [markdown]
# ## Change the story
#
# The code is right. Is the story? Returns have heavy tails, and a few crashes might be
# fooling a normal model. To find out, keep $v = \omega + \alpha x^2$, but let
# $(y - \mu)/\sqrt{v}$ have Student's t distribution, as in lesson 10. Now $\sqrt{v}$ is the
# t's scale, and no longer quite the standard deviation.
#
# We need not write out the density, since each of the library's distributions has a
# `logpdf`. And as a new likelihood may have several peaks, `n_starts=5` climbs from our
# start and from four random ones, and keeps the highest.


# %%
def arch_t(x, y, mu, omega, alpha, df):
    scale = np.sqrt(omega + alpha * x**2)
    return mle.distributions.StudentT(df=df, loc=mu, scale=scale).logpdf(y)


start_t, bounds_t = start | {"df": 5.0}, bounds | {"df": (0, None)}
heavy = mle.CustomModel(arch_t, start_t, bounds=bounds_t, n_starts=5)
heavy.fit(yesterday, today)
assert len(heavy.peaks_) == 1

fits = {
    "normal": mle.distributions.Normal().fit(today),
    "normal, ARCH": normal,
    "t": mle.distributions.StudentT().fit(today),
    "t, ARCH": heavy,
}
aic = {name: model.result_.aic for name, model in fits.items()}
for name, value in aic.items():
    print(f"{name:13} AIC {value:.1f}")
assert aic["t"] < aic["normal"] - 200 and aic["t, ARCH"] < aic["t"] - 10

mu, omega, alpha, df = heavy.result_.params
reach = stats.t.ppf(0.975, df) * np.sqrt(omega + alpha * np.array([0, 3]) ** 2)
assert np.allclose(reach, [1.9, 2.8], atol=0.05)

x = np.linspace(yesterday.min(), yesterday.max(), 200)
band = stats.t.ppf(0.975, df) * np.sqrt(omega + alpha * x**2)
ax = mle.plot.axes()
ax.fill_between(x, mu - band, mu + band, alpha=0.2, label="95% of days, by the fit")
ax.plot(yesterday, today, "k.", markersize=3, alpha=0.5)
ax.set(xlabel="yesterday's return, %", ylabel="today's return, %")
ax.legend(frameon=False, loc="upper center")
course.show("14_arch")

# %% [markdown]
# All five climbs reach the same peak. Heavy tails are the larger part of the story, worth
# over 200 in AIC. But the answer survives them, as ARCH gains more than 10 on top: a wild
# day does foretell another. After a flat day, 95% of returns lie within 1.9 percentage
# points of the mean. After a move of 3%, that widens to 2.8.
#
# ## For your next model
#
# Tell the story, write $\ell_i$, check a row by hand, recover parameters from a simulation,
# and only then fit the data and try a rival story. `CustomModel` has a few more options for
# when you need them.
#
# | You want | Write |
# |---|---|
# | A regression | `"beta": np.zeros(3)` in the start, and `X @ beta` in the function |
# | Your own derivatives | `score=` and `hessian=`, which `fit` checks at the start |
# | Exact derivatives, or a refusal that says why not | `derivatives="exact"` |
# | Samples from the fit, or a parametric bootstrap | `simulate=`, a function that draws data |
#
# One tool does not carry over to our model. `mle.bootstrap` draws rows as though they were
# independent, and days are not.
#
# ## Read next
#
# `docs/custom-likelihoods.md` has every option and message, and `docs/recipes.md` has
# models to copy. `scratchmle/models/custom.py` has the fit, and
# `scratchmle/likelihood/numerical.py` the differences.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Do the calculus after all.** Write `arch_score`, with the arguments of `arch`, to
#    return a column for each of $\partial\ell_i/\partial\mu$,
#    $\partial\ell_i/\partial\omega$ and $\partial\ell_i/\partial\alpha$. Find
#    $\partial\ell_i/\partial v$ first. Then spoil a sign, and read what the check says.
#
#        exact = mle.CustomModel(arch, start, bounds=bounds, score=arch_score)
#        check = mle.check_derivatives(exact, yesterday, today)
#        assert check.ok, str(check)
#
# 2. **Is bad news worse?** In `arch_t`, use one $\alpha$ after a fall and another after a
#    rise. Fit that as `uneven`, with the parameters `fall` and `rise` in the place of
#    `alpha`. Find the p-value `p` of a likelihood-ratio test against `heavy`. Should it be
#    halved?
#
#        gain = 2 * (uneven.result_.loglik - heavy.result_.loglik)
#        assert abs(gain - 2.778) < 0.01, "Choose α by the sign of yesterday's return."
#        assert uneven.params_["fall"] > uneven.params_["rise"], "A fall is x < 0."
#        assert np.isclose(p, stats.chi2.sf(gain, 1)), "fall = rise is not on an edge."
#
# 3. **A longer memory.** One day is a poor guide to the mood of a market. Let `recent` be
#    the root mean square of up to 20 returns before each day, and fit `arch_t` as
#    `monthly`, with that in the place of `yesterday`.
#
#        gain = heavy.result_.aic - monthly.result_.aic
#        assert gain < 200, "Too good: today's return must not be among the 20."
#        assert np.isclose(recent[19] ** 2, np.mean(yesterday[:20] ** 2)), (
#            "Square, take the mean of the last 20, and then take the root."
#        )
#        assert gain > 50, "Fit with `recent` as x."
