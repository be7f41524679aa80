# %% [markdown]
# # 14c. Finding the hot loop
#
# **Your fit is right, but slow. Which lines should you rewrite?**
#
# **Needs:** lessons 4 and 5.
#
# **Exercises:** the track has none for this lesson.
#
# It is tempting to guess, or to polish everything. But most programs spend most of their
# time in a few lines, called the *hot loop*, and work on any other line is wasted. This
# lesson finds that loop by measuring. Lesson 14d compiles it, and lesson 15 tunes it.
#
# The times printed below are those of the computer that ran this page. Yours will differ, and
# will change a little with each run. The *counts* will not.
#
# ## Why only the hot loop matters
#
# Suppose that one part of a program takes a share $f$ of its time $T$, and that we make
# this part $s$ times as fast. The rest still takes $(1 - f)T$, and our part now takes
# $fT/s$. Divide the old time by the new, and $T$ cancels:
#
# $$
# \text{speed-up} = \frac{1}{(1 - f) + f/s}
# $$
#
# This is *Amdahl's law*. However large $s$ is, the speed-up stays below $1/(1 - f)$.
#
# **By hand.** Make a part ten times as fast. If it took 90% of the time, the whole is
# $1/(0.1 + 0.09) = 5.3$ times as fast. If it took 10%, the same labour gives
# $1/(0.9 + 0.01) = 1.1$. So find $f$ before you work on $s$.

# %%
import cProfile
import math
import pstats
import timeit

import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle


def amdahl(f, s):
    return 1 / ((1 - f) + f / s)


assert (round(amdahl(0.9, 10), 1), round(amdahl(0.1, 10), 1)) == (5.3, 1.1)

s = np.logspace(0, 3, 100)
_, ax = plt.subplots(figsize=(6, 3.6), layout="constrained")
for f, colour in (0.99, "#0072B2"), (0.9, "#D55E00"), (0.5, "#009E73"), (0.1, "k"):
    ax.loglog(s, amdahl(f, s), color=colour, label=f"it took {f:.0%} of the time")
ax.set(xlabel="speed-up of one part, s", ylabel="speed-up of the whole program")
ax.legend(frameon=False)
course.show("14c_amdahl")

# %% [markdown]
# ## A slow fit
#
# Our example is logistic regression by Newton-Raphson, from lesson 5, written with plain
# loops. For this model NumPy would be the first cure. But loops are how a new likelihood is
# often first written, and some cannot be written in any other way. With
# $\eta_i = x_i^\top\beta$ and $p_i = 1/(1 + e^{-\eta_i})$, the entries of the score $g$ and
# the Hessian $H$ are
#
# $$
# \begin{aligned}
# g_j &= \sum_i \big[(y_i - p_i)\, x_{ij}\big] \\
# H_{jm} &= -\sum_i \big[p_i(1 - p_i)\, x_{ij}\, x_{im}\big].
# \end{aligned}
# $$
#
# We fit the 569 tumours on ten measurements and an intercept, so there are $k = 11$
# parameters, and we take 12 steps. Before you read on, guess which function takes the
# longest. Is it the one that calls `exp`? The one that solves the linear equations?

# %%
tumours = course.load("breast_cancer")
measured, y = tumours.filter(like="mean_").to_numpy(), tumours["malignant"].to_numpy()


def design(measured):
    standardised = (measured - measured.mean(axis=0)) / measured.std(axis=0)
    return np.column_stack([np.ones(len(measured)), standardised])


def sigmoid(eta):
    return 1 / (1 + math.exp(-eta))


def probabilities(beta, X):
    p = np.zeros(X.shape[0])
    for i in range(X.shape[0]):
        eta = 0.0
        for j in range(X.shape[1]):
            eta += X[i, j] * beta[j]  # η = xᵀβ
        p[i] = sigmoid(eta)
    return p


def score(p, X, y):
    g = np.zeros(X.shape[1])
    for i in range(X.shape[0]):
        for j in range(X.shape[1]):
            g[j] += (y[i] - p[i]) * X[i, j]  # (y − p)xⱼ
    return g


def hessian(p, X):
    H = np.zeros((X.shape[1], X.shape[1]))
    for i in range(X.shape[0]):
        for j in range(X.shape[1]):
            for m in range(X.shape[1]):
                H[j, m] -= p[i] * (1 - p[i]) * X[i, j] * X[i, m]  # −p(1 − p)xⱼxₘ
    return H


def newton_step(g, H):
    return -np.linalg.solve(H, g)  # −H⁻¹g


def fit(measured, y, find_hessian=hessian):
    X = design(measured)
    beta = np.zeros(X.shape[1])
    for _ in range(12):
        p = probabilities(beta, X)
        beta += newton_step(score(p, X, y), find_hessian(p, X))
    return beta


# Be right before being fast. Every later version must give this answer too.
answer = mle.LogisticRegression().fit(design(measured)[:, 1:], y).result_.params
assert design(measured).shape == (569, 11)
assert np.allclose(fit(measured, y), answer)

# %% [markdown]
# ## What a profiler measures
#
# A *profiler* watches a program run, and reports where the time went. (Its report, a
# *profile*, has nothing to do with lesson 8's profile likelihood.) Python comes with one,
# `cProfile`. It reads a clock whenever a function is entered or left, and keeps three
# totals for each function:
#
# | Column | Meaning |
# |---|---|
# | `ncalls` | how often it was called |
# | `tottime` | its *own time*: in its own lines, but not in functions that they call |
# | `cumtime` | its *cumulative time*: from entering to leaving, with all that it calls |
#
# A `percall` column divides the time on its left by the number of calls.
#
# **By hand.** Imagine a clock that counts ticks. `outer` works for 1 tick, and calls
# `inner` three times. Each call of `inner` works for 2 ticks. Then `inner` has an own time
# of 6, and a cumulative time of 6. `outer` has an own time of 1, and a cumulative time
# of 7. We can give the profiler just such a clock.

# %%
ticks = 0


def inner():
    global ticks
    ticks += 2


def outer():
    global ticks
    ticks += 1
    for _ in range(3):
        inner()


def totals(profile):
    """A dictionary from each function's name to its ncalls, tottime and cumtime."""
    return pstats.Stats(profile).get_stats_profile().func_profiles


toy = cProfile.Profile(timer=lambda: ticks, timeunit=1)
toy.runcall(outer)
for name, by_hand in ("inner", (3, 6, 6)), ("outer", (1, 1, 7)):
    row = totals(toy)[name]
    assert (int(row.ncalls), row.tottime, row.cumtime) == by_hand
    print(f"{name}: ncalls {row.ncalls}, tottime {row.tottime}, cumtime {row.cumtime}")

# %% [markdown]
# Sort by `cumtime` to see which *task* is dear. The outermost function always comes first in
# that order, since it contains all the rest. Sort by `tottime` to see which *lines* are.
#
# ## Profile the fit
#
# Now with the real clock, in seconds. `runcall` calls a function with the profiler on, and
# `pstats` prints the report. We ask for the six functions with the most own time. The last
# column gives each one's file, line and name; those in braces are built into Python. For a
# whole script, the same report comes from `python -m cProfile -s tottime script.py`.

# %%
before = cProfile.Profile()
before.runcall(fit, measured, y)
pstats.Stats(before).strip_dirs().sort_stats("tottime").print_stats(6)

calls = {name: row.ncalls for name, row in totals(before).items()}
assert (calls["hessian"], calls["sigmoid"]) == ("12", "6828")

# %% [markdown]
# Read down `tottime`, and then compare `ncalls`. `sigmoid` was called 12 × 569 = 6,828 times,
# and `hessian` only 12. But a count of calls is no measure of work, because a loop *inside* a
# function is not a call. The profiler names the function, and we must find the line. So count
# how often the innermost line of each runs, in one Newton step:
#
# | Function | Runs | Here |
# |---|---|--:|
# | `sigmoid` | $n$ | 569 |
# | `probabilities` | $nk$ | 6,259 |
# | `score` | $nk$ | 6,259 |
# | `hessian` | $nk^2$ | 68,849 |
#
# The Hessian's one line makes up 84% of all these runs. Solving $k$ linear equations takes
# about $\frac23 k^3$ operations, which is under a thousand here, and does not grow with $n$
# at all.
#
# The pattern holds for nearly every fit in this book. The log-likelihood is a sum over
# rows, so *the hot loop is the pass over the rows*. The optimiser only handles the few sums
# that come out of it, and can stay in readable Python.

# %%
n, k = design(measured).shape
runs = np.array([n, n * k, n * k, n * k**2])
assert runs.tolist() == [569, 6259, 6259, 68849]
assert round(runs[-1] / runs.sum(), 2) == 0.84 and 2 / 3 * k**3 < 1000

share = totals(before)["hessian"].cumtime / totals(before)["fit"].cumtime
print(f"The Hessian took {share:.0%} of the time.")
print(f"So mending it alone can gain a factor of {amdahl(share, np.inf):.0f} at most.")

# %% [markdown]
# ## Why that line is slow
#
# It holds three multiplications and two subtractions, which are nothing to a processor. But
# Python is run by an *interpreter*, a program that reads your program a step at a time, and
# it does not know in advance what `X` or `p` is. For `X[i, j]` it packs `i` and `j` into a
# tuple, asks `X` what indexing means, checks the bounds, and wraps the number in a new
# object. For each `*` it looks up the types of two objects, takes the numbers out,
# multiplies, and makes another object. Then it does it all again for the next entry,
# although the types never change.
#
# There are two cures. Hand the whole loop to NumPy, which checks the types once and then runs
# a loop of its own, in machine code. Or state the types, and turn our own loop into machine
# code, which is lesson 14d.
#
# ## Mend it, check it, and measure again
#
# In matrices, $H = -X^\top W X$, where $W$ is diagonal with the entries $p_i(1 - p_i)$. We
# change that one function, and nothing else.
#
# To judge the gain we use `timeit`, with the profiler off. A profiler adds a cost to each
# call, so it exaggerates small functions that are called often. We repeat each run and keep
# the *least* time, since other programs on the computer can only slow ours down.


# %%
def numpy_hessian(p, X):
    return -(X.T * (p * (1 - p))) @ X  # −XᵀWX


def seconds(call):
    return min(timeit.repeat(call, number=1, repeat=2))


assert np.allclose(fit(measured, y, numpy_hessian), answer)
slow = seconds(lambda: fit(measured, y))
quick = seconds(lambda: fit(measured, y, numpy_hessian))
print(f"From {slow:.3f} s to {quick:.3f} s, a factor of {slow / quick:.1f}.")

after = cProfile.Profile()
after.runcall(fit, measured, y, numpy_hessian)

_, panels = plt.subplots(1, 2, figsize=(6.5, 3), sharey=True, layout="constrained")
for ax, profile, name, title in [
    (panels[0], before, "hessian", "all in loops"),
    (panels[1], after, "numpy_hessian", "Hessian in NumPy"),
]:
    rows = totals(profile)
    parts = ["design", "newton_step", "probabilities", "score", name]
    shares = [100 * rows[part].cumtime / rows["fit"].cumtime for part in parts]
    ax.barh([*parts[:-1], "hessian"], shares, color="#0072B2")
    ax.set(title=title, xlabel="% of that fit's time", xlim=(0, 100))
course.show("14c_shares")

# %% [markdown]
# Compare the factor with the limit from Amdahl's law. (Timings are noisy, so it may land on
# either side.) The hot loop has moved: the two other passes over the rows are now what is
# left. That is the usual course of things. Profile, mend the top line, check the answer,
# and profile again. Stop when the fit is fast enough for your question.
#
# ## The library under the profiler
#
# scratchmle is arranged around this finding. Its pass over the rows comes in three
# versions, called *backends*: plain Python, NumPy and Cython. Everything else is shared.
# Here is a whole fit of its plain Python backend. Look for `sums` in `loops.py`, which is
# that pass, and for `logistic`, which it calls for each row. ("Primitive" calls are those
# that a function did not make to itself.)

# %%
model = mle.LogisticRegression(backend="python")
library = cProfile.Profile()
library.runcall(model.fit, design(measured)[:, 1:], y)
pstats.Stats(library).strip_dirs().sort_stats("tottime").print_stats(4)
assert np.allclose(model.result_.params, answer)
assert int(totals(library)["logistic"].ncalls) >= n

# %% [markdown]
# Two cautions for your own work. Profile on data of the size that you care about: with few
# rows, fixed costs such as checking the input can outweigh the pass. And `cProfile` cannot
# see inside machine code. Time spent in `X @ beta` is charged to the function that holds
# that line, so split a long function if you need to know more.
#
# ## Read next
#
# `scratchmle/kernels/loops.py` is the loop that we just found. The command
# `scratchmle profile` times the same work in each backend on your computer.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Which is worth more?** A fit spends 60% of its time on the Hessian and 30% on the
#    score. You can make the Hessian 3 times as fast, or the score 100 times. Find the
#    speed-ups of the whole fit: `by_hessian`, `by_score`, and `by_both` if you do both.
#
#    ```python
#    assert np.allclose([1 / by_hessian, 1 / by_score], [0.6, 0.703]), (
#        "Old time over new, with the untouched 10%. Do not round."
#    )
#    assert not np.isclose(by_both, by_hessian * by_score), "Speed-ups do not multiply."
#    assert np.isclose(1 / by_both, 0.303), "Add three times, with the untouched 10%."
#    ```
#
# 2. **Do less.** $H$ is symmetric. Write `half_hessian(p, X)`, still with loops, to add up
#    only the entries with $m \le j$, and copy them across at the end. How many `inner_runs`
#    does its innermost line make in one call, on the tumours?
#
#    ```python
#    X = design(measured)
#    p = probabilities(answer, X)
#    H, whole = half_hessian(p, X), numpy_hessian(p, X)
#    assert np.allclose(H.diagonal(), whole.diagonal()), "Check the sign; add H[j, j] once."
#    assert np.allclose(H, whole), "Copy the lower triangle into the upper."
#    assert inner_runs == n * len(np.tril_indices(k)[0]), "Count the diagonal, and all n rows."
#    ```
#
# 3. **Own or cumulative?** On the clock of ticks, `top` works for 5 ticks, and then calls
#    `outer` twice and `inner` once. Predict `own` and `cumulative`, each a list for `top`,
#    `outer` and `inner`. Which function should you mend? Confirm it with the profiler.
#
#    ```python
#    assert sum(own) == cumulative[0] == 21, "Count the ticks of every call, each just once."
#    assert own == [5, 2, 14], "Total over all calls, and inner is called 7 times."
#    assert cumulative[1:] == [14, 14], "Total both calls of outer, with the calls they make."
#    ```
