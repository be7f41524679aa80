# %% [markdown]
# # 15. From a Python loop to vector instructions
#
# Each tumour in the Wisconsin breast cancer data has many measurements. **Which two of
# them best tell malignant from benign?** The plain answer is to fit every pair and keep
# the highest likelihood. Each fit passes over the rows several times, so the speed of
# that one pass decides which questions we can afford to ask.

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
malignant = tumours.pop("malignant").to_numpy()

start = time.perf_counter()
fits = {
    pair: mle.LogisticRegression().fit(tumours[list(pair)], malignant)
    for pair in combinations(tumours.columns, 2)
}
print(f"Fitted {len(fits)} pairs in {time.perf_counter() - start:.1f} s.")

pair = max(fits, key=lambda pair: fits[pair].result_.loglik)
best, X_best = fits[pair], tumours[list(pair)]
print(
    f"The best is {pair[0]} with {pair[1]}: log-likelihood {best.result_.loglik:.2f}."
)
print(
    f"It classifies {best.score(X_best, malignant):.1%} of these same tumours rightly."
)

# %% [markdown]
# ## The sum to speed up
#
# With η = b₀ + xᵀβ, call m = (2y − 1)·η a row's margin. The probability of the label
# that was seen is 1/(1 + e^−m), so
#
#     ℓ = Σ −log(1 + e^−m) = Σ min(m, 0) − log(1 + e^−|m|)
#
# The second form cannot overflow. We will write this sum several ways. Each must first
# give the library's answer on the tumours. Then we time it on simulated rows, since the
# real ones are too few to keep a computer busy.

# %%
X, y = binary(rows=400_000, columns=5)
X, y = np.asfortranarray(X), y.astype(float)  # each column lies together in memory
theta = np.linspace(-1, 1, 1 + X.shape[1])
real = np.asfortranarray(X_best), malignant.astype(float), best.result_.params
nanoseconds = {}


def record(name, call, n_rows):
    time.sleep(0.2)  # after X @ β, NumPy's own threads hold the cores for a moment
    nanoseconds[name] = 1e9 * min(timeit.repeat(call, number=1, repeat=15)) / n_rows
    gain = nanoseconds["Python loop"] / nanoseconds[name]
    print(f"{name}: {nanoseconds[name]:.1f} ns a row, {gain:.0f}x the loop's speed")


def check_and_time(name, loglik, n_rows=None):
    assert math.isclose(loglik(*real), best.result_.loglik, rel_tol=1e-10)
    record(name, partial(loglik, X[:n_rows], y[:n_rows], theta), len(y[:n_rows]))


# %% [markdown]
# ## A Python loop
#
# For every `*` and `+`, the interpreter fetches an instruction, looks up the types of
# two objects, takes the numbers out of them, and makes a new object for the answer. The
# arithmetic is the least of its work. It gets fewer rows, to spare us the wait.


# %%
def loop_loglik(X, y, theta):
    intercept, *slopes = theta.tolist()
    total = 0.0
    for row, label in zip(X.tolist(), y.tolist(), strict=True):
        eta = intercept
        for x, slope in zip(row, slopes, strict=True):
            eta += x * slope
        margin = (2 * label - 1) * eta
        total += min(margin, 0) - math.log1p(math.exp(-abs(margin)))
    return total


check_and_time("Python loop", loop_loglik, n_rows=10_000)

# %% [markdown]
# ## NumPy: look up the types once
#
# An array holds bare numbers of one type, side by side. NumPy checks that type once for
# each operation, and then runs a compiled loop over all the rows.


# %%
def numpy_loglik(X, y, theta):
    margin = (2 * y - 1) * (theta[0] + X @ theta[1:])
    return np.sum(np.minimum(margin, 0) - np.log1p(np.exp(-np.abs(margin))))


check_and_time("NumPy", numpy_loglik)

# %% [markdown]
# ## Blocks: stay in the cache
#
# Each of those operations writes a whole new array, and the next reads it back. The CPU
# keeps a little memory, its cache, far closer than the rest. If we take the rows a block
# at a time, the arrays in between are small enough to stay there. The price is more
# trips through the interpreter, so how much this gains depends on your computer.


# %%
def blocked_loglik(X, y, theta, size=8192):
    blocks = (slice(start, start + size) for start in range(0, len(y), size))
    return sum(numpy_loglik(X[rows], y[rows], theta) for rows in blocks)


check_and_time("NumPy in blocks", blocked_loglik)

# %% [markdown]
# ## Vector instructions: several rows at once
#
# A CPU's vector register holds several numbers, and one instruction adds or multiplies
# them all. A compiler will turn a loop into such instructions if every row takes the
# same steps: no branch, and no call. So a call to the C library's `exp` is in the way.
# We need an `exp` made of arithmetic alone:
#
#     eˣ = 2ᵏ·eʳ,   with k = round(x/log 2) and r = x − k log 2
#
# Now |r| ≤ ½ log 2, where a short Taylor series is enough. And 2ᵏ is nearly free, since
# a float is stored as a fraction and a power of two.


# %%
def series_exp(x, degree=13):
    k = np.rint(x / math.log(2))
    r = x - k * math.log(2)
    exp_r = sum(r**j / math.factorial(j) for j in range(degree + 1))  # Σ rʲ/j!
    return np.ldexp(exp_r, k.astype(int))  # 2ᵏ·eʳ


x = np.linspace(-30, 0, 10_001)
error = np.abs(series_exp(x) / np.exp(x) - 1).max()
print(f"On [{x[0]:g}, {x[-1]:g}], the series is within {error:.0e} of exp, relatively.")

# %% [markdown]
# ## The library: all of that, and threads
#
# scratchmle's kernel is one compiled pass over small blocks, with such an `exp` and
# `log`. It holds no Python objects, so it can let go of the interpreter's lock, and
# each core can sum its own share of the rows. It also does more than our versions: it
# centres and scales X, and finds each row's ℓ′ and ℓ″ on the way. NumPy makes a trip
# through memory for each of those, so the gap widens once they are wanted.

# %%
if best.backend_ == "cython":
    for name, n_jobs in ("scratchmle, one thread", 1), ("scratchmle, all cores", None):
        L = mle.LogisticRegression(n_jobs=n_jobs).likelihood(X, y)
        assert math.isclose(L.value(theta), numpy_loglik(X, y, theta), rel_tol=1e-10)
        record(name, partial(L.value, theta), len(y))
else:
    print("scratchmle was installed without its kernels, so they cannot be timed.")

# %% [markdown]
# ## Your own kernel
#
# Cython is Python with C types, which it translates to C. In a kernel, each step goes
# straight into the next with no array in between, and a block costs no trip through the
# interpreter. This one has the same loop twice: once calling the C library, and once
# with scratchmle's arithmetic `exp` and `log`, which the compiler can vectorise.
#
# Look at `totals`. Floating-point sums depend on their order, so the compiler may not
# split one running total across a register. We give each place in the block its own.

# %%
KERNEL = """
# cython: boundscheck=False, wraparound=False, cdivision=True
from libc.math cimport exp, fabs, log1p
include "machine.pxi"
include "vector_math.pxi"

cdef enum:
    BLOCK = 128

def loglik(const double[::1, :] X, const double[::1] y, const double[::1] theta,
           bint vectorise):
    cdef double[BLOCK] eta, totals
    cdef double m
    cdef Py_ssize_t i, j, size, start = 0
    if y.shape[0] != X.shape[0] or theta.shape[0] != 1 + X.shape[1]:
        raise ValueError("The shapes differ.")  # nothing below checks an index

    for i in range(BLOCK):
        totals[i] = 0
    while start < y.shape[0]:
        size = min(<Py_ssize_t>BLOCK, y.shape[0] - start)
        for i in range(size):
            eta[i] = theta[0]
        for j in range(X.shape[1]):
            for i in range(size):  # down a column, where rows are neighbours
                eta[i] += X[start + i, j] * theta[1 + j]
        if vectorise:
            for i in range(size):
                m = (2 * y[start + i] - 1) * eta[i]
                totals[i] += (0 if m > 0 else m) - vector_log1p(vector_exp(-fabs(m)))
        else:
            for i in range(size):
                m = (2 * y[start + i] - 1) * eta[i]
                totals[i] += (0 if m > 0 else m) - log1p(exp(-fabs(m)))
        start += size
    return sum([totals[i] for i in range(BLOCK)])
"""

if missing := missing_tools():
    print(f"Your kernel was not compiled. This computer lacks {' and '.join(missing)}.")
else:
    print(f"Compiling with {' '.join(FLAGS)} ...", flush=True)
    kernel = compile_kernel(KERNEL, FLAGS)
    check_and_time("your kernel, C library", partial(kernel.loglik, vectorise=False))
    check_and_time("your kernel, vectorised", partial(kernel.loglik, vectorise=True))
    print("Both give the library's log-likelihood on the tumours.")

# %%
names = sorted(nanoseconds, key=nanoseconds.get)
_, ax = plt.subplots(figsize=(7, 3.5), layout="constrained")
for name in names:
    ax.plot(nanoseconds[name], name, "o", color="#0072B2")
    ax.text(1.15 * nanoseconds[name], name, f"{nanoseconds[name]:,.1f}", va="center")
ax.set(xscale="log", xlabel="nanoseconds a row (simulated data)")
ax.set_title("The same log-likelihood, on this computer")
ax.margins(x=0.15, y=0.1)
course.show("15_speeds")

# %% [markdown]
# Compiling alone may not beat NumPy, whose own loops use vector instructions on many
# CPUs. The gain comes from doing all three: one pass, in the cache, several rows at once.
# Your kernel may even beat the library's, which also centres and scales each block, and
# takes weights and any layout of X.
#
# ## Read next
#
# In `scratchmle/kernels/`: `loops.py` is the Python loop, and `row_terms.pxi` its
# compiled twin. `vector_math.pxi` has the `exp` and `log`, `blocked_pass.pxi` adds the
# score and Hessian, and `threads.py` shares out the rows. To time them all, run
# `scratchmle profile`.
#
# ## Exercises
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **The size of a block.** Put `blocked_loglik` in `values` for blocks from 64 rows up
#    to all of them, and plot the time for a row. Why are the smallest blocks so slow?
#
#        assert np.allclose(values, values[-1])
#
# 2. **How long a series?** At degree d, the first term that `series_exp` leaves out is
#    at most (½ log 2)ᵈ⁺¹/(d + 1)!. Find the least d that puts this `bound` below
#    float32's `eps`, then float64's. Measure the `error` on |r| ≤ ½ log 2.
#
#        assert error < 1.1 * bound + 4 * np.finfo(float).eps
#
# 3. **A kernel for the sigmoid.** Fill an array `p` with 1/(1 + e^−η), once with
#    `vector_exp` and once with the C library's `exp`, and time both.
#
#        assert np.allclose(p, 1 / (1 + np.exp(-eta)), rtol=1e-14, atol=0)
