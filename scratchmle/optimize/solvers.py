"""A generator of steps, together with how to run it."""

from dataclasses import dataclass

from .newton_raphson import newton_raphson
from .objective import Steps
from .stopping import StoppingRule

TOL = 1e-9


@dataclass(frozen=True)
class Solver:
    name: str = "Newton-Raphson"
    steps: Steps = newton_raphson
    order: int = 2  # the highest derivative that it needs at every point
    units: str = "working"  # or "user", or "balanced": equally curved along each axis
    max_iter: int = 200
    tol: float = TOL
    n_steps: int | None = None
    verbose: bool = False
    rule: type[StoppingRule] = StoppingRule


NEWTON = Solver()
