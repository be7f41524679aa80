# %% [markdown]
# # 15. From a compiled loop to vector instructions
#
# **The loop is compiled, and has no yellow left. How can it go faster still?**
#
# **Needs:** lessons 14c and 14d.
#
# **Exercises:** the track has none for this lesson. Its last two belong to lesson 14d.
#
# Speed matters when one fit becomes thousands: a bootstrap, a profile likelihood, or a
# search. Each Wisconsin tumour has 30 measurements. Which two best tell malignant from
# benign? The plain answer is to fit all 435 pairs, and keep the highest likelihood. Each
# fit passes over the rows several times, so the speed of that one pass decides which
# questions we can afford to ask.

# %%
import math
import time
import timeit
from functools import partial
from itertools import combinations

import course
import matplotlib.pyplot as plt
import numpy as np
from compiling import FLAGS, compile_kernel, missing_tools

import scratchmle as mle
from scratchmle.profiling.simulated import binary

tumours = course.load("breast_cancer")
malignant = tumours.pop("malignant").to_numpy(float)

start = time.perf_counter()
fits = {
    pair: mle.LogisticRegression().fit(tumours[list(pair)], malignant).result_
    for pair in combinations(tumours.columns, 2)
}
print(f"Fitted {len(fits)} pairs in {time.perf_counter() - start:.1f} s.")
assert (tumours.shape[1], len(fits)) == (30, 435)

pair = max(fits, key=lambda pair: fits[pair].loglik)
print(f"The best is {pair[0]} with {pair[1]}: ℓ = {fits[pair].loglik:.2f}.")

# %% [markdown]
# Lesson 14d removed the interpreter's work. What is left is the processor's, so we must
# learn two things about it. It often waits for memory. And it can do several sums for the
# price of one.
#
# A processor does its arithmetic in *registers*, a few small stores on the chip. A *vector
# register* holds 2, 4 or 8 doubles side by side, each in its own *lane*. A *vector
# instruction* adds or multiplies all the lanes at once. Our rows all need the same
# arithmetic, so each can have a lane. To rewrite a loop in this way is to *vectorise* it.
# (NumPy's users mean something looser by that word: any code on whole arrays.)

# %%
_, panels = plt.subplots(2, figsize=(6.5, 3.4), sharex=True, layout="constrained")
for ax, lanes, title in (panels[0], 1, "one row at a time"), (panels[1], 4, "4 lanes"):
    for row in range(8):
        instruction, lane = divmod(row, lanes)
        ax.barh(lane, 0.9, left=instruction + 0.55, color="#BFDCEE")
        ax.text(instruction + 1, lane, f"row {row}", ha="center", va="center")
    ax.set(title=title, ylabel="lane", yticks=range(lanes), ylim=(3.6, -0.6))
panels[1].set(xlabel="instructions needed to add a number to each of 8 rows")
course.show("15_lanes")

# %% [markdown]
# ## The sum to speed up
#
# It is lesson 14d's log-likelihood, in the form that cannot overflow:
#
# $$
# \begin{aligned}
# \ell = \sum_i \big[ & y_i\eta_i - \max(\eta_i, 0) \\
# & - \log(1 + e^{-|\eta_i|})\big]
# \end{aligned}
# $$
#
# We will write it several ways. Each must first give the library's answer on the tumours.
# Then we time it on 400,000 simulated rows, since the real ones are too few to keep a
# computer busy. As before, the times are those of the computer that ran this page. NumPy
# goes first.


# %%
def with_ones(X):
    """Add the intercept's column, and lay each column together in memory (see below)."""
    return np.asfortranarray(np.column_stack([np.ones(len(X)), X]))


columns, labels = binary(rows=400_000, columns=5)
X, y, beta = with_ones(columns), labels.astype(float), np.linspace(-1, 1, 6)
real = fits[pair].params, with_ones(tumours[list(pair)]), malignant
nanoseconds = {}


def record(name, call):
    time.sleep(0.2)  # after X @ β, NumPy's own threads hold the cores for a moment
    nanoseconds[name] = 1e9 * min(timeit.repeat(call, number=1, repeat=7)) / len(y)
    print(f"{name}: {nanoseconds[name]:.1f} ns a row")


def check_and_time(name, loglik):
    assert math.isclose(loglik(*real), fits[pair].loglik, rel_tol=1e-10)
    record(name, partial(loglik, beta, X, y))


def numpy_loglik(beta, X, y):
    eta = X @ beta
    return np.sum(y * eta - np.maximum(eta, 0) - np.log1p(np.exp(-np.abs(eta))))


check_and_time("NumPy", numpy_loglik)

# %% [markdown]
# ## Blocks: stay in the cache
#
# Each of NumPy's operations writes a whole new array, and the next reads it back. A double
# takes 8 bytes, so each of those arrays takes 3.2 megabytes. The computer's main memory is
# slow beside its processor, which therefore keeps copies of what it has used lately in a
# *cache*: a small, fast memory on the chip. The nearest caches hold tens or hundreds of
# kilobytes. By the time that we finish one of our arrays, its start has been pushed out of
# them.
#
# So take the rows a *block* at a time. With 8,192 rows an array takes 64 kilobytes, and is
# still close at hand for the next operation. As $\ell$ is a sum over rows, it is also a sum
# over blocks. The price is more trips through the interpreter, so the gain depends on your
# computer.


# %%
def blocked_loglik(beta, X, y, size=8192):
    blocks = (slice(start, start + size) for start in range(0, len(y), size))
    return sum(numpy_loglik(beta, X[rows], y[rows]) for rows in blocks)


assert (y.nbytes, y[:8192].nbytes) == (3_200_000, 64 * 1024)
check_and_time("NumPy in blocks", blocked_loglik)

# %% [markdown]
# ## Three obstacles to vector instructions
#
# We do not write vector instructions ourselves. The C compiler does, for any loop in which
# it can see that every row takes the same steps, and none waits for another. Lesson 14d's
# loop stands in its way three times.
#
# ### 1. The lanes must be neighbours in memory
#
# Memory is one long line, and a register is filled fastest from a stretch of it. NumPy
# usually lays a matrix out row after row, which is called *C order*. But we want the *same
# column* of several rows. In *Fortran order*, column follows column, and those entries are
# neighbours.
#
# **By hand.** The matrix with the rows (1, 2), (3, 4) and (5, 6) lies as 1 2 3 4 5 6 in C
# order, and as 1 3 5 2 4 6 in Fortran order.
#
# So we use Fortran order, and swap the two loops that find $\eta$. For each column $j$, the
# inner loop runs down the rows of a block, and adds $x_{ij}\beta_j$ to each $\eta_i$.
#
# ### 2. One running total is a queue
#
# In `total += term`, each addition needs the result of the last. Four lanes would rather
# keep four totals, and add them at the end. In exact arithmetic that is the same. But
# floats round after each addition, so the order changes the answer, and the compiler may
# not change our answer.
#
# **By hand.** Near $10^{16}$, neighbouring doubles are 2 apart, and adding 1 is lost in
# rounding. Add $10^{16}$, 1, $-10^{16}$ and 1 in that order, and the first 1 is lost: the
# total is 1. In two lanes, one takes $10^{16} - 10^{16}$ and the other $1 + 1$, and the
# total is 2.
#
# The first order is no truer than the second. So we make the choice ourselves, and give
# each place in the block a total of its own.

# %%
matrix = np.array([[1, 2], [3, 4], [5, 6]])
assert matrix.ravel("K").tolist() == [1, 2, 3, 4, 5, 6]  # "K": as it lies in memory
assert np.asfortranarray(matrix).ravel("K").tolist() == [1, 3, 5, 2, 4, 6]

in_order, in_lanes = 1e16 + 1 - 1e16 + 1, (1e16 - 1e16) + (1 + 1)
assert (np.spacing(1e16), in_order, in_lanes) == (2, 1, 2)
print(f"In order, the total is {in_order}. In two lanes it is {in_lanes}.")

# %% [markdown]
# ### 3. A call handles one number
#
# A simple choice, such as `max`, is no obstacle: the processor works out both sides, and
# keeps one for each lane. But the C library's `exp` is a finished piece of machine code
# that takes a single number. We need an exponential made of plain arithmetic, which the
# compiler can copy into our loop, and vectorise with the rest.
#
# The Taylor series is plain arithmetic:
#
# $$
# e^r \approx 1 + r + \frac{r^2}{2!} + \dots + \frac{r^d}{d!}
# $$
#
# It is accurate only for a small $r$. So split $x$ into a whole number of $\log 2$'s and a
# remainder. Let $k$ be the whole number nearest to $x/\log 2$, and $r = x - k \log 2$. Then
#
# $$
# e^x = e^{k \log 2}\, e^r = 2^k e^r.
# $$
#
# Rounding moved $x/\log 2$ by at most a half, so $|r| \le \frac12 \log 2 = 0.347$. At the
# degree $d = 13$, the first term left out is at most $0.347^{14}/14!$, or about
# $4 \times 10^{-18}$. That is too small for a double to notice. And $2^k$ is nearly free: a
# float is stored as a fraction and a power of two, so we only add $k$ to that power. NumPy
# calls this `ldexp`.
#
# **By hand.** For $x = 1$, we have $1/\log 2 = 1.44$, so $k = 1$ and $r = 0.3069$. Four
# terms give $1 + 0.3069 + 0.0471 + 0.0048$. Doubled, that is about 2.718, and
# $e = 2.71828\ldots$


# %%
def series_exp(x, degree=13):
    k = np.rint(x / math.log(2))
    r = x - k * math.log(2)
    exp_r = sum(r**j / math.factorial(j) for j in range(degree + 1))  # Σ [rʲ/j!]
    return np.ldexp(exp_r, k.astype(int))  # 2ᵏ·eʳ


terms = [(1 - math.log(2)) ** j / math.factorial(j) for j in range(4)]
assert np.round(terms, 4).tolist() == [1, 0.3069, 0.0471, 0.0048]
assert abs(series_exp(1.0, degree=3) - 2.718) < 0.001
assert (round(1 / math.log(2), 2), round(math.log(2) / 2, 3)) == (1.44, 0.347)
assert round(0.347**14 / math.factorial(14) * 1e18) == 4

x = np.linspace(-30, 0, 10_001)
miss = np.abs(series_exp(x) / np.exp(x) - 1).max()
assert miss < 1e-14
print(f"From −30 to 0, the series misses exp by at most {miss:.0e} of its value.")

# %% [markdown]
# What is left comes from rounding in $k \log 2$, which the library avoids by holding
# $\log 2$ in two parts. Its logarithm runs the same idea backwards: write $x = 2^k m$ with
# $m$ near 1, so that $\log x = k \log 2 + \log m$, and use a series for $\log m$. They are
# called `vector_exp` and `vector_log1p`, and we will borrow them.
#
# ## The kernel
#
# `plain` is lesson 14d's last step. `blocked` removes the first two obstacles, and the
# third too if we ask it to. It uses a few new pieces of Cython:
#
# | Code | Meaning |
# |---|---|
# | `# cython: ...` | directives for the whole file |
# | `include` | paste in another file, here the library's |
# | `cdef enum` | a whole number that is fixed when we compile |
# | `double[::1]` | a vector whose entries are neighbours |
# | `double[::1, :]` | a matrix in Fortran order |
# | `double[BLOCK]` | a small C array, with no Python object behind it |
# | `bint` | true or false |
#
# A block costs no trip through the interpreter now, so it can be tiny: 128 rows, which fit
# in the nearest cache.

# %%
KERNEL = """
# cython: boundscheck=False, wraparound=False, cdivision=True
from libc.math cimport exp, fabs, log1p
include "machine.pxi"
include "vector_math.pxi"

cdef enum:
    BLOCK = 128

def plain(const double[:] beta, const double[:, :] X, const double[:] y):
    cdef Py_ssize_t i, j, n = X.shape[0], k = X.shape[1]
    cdef double eta, total = 0
    if beta.shape[0] != k or y.shape[0] != n:
        raise ValueError("The shapes do not match.")
    for i in range(n):
        eta = 0
        for j in range(k):
            eta += X[i, j] * beta[j]
        total += y[i] * eta - max(eta, 0) - log1p(exp(-fabs(eta)))
    return total

def blocked(const double[::1] beta, const double[::1, :] X, const double[::1] y,
            bint vectorise):
    cdef Py_ssize_t i, j, size, start = 0, n = X.shape[0], k = X.shape[1]
    cdef double[BLOCK] eta, totals
    cdef double softplus
    if beta.shape[0] != k or y.shape[0] != n:
        raise ValueError("The shapes do not match.")

    for i in range(BLOCK):
        totals[i] = 0
    while start < n:
        size = BLOCK if n - start > BLOCK else n - start  # the last may be short
        for i in range(size):
            eta[i] = 0
        for j in range(k):
            for i in range(size):  # 1. down a column, where rows are neighbours
                eta[i] += X[start + i, j] * beta[j]
        if vectorise:
            for i in range(size):  # 3. arithmetic, and no call
                softplus = max(eta[i], 0) + vector_log1p(vector_exp(-fabs(eta[i])))
                totals[i] += y[start + i] * eta[i] - softplus  # 2. its own total
        else:
            for i in range(size):
                softplus = max(eta[i], 0) + log1p(exp(-fabs(eta[i])))
                totals[i] += y[start + i] * eta[i] - softplus
        start += size
    return sum([totals[i] for i in range(BLOCK)])
"""

# %% [markdown]
# The C compiler takes options, called *flags*. `-O2` asks for fast code, and `-g0` for no
# notes for a debugger. `-ftree-vectorize` asks for vector instructions, and
# `-fno-trapping-math` lets it work out both sides of a choice. Where it appears,
# `-march=native` allows this processor's widest registers, so the result may not run on an
# older one.

# %%
if missing := missing_tools():
    print(f"The kernel was not compiled. This computer lacks {' and '.join(missing)}.")
else:
    print(f"Compiling with {' '.join(FLAGS)}", flush=True)
    kernel = compile_kernel(KERNEL, FLAGS)
    check_and_time("lesson 14d's loop", kernel.plain)
    check_and_time("blocks, C's exp", partial(kernel.blocked, vectorise=False))
    check_and_time("blocks, vectorised", partial(kernel.blocked, vectorise=True))

# %% [markdown]
# ## The library: all of that, and threads
#
# A processor has several *cores*, each able to run its own line of work, called a *thread*.
# A sum over rows is easy to share: each thread adds up its own rows, and we add their
# totals. Python usually lets only one thread run at a time, to protect its objects, by the
# *global interpreter lock*. But a loop with no yellow touches no objects, so it may let go
# of that lock. Cython calls this `nogil`.
#
# scratchmle's kernel does so. It also does more than ours: it takes weights and any layout
# of $X$, centres and scales each block, and finds each row's $\ell_i'$ and $\ell_i''$ on
# the way. So ours may well beat it at this one job. `n_jobs` sets its number of threads.

# %%
if mle.LogisticRegression().fit(tumours[list(pair)], malignant).backend_ == "cython":
    for name, n_jobs in ("library, one thread", 1), ("library, all cores", None):
        L = mle.LogisticRegression(n_jobs=n_jobs).likelihood(X[:, 1:], y)
        assert math.isclose(L.value(beta), numpy_loglik(beta, X, y), rel_tol=1e-10)
        record(name, partial(L.value, beta))
else:
    print("scratchmle was installed without its kernels, so they cannot be timed.")

_, ax = plt.subplots(figsize=(6.5, 3.4), layout="constrained")
ax.bar_label(
    ax.barh(*zip(*nanoseconds.items(), strict=True), color="#0072B2"), fmt=" %.1f"
)
ax.set(xlabel="nanoseconds a row (simulated data)")
ax.margins(x=0.15)
ax.invert_yaxis()
course.show("15_speeds")

# %% [markdown]
# Read the picture in pairs. The two NumPy bars show what the cache is worth. The two bars
# for blocks differ only in `exp` and `log`, and show what vector instructions are worth.
# The library's two show what threads are worth, which is little if the other cores are
# busy.
#
# Lesson 14d's loop may well lose to NumPy, whose own `exp` uses vector instructions on many
# processors. To match or beat it, a kernel needs all three ideas: one pass, in the cache,
# several rows at once. A kernel gains more when the score and Hessian are wanted, since
# NumPy makes further trips through memory for each.
#
# Amdahl's law still has the last word. The search that we began with has so few rows that
# its passes are a small part of each fit, and a faster kernel would hardly help it. Profile
# first.
#
# ## Read next
#
# In `scratchmle/kernels/`: `blocks.pxi` copies out the blocks, `vector_math.pxi` has the
# `exp` and `log`, `blocked_pass.pxi` adds the score and Hessian, and `threads.py` shares
# out the rows. To time them all, run `scratchmle profile`.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **The size of a block.** For `sizes` from 64 rows up to all of them, put
#    `blocked_loglik` in `values`, and plot the time for a row. Why are the smallest blocks
#    so slow? If the values are not all exactly equal, why not?
#
#    ```python
#    assert (min(sizes), max(sizes)) == (64, len(y)), "Try the whole range."
#    whole = numpy_loglik(beta, X, y)
#    assert np.allclose(values, whole, rtol=1e-12), "Keep ℓ, with the last, short block."
#    ```
#
# 2. **How long a series?** At degree $d$, the first term that `series_exp` leaves out is at
#    most $(\frac12 \log 2)^{d+1}/(d + 1)!$. A type's precision is `np.finfo(kind).eps`.
#    Find the least degree that puts this bound below it, for `np.float32` and then for
#    `np.float64`, and put the two in the list `degrees`. The first is a close call, so do
#    not round $\frac12 \log 2$.
#
#    ```python
#    assert degrees != [7, 13], "Those are the powers of the first terms left out."
#    assert degrees == [6, 12], "Use ½ log 2 for r, and take the least d that is enough."
#    ```
#
# 3. **A kernel for the sigmoid.** Fill an array `p` with $1/(1 + e^{-\eta})$, for
#    `eta = X @ beta`. Do it once with `vector_exp` and once with the C library's `exp`, and
#    time both. Which of the three obstacles does this loop never meet?
#
#    ```python
#    wanted = 1 / (1 + np.exp(-eta))
#    assert not np.allclose(p, 1 - wanted), "The exponent is −η."
#    assert np.allclose(p, wanted, rtol=1e-14, atol=0), "Fill all of p, with doubles."
#    ```
