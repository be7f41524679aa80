"""An edit to a NumPy formula is what runs, even though its kernel has not changed."""

import numpy as np
import pytest
from conftest import needs_kernels
from numpy.testing import assert_allclose, assert_array_equal
from simulated import ORDINALS, REGRESSIONS, binary, line, regression

import scratchmle as mle
from scratchmle.base.data import read_data
from scratchmle.kernels import agreement
from scratchmle.kernels.backend import Backend
from scratchmle.likelihood import twins
from scratchmle.likelihood.family import RowTerms
from scratchmle.likelihood.links import LINKS
from scratchmle.likelihood.regression import RegressionLikelihood
from scratchmle.models import linear, logistic, multinomial, poisson, ridge

pytestmark = needs_kernels
original = logistic.row_terms


def heavier_ones(eta, y):
    return RowTerms(*((1 + y) * term for term in original(eta, y)))


def clipped(eta, y):
    return original(np.clip(eta, -30, 30), y)


def other_constant(eta, y):
    terms = original(eta, y)
    return terms._replace(loglik=terms.loglik + 1e-3)


@pytest.mark.parametrize("edit", [heavier_ones, clipped, other_constant])
def test_auto_runs_the_edit_and_says_so(edit, monkeypatch):
    X, y = binary()
    assert mle.LogisticRegression().fit(X, y).backend_ == "cython"
    monkeypatch.setattr(logistic, "row_terms", edit)
    with pytest.warns(mle.SlowBackendWarning, match="disagree"):
        auto = mle.LogisticRegression(cov="HC0").fit(X, y)
    numpy = mle.LogisticRegression(cov="HC0", backend="numpy").fit(X, y)
    assert auto.backend_ == "numpy"
    assert_array_equal(auto.result_.params, numpy.result_.params)
    assert_array_equal(auto.result_.se, numpy.result_.se)


def test_the_edit_has_its_effect(monkeypatch):
    X, y = binary()
    weighted = mle.LogisticRegression().fit(X, y, sample_weight=1 + y)
    monkeypatch.setattr(logistic, "row_terms", heavier_ones)
    with pytest.warns(mle.SlowBackendWarning):
        assert_allclose(mle.LogisticRegression().fit(X, y).coef_, weighted.coef_)


def test_an_edit_to_a_function_that_the_formula_calls(monkeypatch):
    make, X, y, _ = regression("multinomial")
    softmax = multinomial.softmax
    monkeypatch.setattr(multinomial, "softmax", lambda s, axis: softmax(1.01 * s, axis))
    with pytest.warns(mle.SlowBackendWarning):
        assert make().likelihood(X, y).backend.name == "numpy"


@pytest.mark.parametrize(
    ("file", "model"), [(linear, mle.LinearRegression), (ridge, mle.RidgeRegression)]
)
def test_an_edit_to_the_products(file, model, monkeypatch):
    products = file.products
    monkeypatch.setattr(file, "products", lambda X, y, w: products(X, y, 0.5 * w))
    with pytest.warns(mle.SlowBackendWarning):
        assert model().fit(*line()).backend_ == "numpy"


def test_a_kernel_that_is_asked_for_by_name_runs_with_a_warning(monkeypatch):
    monkeypatch.setattr(logistic, "row_terms", heavier_ones)
    with pytest.warns(UserWarning, match="disagree"):
        model = mle.LogisticRegression(backend="cython").fit(*binary())
    assert model.backend_ == "cython"


@pytest.mark.parametrize("name", [k for k in REGRESSIONS if k not in ORDINALS])
def test_unedited_twins_agree(name, instruction_set, monkeypatch):
    monkeypatch.setattr(twins, "_probes", {})
    monkeypatch.setattr(agreement, "_agreed", {})
    make, X, y, more = regression(name)
    model = make().fit(X, y, **more)
    assert model.backend_ == "cython"
    assert twins.twins_agree(model.family, Backend("cython"))


def test_a_family_without_a_kernel_runs_on_numpy():
    _, X, y, _ = regression("poisson")
    family, data = poisson.POISSON._replace(kernel=None), read_data(X, y)
    assert (
        RegressionLikelihood.of(mle.PoissonRegression(), family, data).backend.name
        == "numpy"
    )
    with pytest.raises(mle.InputError, match="no compiled kernel"):
        RegressionLikelihood.of(mle.PoissonRegression(backend="cython"), family, data)


@pytest.mark.parametrize("how", ["rebind", "swap the code"])
def test_an_edit_after_a_fit_that_agreed(how, monkeypatch):
    _, X, y, _ = regression("logistic")
    assert mle.LogisticRegression().fit(X, y).backend_ == "cython"

    def edit(eta, y):
        return RowTerms(-((y - eta) ** 2) / 2, y - eta, -np.ones_like(eta))

    if how == "rebind":
        monkeypatch.setattr(logistic, "row_terms", edit)
    else:  # as a notebook's autoreload does
        monkeypatch.setattr(logistic.row_terms, "__code__", edit.__code__)
    with pytest.warns(mle.SlowBackendWarning, match="disagree"):
        assert mle.LogisticRegression().fit(X, y).backend_ == "numpy"


def test_an_edit_to_a_link(monkeypatch):
    make, X, y, more = regression("cloglog")
    assert make().fit(X, y, **more).backend_ == "cython"

    def edit(eta):
        return (-2 * np.exp(eta),) * 3

    monkeypatch.setitem(LINKS, "cloglog", LINKS["cloglog"]._replace(log_survival=edit))
    with pytest.warns(mle.SlowBackendWarning, match="disagree"):
        assert make().likelihood(X, y, **more).backend.name == "numpy"
