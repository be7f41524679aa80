"""Every formula that was derived by hand, against automatic derivatives of the textbook's ℓ."""

import importlib
import pkgutil
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit, gammainc, gammaln, log_expit, log_ndtr, logsumexp

import scratchmle as mle
from scratchmle import distributions as d
from scratchmle.base.bounds import POSITIVE, REAL
from scratchmle.base.data import read_data
from scratchmle.base.estimator import with_options
from scratchmle.base.support import REALS
from scratchmle.distributions.base import Distribution, parameter
from scratchmle.distributions.gamma import GammaByMean
from scratchmle.fitting.pipeline import find_optimum
from scratchmle.inference.make_result import make_result
from scratchmle.likelihood import between_cuts, squares
from scratchmle.likelihood.binomial_terms import best_binomial
from scratchmle.likelihood.family import (
    Family,
    Parameter,
    Predictor,
    call,
    differentiated,
    listed,
)
from scratchmle.likelihood.links import LOGIT
from scratchmle.likelihood.regression import RegressionLikelihood
from scratchmle.likelihood.rowwise import exact_terms
from scratchmle.models.regression import Regression

RNG = np.random.default_rng(0)
ETA, OTHER, Y = RNG.normal(size=(3, 30))
COUNTS, FLAGS = 1.0 * RNG.poisson(2, 30) ** 2, 1.0 * RNG.integers(2, size=30)
LOG_FACTORIAL = gammaln(COUNTS + 1)


def assert_same_terms(got, want):
    (value, slopes, curvatures), zero = want, np.zeros(len(want[0]))
    assert_allclose(got[0], value, rtol=1e-10, atol=1e-12)
    for a, slope in enumerate(slopes):
        assert_allclose(zero + got[1][a], slope, rtol=1e-9, atol=1e-11)
        for b, curvature in enumerate(curvatures[a]):
            assert_allclose(zero + got[2][a][b], curvature, rtol=1e-9, atol=1e-11)


def poisson(y, mu):
    return y * np.log(mu) - mu - gammaln(y + 1)


def negative_binomial(y, r, mu):
    ways = gammaln(y + r) - gammaln(r) - gammaln(y + 1)
    return ways + r * np.log(r / (r + mu)) + y * np.log(mu / (r + mu))


def gamma(x, k, s):
    return (k - 1) * np.log(x) - x / s - gammaln(k) - k * np.log(s)


def student(x, loc, scale, df):
    front = gammaln((df + 1) / 2) - gammaln(df / 2) - np.log(df * np.pi * scale**2) / 2
    return front - (df + 1) / 2 * np.log1p(((x - loc) / scale) ** 2 / df)


def noncentral(x, df, nc):
    return logsumexp(
        [poisson(j, nc / 2) + gamma(x, df / 2 + j, 2) for j in range(60)], 0
    )


# Each module's (η, data, ℓ). None stands for the ℓ in its own row_terms.
ROW_TERMS = {
    "logistic": ([ETA], [FLAGS], lambda eta, y: log_expit((2 * y - 1) * eta)),
    "probit": ([ETA], [FLAGS], lambda eta, y: log_ndtr((2 * y - 1) * eta)),
    "poisson": (
        [ETA],
        [COUNTS, LOG_FACTORIAL],
        lambda eta, y, _: poisson(y, np.exp(eta)),
    ),
    "normal": ([ETA, 1.3], [Y], None),
    "weibull": ([ETA, 1.3], [Y, FLAGS], None),
    "lognormal": (
        [ETA, 1.3],
        [np.exp(Y), np.where(FLAGS, np.exp(Y), np.inf), 0 * Y],
        lambda eta, *_: (
            FLAGS * (-(((Y - eta[0]) / eta[1]) ** 2) / 2 - Y)
            - FLAGS * np.log(eta[1] * np.sqrt(2 * np.pi))
            + (1 - FLAGS) * log_ndtr((eta[0] - Y) / eta[1])
        ),
    ),
    "tobit": (
        [ETA, 1.3],
        [np.where(FLAGS, Y, -np.inf), Y],
        lambda eta, *_: (
            FLAGS * -(((Y - eta[0]) / eta[1]) ** 2) / 2
            - FLAGS * np.log(eta[1] * np.sqrt(2 * np.pi))
            + (1 - FLAGS) * log_ndtr((Y - eta[0]) / eta[1])
        ),
    ),
    "negative_binomial": (
        [ETA, 0.4],
        [COUNTS, LOG_FACTORIAL],
        lambda eta, y, _: negative_binomial(y, 1 / eta[1], np.exp(eta[0])),
    ),
    "zero_inflated": (
        [ETA, OTHER],
        [COUNTS, LOG_FACTORIAL],
        lambda eta, y, _: np.log(
            (y == 0) * expit(eta[1])
            + expit(-eta[1]) * np.exp(poisson(y, np.exp(eta[0])))
        ),
    ),
    "binomial": (
        [ETA],
        [COUNTS, 3 * FLAGS, *best_binomial(COUNTS, 3 * FLAGS)],
        lambda eta, y, f, *_: (
            y * log_expit(eta)
            + f * log_expit(-eta)
            + (gammaln(y + f + 1) - gammaln(y + 1) - gammaln(f + 1))
        ),
    ),
    "gamma": (
        [ETA, 2.5],
        [Y],
        lambda eta, log_y: gamma(np.exp(log_y), eta[1], np.exp(eta[0]) / eta[1]),
    ),
    "ordinal": (
        [ETA, -0.5, 0.8],
        [COUNTS % 3],
        lambda eta, y: np.log(
            ((y == 0) * 1.0 - (y == 1)) * expit(eta[1] - eta[0])
            + ((y == 1) * 1.0 - (y == 2)) * expit(eta[2] - eta[0])
            + (y == 2)
        ),
    ),
    "multinomial": (
        [ETA, OTHER],
        [(COUNTS % 3).astype(int)],
        lambda eta, y: (
            np.select([y == 1, y == 2], eta)
            - np.log(1 + np.exp(eta[0]) + np.exp(eta[1]))
        ),
    ),
}
MODULES = {
    found.name: importlib.import_module(f"scratchmle.models.{found.name}")
    for found in pkgutil.iter_modules(mle.models.__path__)
}
OWN_ROW_TERMS = {
    name: module.row_terms
    for name, module in MODULES.items()
    if getattr(getattr(module, "row_terms", None), "__module__", "") == module.__name__
}


@pytest.mark.parametrize("name", [*OWN_ROW_TERMS, "squares"])
def test_row_terms(name):
    row_terms = OWN_ROW_TERMS.get(name, squares.row_terms)
    if name in ("binomial", "ordinal"):  # these take their link first
        link = LOGIT if name == "binomial" else between_cuts.logit
        row_terms = partial(row_terms, link)
    etas, data, loglik = ([ETA], [Y], None) if name == "squares" else ROW_TERMS[name]
    loglik = loglik or (lambda *arguments: row_terms(*arguments).loglik)
    want = exact_terms(lambda f, at: call(f, at, *data), loglik, etas)
    assert_same_terms(listed(call(row_terms, etas, *data), etas), want)


# Each with its ℓ, where the engine cannot follow the family's own careful version.
FAMILIES = [
    (d.Normal(0.5, 2), None),
    (d.LogNormal(0.5, 0.7), None),
    (d.Bernoulli(0.3), None),
    (d.Binomial(7, 0.3), None),
    (d.Beta(2, 3.5), None),
    (d.Poisson(3), None),
    (d.ZeroInflatedPoisson(2, 0.3), None),
    (d.Exponential(0.4), None),
    (d.Weibull(1.5, 2), None),
    (d.Uniform(-1, 3), None),
    (d.Pareto(2, 1.5), None),
    (d.BurrXII(2, 1.5, 3), None),
    (d.Gamma(2.5, 2), gamma),
    (d.NegativeBinomial(2.5, 4), negative_binomial),
    (d.StudentT(1, 2, 4), student),
    (d.NoncentralChiSquare(3, 2), noncentral),
]
each_family = pytest.mark.parametrize(
    "family", [family for family, _ in FAMILIES], ids=lambda f: type(f).__name__
)


def test_no_family_is_left_out():
    public = [getattr(d, name) for name in d.__all__]
    families = {
        f for f in public if isinstance(f, type) and issubclass(f, Distribution)
    }
    assert families - {Distribution} == {type(family) for family, _ in FAMILIES}


@pytest.mark.parametrize(
    ("family", "loglik"),
    [*FAMILIES, (GammaByMean(2.5, 2), lambda x, k, m: gamma(x, k, m / k))],
)
def test_distribution_derivatives(family, loglik):
    x, at = 1.0 * family.sample(30, seed=0), family.values()
    want = exact_terms(lambda f, p: f(x, *p), loglik or family.loglik, at)
    assert_same_terms((family.loglik(x, *at), *family.derivatives(x, *at)), want)


def test_censored_gamma_in_its_scale():
    x = d.Gamma(2.5, 2).sample(30, seed=0)
    _, (slope,), ((bend,),) = exact_terms(
        lambda f, at: f(*at), lambda s: np.log1p(-gammainc(2.5, x / s)), [2.0]
    )
    _, slopes, curvatures = d.Gamma().log_survival(x, 2.5, 2.0)
    assert_allclose([slopes[1], curvatures[1][1]], [slope, bend], rtol=1e-9)


def remade(family, values):
    return type(family)(**family.get_params() | values)


@each_family
@pytest.mark.parametrize("method", ["logpdf", "cdf"])
@pytest.mark.parametrize("varies", [False, True])
def test_a_distribution_inside_a_custom_likelihood(family, method, varies):
    x, start = family.sample(25, seed=1), family.fixed()
    x = np.append(x, np.inf) if method == "cdf" else x
    wobble = 1 - varies * np.linspace(0, 1e-3, len(x))

    def row(x, **params):
        if varies:
            params = {
                k: v if k in family.single_numbers else v * wobble
                for k, v in params.items()
            }
        return getattr(remade(family, params), method)(x)

    singly = [
        getattr(
            remade(
                family,
                {
                    k: v * (1 if k in family.single_numbers else w)
                    for k, v in start.items()
                },
            ),
            method,
        )(point)
        for point, w in zip(x, wobble, strict=True)
    ]
    assert_allclose(row(x, **start), singly, rtol=1e-11)
    no_formula = d.Beta, d.Gamma, d.NegativeBinomial, d.StudentT, d.NoncentralChiSquare
    choice = "auto" if method == "cdf" and isinstance(family, no_formula) else "exact"

    def on_a_hill(x, **params):
        """Differences choose their steps by the curvature, and some cdfs have none."""
        return row(x, **params) - sum(value**2 for value in params.values())

    model = mle.CustomModel(on_a_hill, start, derivatives=choice)
    if isinstance(family, d.Uniform | d.Pareto):  # keep clear of the support's ends
        x = np.clip(x, 1.8, 2.5)
    assert mle.check_derivatives(model, x).ok


def gumbel(z, scale):
    return -z - np.exp(-z) - np.log(scale)


def gumbel_by_scipy(z, scale):
    return stats.gumbel_r.logpdf(z) - np.log(scale)


@pytest.mark.parametrize("formula", [gumbel, gumbel_by_scipy])
@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_a_distribution_that_gives_its_loglik_alone(formula, unit):
    @with_options
    class Gumbel(Distribution):
        loc: float | None = parameter()
        scale: float | None = parameter()
        title, parameters, support = "Gumbel", {"loc": REAL, "scale": POSITIVE}, REALS

        def loglik(self, x, loc, scale):
            return formula((x - loc) / scale, scale)

    # −log of a Weibull lifetime is a Gumbel, with a scale of 1/shape.
    lifetimes = d.Weibull(2, 0.1).sample(200, seed=0)
    weibull, ours = (
        d.Weibull().fit(lifetimes).result_,
        Gumbel().fit(-np.log(lifetimes) * unit),
    )
    (k, s), (k_se, s_se) = weibull.params, weibull.se
    assert_allclose(ours.result_.params / unit, [-np.log(s), 1 / k], rtol=1e-7)
    assert_allclose(ours.result_.se / unit, [s_se / s, k_se / k**2], rtol=1e-6)


@pytest.mark.parametrize("formula", [gumbel, gumbel_by_scipy])
def test_a_regression_family_that_gives_its_loglik_alone(formula):
    def row_loglik(eta, y):
        return formula((eta[0] - np.log(y)) * eta[1], 1 / eta[1]) - np.log(y)

    class Ours(Regression):
        family = Family(
            "Weibull",
            differentiated(row_loglik),
            predictors=(Predictor(), Parameter("shape")),
        )

        def fit(self, X, y):
            likelihood = RegressionLikelihood.of(self, self.family, read_data(X, y))
            return self.store(
                likelihood, make_result(find_optimum(likelihood, self), self)
            )

    X = np.column_stack([ETA, OTHER])
    y = mle.WeibullRegression().sample(X, params=[0.5, 1, -1, 1.5], seed=0)
    ours, theirs = (
        m(cov="HC0").fit(X, y).result_ for m in (Ours, mle.WeibullRegression)
    )
    assert_allclose([ours.params, ours.se], [theirs.params, theirs.se], rtol=1e-6)
