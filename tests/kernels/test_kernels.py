"""The twins of the per-row work against the NumPy reference, and that against calculus."""

import numpy as np
import pytest
from machine import needs_kernels
from scipy import special
from simulated import differences

from scratchmle.kernels.backend import Backend, compiled
from scratchmle.kernels.loops import ROW_TERMS
from scratchmle.kernels.rows import Rows
from scratchmle.likelihood import chain_rule
from scratchmle.likelihood.binomial_terms import best_binomial
from scratchmle.likelihood.design import design_matrix, make_pass
from scratchmle.likelihood.family import Parameter
from scratchmle.likelihood.squares import SQUARES
from scratchmle.models import binomial, logistic, multinomial, zero_inflated
from scratchmle.models.gamma import GAMMA
from scratchmle.models.negative_binomial import NEGATIVE_BINOMIAL
from scratchmle.models.normal import NORMAL
from scratchmle.models.poisson import POISSON
from scratchmle.models.probit import PROBIT
from scratchmle.models.weibull import WEIBULL


def labels(rng, n):
    return (rng.integers(0, 2, n).astype(float),)


def reals(rng, n):
    return (rng.normal(size=n),)


def classes(rng, n):
    return (rng.integers(0, 4, n).astype(float),)


def counts(rng, n):
    y = rng.poisson(np.exp(rng.normal(0.5, 1.5, n))).astype(float)
    return y, special.gammaln(y + 1)


def lifetimes(rng, n):
    return rng.normal(size=n), rng.integers(0, 2, n).astype(float)


def successes(rng, n):
    y, failures = rng.integers(0, 4, (2, n)).astype(float)
    return y, failures, *best_binomial(y, failures)


# family, a maker of (y, extra), and the largest |η| at which its ℓ is finite
FAMILIES = {
    "logistic": (logistic.family_for(np.arange(2)), labels, 1e4),
    "squares": (SQUARES, reals, 1e4),
    "normal": (NORMAL, reals, 1e4),
    "multinomial": (multinomial.family(np.arange(4)), classes, 1e4),
    "probit": (PROBIT, labels, 1e4),
    "poisson": (POISSON, counts, 600),
    "negative_binomial": (NEGATIVE_BINOMIAL, counts, 200),
    "zero_inflated": (zero_inflated.family((0,)), counts, 300),
    "weibull": (WEIBULL, lifetimes, 300),
    "binomial_logit": (binomial.family_for("logit"), successes, 1e4),
    "binomial_probit": (binomial.family_for("probit"), successes, 1e4),
    "binomial_cloglog": (binomial.family_for("cloglog"), successes, 600),
    "gamma": (GAMMA, reals, 600),
}
LAYOUTS = [
    np.ascontiguousarray,
    np.asfortranarray,
    lambda X: np.repeat(np.repeat(X, 2, axis=0), 3, axis=1)[::2, ::3],
    lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    lambda X: X.astype(np.float32),
    lambda X: np.asfortranarray(X, dtype=np.float32),
    *(
        lambda X, kind=kind: np.abs(30 * X).clip(0, 127).astype(kind)
        for kind in ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
    ),
]


def random_case(name, rng, n, p, layout=np.asarray, reach=2.0):
    family, responses, _ = FAMILIES[name]
    y, *extra = responses(rng, n)
    weights = rng.uniform(0, 3, n) if rng.random() < 0.5 else None
    X = layout(rng.normal(size=(n, p)))
    rows = Rows(X, rng.normal(size=p), rng.uniform(0.5, 2, p), y, weights, tuple(extra))
    if responses is counts and rng.random() < 0.5:
        rows = rows._replace(offset=rng.normal(size=n))
    Z, parts = design_matrix(rows), []
    for predictor in family.predictors:
        if isinstance(predictor, Parameter):
            parts.append(rng.uniform(0.3, 2, 1))
        else:
            beta = rng.normal(size=p + 1)
            parts.append(beta * reach / np.abs(Z @ beta).max())
    return family, rows, [len(part) for part in parts], np.concatenate(parts)


def sizes_of_terms(family, rows, widths, beta):
    """Σ|term| for each sum, scaled up where Σ|zβ| passes 100 and η loses digits."""
    Z = design_matrix(rows)
    designs = [Z[:, :width] for width in widths]
    etas = chain_rule.linear_predictors(designs, beta, rows.offset)
    terms = chain_rule.terms_at(family.row_terms, etas, rows)
    designs = [np.abs(design) for design in designs]
    reach = sum(chain_rule.linear_predictors(designs, np.abs(beta), None))
    weights = np.maximum(1, reach / 100) * (1 if rows.weights is None else rows.weights)
    curvature = [list(map(np.abs, terms.curvature[a])) for a in range(len(widths))]
    return (
        weights @ np.abs(terms.loglik),
        chain_rule.whole_score(designs, [np.abs(s) for s in terms.slope], weights),
        chain_rule.whole_hessian(designs, curvature, weights),
    )


def assert_agrees(backend, family, rows, widths, beta):
    reference = make_pass(family, rows, widths, Backend("numpy"))(beta, 2)
    sizes = sizes_of_terms(family, rows, widths, beta)
    twin = make_pass(family, rows, widths, backend)
    for order in range(3):
        sums = twin(beta, order)
        assert all(part is None for part in sums[order + 1 :])
        for ours, theirs, size in zip(
            sums[: order + 1], reference, sizes, strict=False
        ):
            assert np.all(np.abs(ours - theirs) <= 1e-12 * size + 1e-300)


@pytest.mark.parametrize("name", FAMILIES)
def test_kernel_matches_reference(name, instruction_set):
    rng = np.random.default_rng(1)
    for layout in LAYOUTS:
        for n in (1, 127, 128, 129, rng.integers(2, 900)):
            reach = rng.choice([0.1, 3, 40, FAMILIES[name][2]])
            case = random_case(name, rng, n, rng.integers(1, 26), layout, reach)
            assert_agrees(Backend("cython"), *case)


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("shape", [(60_001, 3), (1500, 131)])
def test_threads_agree_to_the_bit(name, shape, instruction_set):
    family, rows, widths, beta = random_case(name, np.random.default_rng(2), *shape)
    assert_agrees(Backend("cython", 2), family, rows, widths, beta)
    one, *others = (
        make_pass(family, rows, widths, Backend("cython", threads))(beta, 2)
        for threads in (1, 2, 5)
    )
    for other in others:
        assert all(map(np.array_equal, one, other))


@pytest.mark.parametrize("name", ROW_TERMS)
def test_plain_loops_match_reference(name):
    rng = np.random.default_rng(3)
    for reach in (0.1, 3, 40, 1e4):
        assert_agrees(Backend("python"), *random_case(name, rng, 50, 4, reach=reach))


@pytest.mark.parametrize("name", FAMILIES)
def test_derivatives_match_finite_differences(name, backend):
    family, rows, widths, beta = random_case(name, np.random.default_rng(4), 150, 3)
    sums = make_pass(family, rows, widths, Backend(backend))
    _, score, hessian = sums(beta, 2)
    numerical = differences(lambda b: sums(b, 0).value, beta)
    np.testing.assert_allclose(score, numerical, atol=1e-8 * np.abs(score).max())
    numerical = differences(lambda b: sums(b, 1).score, beta)
    np.testing.assert_allclose(hessian, numerical, atol=1e-8 * np.abs(hessian).max())


@needs_kernels
def test_kernel_refuses_sizes_that_disagree():
    _, rows, widths, beta = random_case("logistic", np.random.default_rng(5), 10, 2)
    make = compiled().BlockedPass
    for arguments in [
        ("logistic", rows._replace(y=np.zeros(9)), widths),
        ("logistic", rows._replace(centre=np.zeros(1)), widths),
        ("logistic", rows._replace(extra=(rows.y, np.zeros(9))), widths),
        ("logistic", rows._replace(extra=(rows.y,) * 5), widths),
        ("logistic", rows, [4]),
        ("logistic", rows, [3, 1]),
        ("unknown", rows, widths),
    ]:
        with pytest.raises(ValueError):
            make(*arguments)
    kernel = make("logistic", rows, widths)
    with pytest.raises(ValueError):
        kernel.sums(beta[:2], 2, 0, 10)
    with pytest.raises(IndexError):
        kernel.sums(beta, 2, 0, 11)
