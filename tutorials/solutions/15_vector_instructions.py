# %% [markdown]
# # Solutions to 15. From a compiled loop to vector instructions

# %%
import math
import sys
import timeit
from functools import partial
from itertools import count

import course
import matplotlib.pyplot as plt
import numpy as np

from scratchmle.profiling.simulated import binary

sys.path.append(str(course.DATA.parent))  # compiling.py is beside the lessons
from compiling import FLAGS, compile_kernel, missing_tools

X, y = binary(rows=400_000, columns=5)
X, y = np.asfortranarray(np.column_stack([np.ones(len(X)), X])), y.astype(float)
beta = np.linspace(-1, 1, X.shape[1])


def nanoseconds_a_row(call):
    return 1e9 * min(timeit.repeat(call, number=1, repeat=3)) / len(y)


# %% [markdown]
# ## 1. The size of a block
#
# A NumPy call has a fixed cost, and a small block has few rows to share it. A large one
# no longer fits in the cache. Compiled code has almost no such fixed cost, which is why
# the kernel's blocks can be so much smaller than the best ones here. The values
# may differ in their last digits, because each size adds the rows in a different order.


# %%
def numpy_loglik(beta, X, y):
    eta = X @ beta
    return np.sum(y * eta - np.maximum(eta, 0) - np.log1p(np.exp(-np.abs(eta))))


def loglik_in_blocks(size):
    blocks = (slice(start, start + size) for start in range(0, len(y), size))
    return sum(numpy_loglik(beta, X[rows], y[rows]) for rows in blocks)


sizes = [*(4**k for k in range(3, 9)), len(y)]
values = [loglik_in_blocks(size) for size in sizes]
assert (min(sizes), max(sizes)) == (64, len(y)), "Try the whole range."
whole = numpy_loglik(beta, X, y)
assert np.allclose(values, whole, rtol=1e-12), "Keep ℓ, with the last, short block."
times = [nanoseconds_a_row(partial(loglik_in_blocks, size)) for size in sizes]
print(
    f"Blocks of {sizes[np.argmin(times)]:,} rows are best: {min(times):.1f} ns a row."
)
print(f"Blocks of {sizes[0]} take {times[0]:.1f} ns, and one block {times[-1]:.1f} ns.")

_, ax = plt.subplots(figsize=(6, 3.6), layout="constrained")
ax.loglog(sizes, times, "o-", color="#0072B2")
ax.set(xlabel="rows in a block", ylabel="nanoseconds a row (simulated data)")
course.show("15_block_sizes")

# %% [markdown]
# ## 2. How long a series?
#
# We also measure the miss on $|r| \le \frac12 \log 2$, where $k = 0$.
# The terms after the first that is left out
# add a little, and so does rounding, which no further term can remove.


# %%
def first_term_left_out(degree):
    return (math.log(2) / 2) ** (degree + 1) / math.factorial(degree + 1)


r = np.linspace(-0.5, 0.5, 1001) * math.log(2)
degrees = []
for kind in np.float32, np.float64:
    degree = next(d for d in count() if first_term_left_out(d) < np.finfo(kind).eps)
    series = np.polyval([1 / math.factorial(j) for j in range(degree, -1, -1)], r)
    miss, bound = np.abs(series - np.exp(r)).max(), first_term_left_out(degree)
    assert miss < 1.1 * bound + 4 * np.finfo(float).eps
    print(f"{kind.__name__}: degree {degree}, bound {bound:.1e}, measured {miss:.1e}")
    degrees.append(degree)
assert degrees != [7, 13], "Those are the powers of the first terms left out."
assert degrees == [6, 12], "Use ½ log 2 for r, and take the least d that is enough."

# %% [markdown]
# ## 3. A kernel for the sigmoid
#
# Its entries are already neighbours, and it has no running total, so only the call is in
# the way. Any gain comes from the vector instructions, and not from a cleverer series. To
# see that, compile with `[*FLAGS, "-fno-tree-vectorize"]`, and watch it go.

# %%
SIGMOID = """
# cython: boundscheck=False, wraparound=False, cdivision=True
from libc.math cimport exp
include "machine.pxi"
include "vector_math.pxi"

def sigmoid(const double[::1] eta, double[::1] p, bint vectorise):
    cdef Py_ssize_t i
    if p.shape[0] != eta.shape[0]:
        raise ValueError("The shapes differ.")
    if vectorise:
        for i in range(eta.shape[0]):
            p[i] = 1 / (1 + vector_exp(-eta[i]))
    else:
        for i in range(eta.shape[0]):
            p[i] = 1 / (1 + exp(-eta[i]))
"""

if missing := missing_tools():
    print(f"The kernel was not compiled. This computer lacks {' and '.join(missing)}.")
else:
    kernel = compile_kernel(SIGMOID, FLAGS)
    eta = X @ beta
    wanted = 1 / (1 + np.exp(-eta))
    for name, vectorise in ("vector_exp", True), ("the C library's exp", False):
        p = np.zeros(len(eta))
        taken = nanoseconds_a_row(partial(kernel.sigmoid, eta, p, vectorise))
        assert not np.allclose(p, 1 - wanted), "The exponent is −η."
        assert np.allclose(p, wanted, rtol=1e-14, atol=0), (
            "Fill all of p, with doubles."
        )
        print(f"With {name}: {taken:.2f} ns a row")
