# %% [markdown]
# # 14d. Cython, one step at a time
#
# **How do you make a Python loop run like C, without knowing any C?**
#
# **Needs:** lessons 4, 5 and 14c.
#
# **Exercises:** [ex14_kernel.pyx](exercises/ex14_kernel.pyx) and
# [ex15_one_loop.pyx](exercises/ex15_one_loop.pyx).
#
# Lesson 14c found that a fit spends its time in the pass over the rows, and that the time
# goes on finding out, again and again, what type each thing is. We know the types. If we
# say them once, that work can be done before the program runs.
#
# A *compiler* translates a program into *machine code*, the instructions that the processor
# runs directly. C is a language in which every name has a fixed type, so it compiles well.
# *Cython* is Python with optional types, and it writes the C for us:
#
# | File | Made by | Holds |
# |---|---|---|
# | `kernel.pyx` | you | Python, with types |
# | `kernel.c` | Cython | the same in C |
# | `kernel.so` (`.pyd` on Windows) | a C compiler | machine code, which Python can import |
#
# A small compiled function that does a program's heavy work is called a *kernel*. We will
# reach one in five steps, changing one thing each time. You need Cython and a C compiler,
# and the first cell says if either is missing.

# %%
import math
import timeit
from functools import partial

import course
import matplotlib.pyplot as plt
import numpy as np
from compiling import annotate, compile_kernel, draw_annotation, missing_tools

import scratchmle as mle
from scratchmle.profiling.simulated import binary

if missing := missing_tools():
    raise SystemExit(f"This lesson needs {' and '.join(missing)}.")

# %% [markdown]
# ## The loop, in Python
#
# We start with logistic regression's log-likelihood, from lesson 4. With
# $\eta_i = x_i^\top\beta$,
#
# $$
# \ell = \sum_i \big[y_i \eta_i - \log(1 + e^{\eta_i})\big].
# $$
#
# For a large $\eta$, the number $e^\eta$ is too big for a float, and *overflows*. But
# $1 + e^\eta = e^\eta(1 + e^{-\eta})$, so for a positive $\eta$ the logarithm is also
# $\eta + \log(1 + e^{-\eta})$. One formula covers both signs:
#
# $$
# \max(\eta, 0) + \log(1 + e^{-|\eta|})
# $$
#
# This function is called the *softplus* of $\eta$. In code, `log1p(u)` is $\log(1 + u)$,
# which stays accurate when $u$ is tiny.
#
# **By hand.** Take two rows, $x = (1, 0)$ with $y = 0$, and $x = (1, 1)$ with $y = 1$. At
# $\beta = (0, \log 3)$ their $\eta$ are 0 and $\log 3$, so their $p$ are 1/2 and 3/4. Then
# $\ell = \log\frac12 + \log\frac34 = \log\frac38$. Every version must give that.


# %%
def python_loglik(beta, X, y):
    total = 0.0
    for i in range(X.shape[0]):
        eta = 0.0
        for j in range(X.shape[1]):
            eta += X[i, j] * beta[j]  # η = xᵀβ
        softplus = max(eta, 0) + math.log1p(math.exp(-abs(eta)))  # log(1 + e^η)
        total += y[i] * eta - softplus
    return total


by_hand = np.array([0, math.log(3)]), np.array([[1.0, 0], [1, 1]]), np.array([0.0, 1])
assert math.isclose(python_loglik(*by_hand), math.log(3 / 8))

# %% [markdown]
# ## Step 1: change nothing
#
# Nearly all Python is already Cython. But where Cython does not know a type, the C that it
# writes must still ask Python to do the work. The command `cython -a kernel.pyx` shows
# where. It *annotates* the file: it writes a web page of your code, in which a line that
# uses Python is yellow, the brighter the more it does so, and a line of pure C is white.
# Our aim is simple: **no yellow inside the loops**. Yellow outside them runs once a call,
# and does no harm.
#
# We keep each version in a string, so that this lesson can stay one file. The helper
# `annotate` runs that command on it, and prints the yellow lines that are inside loops. It
# also saves the page, here as `figures/step1.html`. We draw it below. In a browser, you can
# click a line to see the C that it became.

# %%
STEP_1 = """
import math

def step1(beta, X, y):
    total = 0.0
    for i in range(X.shape[0]):
        eta = 0.0
        for j in range(X.shape[1]):
            eta += X[i, j] * beta[j]
        softplus = max(eta, 0) + math.log1p(math.exp(-abs(eta)))
        total += y[i] * eta - softplus
    return total
"""
yellow = [annotate(STEP_1, "step1")]
draw_annotation(STEP_1, "step1")
course.show("14d_all_yellow")

# %% [markdown]
# The loops are yellow throughout, so expect little from compiling alone. We will time all
# the steps together at the end.
#
# ## Step 2: give the numbers types
#
# A Python number is an object: a parcel in memory that holds a type and a value. A C number
# is the bare value, and the compiler remembers its type. `cdef` declares such names. We
# need two types:
#
# - `double` is a float with about 16 digits, the same as Python's `float` and NumPy's
#   `float64`.
# - `Py_ssize_t` is a whole number that is large enough to index any array.
#
# The `cdef` lines go at the top of the function, outside any loop.

# %%
STEP_2 = """
import math

def step2(beta, X, y):
    cdef Py_ssize_t i, j, n = X.shape[0], k = X.shape[1]  # new
    cdef double eta, softplus, total = 0                  # new
    for i in range(n):
        eta = 0
        for j in range(k):
            eta += X[i, j] * beta[j]
        softplus = max(eta, 0) + math.log1p(math.exp(-abs(eta)))
        total += y[i] * eta - softplus
    return total
"""
yellow.append(annotate(STEP_2, "step2"))

# %% [markdown]
# The `for` lines are white: they now count in C. But `X` could still be anything, so to
# read `X[i, j]` Cython must wrap `i` and `j` as objects again, ask Python, and unwrap the
# answer. This step may gain nothing yet. A line is only fast when *everything* in it has a
# type.
#
# ## Step 3: give the arrays types
#
# A NumPy array keeps its numbers bare, in one stretch of memory. A *typed memoryview* lets
# C read them where they lie, with no copy. `double[:]` means a vector of doubles, and
# `double[:, :]` a matrix. `const` promises that we will only read it. Now finding `X[i, j]`
# is arithmetic: start at the first entry, and move on by `i` rows and `j` columns.

# %%
STEP_3 = """
import math

def step3(const double[:] beta, const double[:, :] X, const double[:] y):  # new
    cdef Py_ssize_t i, j, n = X.shape[0], k = X.shape[1]
    cdef double eta, softplus, total = 0
    for i in range(n):
        eta = 0
        for j in range(k):
            eta += X[i, j] * beta[j]
        softplus = max(eta, 0) + math.log1p(math.exp(-abs(eta)))
        total += y[i] * eta - softplus
    return total
"""
yellow.append(annotate(STEP_3, "step3"))
draw_annotation(STEP_3, "step3")
course.show("14d_fading")

# %% [markdown]
# The same three lines are listed, but look at the picture: two of them have faded. They now
# use Python only to raise an `IndexError`, should an index be out of range. The `softplus`
# line is still bright, because `math.exp` is a Python function, which takes an object and
# returns one.
#
# ## Step 4: use C's own mathematics
#
# C comes with a library of functions on bare doubles. `cimport` is the `import` for such
# things, and takes effect when we compile. C's name for the absolute value of a double is
# `fabs`.

# %%
STEP_4 = """
from libc.math cimport exp, fabs, log1p  # new

def step4(const double[:] beta, const double[:, :] X, const double[:] y):
    cdef Py_ssize_t i, j, n = X.shape[0], k = X.shape[1]
    cdef double eta, softplus, total = 0
    for i in range(n):
        eta = 0
        for j in range(k):
            eta += X[i, j] * beta[j]
        softplus = max(eta, 0) + log1p(exp(-fabs(eta)))  # new
        total += y[i] * eta - softplus
    return total
"""
yellow.append(annotate(STEP_4, "step4"))

# %% [markdown]
# ## Step 5: check the shapes once
#
# What is left is the checking of indices. At each `X[i, j]`, Cython tests whether an index
# is negative, which in Python counts from the end (`wraparound`), and whether it is out of
# range (`boundscheck`). A *directive*, an order to Cython written with `@` above the
# function, turns each test off.
#
# This is the one dangerous step. With no check, a wrong index raises nothing. It reads
# whatever lies next in memory, and gives a wrong number or a crash. So take this step last,
# when the answers are right, and put one check of the shapes above the loop.

# %%
STEP_5 = """
cimport cython
from libc.math cimport exp, fabs, log1p

@cython.boundscheck(False)  # new
@cython.wraparound(False)   # new
def step5(const double[:] beta, const double[:, :] X, const double[:] y):
    cdef Py_ssize_t i, j, n = X.shape[0], k = X.shape[1]
    cdef double eta, softplus, total = 0
    if beta.shape[0] != k or y.shape[0] != n:  # new
        raise ValueError("The shapes do not match.")
    for i in range(n):
        eta = 0
        for j in range(k):
            eta += X[i, j] * beta[j]
        softplus = max(eta, 0) + log1p(exp(-fabs(eta)))
        total += y[i] * eta - softplus
    return total
"""
yellow.append(annotate(STEP_5, "step5"))
assert [len(lines) for lines in yellow[1:]] == [3, 3, 2, 0]

# %% [markdown]
# No yellow is left in the loops, and the code still reads as the formula.
#
# ## The likelihood, score and Hessian in one loop
#
# Newton-Raphson wants all three. A row's term $\ell_i$ depends on $\beta$ only through
# $\eta_i$. From lessons 4 and 5, its first two derivatives in $\eta_i$ are
#
# $$
# \begin{aligned}
# \ell_i' &= y_i - p_i \\
# \ell_i'' &= -p_i(1 - p_i).
# \end{aligned}
# $$
#
# Since $\partial\eta_i/\partial\beta_j = x_{ij}$, the chain rule gives one factor of $x$
# for each derivative in $\beta$.
#
# The score $g$ and the Hessian $H$ therefore have the entries
#
# $$
# \begin{aligned}
# g_j &= \sum_i \big[\ell_i'\, x_{ij}\big] \\
# H_{jm} &= \sum_i \big[\ell_i''\, x_{ij}\, x_{im}\big]
# \end{aligned}
# $$
#
# So one visit to a row can add its share to all three sums. One `exp` serves them all, too.
# Let $u = e^{-|\eta|}$. For a positive $\eta$ the sigmoid is $p = 1/(1 + u)$. Otherwise
# multiply its top and bottom by $e^\eta$, to get $p = u/(1 + u)$.
#
# **By hand.** Our two rows have $\ell' = -1/2$ and $1/4$, and $\ell'' = -1/4$ and $-3/16$.
# The first row has $x = (1, 0)$, so it adds only to the first entries. The second adds to
# all:
#
# $$
# \begin{aligned}
# g &= \big(-\tfrac12 + \tfrac14,\ \tfrac14\big) \\
# H &= -\frac{1}{16} \begin{pmatrix} 4 + 3 & 3 \\ 3 & 3 \end{pmatrix}
# \end{aligned}
# $$
#
# Three things in the code are new. NumPy makes the arrays for the answers, outside the
# loop, and we write to them through memoryviews that have no `const`. `np.asarray` turns
# those back into arrays. And `cdivision` turns off one more of Python's checks, that for
# dividing by zero, which $1 + u$ cannot be.

# %%
SUMS = """
cimport cython
from libc.math cimport exp, fabs, log1p
import numpy as np

@cython.boundscheck(False)
@cython.wraparound(False)
@cython.cdivision(True)
def sums(const double[:] beta, const double[:, :] X, const double[:] y):
    cdef Py_ssize_t i, j, m, n = X.shape[0], k = X.shape[1]
    cdef double eta, u, p, slope, curvature, total = 0
    cdef double[:] score = np.zeros(k)
    cdef double[:, :] hessian = np.zeros((k, k))
    if beta.shape[0] != k or y.shape[0] != n:
        raise ValueError("The shapes do not match.")

    for i in range(n):
        eta = 0
        for j in range(k):
            eta += X[i, j] * beta[j]  # η = xᵀβ

        u = exp(-fabs(eta))
        p = 1 / (1 + u) if eta > 0 else u / (1 + u)
        total += y[i] * eta - max(eta, 0) - log1p(u)  # ℓᵢ = yη − log(1 + e^η)
        slope = y[i] - p                              # ℓᵢ′
        curvature = -p * (1 - p)                      # ℓᵢ″

        for j in range(k):
            score[j] += slope * X[i, j]  # ℓᵢ′xⱼ
            for m in range(k):
                hessian[j, m] += curvature * X[i, j] * X[i, m]  # ℓᵢ″xⱼxₘ
    return total, np.asarray(score), np.asarray(hessian)
"""
assert not annotate(SUMS, "sums")

# %% [markdown]
# ## Compile, check, and only then time
#
# So far Cython has only written C. Now the C compiler must run, which is slower, so we put
# all six functions in one file. On your own, you would save it as `kernel.pyx`, run
# `cythonize -i kernel.pyx` in a terminal, and then `import kernel`. After an edit you must
# compile again *and restart Python*, which loads a compiled module only once.
# `compile_kernel` does the compiling and importing in a temporary folder.

# %%
kernel = compile_kernel(STEP_1 + STEP_2 + STEP_3 + STEP_4 + STEP_5 + SUMS)
versions = {
    "Python": python_loglik,
    "1. compiled as it is": kernel.step1,
    "2. typed numbers": kernel.step2,
    "3. typed arrays": kernel.step3,
    "4. C's mathematics": kernel.step4,
    "5. no index checks": kernel.step5,
}
for loglik in versions.values():
    assert math.isclose(loglik(*by_hand), math.log(3 / 8))

value, g, H = kernel.sums(*by_hand)
assert math.isclose(value, math.log(3 / 8))
assert np.allclose(g, [-1 / 4, 1 / 4]) and np.allclose(-16 * H, [[7, 3], [3, 3]])
print("All six agree with the example by hand.")

# %% [markdown]
# Two rows are too few to time, so we simulate 10,000, with an intercept and five columns. The
# times are in *nanoseconds*, billionths of a second, for each row. NumPy's version joins the
# race, and the axis is logarithmic.


# %%
def numpy_loglik(beta, X, y):
    eta = X @ beta
    return np.sum(y * eta - np.maximum(eta, 0) - np.log1p(np.exp(-np.abs(eta))))


X, y = binary(rows=10_000, columns=5)
X, y = np.column_stack([np.ones(len(X)), X]), y.astype(float)
beta = np.linspace(-1, 1, X.shape[1])

nanoseconds = {}
for name, loglik in (versions | {"NumPy": numpy_loglik}).items():
    assert math.isclose(loglik(beta, X, y), numpy_loglik(beta, X, y))
    times = timeit.repeat(partial(loglik, beta, X, y), number=1, repeat=3)
    nanoseconds[name] = 1e9 * min(times) / len(y)

_, ax = plt.subplots(figsize=(6.5, 3.4), layout="constrained")
for name, taken in nanoseconds.items():
    ax.plot(taken, name, "o", color="#0072B2")
    ax.text(1.15 * taken, name, f"{taken:,.0f}", va="center")
ax.set(xscale="log", xlabel="nanoseconds a row (simulated data)")
ax.margins(x=0.15, y=0.1)
ax.invert_yaxis()
course.show("14d_steps")

# %% [markdown]
# Look for the large drops. They should come where a step took the last Python *call* out of
# a line that runs often: at step 3 for the inner loop, and at step 4 for the outer. Do not
# be surprised if NumPy matches or beats our best. Its loops are compiled too, and it has a
# trick that is the subject of lesson 15. Cython earns its keep where NumPy needs many
# passes or large arrays in between, and where each row needs the result of the row before,
# as in question 2.
#
# ## A whole fit
#
# The optimiser stays in Python, as it runs only a few times. Here is lesson 14c's fit of the
# tumours, on our kernel.

# %%
tumours = course.load("breast_cancer")
measured = tumours.filter(like="mean_").to_numpy()
Z = (measured - measured.mean(axis=0)) / measured.std(axis=0)
X, y = np.column_stack([np.ones(len(Z)), Z]), tumours["malignant"].to_numpy(float)

beta = np.zeros(X.shape[1])
for _ in range(12):
    value, g, H = kernel.sums(beta, X, y)
    beta -= np.linalg.solve(H, g)  # β ← β − H⁻¹g

library = mle.LogisticRegression().fit(Z, y).result_
assert np.allclose(beta, library.params)
assert np.allclose(np.sqrt(np.diag(np.linalg.inv(-H))), library.se)
print(f"Our kernel reaches ℓ = {value:.6f}, and the library {library.loglik:.6f}.")

# %% [markdown]
# ## What the types cost
#
# A typed function takes only what it declared. Give it labels that are whole numbers, and
# it refuses them, in C's words: a "buffer" is an array's memory, and a "long" is a whole
# number. The cure is `y.astype(float)`.

# %%
try:
    kernel.sums(beta, X, y.astype(int))
except ValueError as refusal:
    print(refusal)

# %% [markdown]
# Three other slips give no message at all:
#
# - **A forgotten `cdef`.** The answer is right, but slow. Look for yellow.
# - **`float` in place of `double`.** In C, a `float` has only about 7 digits.
# - **A name with no starting value.** After `cdef double total`, it holds whatever was in
#   that memory before. Write `= 0`.
#
# So keep the plain version, and test the kernel against it. That is why the library keeps a
# NumPy twin of every kernel.
#
# ## Read next
#
# `scratchmle/kernels/plain_loop.pyx` is our `sums`, with more care where $p$ is close to 1.
# You can now read every line of it. Then close this page, and write the two exercises of
# the track.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`. Compile with
# `mine = compile_kernel(source)`.
#
# 1. **Another model.** Only the lines for $\ell_i$, $\ell_i'$ and $\ell_i''$ know that this
#    is logistic regression. Change them to make `poisson`, for lesson 6's
#    $\ell_i = y_i\eta_i - e^{\eta_i} - \log y_i!$. C's `lgamma(y + 1)` is $\log y!$.
#
#    ```python
#    value, g, H = mine.poisson(*by_hand[:2], np.array([2.0, 1.0]))
#    assert np.isclose(value, np.log(3 / 2) - 4), "Is log y! there, with a minus sign?"
#    assert np.allclose(g, [-1, -2]), "The slope is y − e^η."
#    assert np.allclose(H, [[-4, -3], [-3, -3]]), "The curvature is −e^η."
#    ```
#
# 2. **A loop that NumPy cannot write as arithmetic on arrays.** The GARCH model lets lesson
#    14's variance remember its own past:
#    $v_t = \omega + \alpha y_{t-1}^2 + \gamma v_{t-1}$, and $y_t$ is normal with mean 0 and
#    variance $v_t$. Write `garch(y, omega, alpha, gamma)`, to return $\ell$ for all the
#    days, starting from $v_0 = 1$. Keep its source in the string `GARCH`, and leave no
#    yellow in its loop.
#
#    ```python
#    value = mine.garch(np.array([2.0, 1.0, 0.0]), 0.5, 0.25, 0.5)  # v is 1, 2, 1.75
#    wanted = -(3 * np.log(2 * np.pi) + np.log(2 * 1.75) + 4 + 1 / 2) / 2
#    assert np.isclose(value, wanted), "Add a day's term, with its 2π, then update v by its y²."
#    assert not annotate(GARCH, "garch"), "Type the arguments too, and turn on cdivision."
#    ```
#
# 3. **Too few digits.** Write `count(n)`, which adds 1 to a `cdef float total` $n$ times
#    and returns it. A C `float` keeps 24 binary digits. Predict `stuck`, its answer for 20
#    million.
#
#    ```python
#    assert stuck < 20_000_000, "At some size, adding 1 is lost in rounding."
#    assert stuck == mine.count(20_000_000), "2²⁴ + 1 is the first that needs 25 digits."
#    ```
