"""The likelihood of a regression: a family's row terms, summed over a design."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..base.data import Data
from ..base.errors import NoMaximumError, listing
from ..base.features import Features
from ..base.types import Matrix, Sums, Vector
from ..fitting.separation import check_separation, moves_some_row
from ..linalg import Affine, block_diagonal
from .backends import make_pass
from .base import Likelihood
from .chain_rule import linear_predictors, terms_at, whole_hessian
from .design import Design
from .family import Family, Parameter, Predictor, RowTerms, call
from .prior import GaussianPrior


def column_names(names: list[str], reserved: list[str]) -> list[str]:
    """The columns' names, kept apart from those of the model's own parameters."""
    return [f"{name} (column)" if name in reserved else name for name in names]


def layout(
    family: Family, X: Features, intercept: bool
) -> list[tuple[list[str], list[int]]]:
    """For each predictor: its parameters' names, and their columns of [1, X]."""
    shared = [p.name for p in family.predictors if isinstance(p, Parameter)]
    reserved = [*shared, "intercept"] if intercept else shared
    labels = ["intercept", *column_names(X.names, reserved)]
    parts = []
    for predictor in family.predictors:
        if isinstance(predictor, Parameter):
            parts.append(([predictor.name], [0]))
            continue
        columns = (
            range(len(labels) - 1) if predictor.columns is None else predictor.columns
        )
        kept = [0] * (intercept or predictor.is_optional) + [1 + j for j in columns]
        parts.append(([predictor.prefix + labels[j] for j in kept], kept))
    return parts


class Part:
    """One linear predictor's share of the parameters."""

    def __init__(self, names: list[str], kept: list[int], design: Design) -> None:
        self.names, self.kept = names, kept
        # Its coefficients are `embedding`·φ on the first `width` columns of Z.
        self.width = 1 if kept == [0] else len(design.to_user)
        self.embedding = self.to_user = np.ones((1, 1))
        if self.width > 1:
            self.embedding, self.to_user = design.basis(kept)

    def slopes(self) -> Matrix:
        """The map from its φ to its slopes in the user's units."""
        return self.to_user[1:] if self.kept[0] == 0 else self.to_user


class RegressionLikelihood(Likelihood):
    def __init__(self, family: Family, data: Data, design: Design) -> None:
        self.family, self.data, self.design = family, data, design
        self.title, self.backend = family.title, design.backend.name
        self.n, self.n_rows, self.weights = data.n, len(data.y), data.weights

        self.parts = [
            Part(*part, design) for part in layout(family, data.X, design.intercept)
        ]
        self.names = [name for part in self.parts for name in part.names]
        self.to_user = Affine(block_diagonal([part.to_user for part in self.parts]))
        shared = [p for p in family.predictors if isinstance(p, Parameter)]
        self.bounds = {p.name: (0.0, np.inf) for p in shared}
        self.edges = {p.name: p.edges for p in shared if p.edges}
        self._positive = [self.names.index(p.name) for p in shared]
        self.n_coefficients = len(self.names) - len(shared)
        self.switches = {}
        for predictor, part in zip(family.predictors, self.parts, strict=True):
            if isinstance(predictor, Predictor) and predictor.is_optional:
                first = self.names.index(part.names[0])
                if len(part.names) == 1:
                    self.edges[part.names[0]] = (-np.inf,)
                else:
                    self.switches[first] = list(
                        range(first + 1, first + len(part.names))
                    )

        widths = [part.width for part in self.parts]
        self._pass = make_pass(family, design.rows, widths, design.backend)
        self._embedding = Affine(block_diagonal([p.embedding for p in self.parts]))
        self._uses_every_column = sum(widths) == len(self.names)
        if design.alpha:
            self.prior = GaussianPrior(self._precision(design.alpha))
        elif family.penalty:
            self.prior, self.prior_is_information = family.penalty(self), False

    def sums(self, phi: Vector, order: int) -> Sums:
        if any(phi[j] < 0 for j in self._positive):
            return self.outside(order)
        if self._uses_every_column:
            return self._pass(phi, order)
        return self._embedding.pull_back(self._pass(self._embedding(phi), order))

    def working_scores(self, phi: Vector, rows: slice) -> Matrix:
        designs, _, terms = self.row_terms(phi, rows)
        pairs = zip(designs, terms.slope, strict=True)
        return np.vstack([Z.T * slope for Z, slope in pairs]).T  # ∇ℓᵢ = ℓ′ᵢzᵢ

    def expected_information(self, phi: Vector) -> Matrix:
        if self.family.information is None:
            return -self.sums(phi, 2).hessian
        if not self.data.more.get("event", np.ones(1)).all():
            return super().expected_information(phi)  # it depends on the censoring
        total = np.zeros((len(phi), len(phi)))
        for rows in self.row_blocks():
            designs, etas, _ = self.row_terms(phi, rows)
            expected = call(self.family.information, etas)
            expected = expected if len(etas) > 1 else [[expected]]
            weights = (
                np.ones(len(designs[0])) if self.weights is None else self.weights[rows]
            )
            total += whole_hessian(designs, expected, weights)
        return total

    def leverages(self, phi: Vector, rows: slice, information: Matrix) -> Vector:
        """hᵢ = −ℓ″ᵢ zᵢᵀA⁻¹zᵢ, which is the hat matrix's diagonal in least squares."""
        size = len(self.parts[0].names)
        if size != self.n_coefficients:
            return super().leverages(phi, rows, information)
        designs, _, terms = self.row_terms(phi, rows)
        spread = designs[0] @ np.linalg.inv(information[:size, :size])
        return -terms.curvature[0][0] * np.einsum("ij,ij->i", spread, designs[0])

    def row_terms(
        self, phi: Vector, rows: slice
    ) -> tuple[list[Matrix], list[Any], RowTerms]:
        """For some rows: each predictor's design and η, and the terms there."""
        block = self.design.rows.take(rows)
        designs = self.designs(rows)
        etas = linear_predictors(designs, phi, block.offset)
        return designs, etas, terms_at(self.family.row_terms, etas, block)

    def designs(self, rows: slice | Vector) -> list[Matrix]:
        """Each predictor's columns, for some rows."""
        Z = self.design.rows.take(rows).design()
        return [
            Z[:, : p.width] if p.width == len(p.kept) else Z @ p.embedding
            for p in self.parts
        ]

    def flat(self, levels: Any) -> Vector:
        """The φ with no slopes, at which each predictor stands at its level."""
        pairs = zip(self.parts, np.full(len(self.parts), levels), strict=True)
        return np.concatenate([level * part.embedding[0] for part, level in pairs])

    def check_maximum(self, phi: Vector, next_step: Vector | None) -> bool:
        is_moving = next_step is None or self.is_moved_by(next_step)
        if is_moving and self.family.escapes and self.prior is None:
            check_separation(self)
        if runaway := [
            self.names[j] for j in self._positive if is_moving and phi[j] > 1e8
        ]:
            raise NoMaximumError(
                f"There is no maximum: {listing(runaway)} runs to infinity, since the "
                "columns fit y exactly. Check that y is not computed from X.",
                runaway,
            )
        return is_moving and self.family.may_level_off

    def is_moved_by(self, step: Vector) -> bool:
        return self.family.escapes is not None and moves_some_row(self, step)

    def on_rows(self, rows: slice) -> "RegressionLikelihood":
        """The same likelihood, in the same coordinates, of only some of the rows."""
        some = self.design.rows.take(rows)
        if not (self.design.rows.X.flags.c_contiguous and some.X[0].nbytes > 512):
            some = some._replace(
                X=some.X.copy(order="K")
            )  # scattered, so gather them once
        design = replace(self.design, rows=some)
        return RegressionLikelihood(self.family, self.data.take(rows), design)

    def _precision(self, alpha: float) -> Matrix:
        """P such that φᵀPφ = alpha·‖slopes‖², with the slopes in the user's units."""
        roots = [np.sqrt(alpha) * part.slopes() for part in self.parts]
        if self.family.coupling is not None:
            return np.kron(self.family.coupling, roots[0].T @ roots[0])
        return block_diagonal([root.T @ root for root in roots])
