"""Several fits in one table, as journals print them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..base.options import check_count
from ..base.types import Matrix
from ..report.frames import named_rows
from ..report.tables import Table, number
from .comparison import Fits, named_models
from .result import Result
from .revisit import result_of


class SideBySide(Table):
    """Several fits' estimates. `side_by_side` returns it, and has an example.

    Attributes
    ----------
    names, models : list of str
        The parameters, and the fits' names.
    estimate, se : ndarray of shape (n_parameters, n_models)
        NaN where a model lacks the parameter.
    """

    names: list[str]
    models: list[str]
    estimate: Matrix
    se: Matrix

    def to_frame(self, library: str = "pandas") -> Any:
        """The estimates and their errors as a data frame, with a row for each parameter.

        Parameters
        ----------
        library : {"pandas", "polars"}, default="pandas"
            Whose data frame to make.

        Returns
        -------
        data frame
            With two columns for each model, such as "robust estimate" and "robust se".
        """
        columns = {}
        for j, model in enumerate(self.models):
            columns[f"{model} estimate"] = self.estimate[:, j]
            columns[f"{model} se"] = self.se[:, j]
        return named_rows(self.names, columns, library)


def side_by_side(
    *models: Fits, digits: int = 4, title: str = "Estimates"
) -> SideBySide:
    """Several fits in one table, with a column for each, as journals print them.

    Read along a row to see how an estimate changes with the model. The fits need not
    share their data.

    Parameters
    ----------
    *models : Estimator or Result
        Fitted models: one by one, in a list, or in a dict that names them.
    digits : int, default=4
        The significant digits of each estimate and standard error.
    title : str, default="Estimates"
        The table's title.

    Returns
    -------
    SideBySide
        It prints as text, and has `to_html`, `to_markdown`, `to_latex` and `to_frame`.

    Examples
    --------
    >>> import scratchmle as mle
    >>> X, y = [[0], [0], [1], [1]], [1, 3, 4, 8]
    >>> plain = mle.PoissonRegression().fit(X, y)
    >>> robust = mle.PoissonRegression(cov="HC0").fit(X, y)
    >>> table = mle.side_by_side({"plain": plain, "robust": robust}, digits=3)
    >>> print(table)  # doctest: +NORMALIZE_WHITESPACE
    Estimates
                      plain   robust
    --------------------------------
    intercept         0.693    0.693
                      (0.5)  (0.354)
    x0                  1.1      1.1
                    (0.577)  (0.425)
    Observations          4        4
    Log-likelihood    -7.30    -7.30
    AIC               18.60    18.60
    Pseudo-R²         0.223    0.223
    Errors          hessian      HC0
    --------------------------------
    Standard errors in parentheses.
    Poisson regression: plain, robust
    """
    check_count("digits", digits)
    named = named_models(models, numbered=True)
    results = [result_of(model) for model in named.values()]
    every = dict.fromkeys(name for result in results for name in result.names)
    names = sorted(every, key=lambda k: any(k in r.bounds for r in results))
    place = {name: i for i, name in enumerate(names)}
    estimate, se = np.full((2, len(names), len(results)), np.nan)
    for j, result in enumerate(results):
        places = [place[name] for name in result.names]
        estimate[places, j], se[places, j] = result.params, result.se

    rows = []
    if any(result.outcome for result in results):
        rows.append(["Outcome", *(result.outcome or "" for result in results)])
    for name, values, errors in zip(names, estimate, se, strict=True):
        cells = [
            ("", "")
            if np.isnan(value)
            else (number(value, digits), f"({number(error, digits)})")
            for value, error in zip(values, errors, strict=True)
        ]
        above, below = zip(*cells, strict=True)
        rows += [[name, *above], ["", *below]]

    footer: dict[str, Callable[[Result], str]] = {
        "Observations": lambda r: f"{r.n:,.10g}",
        "Log-likelihood": lambda r: f"{r.loglik:.2f}",
        "AIC": lambda r: f"{r.aic:.2f}",
        "R²": lambda r: (
            number(r.facts["r_squared"], 3) if "r_squared" in r.facts else ""
        ),
        "Pseudo-R²": lambda r: (
            number(r.pseudo_r2, 3) if r.is_discrete and r.null_loglik else ""
        ),
        "Errors": lambda r: r.cov_type,
    }
    for label, cell in footer.items():
        if any(values := list(map(cell, results))):
            rows.append([label, *values])
    kinds: dict[str, list[str]] = {}
    for name, result in zip(named, results, strict=True):
        kinds.setdefault(result.title, []).append(name)
    notes = [f"{kind}: {', '.join(fits)}" for kind, fits in kinds.items()]
    notes.insert(0, "Standard errors in parentheses.")
    table = SideBySide(title, ["", *named], rows, notes)
    vars(table).update(names=names, models=list(named), estimate=estimate, se=se)
    return table
