# %% [markdown]
# # Solutions to 14b. Automatic differentiation
#
# First the lesson's dual numbers and its model, unchanged.

# %%
import course
import matplotlib.pyplot as plt
import numpy as np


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


returns = course.load("stock_returns")["dax"].to_numpy()
yesterday, today = returns[:-1], returns[1:]


def arch(x, y, mu, omega, alpha):
    variance = omega + alpha * x**2
    return -log(2 * np.pi * variance) / 2 - (y - mu) ** 2 / (2 * variance)


# %% [markdown]
# ## 1. A new rule
#
# The slope of $\sqrt u$ is $u'/(2\sqrt u)$, which reuses the value. The second derivative
# needs no rule. At 4 it is $-\frac14 \cdot 4^{-3/2} = -1/32$.


# %%
def sqrt(u):
    if isinstance(u, Dual):
        root = sqrt(u.value)
        return Dual(root, u.slope / (2 * root))  # u′/(2√u)
    return np.sqrt(u)


assert sqrt(Dual(16.0, 1.0)).value == 4, "The value is √u."
assert sqrt(Dual(16.0, 1.0)).slope == 1 / 8, "The derivative of √u is 1/(2√u)."
assert sqrt(Dual(4.0, 8.0)).slope == 2, "The chain rule also multiplies by u′."
twice = sqrt(Dual(Dual(4.0, 1.0), 1.0)).slope.slope  # np.sqrt cannot take a pair
assert twice == -1 / 32, "Call your own sqrt on u.value, which may be a pair."
print(f"1. The second derivative of √u at 4 is {twice}.")

# %% [markdown]
# ## 2. Backwards by hand
#
# Forward, $c = 6$ and $d = \log 6$. As $f = cd$, the adjoint of $d$ is $c$. Now $c$ is used
# twice. Directly, it gets $d$. Through $d$, it gets $\bar d/c = 1$. Forward mode agrees, but
# takes two passes.

# %%
a, b = 2.0, 3.0
c = a * b
d = np.log(c)
d_bar = c
c_bar = d + d_bar / c
a_bar, b_bar = c_bar * b, c_bar * a
assert np.isclose(c_bar, np.log(6) + 1), "Both d and f use c. Add the two routes."
assert np.allclose([a_bar, b_bar], [3 * c_bar, 2 * c_bar]), (
    "∂c/∂a is b, and ∂c/∂b is a."
)

products = Dual(a, 1.0) * b, a * Dual(b, 1.0)
assert np.allclose([(c * log(c)).slope for c in products], [a_bar, b_bar])
print(f"2. The adjoints of c, a and b are {c_bar:.3f}, {a_bar:.3f} and {b_bar:.3f}.")

# %% [markdown]
# ## 3. The whole score in one pass
#
# Every rule is linear in the slopes, so it treats three of them side by side just as it
# treats one. The values are worked out only once. We also get each row's own score, which
# lesson 9's sandwich needs. The picture shows that a few days supply much of the score of
# $\alpha$.

# %%
mu, omega, alpha = 0.0, 1.0, 0.1
duals = [Dual(*pair) for pair in zip([mu, omega, alpha], np.eye(3), strict=True)]
row_scores = arch(yesterday[:, None], today[:, None], *duals).slope
at_once = row_scores.sum(axis=0)

r, v = today - mu, omega + alpha * yesterday**2
v_bar = -1 / (2 * v) + r**2 / (2 * v**2)
backward = [np.sum(r / v), np.sum(v_bar), np.sum(v_bar * yesterday**2)]
assert np.shape(at_once) == (3,), "Add up over the rows only: axis=0."
assert np.allclose(at_once, backward), (
    "Sum, with a row of np.eye(3) for each parameter."
)
print(f"3. The score is {at_once.round(3)}.")

_, ax = plt.subplots(figsize=(6, 3.2), layout="constrained")
ax.plot(row_scores[:, 2], color="#0072B2", linewidth=0.8)
ax.set(xlabel="trading day", ylabel="that day's score for α")
course.show("14b_solution_row_scores")
