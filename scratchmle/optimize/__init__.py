"""Optimisers. Each is a generator of steps, which `driver.maximize` watches.

>>> steps = newton_raphson(model.likelihood(X, y), start)
>>> theta = next(steps)
"""

from .bfgs import bfgs
from .em import em
from .gradient_ascent import adaptive_gradient_ascent, gradient_ascent
from .newton_raphson import newton_raphson
from .trace import Trace

__all__ = [
    "Trace",
    "adaptive_gradient_ascent",
    "bfgs",
    "em",
    "gradient_ascent",
    "newton_raphson",
]
