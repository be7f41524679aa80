"""Several fits in one table, as journals print them."""

from collections.abc import Callable

from ..base.options import check_count
from ..report.tables import Table, number
from .comparison import Fits, named_models
from .result import Result
from .revisit import result_of


def side_by_side(*models: Fits, digits: int = 4, title: str = "Estimates") -> Table:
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
    Table
        It prints as text, and has `to_html`, `to_markdown` and `to_latex`.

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
    cells = [
        {
            name: (number(estimate, digits), f"({number(se, digits)})")
            for name, estimate, se in zip(r.names, r.params, r.se, strict=True)
        }
        for r in results
    ]
    rows = []
    if any(result.outcome for result in results):
        rows.append(["Outcome", *(result.outcome or "" for result in results)])
    names = dict.fromkeys(name for result in results for name in result.names)
    for name in sorted(names, key=lambda k: any(k in r.bounds for r in results)):
        estimates, errors = zip(
            *(column.get(name, ("", "")) for column in cells), strict=True
        )
        rows += [[name, *estimates], ["", *errors]]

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
    notes = [f"{kind}: {', '.join(names)}" for kind, names in kinds.items()]
    return Table(title, ["", *named], rows, ["Standard errors in parentheses.", *notes])
