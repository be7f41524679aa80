"""`compare` and `side_by_side` as data frames."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shared_files import analysis
from simulated import regression

import scratchmle as mle


@pytest.fixture(scope="module")
def fits():
    _, X, y, _ = regression("negbin")
    return {
        "name": mle.PoissonRegression().fit(X[:, :2], y).result_,
        "NB2": mle.NegativeBinomialRegression().fit(X, y).result_,
    }


def test_a_ranking(fits):
    frame = mle.compare(fits).to_frame()
    assert frame.index.tolist() == ["NB2", "name"]
    for name, fit in fits.items():
        above = fit.aic - fits["NB2"].aic, fit.bic - fits["NB2"].bic
        expected = [fit.k, fit.loglik, fit.aic, above[0], fit.bic, above[1]]
        assert frame.loc[name].tolist() == expected
    assert mle.compare(fits).to_frame("polars")["name"].to_list() == ["NB2", "name"]


def test_estimates_side_by_side(fits):
    table = pickle.loads(pickle.dumps(mle.side_by_side(fits, digits=1)))
    frame = table.to_frame()
    assert frame.index.tolist() == fits["NB2"].names
    assert_array_equal(frame["NB2 se"], fits["NB2"].se)
    assert_array_equal(frame["name estimate"], [*fits["name"].params, np.nan, np.nan])
    assert table.to_frame("polars").columns == ["name", *frame.columns]


@pytest.mark.parametrize(
    ("columns", "single"),
    [
        (0, mle.distributions.Normal),
        (slice(None), mle.distributions.MultivariateNormal),
    ],
)
def test_mixtures_are_ranked_with_a_single_normal(columns, single):
    x = analysis("faithful_mixture_2d")[1].iloc[:, columns]
    fits = {str(k): mle.distributions.GaussianMixture(k).fit(x) for k in (1, 2)}
    frame = mle.compare(fits | {"normal": single().fit(x)}, by="bic").to_frame()
    assert frame.index[0] == "2"
    assert_allclose(frame.loc["1"], frame.loc["normal"])
    with pytest.raises(mle.InputError, match="different data"):
        mle.compare(fits["2"], single().fit(x + 1))
