"""Optimisers. Each is a generator of steps, which `driver.maximize` watches.

A generator never ends by itself: take as many steps as you like.

>>> import numpy as np
>>> import scratchmle as mle
>>> f = mle.distributions.Poisson().likelihood([2, 0, 3, 1, 4])  # its top is at 2
>>> steps = mle.optimize.newton_raphson(f, np.array([1.0]))
>>> print(next(steps).round(3))
[1.5]
"""

from .bfgs import bfgs
from .em import em
from .fisher_scoring import fisher_scoring
from .gradient_ascent import adaptive_gradient_ascent, gradient_ascent
from .lbfgs import lbfgs
from .newton_raphson import newton_raphson
from .stochastic_gradient import stochastic_gradient_ascent
from .trace import Trace

__all__ = [
    "Trace",
    "adaptive_gradient_ascent",
    "bfgs",
    "em",
    "fisher_scoring",
    "gradient_ascent",
    "lbfgs",
    "newton_raphson",
    "stochastic_gradient_ascent",
]
