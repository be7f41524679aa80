# %% [markdown]
# # 14b. Automatic differentiation
#
# **How can a computer find the exact score and Hessian of a function that it has never
# seen?**
#
# **Needs:** lessons 2b, 5 and 14.
#
# **Exercises:** [ex13_dual_numbers.py](exercises/ex13_dual_numbers.py).
#
# In lesson 14 we gave `CustomModel` a log-likelihood and no derivatives, and it climbed by
# Newton-Raphson all the same. Here we build the trick that it uses, in about forty lines.
#
# First, why not just take differences? Try them where we know the answer. Three waits of 1, 2
# and 3 days, from an exponential density $\lambda e^{-\lambda t}$, have
#
# $$
# \ell(\lambda) = 3 \log \lambda - 6\lambda.
# $$
#
# At $\lambda = 1/4$ the derivatives are $\ell' = 3/\lambda - 6 = 6$ and
# $\ell'' = -3/\lambda^2 = -48$. The picture shows how far differences with a step $h$ miss
# them.

# %%
import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle
from scratchmle.likelihood.autodiff.core import Jet, chain

h = np.logspace(-12, -1, 111)
below, here, above = (3 * np.log(r) - 6 * r for r in (0.25 - h, 0.25, 0.25 + h))
first = (above - below) / (2 * h)
second = (above - 2 * here + below) / h**2  # the difference of two differences

_, ax = plt.subplots(figsize=(6, 3.8), layout="constrained")
ax.loglog(h, abs(first / 6 - 1), ".", color="#0072B2", label="first derivative")
ax.loglog(h, abs(second / -48 - 1), ".", color="#D55E00", label="second derivative")
ax.axhline(np.finfo(float).eps, color="k", linestyle=":", label="a float's precision")
ax.set(xlabel="step h", ylabel="miss, as a share of the true value")
ax.legend(frameon=False)
course.show("14b_differences")

# %% [markdown]
# On the right, $h$ is too large: the curve bends within the step. On the left it is too
# small. A float holds about 16 digits, and when we subtract two nearly equal values their
# leading digits cancel, so that little but rounding is left. No $h$ is safe from both. The
# best one depends on the function and its units, and the second derivative, which gives our
# standard errors, suffers more.
#
# ## Carry the derivative along
#
# However long a formula is, the computer works it out in small steps: a sum, a product, a
# logarithm. We know the derivative of each. So beside every value $u$, keep its derivative
# $u'$ with respect to the parameter. The pair $(u, u')$ is called a *dual number*. Two pairs
# start us off: a constant $c$ is $(c, 0)$, and the parameter itself is $(\lambda, 1)$. Each
# step then makes a new pair from old ones, by a rule of first-year calculus:
#
# | Value | Derivative | Rule |
# |---|---|---|
# | $u + v$ | $u' + v'$ | sum |
# | $uv$ | $u'v + uv'$ | product |
# | $u^c$ | $c\,u^{c-1}\,u'$ | chain |
# | $\log u$ | $u'/u$ | chain |
#
# Subtraction and division need no rules of their own, since $u - v = u + (-1)v$ and
# $u/v = uv^{-1}$.
#
# **By hand.** Here is our $\ell$ at $\lambda = 1/4$, a step at a time.
#
# | Step | Value | Derivative |
# |---|---|---|
# | $\lambda$ | 0.25 | 1 |
# | $a = \log \lambda$ | −1.386 | 1/0.25 = 4 |
# | $b = 3a$ | −4.159 | 3 × 4 = 12 |
# | $c = 6\lambda$ | 1.5 | 6 × 1 = 6 |
# | $\ell = b - c$ | −5.659 | 12 − 6 = 6 |
#
# We never wrote a formula for $\ell'$, and we never chose an $h$. Only numbers passed from
# line to line. This is *automatic differentiation* in *forward mode*: the derivatives travel
# forward with the values.
#
# ## Teach Python the rules
#
# We want ordinary code, such as `3 * log(rate) - 6 * rate`, to fill in that table. Python
# lets a *class*, a new kind of object, say what the arithmetic signs mean for it. When
# Python meets `u + v`, it calls the function `__add__` in the class of `u`, with `u` as its
# first argument, `self`. If `u` is a plain number, which knows nothing of our class, it
# tries `__radd__` in the class of `v` instead (r is for "right"). `__init__` fills in a new
# object.


# %%
class Dual:
    __array_ufunc__ = None  # so that `array + dual` is left to our __radd__ too

    def __init__(self, value, slope):
        self.value, self.slope = value, slope  # u, u′

    def __add__(self, other):
        u, v = self, as_dual(other)
        return Dual(u.value + v.value, u.slope + v.slope)  # u′ + v′

    def __mul__(self, other):
        u, v = self, as_dual(other)
        slope = u.slope * v.value + u.value * v.slope  # u′v + uv′
        return Dual(u.value * v.value, slope)

    def __pow__(self, c):
        return Dual(self.value**c, c * self.value ** (c - 1) * self.slope)  # c·uᶜ⁻¹·u′

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, other):
        return -self + other

    def __truediv__(self, other):
        return self * other**-1.0

    def __rtruediv__(self, other):
        return self**-1.0 * other

    __radd__, __rmul__ = __add__, __mul__  # for these, the order does not matter


def as_dual(u):
    return u if isinstance(u, Dual) else Dual(u, 0.0)  # a constant has slope 0


def log(u):
    if isinstance(u, Dual):
        return Dual(log(u.value), u.slope / u.value)  # u′/u
    return np.log(u)


def waits(rate):
    return 3 * log(rate) - 6 * rate


rate = Dual(0.25, 1.0)
table = [log(rate), 3 * log(rate), 6 * rate, waits(rate)]
assert [round(u.value, 3) for u in table] == [-1.386, -4.159, 1.5, -5.659]
assert [u.slope for u in table] == [4, 12, 6, 6]
print(f"ℓ = {waits(rate).value:.3f} and ℓ′ = {waits(rate).slope}")

# %% [markdown]
# ## Several parameters
#
# A partial derivative treats the other parameters as constants. So to find
# $\partial\ell/\partial\theta_j$, start $\theta_j$ with slope 1 and all the others with slope
# 0. One pass through the function gives one entry of the score, and $k$ parameters take $k$
# passes.
#
# Nothing in our rules asks that a value be a single number. If it is a NumPy array, each
# rule handles all the rows at once. So we can return to lesson 14's ARCH model of the DAX,
# where today's return $y_i$ is normal, with a variance $v_i = \omega + \alpha x_i^2$ that
# grows with yesterday's return $x_i$:
#
# $$
# \ell_i = -\tfrac12 \log(2\pi v_i) - \frac{(y_i - \mu)^2}{2v_i}
# $$
#
# We check one entry against calculus: $\partial\ell_i/\partial\mu = (y_i - \mu)/v_i$.

# %%
returns = course.load("stock_returns")["dax"].to_numpy()
yesterday, today = returns[:-1], returns[1:]


def arch(x, y, mu, omega, alpha):
    variance = omega + alpha * x**2
    return -log(2 * np.pi * variance) / 2 - (y - mu) ** 2 / (2 * variance)


def seeded(theta, j):
    """The parameters as dual numbers, with slope 1 for θⱼ and 0 for the rest."""
    return [Dual(value, float(i == j)) for i, value in enumerate(theta)]


def score(theta):
    passes = [arch(yesterday, today, *seeded(theta, j)) for j in range(len(theta))]
    return np.array([rows.slope.sum() for rows in passes])  # Σ [∂ℓᵢ/∂θⱼ]


start = {"mu": 0.0, "omega": 1.0, "alpha": 0.1}
theta = np.array(list(start.values()))
by_calculus = np.sum((today - theta[0]) / (theta[1] + theta[2] * yesterday**2))
assert np.isclose(score(theta)[0], by_calculus, rtol=1e-12)
print(f"The score at the start is {score(theta).round(3)}.")

# %% [markdown]
# ## Second derivatives, with no new rules
#
# The Hessian is the derivative of the score. But our score is itself made of sums, products
# and powers, so we can differentiate it in the same way. We just hand it dual numbers where
# it expects plain ones. (That is why `log` calls itself on `u.value`.)
#
# So seed the parameters twice: for $\theta_m$, and then the result for $\theta_j$. Every
# quantity is now a pair of pairs. Its `slope` is its derivative in $\theta_j$, and that
# slope's own `slope` is the derivative of this in $\theta_m$: entry $(j, m)$ of the Hessian.
#
# **By hand.** The rule for $a = \log\lambda$ computes the slope $\lambda^{-1}$. If
# $\lambda$ is now the pair (0.25, 1), the rule for a power makes that slope the pair
# $(4,\ -0.25^{-2}) = (4, -16)$. Multiply by 3 and take away 6, and the slope of $\ell$ is
# the pair (6, −48). Those are $\ell'$ and $\ell''$.
#
# With a score and a Hessian, we have all that Newton-Raphson and the standard errors need.

# %%
slope = waits(Dual(Dual(0.25, 1.0), 1.0)).slope
assert (slope.value, slope.slope) == (6, -48)


def hessian(theta):
    H = np.empty((len(theta), len(theta)))
    for j, m in np.ndindex(H.shape):
        rows = arch(yesterday, today, *seeded(seeded(theta, m), j))
        H[j, m] = rows.slope.slope.sum()  # Σ [∂²ℓᵢ/∂θⱼ∂θₘ]
    return H


for _ in range(8):
    theta = theta - np.linalg.solve(hessian(theta), score(theta))  # θ ← θ − H⁻¹∇ℓ
se = np.sqrt(np.diag(np.linalg.inv(-hessian(theta))))
for name, estimate, standard_error in zip(start, theta, se, strict=True):
    print(f"{name:<6}{estimate:9.6f}, with standard error {standard_error:.6f}")

# %% [markdown]
# ## How the library does it
#
# Our Hessian takes $k^2$ passes, and each works out the same values again. The library makes
# one pass, with a *jet*: a value that carries all its first and second derivatives. It needs
# the chain rule to second order. For a step $f(u)$, and parameters $a$ and $b$,
#
# $$
# \frac{\partial f}{\partial a} = f'(u)\, \frac{\partial u}{\partial a}.
# $$
#
# The right side is a product. Differentiate it in $b$, using the chain rule again on $f'(u)$:
#
# $$
# \frac{\partial^2 f}{\partial a\, \partial b}
# = f''(u)\, \frac{\partial u}{\partial b} \frac{\partial u}{\partial a}
# + f'(u)\, \frac{\partial^2 u}{\partial a\, \partial b}
# $$
#
# The library writes this once, in the function `chain`. Each operation then only has to
# supply its own $f$, $f'$ and $f''$. Here is the step $\log\lambda$, for which those are
# $\log\lambda$, $1/\lambda$ and $-1/\lambda^2$. It gives the 4 and −16 that we found by
# hand. Then we let the library fit the whole model, and compare.

# %%
rate = Jet(0.25, {"rate": 1.0}, {})  # the value, its slopes, and no curvatures yet
step = chain(np.log(0.25), [rate], [1 / 0.25], {(0, 0): -1 / 0.25**2})
assert (step.slopes, step.curvatures) == ({"rate": 4}, {("rate", "rate"): -16})

bounds = {"omega": (0, None), "alpha": (0, None)}
model = mle.CustomModel(arch, start, bounds=bounds, derivatives="exact")
result = model.fit(yesterday, today).result_
assert np.allclose(result.params, theta, rtol=1e-6, atol=0)
assert np.allclose(result.se, se, rtol=1e-6, atol=0)

ours, theirs = -hessian(result.params), np.linalg.inv(result.cov)
assert np.allclose(ours, theirs, rtol=1e-10, atol=0)
print(f"The two Hessians differ by {abs(ours / theirs - 1).max():.0e} of their size.")

# %% [markdown]
# They agree to rounding. The library adds three things to our class. It answers NumPy's own
# functions, so that you may write `np.log`, and has a table of rules for them. It treats a
# whole $x^\top\beta$ as one quantity, as we did with $\eta$ in lesson 4, so that a jet does
# not grow with the number of columns. And it notices when it cannot follow.
#
# ## What can go wrong
#
# The method differentiates *the steps that ran*, and only those that it can see.
#
# - **A derivative can leak away.** If your code takes the plain number out of a pair, all
#   that follows from it counts as a constant. The value is right, so nothing looks amiss,
#   but the slope is wrong: below it is −6, and not 6. Compiled code that wants plain floats
#   is the usual cause. The library's jets refuse to become floats, and `CustomModel` then
#   takes differences, and says so in its summary.
# - **An `if` hides the other branch.** At a corner, such as that of $|u|$ at 0, you get the
#   slope of whichever side ran, although there is no derivative.
# - **A wrong likelihood gets exact derivatives too.** Test it on simulated data, as in
#   lesson 14.

# %%
rate = Dual(0.25, 1.0)
leaky = 3 * np.log(rate.value) - 6 * rate
assert np.isclose(leaky.value, waits(rate).value) and leaky.slope == -6
print(f"With a leak, ℓ is still {leaky.value:.3f}, but its slope is {leaky.slope}.")

# %% [markdown]
# ## Backwards: every slope in one sweep
#
# Forward mode works harder for each further parameter. That is fine for three, and hopeless
# for the millions in a neural network. *Reverse mode*, also called *backpropagation*, asks
# the opposite question of each step $u$. It asks not how $u$ responds to one parameter, but
# how $\ell$ responds to $u$. Call that $\bar u = \partial\ell/\partial u$, the *adjoint* of
# $u$. (This bar does not mean an average.)
#
# First run forward, and keep every value. Then start from $\bar\ell = 1$ and go back. A step
# $u$ reaches $\ell$ only through the later steps $w$ that use it, so by the chain rule
#
# $$
# \bar u = \sum_{w \text{ uses } u} \Big[\bar w\, \frac{\partial w}{\partial u}\Big].
# $$
#
# **By hand.** Read our first table from the bottom. As $\ell = b - c$, we have $\bar b = 1$
# and $\bar c = -1$. As $b = 3a$, we have $\bar a = 3$. Two steps use $\lambda$, namely
# $a = \log\lambda$ and $c = 6\lambda$, so $\bar\lambda = 3 \times 4 + (-1) \times 6 = 6$.
#
# The parameters are steps like any other, so one sweep finds all their adjoints. Here it is
# for ARCH, written out. PyTorch records the forward steps as they run, and does this for you.

# %%
mu, omega, alpha = start.values()
r = today - mu  # forward: three steps, the last being ℓᵢ = −½ log 2πv − r²/2v
v = omega + alpha * yesterday**2

r_bar = -r / v  # backward: ∂ℓᵢ/∂r
v_bar = -1 / (2 * v) + r**2 / (2 * v**2)  # ∂ℓᵢ/∂v
mu_bar = np.sum(r_bar * -1)  # every row's r uses μ, and ∂r/∂μ = −1
omega_bar = np.sum(v_bar * 1)  # ∂v/∂ω = 1
alpha_bar = np.sum(v_bar * yesterday**2)  # ∂v/∂α = x²

backward = np.array([mu_bar, omega_bar, alpha_bar])
assert np.allclose(backward, score([mu, omega, alpha]), rtol=1e-12)
print(f"One backward sweep gives the same score, {backward.round(3)}.")

# %% [markdown]
# You have met this before. Logistic regression's score $X^\top(y - p)$ is a backward sweep:
# $y - p$ is the adjoint of $\eta$, and $X^\top$ carries it back to $\beta$.
#
# Reverse mode must store every step, and one sweep gives the score but not the Hessian. A
# statistical model has few parameters and wants its Hessian, so the library's jets go
# forward.
#
# ## Read next
#
# In `scratchmle/likelihood/autodiff/`, `core.py` is the chain rule, and `rules.py` is the
# table of derivatives, with a line for each function.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **A new rule.** Write `sqrt(u)` in the style of `log`, without using `**`. It must work
#    on plain numbers, on pairs, and on pairs of pairs.
#
#    ```python
#    assert sqrt(Dual(16.0, 1.0)).value == 4, "The value is √u."
#    assert sqrt(Dual(16.0, 1.0)).slope == 1 / 8, "The derivative of √u is 1/(2√u)."
#    assert sqrt(Dual(4.0, 8.0)).slope == 2, "The chain rule also multiplies by u′."
#    twice = sqrt(Dual(Dual(4.0, 1.0), 1.0)).slope.slope  # np.sqrt cannot take a pair
#    assert twice == -1 / 32, "Call your own sqrt on u.value, which may be a pair."
#    ```
#
# 2. **Backwards by hand.** Let $c = ab$, $d = \log c$ and $f = cd$. At $a = 2$ and $b = 3$,
#    sweep back to find the adjoints `c_bar`, `a_bar` and `b_bar`.
#
#    ```python
#    assert np.isclose(c_bar, np.log(6) + 1), "Both d and f use c. Add the two routes."
#    assert np.allclose([a_bar, b_bar], [3 * c_bar, 2 * c_bar]), "∂c/∂a is b, and ∂c/∂b is a."
#    ```
#
# 3. **The whole score in one pass.** A slope may be an array too. Give $\theta_j$ row $j$
#    of the 3 × 3 identity matrix as its slope, and call `arch` once, at `start`. Get the
#    score `at_once`. Give the data the shape (n, 1), so that slopes come out as (n, 3).
#
#    ```python
#    assert np.shape(at_once) == (3,), "Add up over the rows only: axis=0."
#    assert np.allclose(at_once, backward), "Sum, with a row of np.eye(3) for each parameter."
#    ```
