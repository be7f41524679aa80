"""Other libraries' fits, each as calls that return (intercept, slopes, the rest)."""

from functools import partial
from importlib.util import find_spec

import glum
import numpy as np
import statsmodels.api as sm
from sklearn import linear_model
from statsmodels.miscmodels.ordinal_model import OrderedModel

LIBRARIES = {"scikit-learn": linear_model}
if find_spec("sklearnex"):  # it is built for x86 alone
    from sklearnex import linear_model as intelex

    LIBRARIES["intelex"] = intelex


def coefficients(model):
    """Past two classes, as contrasts with the first."""
    table = np.column_stack([model.intercept_, np.atleast_2d(model.coef_)])
    return (table[1:] - table[0] if len(table) > 1 else table).ravel()


def fitted(make, X, y):
    return lambda: coefficients(make().fit(X, y))


def ladder(make, X, y, option="tol", tolerances=(1e-4, 1e-6, 1e-7, 1e-8, 1e-10)):
    return [fitted(partial(make, **{option: tol}), X, y) for tol in tolerances]


def with_ones(X):
    """statsmodels needs this column. Adding it is not counted in its time."""
    return sm.add_constant(np.asarray(X, dtype=float))


def statsmodels(model, X, y, **options):
    Z = with_ones(X)
    return lambda: model(y, Z).fit(disp=0, **options).params.T.ravel()


def by_glum(family, X, y, **options):
    make = partial(glum.GeneralizedLinearRegressor, family=family, alpha=0, **options)
    return ladder(make, X, y, "gradient_tol")


def logistic(X, y):
    unpenalised = {"C": np.inf, "max_iter": 300}
    is_binary = len(np.unique(y)) == 2
    peers = {
        "scikit-learn newton-cholesky": ladder(
            partial(
                linear_model.LogisticRegression, solver="newton-cholesky", **unpenalised
            ),
            X,
            y,
        ),
        "statsmodels": statsmodels(sm.Logit if is_binary else sm.MNLogit, X, y),
    }
    for name, library in LIBRARIES.items():
        make = partial(library.LogisticRegression, **unpenalised)
        peers[f"{name} lbfgs"] = ladder(make, X, y, tolerances=(1e-7, 1e-8, 1e-10))
    return peers | ({"glum": by_glum("binomial", X, y)} if is_binary else {})


def poisson(X, y):
    peers = {
        f"scikit-learn {solver}": ladder(
            partial(linear_model.PoissonRegressor, alpha=0, solver=solver),
            X,
            y,
            tolerances=tolerances,
        )
        for solver, tolerances in [
            ("newton-cholesky", (1e-4, 1e-6, 1e-8)),
            ("lbfgs", (1e-6, 1e-7, 1e-8)),
        ]
    }
    return peers | {
        "glum": by_glum("poisson", X, y),
        "statsmodels": statsmodels(sm.Poisson, X, y),
    }


def probit(X, y):
    return {"statsmodels": statsmodels(sm.Probit, X, y)}


def by_glm(family, X, y):
    Z = with_ones(X)
    return [
        lambda tol=tol: sm.GLM(y, Z, family).fit(tol=tol).params
        for tol in (1e-4, 1e-8, 1e-11)
    ]


def binomial(link, X, y, trials):
    links = sm.families.links
    theirs = {"logit": links.Logit, "probit": links.Probit, "cloglog": links.CLogLog}
    family = sm.families.Binomial(theirs[link]())
    peers = {"statsmodels": by_glm(family, X, np.column_stack([y, trials - y]))}
    if link == "probit":  # glum has no such link
        return peers

    def call(tol):
        model = glum.GeneralizedLinearRegressor(
            family="binomial", link=link, alpha=0, gradient_tol=tol
        )
        return coefficients(model.fit(X, y / trials, sample_weight=trials))

    return peers | {"glum": [partial(call, tol) for tol in (1e-4, 1e-6, 1e-7, 1e-8)]}


def gamma(X, y):
    family = sm.families.Gamma(sm.families.links.Log())
    return {"glum": by_glum("gamma", X, y), "statsmodels": by_glm(family, X, y)}


def ordinal(link, X, y):
    def call(**options):
        model = OrderedModel(y, X, distr=link)
        params = model.fit(disp=0, maxiter=500, **options).params
        cuts = model.transform_threshold_params(params)[1:-1]
        return np.append(params[: X.shape[1]], cuts)

    return {
        "statsmodels bfgs": [
            partial(call, method="bfgs", gtol=tol) for tol in (1e-6, 1e-7, 1e-9)
        ],
        "statsmodels newton": partial(call, method="newton"),
    }


def by_either_method(model, X, y, arrange=np.asarray):
    def call(**options):
        fit = statsmodels(model, X, y, maxiter=500, **options)
        return lambda: arrange(fit())

    return {
        "statsmodels bfgs": [
            call(method="bfgs", gtol=tol) for tol in (1e-6, 1e-7, 1e-9)
        ],
        "statsmodels newton": call(method="newton"),
    }


def negative_binomial(X, y):
    return by_either_method(sm.NegativeBinomial, X, y)


def zero_inflated(X, y):
    return by_either_method(
        sm.ZeroInflatedPoisson, X, y, lambda params: np.roll(params, -1)
    )


def least_squares(name, X, y):
    return {
        library: fitted(getattr(module, name), X, y)
        for library, module in LIBRARIES.items()
    }
