"""Several fits in one table, as journals print them."""

from collections.abc import Callable
from typing import Any

from ..base.options import check_count
from ..report.tables import Table, number
from .comparison import named_models
from .result import Result
from .revisit import result_of


def side_by_side(*models: Any, digits: int = 4, title: str = "Estimates") -> Table:
    """A column for each model. Give them one by one, or in a dict that names them."""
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
