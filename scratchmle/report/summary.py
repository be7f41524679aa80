"""The summary table of a fit."""

from typing import Any, TypeAlias

import scipy

from ..base.errors import listing
from ..base.types import Vector
from .tables import Table, number

Result: TypeAlias = Any  # inference/result.py, which imports this file

COVARIANCES = {
    "hessian": "observed information",
    "expected": "expected information",
    "opg": "outer product of gradients",
    "cluster": "clustered sandwich (CR1)",
    **{f"HC{i}": f"sandwich (HC{i})" for i in range(4)},
    "ols": "least squares, with the unbiased variance",
}
WEIGHTINGS = {
    "frequency": "frequency, so each counts repeated rows",
    "sampling": "sampling, so n is the number of rows and the errors are a sandwich",
    "precision": "precision, so sigma is that of a row of average weight",
}


def summarize(result: Result, level: float) -> Table:
    columns = [
        result.params,
        result.se,
        result.statistics,
        result.pvalues,
        *result.conf_int(level).T,
    ]
    notes = [*result.notes, *_fit_lines(result), *_method_lines(result)]
    return Table(
        result.heading(result.title),
        *estimate_cells(result, level, result.names, columns),
        notes,
    )


def estimate_cells(
    result: Result, level: float, names: list[str], columns: list[Vector]
) -> tuple[list[str], list[list[str]]]:
    """A header, and a row for each name."""
    letter = "z" if result.df_resid is None else "t"
    header = [
        "",
        "estimate",
        "std err",
        letter,
        f"P>|{letter}|",
        f"{100 * level:g}% lower",
        "upper",
    ]
    rows = zip(names, *columns, strict=True)
    return header, [
        [name, *map(number, values, (6, 4, 4, 3, 5, 5))] for name, *values in rows
    ]


def _fit_lines(result: Result) -> list[str]:
    lines = [
        f"Observations: {result.n:,.10g}   Log-likelihood: {result.loglik:.7g}   "
        f"AIC: {result.aic:.7g}   BIC: {result.bic:.7g}"
    ]
    facts = result.facts
    if "r_squared" in facts:
        lines.append(
            f"R²: {number(facts['r_squared'], 4)}   "
            f"Adjusted R²: {number(facts['adjusted_r_squared'], 4)}   "
            f"Residual standard error: {number(facts['residual_sd'], 4)} "
            f"on {facts['df_resid']:,.6g} df"
        )
    if "pearson_chi2" in facts:
        lines.append(_goodness_of_fit(facts))
    elif facts.get("df_resid", 1) <= 0:
        lines.append(
            "No observations are left over to estimate errors from. Frequency weights "
            "count repeated rows, so those that sum to 1 are one observation."
        )
    elif "f_statistic" in facts and result.n_slopes:
        pvalue = scipy.special.fdtrc(
            result.n_slopes, facts["df_resid"], facts["f_statistic"]
        )
        lines.append(
            f"F test that all slopes are 0: F({result.n_slopes}, {facts['df_resid']:.10g})"
            f" = {number(facts['f_statistic'], 5)}, p = {number(pvalue, 3)}"
        )
    if result.null_loglik is not None and "r_squared" not in facts:
        lines.append(
            f"Null log-likelihood: {result.null_loglik:.7g}   "
            f"McFadden's pseudo-R²: {number(result.pseudo_r2, 4)}"
            + ("" if result.is_discrete else " (which depends on the unit of y)")
        )
        if test := result.slopes_test:
            line = (
                f"LR test that all slopes are 0: {test.distribution} = "
                f"{test.statistic:.5g}, p = {number(test.pvalue, 3)}"
            )
            lines.append(line + test.caveat)
    return lines


def _goodness_of_fit(facts: dict[str, float]) -> str:
    deviance, chi2, df = facts["deviance"], facts["pearson_chi2"], facts["df_resid"]
    if df <= 0:
        return "No degrees of freedom are left over to judge the fit by."
    return (
        f"Residual deviance: {deviance:.6g} on {round(df, 2):,.10g} df   "
        f"Pearson's χ²: {chi2:.6g}   χ²/df: {chi2 / df:.3g}"
    )


def _method_lines(result: Result) -> list[str]:
    lines = [f"Prior: {result.prior}"] if result.prior else []
    if weighting := result.fingerprint.weighting:
        lines.append(f"Weights: {WEIGHTINGS[weighting]}")
    if result.fixed:
        given = (
            f"{k} = {v:g}" if isinstance(v, float) else k
            for k, v in result.fixed.items()
        )
        lines.append(f"Held fixed: {', '.join(given)}")
    if result.irregular:
        lines.append(
            f"Exact intervals for the ends of the support: {listing(result.irregular)}"
        )
    if result.boundary:
        lines.append(
            f"On the boundary, with no standard error: {listing(result.boundary, 12)}"
        )
    if result.covariance.bread is not None and result.covariance.says_nothing().any():
        names = [
            k
            for k, is_0 in zip(
                result.names, result.covariance.says_nothing(), strict=True
            )
            if is_0
        ]
        lines.append(
            f"No standard error for {listing(names, 12)}: the sandwich is 0 by construction, "
            "since a cluster or a row has a parameter of its own."
        )
    if not result.converged:
        return [
            *lines,
            f"Not converged, so there are no standard errors. {result.failure}",
        ]
    how = f"Fit: {result.trace.stages[-1]}"
    if result.n_steps:
        steps = "step" if result.n_steps == 1 else "steps"
        how += f", converged in {result.n_steps:,} {steps}"
    if len(result.names) > len(result.irregular):
        how += f"   Errors: {COVARIANCES[result.cov_type]}"
    return [*lines, how]
