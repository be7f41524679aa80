"""The derivatives of NumPy's and SciPy's functions, by name. To add one, add a line."""

# ruff: noqa: E501 (one line for each rule)

import math
from collections.abc import Callable

import numpy as np
import scipy

from ...base.types import Term
from ..special import LOG_SQRT_2PI, trigamma

LOG_2, LOG_10, ROOT_2 = math.log(2), math.log(10), math.sqrt(2)
ERF = 2 / math.sqrt(math.pi)

# fmt: off
# f(x):         f′, from x and f                          f″, from x, f and d = f′
UNARY: dict[str, tuple[Callable, Callable | None]] = {
    "positive":   (lambda x, f: 1.0,                      None),
    "negative":   (lambda x, f: -1.0,                     None),
    "absolute":   (lambda x, f: np.sign(x),               None),
    "fabs":       (lambda x, f: np.sign(x),               None),
    "square":     (lambda x, f: 2 * x,                    lambda x, f, d: 2.0),
    "sqrt":       (lambda x, f: 0.5 / f,                  lambda x, f, d: -0.5 * d / x),
    "cbrt":       (lambda x, f: 1 / (3 * f * f),          lambda x, f, d: -2 / 3 * d / x),
    "reciprocal": (lambda x, f: -f * f,                   lambda x, f, d: -2 * d * f),
    "exp":        (lambda x, f: f,                        lambda x, f, d: f),
    "exp2":       (lambda x, f: LOG_2 * f,                lambda x, f, d: LOG_2 * d),
    "expm1":      (lambda x, f: np.exp(x),                lambda x, f, d: d),
    "log":        (lambda x, f: 1 / x,                    lambda x, f, d: -d * d),
    "log2":       (lambda x, f: 1 / (LOG_2 * x),          lambda x, f, d: -d / x),
    "log10":      (lambda x, f: 1 / (LOG_10 * x),         lambda x, f, d: -d / x),
    "log1p":      (lambda x, f: 1 / (1 + x),              lambda x, f, d: -d * d),
    "sin":        (lambda x, f: np.cos(x),                lambda x, f, d: -f),
    "cos":        (lambda x, f: -np.sin(x),               lambda x, f, d: -f),
    "tan":        (lambda x, f: 1 + f * f,                lambda x, f, d: 2 * f * d),
    "arcsin":     (lambda x, f: (1 - x * x) ** -0.5,      lambda x, f, d: x * d**3),
    "arccos":     (lambda x, f: -(1 - x * x) ** -0.5,     lambda x, f, d: x * d**3),
    "arctan":     (lambda x, f: 1 / (1 + x * x),          lambda x, f, d: -2 * x * d * d),
    "sinh":       (lambda x, f: np.cosh(x),               lambda x, f, d: f),
    "cosh":       (lambda x, f: np.sinh(x),               lambda x, f, d: f),
    "tanh":       (lambda x, f: np.cosh(x) ** -2,         lambda x, f, d: -2 * f * d),
    "arcsinh":    (lambda x, f: (x * x + 1) ** -0.5,      lambda x, f, d: -x * d**3),
    "arccosh":    (lambda x, f: (x * x - 1) ** -0.5,      lambda x, f, d: -x * d**3),
    "arctanh":    (lambda x, f: 1 / (1 - x * x),          lambda x, f, d: 2 * x * d * d),
    "gammaln":    (lambda x, f: psi(x),                   lambda x, f, d: trigamma(x)),
    "gamma":      (lambda x, f: f * psi(x),               lambda x, f, d: d * d / f + f * trigamma(x)),
    "psi":        (lambda x, f: trigamma(x),              lambda x, f, d: -2 * scipy.special.zeta(3, x)),
    "expit":      (lambda x, f: f * expit(-x),            lambda x, f, d: d * (1 - 2 * f)),
    "log_expit":  (lambda x, f: expit(-x),                lambda x, f, d: -d * np.exp(f)),
    "logit":      (lambda x, f: 1 / (x * (1 - x)),        lambda x, f, d: (2 * x - 1) * d * d),
    "erf":        (lambda x, f: ERF * np.exp(-x * x),     lambda x, f, d: -2 * x * d),
    "erfc":       (lambda x, f: -ERF * np.exp(-x * x),    lambda x, f, d: -2 * x * d),
    "ndtr":       (lambda x, f: normal_density(x),        lambda x, f, d: -x * d),
    "ndtri":      (lambda x, f: 1 / normal_density(f),    lambda x, f, d: f * d * d),
    "log_ndtr":   (lambda x, f: inverse_mills(x),         lambda x, f, d: mills_slope(x, d)),
}

# A cdf F(…, x) has a formula for its derivative in x alone: the density.
# F′, from the arguments; and F″/F′
CUMULATIVE: dict[str, tuple[Callable, Callable]] = {
    "gammainc":  (lambda k, x: gamma_density(k, x),       lambda k, x: (k - 1) / x - 1),
    "gammaincc": (lambda k, x: -gamma_density(k, x),      lambda k, x: (k - 1) / x - 1),
    "pdtr":      (lambda k, x: -gamma_density(k // 1 + 1, x), lambda k, x: k // 1 / x - 1),
    "betainc":   (lambda a, b, x: beta_density(a, b, x),  lambda a, b, x: (a - 1) / x - (b - 1) / (1 - x)),
    "betaincc":  (lambda a, b, x: -beta_density(a, b, x), lambda a, b, x: (a - 1) / x - (b - 1) / (1 - x)),
    "stdtr":     (lambda df, x: t_density(df, x),         lambda df, x: -(df + 1) * x / (df + x * x)),
}

# f(x, y): each of its derivatives that is not 0, from x, y and f
BINARY: dict[str, dict[str, Callable]] = {
    "add":       dict(x=lambda x, y, f: 1.0, y=lambda x, y, f: 1.0),
    "subtract":  dict(x=lambda x, y, f: 1.0, y=lambda x, y, f: -1.0),
    "multiply":  dict(x=lambda x, y, f: y, y=lambda x, y, f: x, xy=lambda x, y, f: 1.0),
    "divide":    dict(x=lambda x, y, f: 1 / y, y=lambda x, y, f: f / -y,
                      xy=lambda x, y, f: -1 / y / y, yy=lambda x, y, f: f / y * (2 / y)),
    "power":     dict(x=lambda x, y, f: monomial(y, x, y, f, 1),
                      y=lambda x, y, f: xlogy(f, x),
                      xx=lambda x, y, f: monomial(y * (y - 1), x, y, f, 2),
                      xy=lambda x, y, f: monomial(1 + y * np.log(x), x, y, f, 1),
                      yy=lambda x, y, f: xlogy(xlogy(f, x), x)),
    "logaddexp": dict(x=lambda x, y, f: expit(x - y), y=lambda x, y, f: expit(y - x),
                      xx=lambda x, y, f: logistic_density(x - y),
                      xy=lambda x, y, f: -logistic_density(x - y),
                      yy=lambda x, y, f: logistic_density(x - y)),
    "hypot":     dict(x=lambda x, y, f: x / f, y=lambda x, y, f: y / f,
                      xx=lambda x, y, f: y * y / f**3, xy=lambda x, y, f: -x * y / f**3,
                      yy=lambda x, y, f: x * x / f**3),
    "xlogy":     dict(x=lambda x, y, f: np.log(y), y=lambda x, y, f: ratio(x, y),
                      xy=lambda x, y, f: 1 / y, yy=lambda x, y, f: -ratio(x, y * y)),
    "xlog1py":   dict(x=lambda x, y, f: np.log1p(y), y=lambda x, y, f: ratio(x, 1 + y),
                      xy=lambda x, y, f: 1 / (1 + y),
                      yy=lambda x, y, f: -ratio(x, (1 + y) ** 2)),
    "betaln":    dict(x=lambda x, y, f: psi(x) - psi(x + y),
                      y=lambda x, y, f: psi(y) - psi(x + y),
                      xx=lambda x, y, f: trigamma(x) - trigamma(x + y),
                      xy=lambda x, y, f: -trigamma(x + y),
                      yy=lambda x, y, f: trigamma(y) - trigamma(x + y)),
}
# fmt: on


def psi(x: Term) -> Term:
    return scipy.special.digamma(x)


def expit(x: Term) -> Term:
    return 1 / (1 + np.exp(-x))


def xlogy(x: Term, y: Term) -> Term:
    return x * np.log(y if np.all(x) else np.where(x == 0, 1.0, y))  # 0 if x is


def ratio(x: Term, y: Term) -> Term:
    return x / np.where(x == 0, 1.0, y)  # x/y, which is 0 if x is


def monomial(c: Term, x: Term, y: Term, f: Term, k: int) -> Term:
    """c·xʸ⁻ᵏ, which is 0 if c is. To divide f = xʸ by x is quicker, where that is safe."""
    if np.min(f, initial=1) > 1e-100 and np.max(f, initial=1) < 1e100 and np.all(x):
        return c * (f / x if k == 1 else f / x / x)
    return c * x ** np.where(c == 0, 0.0, y - k)[()]


def logistic_density(x: Term) -> Term:
    small = np.exp(-np.abs(x))
    return small / (1 + small) ** 2


def normal_density(x: Term) -> Term:
    return np.exp(-0.5 * x * x - LOG_SQRT_2PI)


def gamma_density(k: Term, x: Term) -> Term:
    return np.exp(xlogy(k - 1, x) - x - scipy.special.gammaln(k))


def beta_density(a: Term, b: Term, x: Term) -> Term:
    return np.exp(xlogy(a - 1, x) + xlogy(b - 1, 1 - x) - scipy.special.betaln(a, b))


def t_density(df: Term, x: Term) -> Term:
    drop = (df + 1) / 2 * np.log1p(x * x / df)
    return np.exp(-drop - scipy.special.betaln(df / 2, 0.5)) / np.sqrt(df)


def inverse_mills(x: Term) -> Term:
    return ERF / ROOT_2 / scipy.special.erfcx(x / -ROOT_2)  # λ = φ/Φ, in any tail


def mills_slope(x: Term, mills: Term) -> Term:
    """λ′ = −λ(λ + x). Far to the left λ ≈ −x, so there we use its series."""
    slope = -mills * (mills + x)
    if np.any(x < -200):
        return np.where(x < -200, -1 + x**-2.0 - 6 * x**-4.0, slope)
    return slope
