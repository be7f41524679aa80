"""Analysis of deviance: a likelihood-ratio test of each term of a regression.

The tests are of type II. A term is tested in the model that has every other term, except
those that contain it: `age` without `age:arm`. With that interaction left in, the test
would be of the slope in one arm, and would depend on which arm is the base.
"""

import re
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Features
from ..base.columns import select_columns
from ..base.errors import BoundaryWarning, FitError, InputError
from ..base.estimator import Estimator
from ..base.formulas import LastTerm
from ..base.types import Vector
from ..likelihood.family import Predictor
from ..likelihood.regression import RegressionLikelihood
from ..report.frames import named_rows
from ..report.tables import Table, number
from .chi_square import NO_SANDWICH, TestResult
from .fitted_rows import FittedRows
from .hypotheses import lr_test
from .result import Result
from .revisit import result_of

# These say how a fit climbs, and not what the model is. A smaller model has its defaults.
ROUTE = (
    "solver",
    "start",
    "learning_rate",
    "line_search",
    "tol",
    "max_iter",
    "n_steps",
    "batch_size",
    "verbose",
)


class Anova(Table):
    """A test of each term. `anova` returns it, and has an example.

    Attributes
    ----------
    names : list of str
        The terms.
    statistic, df, pvalue : ndarray
        Each one's likelihood-ratio statistic, degrees of freedom and p-value.
    """

    names: list[str]
    statistic: Vector
    df: Vector
    pvalue: Vector

    def to_frame(self, library: str = "pandas") -> Any:
        """The table's numbers as a data frame, with a row for each term.

        Parameters
        ----------
        library : {"pandas", "polars"}, default="pandas"
            Whose data frame to make.

        Returns
        -------
        data frame
            With the columns statistic, df and pvalue.
        """
        columns = {"statistic": self.statistic, "df": self.df, "pvalue": self.pvalue}
        return named_rows(self.names, columns, library)


def anova(model: Estimator, *data: ArrayLike, **more: ArrayLike | None) -> Anova:
    """Test each term of a regression: how far does ℓ drop without it?

    A factor's columns are tested together, and so are a column's slopes for every class.
    The tests are of type II: a term is tested without the interactions that contain it.
    Each is an `lr_test`, so a sandwich adjusts it in the same way.

    Parameters
    ----------
    model : Estimator
        A fitted regression. Without a formula, each column of X is a term.
    *data : array-like
        The data that was given to `fit`: X and y, or a formula's frame.
    **more : array-like
        Any `sample_weight`, `groups`, `exposure` or the like that was given to `fit`.

    Returns
    -------
    Anova
        A table, with `names`, `statistic`, `df` and `pvalue`.

    Examples
    --------
    >>> import pandas as pd
    >>> import scratchmle as mle
    >>> frame = pd.DataFrame({"arm": list("aabbcc"), "visits": [1, 3, 4, 8, 2, 2]})
    >>> model = mle.PoissonRegression().fit_formula("visits ~ arm", frame)
    >>> table = mle.anova(model, frame)
    >>> table.names, table.statistic.round(2), table.df, table.pvalue.round(3)
    (['arm'], array([5.93]), array([2]), array([0.051]))
    """
    if data and (isinstance(data[0], Result) or hasattr(data[0], "likelihood")):
        raise InputError(
            "anova takes one model and its data. To test one model against another, "
            "call lr_test(smaller, larger)."
        )
    result, rows = result_of(model), FittedRows(model, data, more, needs_groups=True)
    columns = rows.likelihood.data.X.names
    tests: dict[str, dict[str, TestResult]] = {}  # by part of the model, and by term
    notes = []
    for term in _terms(rows):
        larger, (X, y) = model, rows.arguments
        if set(term.X.names) != set(columns):
            X, larger = term.X, _refitted(model, rows, term)
        own = [term.X.names[j] for j in term.own]
        likelihood = rows.likelihood
        if larger is not model:
            likelihood = larger.likelihood(X, y, **rows.vectors)  # type: ignore[attr-defined]
        for part, held in _coefficients(likelihood, own).items():
            test = _test(larger, (X, y), rows.more, held)
            tests.setdefault(part, {})[part + term.name] = test
            if np.isnan(test.statistic):
                notes.append(f"No test of {part}{term.name}. {test.caveat}")
    if not tests:
        raise InputError("This model has no term to test. Fit it with some columns.")
    every = {name: test for part in tests.values() for name, test in part.items()}
    return _table(
        result.heading(f"{result.title}: likelihood-ratio tests"), every, notes
    )


def _terms(rows: FittedRows) -> Iterator[LastTerm]:
    if rows.formula is None:
        X = rows.likelihood.data.X
        return (LastTerm(name, X, [j]) for j, name in enumerate(X.names))
    terms = rows.formula.each_term_last(*rows.frame_and_kept("are tested by term"))
    return (t._replace(name=_as_typed(t.name, rows.formula.text)) for t in terms)


def _as_typed(term: str, formula: str) -> str:
    """formulaic spaces code in its own way, as I(x ** 2). This finds the user's I(x**2)."""

    def typed(code: re.Match) -> str:
        found = re.search(
            r"\s*".join(map(re.escape, code[0].replace(" ", ""))), formula
        )
        return found[0] if found else code[0]

    return re.sub(r"[^:]*\([^:]*", typed, term)


def _refitted(model: Any, rows: FittedRows, term: LastTerm) -> Estimator:
    """The same kind of model, fitted to the columns of this term and those before it."""
    options = {
        k: v for k, v in model.as_fitted().get_params().items() if k not in ROUTE
    }
    if options.get("inflate") is not None:
        options["inflate"] = _still_there(
            options["inflate"], rows.likelihood.data.X, term.X
        )
    try:
        # The user's own fit has had its warning, and lr_test allows for a boundary.
        with warnings.catch_warnings(action="ignore", category=BoundaryWarning):
            return type(model)(**options).fit(term.X, rows.arguments[1], **rows.more)
    except FitError as error:
        error.args = (
            f"The fit without the terms that contain {term.name!r} failed. {error}",
        )
        raise


def _still_there(chosen: Any, old: Features, new: Features) -> list[str]:
    names = [old.names[j] for j in select_columns(old, chosen, "inflate")]
    return [name for name in names if name in new.names]


def _coefficients(
    likelihood: RegressionLikelihood, columns: list[str]
) -> dict[str, list[str]]:
    """The names of these columns' slopes, in each part of the model that has some.

    The classes of a multinomial model are one part. The zeros of a zero-inflated one
    are a part of their own.
    """
    names, labels = iter(likelihood.names), [None, *likelihood.data.X.names]
    parts: dict[str, list[str]] = {"": []}
    for predictor, kept in zip(
        likelihood.family.predictors, likelihood.kept, strict=True
    ):
        is_apart = isinstance(predictor, Predictor) and likelihood.data.classes is None
        part = predictor.prefix if is_apart else ""  # type: ignore[union-attr]
        for j, name in zip(kept, names, strict=False):
            if labels[j] in columns:
                parts.setdefault(part, []).append(name)
    return parts


def _test(
    larger: Estimator, data: tuple, more: Mapping[str, Any], held: list[str]
) -> TestResult:
    """The test that these slopes are 0. If there is none, its `caveat` says why."""
    why = "In the cells that have rows, it adds nothing to the other terms."
    if held:
        try:
            return lr_test(larger, *data, null=dict.fromkeys(held, 0.0), **more)
        except InputError as error:
            if error.args != (NO_SANDWICH,):
                raise
            why = NO_SANDWICH
    return TestResult("Likelihood-ratio", np.nan, len(held), caveat=why)


def _table(title: str, tests: dict[str, TestResult], notes: list[str]) -> Anova:
    rows = [
        [name, number(test.statistic, 5), str(test.df), number(test.pvalue, 3)]
        for name, test in tests.items()
    ]
    caveats: dict[str, list[str]] = {}
    for name, test in tests.items():
        if test.caveat and not np.isnan(test.statistic):
            caveats.setdefault(test.caveat.removeprefix(". "), []).append(name)
    lines = ["Type II: each term is tested after all those that do not contain it."]
    for caveat, names in caveats.items():
        lines.append(
            caveat if len(names) == len(tests) else f"{caveat}: {', '.join(names)}"
        )
    table = Anova(title, ["", "LR statistic", "df", "p-value"], rows, [*lines, *notes])
    vars(table).update(
        names=list(tests),
        statistic=np.array([test.statistic for test in tests.values()]),
        df=np.array([test.df for test in tests.values()]),
        pvalue=np.array([test.pvalue for test in tests.values()]),
    )
    return table
