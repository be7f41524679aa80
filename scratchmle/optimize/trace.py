"""The record of a climb."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ..base.pickles import restore_state, stamped_state
from ..base.types import Matrix, Vector
from ..report.tables import number

SHOWN = 6  # parameters in a line of the table


@dataclass(eq=False, repr=False)
class Trace:
    """Every point that an optimiser visited, in the user's units. Row 0 is the start.

    A fit keeps one as `result_.trace`, and a FitError as `trace`. It prints as a table.

    Parameters
    ----------
    names : list of str
        The parameters' names.
    verbose : bool, default=False
        Whether to print each row as it is recorded.
    rows : list, optional
        Rows to begin with, each holding the arguments of `record`.

    Attributes
    ----------
    params : array of shape (rows, k)
        The points.
    loglik : array of shape (rows,)
        The function that was climbed, so it includes any log-prior. Minibatch steps
        find it only once an epoch, and it is NaN in between.
    distance : array of shape (rows,)
        How far the top seemed, in standard errors.
    stages : list of str
        The method that took each step.

    Examples
    --------
    >>> import scratchmle as mle
    >>> model = mle.distributions.Poisson(solver="newton", start=[1.2], n_steps=2)
    >>> trace = model.fit([2, 0, 3, 1, 4]).result_.trace
    >>> trace.params.round(2).tolist()
    [[1.2], [1.68], [1.95]]
    """

    names: list[str]
    verbose: bool = False
    rows: list[tuple[Vector, float, float, str]] = field(default_factory=list)

    __getstate__ = stamped_state
    __setstate__ = restore_state

    def record(
        self, params: Vector, loglik: float, distance: float, stage: str
    ) -> None:
        """Add a row.

        Parameters
        ----------
        params : array of shape (k,)
            The point.
        loglik, distance : float
            Its height, and how far the top seems from there.
        stage : str
            The method that took the step.
        """
        self.rows.append((params, loglik, distance, stage))
        if self.verbose:
            if len(self) == 1:
                print(self._header())
            print(self._line(len(self) - 1), flush=True)

    def ends_at(self, params: Vector) -> bool:
        """Whether the last row is at exactly these parameters."""
        return bool(self.rows) and np.array_equal(self.rows[-1][0], params)

    def transformed(self, change: Callable[[Vector], Vector]) -> "Trace":
        """A copy in other parameters, with `change` applied to each point."""
        return Trace(self.names, rows=[(change(row[0]), *row[1:]) for row in self.rows])

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def params(self) -> Matrix:
        return np.array([row[0] for row in self.rows])

    @property
    def loglik(self) -> Vector:
        return np.array([row[1] for row in self.rows])

    @property
    def distance(self) -> Vector:
        return np.array([row[2] for row in self.rows])

    @property
    def stages(self) -> list[str]:
        return [row[3] for row in self.rows]

    def __repr__(self) -> str:
        steps = range(len(self))
        if len(self) <= 40:
            return "\n".join([self._header(), *map(self._line, steps)])
        first, last = map(self._line, steps[:20]), map(self._line, steps[-10:])
        return "\n".join([self._header(), *first, "  ...", *last])

    def _header(self) -> str:
        names = "".join(f" {name[:12]:>12}" for name in self.names[:SHOWN])
        more = " ..." if len(self.names) > SHOWN else ""
        return f"{'step':>5} {'log-likelihood':>17} {'distance':>9}{names}{more}"

    def _line(self, step: int) -> str:
        params, loglik, distance, stage = self.rows[step]
        values = "".join(f" {value:>12.6g}" for value in params[:SHOWN])
        is_new = step == 0 or stage != self.rows[step - 1][3]
        note = f"  {stage}" if is_new else ""
        return (
            f"{step:>5} {number(loglik, 10):>17} {number(distance, 2):>9}{values}{note}"
        )
