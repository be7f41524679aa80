"""The likelihood of a regression: a family's row terms, summed over a design."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, Protocol, Self

import numpy as np

from ..base.data import Data, weighted_as
from ..base.errors import InputError
from ..base.limits import MAX_PARAMETERS, too_many_parameters
from ..base.options import check_flag, check_number
from ..base.types import Matrix, Sums, SumsFunction, Term, Vector
from ..kernels.agreement import after_disagreement
from ..kernels.backend import NUMPY, Backend, choose_backend
from ..kernels.loops import ROW_TERMS
from ..linalg import Affine, block_diagonal
from . import information
from .base import Likelihood, Prior, outside
from .chain_rule import linear_predictors, terms_at
from .collinearity import collinearity_error, too_few_rows_error
from .design import (
    Design,
    Part,
    checked_design,
    coefficient_table,
    design_matrix,
    layout,
    make_pass,
    most_parameters,
    rough_design,
    row_arguments,
)
from .design import column_names as column_names
from .family import (
    Curvatures,
    Cut,
    Family,
    NullFit,
    Parameter,
    Predictor,
    RowTerms,
    Slopes,
)
from .form import Block, Form
from .links import Link
from .prior import GaussianPrior
from .twins import twins_agree


class Options(Protocol):
    """What a regression's likelihood needs of its model."""

    fit_intercept: bool
    weighting: str | None
    backend: str
    n_jobs: int | None


class RegressionLikelihood(Likelihood):
    """Nothing reads X until it is needed, so that a large fit can skip a pass."""

    prior_cure = "alpha=1.0"  # for collinear columns

    @classmethod
    def of(
        cls, model: Options, family: Family, data: Data, prior: Prior | None = None
    ) -> Self:
        """The likelihood with this model's `fit_intercept`, `backend` and `n_jobs`."""
        check_flag("fit_intercept", model.fit_intercept)
        if family.between_cuts and not model.fit_intercept:
            raise InputError(
                "The cuts are this model's intercepts, so it cannot do without them. "
                "Keep fit_intercept=True and, in a formula, leave out '0 +'."
            )
        if data.X.values.shape[1] == 0 and not model.fit_intercept:
            raise InputError(
                "With no intercept and no columns, there is no coefficient to estimate. "
                "Add a column, or keep the intercept: in a formula, leave out '0 +'."
            )
        if isinstance(prior, GaussianPrior):
            check_number("alpha", prior.alpha, zero=True)
            prior = prior if prior.alpha else None
        if family.size and family.size in data.per_row:
            data = _with_draws(data, family.size)
        data = weighted_as(
            data, model.weighting, prior is not None, family.has_precision
        )
        if data.offset is not None:
            check_takes_offset(family)
        count = most_parameters(family, data.X)
        if count > MAX_PARAMETERS:
            what = "columns" if data.classes is None else "columns or classes"
            raise too_many_parameters(count, f"Use fewer {what}.")
        backend = choose_backend(
            model.backend,
            model.n_jobs,
            has_loops=family.kernel in ROW_TERMS,
            has_kernel=family.kernel is not None,
        )
        if backend.name != "numpy" and not twins_agree(family, backend):
            what = f"formula of {family.title[0].lower()}{family.title[1:]}"
            backend = after_disagreement(backend, model.backend, what)
        return cls(family, data, prior, model.fit_intercept, backend)

    def __init__(
        self,
        family: Family,
        data: Data,
        prior: Prior | None = None,
        intercept: bool = True,
        backend: Backend = NUMPY,
    ) -> None:
        self.family, self.intercept = family, intercept
        self.alpha = prior.alpha if isinstance(prior, GaussianPrior) else 0.0
        names, self.kept = layout(family, data.X, intercept)
        shared = [p for p in family.predictors if isinstance(p, Parameter)]
        shared = [p for p in shared if not isinstance(p, Cut)]
        bounds = {p.name: (0.0, np.inf) for p in shared}
        edges = {p.name: p.edges for p in shared if p.edges}
        super().__init__(family.title, names, data, bounds, edges, prior, backend)
        self.n_coefficients = len(names) - len(shared)

    # ---- Z, and the sums over it

    @cached_property
    def arguments(self) -> tuple[Vector, ...]:
        return row_arguments(self.family, self.data)

    def rough_design(self) -> Design:
        return rough_design(
            self.data, self.arguments, self.intercept, self.alpha, self.backend
        )

    @cached_property
    @np.errstate(all="ignore")
    def design(self) -> Design:
        rough = self.rough_design()
        return checked_design(rough, rough.gram(), self.data)

    @cached_property
    def parts(self) -> list[Part]:
        one, width = np.ones((1, 1)), len(self.design.to_user)
        return [
            Part(kept, 1, one, one)
            if kept == [0]
            else Part(kept, width, *self.design.basis(kept))
            for kept in self.kept
        ]

    @cached_property
    def to_user(self) -> Affine:  # type: ignore[override]
        return Affine(block_diagonal([part.to_user for part in self.parts]))

    @cached_property
    def sums(self) -> SumsFunction:
        widths = [part.width for part in self.parts]
        one_pass = make_pass(self.family, self.design.rows, widths, self.backend)
        uses_every_column = sum(widths) == len(self.names)
        if uses_every_column and not self.bounds:
            return one_pass
        positive = [self.names.index(name) for name in self.bounds]
        embedding = Affine(block_diagonal([part.embedding for part in self.parts]))
        size = len(self.names)

        def sums(phi: Vector, order: int) -> Sums:
            if any(phi[j] < 0 for j in positive):
                return outside(size, order)
            if uses_every_column:
                return one_pass(phi, order)
            return embedding.pull_back(one_pass(embedding(phi), order))

        return sums

    def beyond_rows(self, phi: Vector) -> Sums:
        """The part of `sums` that is no weighted sum of the family's row terms."""
        return Sums(0.0, 0.0, 0.0)

    def working_scores(self, phi: Vector, rows: slice) -> Matrix:
        designs, _, terms = self.row_terms(phi, rows)
        pairs = zip(designs, terms.slope, strict=True)
        return np.vstack([Z.T * slope for Z, slope in pairs]).T  # ∇ℓᵢ = ℓ′ᵢzᵢ

    def hessian_diagonal(self, phi: Vector) -> Vector:
        """Σ wᵢℓ″ᵢzᵢⱼ² for each j"""
        total = np.zeros(len(phi))
        for rows in self.row_blocks():
            designs, _, terms = self.row_terms(phi, rows)
            w = np.ones(len(designs[0])) if self.weights is None else self.weights[rows]
            total += np.concatenate(
                [(w * terms.curvature[a][a]) @ Z**2 for a, Z in enumerate(designs)]
            )
        return total

    def expected_information(self, phi: Vector) -> Matrix:
        if self.family.is_censored(self.data):
            return super().expected_information(phi)  # it depends on the censoring
        return information.expected(self, phi)

    def positive_information(self, phi: Vector) -> Matrix | None:
        if self.family.is_concave:
            return -self.sums(phi, 2).hessian
        if self.family.information_at_risk and self.family.is_censored(self.data):
            return information.at_risk(self, phi)
        return super().positive_information(phi)

    def row_information(self, etas: list[Term], rows: slice | Vector) -> Curvatures:
        """−E[ℓ″] of some rows, without their weights, if the family has a formula for it."""
        return information.of_rows(self, etas, rows)

    def leverages(self, phi: Vector, rows: slice, information: Matrix) -> Vector:
        """hᵢ = −ℓ″ᵢ zᵢᵀA⁻¹zᵢ, which is the hat matrix's diagonal in least squares."""
        size = len(self.kept[0])
        if size != self.n_coefficients:
            return super().leverages(phi, rows, information)
        designs, _, terms = self.row_terms(phi, rows)
        spread = designs[0] @ np.linalg.inv(information[:size, :size])
        return -terms.curvature[0][0] * np.einsum("ij,ij->i", spread, designs[0])

    def row_terms(
        self, phi: Vector, rows: slice
    ) -> tuple[list[Matrix], list[Term], RowTerms[Slopes, Curvatures]]:
        """For some rows: each predictor's design and η, and the terms there."""
        block = self.design.rows.take(rows)
        designs = self.designs(rows)
        etas = linear_predictors(designs, phi, block.offset)
        for a, part in enumerate(self.parts):
            if a > 0 and len(part.kept) == 1 and part.width > 1:
                etas[a] = designs[a][:, 0] * etas[a]  # a lone slope, not an intercept
        return designs, etas, terms_at(self.family.row_terms, etas, block)

    def designs(self, rows: slice | Vector) -> list[Matrix]:
        """Each predictor's columns, for some rows."""
        Z = design_matrix(self.design.rows.take(rows))
        return [
            Z[:, : p.width] if p.width == len(p.kept) else Z @ p.embedding
            for p in self.parts
        ]

    def flat(self, levels: float | Sequence[float] | Vector) -> Vector:
        """The φ with no slopes, at which each predictor stands at its level."""
        pairs = zip(self.parts, np.full(len(self.parts), levels), strict=True)
        return np.concatenate([level * part.embedding[0] for part, level in pairs])

    def checked(self) -> Self:
        """Itself, once X has been read: so that a fault in X is named at once."""
        _ = self.design
        return self

    def slope_maps(self) -> list[Matrix]:
        return [p.to_user[1:] if 0 in p.kept else p.to_user for p in self.parts]

    def on(self, design: Design, data: Data) -> Self:
        """The same model, on a design that is already made for this data."""
        other = type(self)(self.family, data, self.prior, self.intercept, self.backend)
        return other.changed(design=design, null_fit=self.null_fit)

    # ---- For the climb

    @cached_property
    def null_fit(self) -> NullFit:
        if self.family.null_fit is not None:
            return self.family.null_fit(self)
        levels = [
            1.0 if isinstance(p, Parameter) else 0.0 for p in self.family.predictors
        ]
        return NullFit(levels, None)

    @property
    def can_rehearse(self) -> bool:
        """Whether a subsample can stand for all the rows. Some priors need them all."""
        return self.prior is None or isinstance(self.prior, GaussianPrior)

    def first_guess(self) -> Vector:
        levels = self.null_fit.levels
        self.check_identified()
        return self.flat(levels)

    def check_identified(self) -> None:
        """Raise CollinearityError unless the columns allow a unique maximum."""
        X = self.data.X
        if not self.alpha and self.n_rows < X.values.shape[1] + self.intercept:
            raise too_few_rows_error(X, self.intercept, self.prior_cure)
        if self.design.dependent:
            cure = "a larger alpha" if self.alpha else self.prior_cure
            raise collinearity_error(X, self.design.dependent, self.intercept, cure)

    def gram_in(self, information: Matrix) -> Matrix:
        """ZᵀWZ, which is the first predictor's share of an information matrix."""
        width = len(self.design.to_user)
        return information[:width, :width]

    @cached_property
    def unit(self) -> float:
        return self.family.unit(self.data)

    def is_negligible(self, step: Vector) -> bool:
        if self.family.escapes is None:
            return True
        return self.design.scale_is_known and np.abs(step).max() < 1e-6 * self.unit

    # ---- For the Result, and the fitted model

    def details(self, params: Vector) -> dict[str, Any]:
        is_discrete = self.family.support.is_discrete or self.data.classes is not None
        if self.family.response is not None:
            is_discrete = self.family.response.is_discrete
        return {
            "is_discrete": is_discrete,
            "form": None if self.prior and self.prior.is_information else self.form(),
            "outcome": _outcome(self.data.classes),
            "null_loglik": self.null_fit.loglik if self.intercept else None,
            "n_slopes": sum(len(kept) - (0 in kept) for kept in self.kept),
            "notes": (*self.family.notes(self.data), *_notes(self.data)),
        }

    def form(self) -> Form:
        blocks, first = [], 0
        for part in self.parts:
            block = Block(range(first, first + len(part.kept)), 0 in part.kept)
            if part.width > 1:
                block = block._replace(embedding=part.embedding, to_user=part.to_user)
            blocks.append(block)
            first += len(part.kept)
        link = _name_of(self.family.row_terms)
        distribution: object = self.family.distribution or link
        if (sizes := self.data.per_row.get(self.family.size or "")) is not None:
            # Other numbers of trials make another distribution.
            distribution = distribution, float(sizes.sum()), float(np.sum(sizes**2))
        return Form(distribution, blocks, link, dict(self.family.nests))

    def attributes(self, params: Vector) -> dict[str, Any]:
        X, classes = self.data.X, self.data.classes
        learned: dict[str, Any] = {"X": X, "backend_": self.backend.name}
        learned["_vectors"] = self.data.vectors
        if classes is not None:
            learned["classes_"] = classes
        table = coefficient_table(self.kept, params, X.values.shape[1])
        if self.family.coefficients is not None:
            return learned | self.family.coefficients(table)
        if classes is not None:  # a row for each predictor, as in scikit-learn
            return learned | {"intercept_": table[:, 0], "coef_": table[:, 1:]}
        for predictor, row in zip(self.family.predictors, table, strict=True):
            if isinstance(predictor, Parameter):
                learned[f"{predictor.name}_"] = float(row[0])
            else:
                learned[f"{predictor.prefix}intercept_"] = float(row[0])
                learned[f"{predictor.prefix}coef_"] = row[1:]
        return learned


def check_takes_offset(family: Family) -> None:
    if family.predictors[0] != Predictor():
        raise InputError(
            f"{family.title} has a linear predictor for each class, so there is no one "
            "η to add an offset to. Put it among the columns."
        )


def class_shares(likelihood: RegressionLikelihood) -> NullFit:
    """For classes: start from β = 0. With no slopes, the best is Σ nₖ log(nₖ/n)."""
    totals = likelihood.data.class_totals()
    return NullFit(0.0, float(totals @ np.log(totals / likelihood.n)))


def _with_draws(data: Data, size: str) -> Data:
    """Without the rows of no draws. Like those of weight 0, they must not sway a check."""
    if (has_draws := data.per_row[size] > 0).all():
        return data
    if not has_draws.any():
        raise InputError(f"{size} is zero in every row, so no data is left.")
    data.X.check_finite()
    return data.take(has_draws)


def _name_of(function: Any) -> str:
    """It stands for the function in a Result, which holds only plain data."""
    if isinstance(function, partial):
        return " ".join(map(_name_of, [function.func, *function.args]))
    if isinstance(function, Link):
        return function.name
    name = getattr(function, "__qualname__", "<unnamed>")
    return (
        f"{function.__module__}.{name}" if "<" not in name else f"{name} {id(function)}"
    )


def _outcome(classes: Vector | None) -> str | None:
    if classes is None:
        return None
    base, *others = classes.tolist()
    if len(others) == 1:
        return f"Positive class: {others[0]!r} (against {base!r})"
    return f"Base class: {base!r}"


def _notes(data: Data) -> tuple[str, ...]:
    if "exposure" in data.per_row:
        return ("The rate is per unit of exposure.",)
    return ()
