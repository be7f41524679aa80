# %% [markdown]
# # Solutions to 14d. Cython, one step at a time
#
# We write the three kernels first, and compile them together.

# %%
import sys

import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle

sys.path.append(str(course.DATA.parent))  # compiling.py is beside the lessons
from compiling import annotate, compile_kernel, missing_tools

if missing := missing_tools():
    raise SystemExit(f"These solutions need {' and '.join(missing)}.")

POISSON = """
cimport cython
from libc.math cimport exp, lgamma
import numpy as np

@cython.boundscheck(False)
@cython.wraparound(False)
def poisson(const double[:] beta, const double[:, :] X, const double[:] y):
    cdef Py_ssize_t i, j, m, n = X.shape[0], k = X.shape[1]
    cdef double eta, mean, slope, curvature, total = 0
    cdef double[:] score = np.zeros(k)
    cdef double[:, :] hessian = np.zeros((k, k))
    if beta.shape[0] != k or y.shape[0] != n:
        raise ValueError("The shapes do not match.")

    for i in range(n):
        eta = 0
        for j in range(k):
            eta += X[i, j] * beta[j]

        mean = exp(eta)
        total += y[i] * eta - mean - lgamma(y[i] + 1)  # ℓᵢ = yη − e^η − log y!
        slope = y[i] - mean                            # ℓᵢ′
        curvature = -mean                              # ℓᵢ″

        for j in range(k):
            score[j] += slope * X[i, j]
            for m in range(k):
                hessian[j, m] += curvature * X[i, j] * X[i, m]
    return total, np.asarray(score), np.asarray(hessian)
"""

GARCH = """
cimport cython
from libc.math cimport log, pi

@cython.boundscheck(False)
@cython.wraparound(False)
@cython.cdivision(True)
def garch(const double[:] y, double omega, double alpha, double gamma):
    cdef Py_ssize_t t
    cdef double v = 1, total = 0
    for t in range(y.shape[0]):
        total -= (log(2 * pi * v) + y[t] * y[t] / v) / 2  # −½ log 2πv − y²/2v
        v = omega + alpha * y[t] * y[t] + gamma * v       # tomorrow's variance
    return total
"""

COUNT = """
def count(Py_ssize_t n):
    cdef Py_ssize_t i
    cdef float total = 0
    for i in range(n):
        total += 1
    return total
"""
mine = compile_kernel(POISSON + GARCH + COUNT)

# %% [markdown]
# ## 1. Another model
#
# The two rows have the means $e^\eta = 1$ and 3, and the counts 2 and 1. So their slopes
# are 1 and −2, and their curvatures −1 and −3. The loops around those three lines serve any
# generalised linear model, which is how the library's kernels are arranged.

# %%
by_hand = np.array([0, np.log(3)]), np.array([[1.0, 0], [1, 1]])
value, g, H = mine.poisson(*by_hand[:2], np.array([2.0, 1.0]))
assert np.isclose(value, np.log(3 / 2) - 4), "Is log y! there, with a minus sign?"
assert np.allclose(g, [-1, -2]), "The slope is y − e^η."
assert np.allclose(H, [[-4, -3], [-3, -3]]), "The curvature is −e^η."

students = course.load("biochemists")
library = mle.PoissonRegression().fit(students[["ment"]], students["art"]).result_
X = np.column_stack([np.ones(len(students)), students["ment"]])
value, _, _ = mine.poisson(library.params, X, students["art"].to_numpy(float))
assert np.isclose(value, library.loglik)
print(f"1. On the biochemists, the kernel and the library both give ℓ = {value:.3f}.")

# %% [markdown]
# ## 2. A loop that NumPy cannot write as arithmetic on arrays
#
# Each variance needs the one before, so the days must be taken in order. The picture tries
# the kernel on the DAX. It holds $\alpha$ at 0.07, and sets $\omega$ so that the long-run
# variance, $\omega/(1 - \alpha - \gamma)$, is that of the data. The returns favour a long
# memory.

# %%
value = mine.garch(np.array([2.0, 1.0, 0.0]), 0.5, 0.25, 0.5)  # v is 1, 2, 1.75
wanted = -(3 * np.log(2 * np.pi) + np.log(2 * 1.75) + 4 + 1 / 2) / 2
assert np.isclose(value, wanted), (
    "Add a day's term, with its 2π, then update v by its y²."
)
assert not annotate(GARCH, "garch"), "Type the arguments too, and turn on cdivision."

dax = course.load("stock_returns")["dax"].to_numpy()
alpha, gammas = 0.07, np.linspace(0, 0.925, 200)
logliks = [mine.garch(dax, dax.var() * (1 - alpha - g), alpha, g) for g in gammas]
assert gammas[np.argmax(logliks)] > 0.8
print(f"2. The best γ is {gammas[np.argmax(logliks)]:.2f}.")

_, ax = plt.subplots(figsize=(6, 3.4), layout="constrained")
ax.plot(gammas, logliks, color="#0072B2")
ax.set(xlabel="γ, the weight of yesterday's variance", ylabel="log-likelihood")
course.show("14d_solution_garch")

# %% [markdown]
# ## 3. Too few digits
#
# With 24 binary digits, every whole number up to $2^{24}$ is exact. The next one rounds
# back down, so the total never moves again. A log-likelihood summed in a `float` loses its
# later rows in the same way. A `double` has 53 binary digits.

# %%
stuck = 2**24
assert stuck < 20_000_000, "At some size, adding 1 is lost in rounding."
assert stuck == mine.count(20_000_000), "2²⁴ + 1 is the first that needs 25 digits."
print(f"3. Counting to 20,000,000 in a float gives {mine.count(20_000_000):,.0f}.")
