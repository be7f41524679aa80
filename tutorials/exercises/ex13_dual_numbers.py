"""Exercise 13. Dual numbers: derivatives without calculus

Read first: 14b_automatic_differentiation.py

A dual number is a value u that carries its derivative u′ along with it. Teach each
operation its own rule, and any formula built from them finds its exact derivative.
"""

from typing import NamedTuple

import numpy as np
from ex05_gradient_ascent import gradient_ascent

import scratchmle as mle
from scratchmle.course.real_data import compare, load


class Dual(NamedTuple):
    """Given. It makes +, − and * call the functions that you write below."""

    value: float  # u
    slope: float  # u′

    def __add__(self, other):
        return add(self, other if isinstance(other, Dual) else constant(other))

    def __mul__(self, other):
        return multiply(self, other if isinstance(other, Dual) else constant(other))

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, other):
        return -self + other

    __radd__, __rmul__ = __add__, __mul__


def constant(c):
    """The Dual for a plain number c, which does not change when the variable does."""
    raise NotImplementedError  # your code goes here


def add(u, v):
    """The Dual for the sum of two Duals: (u + v)′ = u′ + v′."""
    raise NotImplementedError  # your code goes here


def multiply(u, v):
    """The Dual for the product of two Duals: (uv)′ = u′v + uv′."""
    raise NotImplementedError  # your code goes here


def exp(u):
    """The Dual for e^u. By the chain rule, (e^u)′ = e^u·u′."""
    raise NotImplementedError  # your code goes here


def log(u):
    """The Dual for log u. By the chain rule, (log u)′ = u′/u."""
    raise NotImplementedError  # your code goes here


def derivative(f, x):
    """The number f′(x), where x is a plain number, and f takes and returns a Dual.

    The variable's derivative with respect to itself is 1.
    """
    raise NotImplementedError  # your code goes here


# Given: your code on real data. `scratchmle check 13` runs it once the rest passes.
def on_real_data():
    days = load("strikes")["duration"]

    def loglik(log_rate):  # of exponential durations: Σ log λ − λt
        rate = exp(log_rate)
        return sum(log(rate) - rate * t for t in days.tolist())

    def gradient(theta):
        return np.array([derivative(loglik, float(theta[0]))])

    theta, _ = gradient_ascent(gradient, np.array([-3.0]), 0.01, 1e-7, 1000)

    library = mle.CustomModel(lambda t, rate: np.log(rate) - rate * t, {"rate": 0.02})
    result = library.fit(days).result_
    compare(
        "At what daily rate do 62 strikes end? Nobody worked out this score:",
        ("rate", np.exp(theta[0]), result.params[0]),
        ("log-likelihood", loglik(constant(float(theta[0]))).value, result.loglik),
    )


if __name__ == "__main__":
    on_real_data()
