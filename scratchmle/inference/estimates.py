"""A table of quantities that were derived from a fit, with their uncertainty."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..base.types import Matrix, Vector
from ..report.frames import named_rows
from ..report.summary import estimate_cells
from ..report.tables import Table
from .result import Result


class Estimates(Table):
    """Effects or ratios. It prints as a table, and holds each column as an array.

    Attributes
    ----------
    names : list of str
        The rows' names.
    estimate, se, pvalues : ndarray
        Each p-value tests that an effect is 0, or that a ratio is 1.
    interval : ndarray
        A row of (lower, upper) for each.

    Examples
    --------
    >>> from scratchmle import PoissonRegression
    >>> X, y = [[0], [0], [1], [1]], [1, 3, 4, 8]
    >>> model = PoissonRegression().fit(X, y)
    >>> ratios = model.rate_ratios()
    >>> ratios.estimate.round(2), ratios.interval[1].round(2)
    (array([2., 3.]), array([0.97, 9.3 ]))
    """

    names: list[str]
    estimate: Vector
    se: Vector
    pvalues: Vector
    interval: Matrix  # a row of (lower, upper) for each

    def to_frame(self, library: str = "pandas") -> Any:
        """The table's numbers as a data frame.

        Parameters
        ----------
        library : {"pandas", "polars"}, default="pandas"
            Whose data frame to make.

        Returns
        -------
        data frame
            With the columns estimate, se, pvalue, lower and upper.
        """
        lower, upper = self.interval.T
        columns = {"estimate": self.estimate, "se": self.se, "pvalue": self.pvalues}
        return named_rows(
            self.names, columns | {"lower": lower, "upper": upper}, library
        )


@np.errstate(all="ignore")
def estimates_table(
    title: str,
    names: list[str],
    estimate: Vector,
    se: Vector,
    result: Result,
    level: float,
    notes: Sequence[str] = (),
    exponentiate: bool = False,
) -> Estimates:
    """With `exponentiate`, tests and intervals are made first, on the log scale."""
    statistics, reach = estimate / se, result.critical_value(level) * se
    lower, upper, pvalues = (
        estimate - reach,
        estimate + reach,
        result.two_sided(statistics),
    )
    if exponentiate:
        estimate, lower, upper = np.exp([estimate, lower, upper])
        se = estimate * se
    cells = estimate_cells(
        result, level, names, [estimate, se, statistics, pvalues, lower, upper]
    )
    table = Estimates(title, *cells, notes)
    vars(table).update(
        names=names,
        estimate=estimate,
        se=se,
        pvalues=pvalues,
        interval=np.column_stack([lower, upper]),
    )
    return table


def ratios_table(
    title: str, result: Result, level: float, chosen: slice = slice(None)
) -> Estimates:
    """e^β: the factor by which one more unit of a column multiplies the odds or rate."""
    places = [j for j, name in enumerate(result.names) if name not in result.bounds][
        chosen
    ]
    names = [result.names[j] for j in places]
    estimate, se = result.params[places], result.se[places]
    title = result.heading(title)
    return estimates_table(title, names, estimate, se, result, level, exponentiate=True)


def odds_ratios_table(
    result: Result, level: float, chosen: slice = slice(None)
) -> Estimates:
    """For a model with a choice of links."""
    if (link := result.options["link"]) != "logit":
        raise InputError(
            f"With link={link!r}, a slope is no log of an odds ratio. Use "
            "marginal_effects, or fit with link='logit'."
        )
    return ratios_table("Odds ratios", result, level, chosen)
