"""A test's statistic, and the distribution that it has if the null is true.

If the model is wrong, or rows are clustered or sampled unevenly, a likelihood-ratio
statistic is no longer χ². It is Σ λᵢχ²(1), where each λᵢ says how many times wider the
sandwich is than the model's own variance, in one of the tested directions. Rao and Scott
divide it by their mean, and compare it with the scaled χ² that has the same variance.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from ..base.errors import InputError
from ..base.types import Vector
from .covariance import Covariance, row_lengths

NO_SANDWICH = (
    "The sandwich is 0 by construction in what is tested, so it gives no p-value: there "
    "are too few clusters, or a cluster or a row has a parameter of its own. Use more "
    "clusters, or test fewer."
)


@dataclass(repr=False)
class TestResult:
    """The outcome of `lr_test`, `wald_test` or `score_test`, which have examples.

    Attributes
    ----------
    name : str
        Which test it was.
    statistic : float
        The larger it is, the worse the null fits.
    df : int
        The number of restrictions.
    pvalue : float
        The chance of so large a statistic, if the null is true.
    distribution : str
        The statistic's distribution under the null.
    on_boundary : bool
        Whether the null lies on an edge, which makes that a mixture of χ².
    df_resid : float or None
        The denominator's degrees of freedom, in an F test.
    caveat : str
        Any caution that is printed with it.
    """

    name: str
    statistic: float
    df: int
    on_boundary: bool = False
    df_resid: float | None = None  # given for an F test
    caveat: str = ""
    effective_df: float | None = None  # of the scaled χ², after Rao and Scott
    # On a boundary, of χ²(…), χ²(df − 1) and χ²(df). See chi_bar.py.
    weights: tuple[float, ...] = (0.5, 0.5)

    __test__ = False  # this is not for pytest to collect

    @property
    def pvalue(self) -> float:
        if np.isnan(self.statistic):
            return np.nan
        if self.df_resid is not None:
            return float(scipy.special.fdtrc(self.df, self.df_resid, self.statistic))
        if self.effective_df is not None:
            scaled = self.statistic * self.effective_df / self.df
            return float(scipy.special.chdtrc(self.effective_df, scaled))
        return float(
            sum(
                weight * scipy.special.chdtrc(df, self.statistic)
                if df
                else weight * (self.statistic <= 0)  # χ²(0) is always 0
                for df, weight in self._mixture.items()
            )
        )

    @property
    def _mixture(self) -> dict[int, float]:
        weights = self.weights if self.on_boundary else (1.0,)
        return dict(enumerate(weights, start=self.df + 1 - len(weights)))

    @property
    def distribution(self) -> str:
        if self.df_resid is not None:
            return f"F({self.df}, {self.df_resid:g})"
        if self.effective_df is not None:
            return f"{self.df / self.effective_df:.3g}·χ²({self.effective_df:.3g})"
        shares = {"1": "", "0.5": "½", "0.25": "¼"}
        return " + ".join(
            f"{shares.get(f'{weight:.3g}', f'{weight:.3g}·')}χ²({df})"
            for df, weight in self._mixture.items()
        )

    def __repr__(self) -> str:
        return (
            f"{self.name} test: statistic = {self.statistic:.6g}, p = {self.pvalue:.4g}, "
            f"against {self.distribution}{self.caveat}"
        )


def likelihood_ratio(
    statistic: float,
    df: int,
    tested: Covariance,
    on_boundary: bool = False,
    caveat: str = "",
) -> TestResult:
    """`tested` is the covariance of the quantities that the null holds fixed."""
    effective_df = None
    if tested.bread is not None:
        ratios = variance_ratios(tested)
        if len(ratios):
            statistic /= ratios.mean()
            caveat += ". Adjusted by the sandwich (Rao-Scott)"
        else:
            caveat += ". Not adjusted, since an estimate on a boundary has no sandwich"
        if len(ratios) == df > 1 and not on_boundary:
            effective_df = float(ratios.sum() ** 2 / (ratios @ ratios))  # (Σλ)²/Σλ²
    return TestResult(
        "Likelihood-ratio",
        float(statistic),
        df,
        on_boundary,
        None,
        caveat,
        effective_df,
    )


def critical_drop(tested: Covariance, level: float) -> float:
    """How far ℓ must drop for `likelihood_ratio` to reject: 1.92, for one θ at 95%."""
    df = len(tested.root)
    test = likelihood_ratio(
        1.0, df, tested
    )  # the statistic is in proportion to the drop
    shape = test.effective_df or df
    critical = scipy.special.chdtri(shape, 1 - level) * df / shape
    return float(critical / test.statistic / 2)


def variance_ratios(tested: Covariance) -> Vector:
    """The λᵢ: the eigenvalues of V_model⁻¹·V_sandwich, for what has a standard error."""
    assert tested.bread is not None
    sizes = row_lengths(tested.bread)
    known = sizes > 0
    if not known.any():
        return np.empty(0)
    bread, root = (
        part[known] / sizes[known, None] for part in (tested.bread, tested.root)
    )
    triangle = np.linalg.qr(bread.T).R  # V_model = TᵀT
    widths = np.linalg.svd(np.linalg.solve(triangle.T, root), compute_uv=False)
    if widths.min() < tested.floor:
        raise InputError(NO_SANDWICH)
    return widths**2
