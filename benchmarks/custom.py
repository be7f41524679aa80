"""Hand-written likelihoods, in each library that fits them: estimates and their errors.

Each function is written once, for NumPy or JAX, and starts from the same place in all.
A first fit in JAX includes its compiling; its refit does not.
"""

from functools import partial

import jax
import jax.scipy.special
import numpy as np
import scipy.optimize
import scipy.special
from iminuit import Minuit
from measure import Job
from statsmodels.base.model import GenericLikelihoodModel

import scratchmle as mle

jax.config.update("jax_enable_x64", True)
NUMPY, JAX = (np, scipy.special), (jax.numpy, jax.scipy.special)


def weibull(np, special, y, shape, scale):
    return (
        np.log(shape / scale) + (shape - 1) * np.log(y / scale) - (y / scale) ** shape
    )


def tobit(np, special, X, y, intercept, beta, sigma):
    z = (y - intercept - X @ beta) / sigma
    seen = -np.log(sigma) - z**2 / 2 - np.log(2 * np.pi) / 2
    return np.where(y > 0, seen, special.log_ndtr(z))


def gamma(np, special, X, y, intercept, beta, shape):
    rate = shape * np.exp(-intercept - X @ beta)
    return shape * np.log(rate * y) - rate * y - np.log(y) - special.gammaln(shape)


def problem(name, rows, columns=0):
    """The function, simulated data, a start, and the parameters that are positive."""
    rng = np.random.default_rng(0)
    if name == "Weibull":
        start = {"shape": 1.0, "scale": 1.0}
        return weibull, (2 * rng.weibull(1.5, rows),), start, list(start)
    X = rng.normal(size=(rows, columns))
    eta = 0.5 + X @ rng.normal(0, 0.7 / np.sqrt(columns), columns)
    start = {"intercept": 0.0, "beta": np.zeros(columns)}
    if name == "tobit":
        y = np.maximum(eta + rng.normal(0, 1.3, rows), 0)
        return tobit, (X, y), start | {"sigma": 1.0}, ["sigma"]
    return (
        gamma,
        (X, rng.gamma(2.5, np.exp(eta) / 2.5)),
        start | {"shape": 1.0},
        ["shape"],
    )


def statsmodels(rows, data, start, lower):
    class Generic(GenericLikelihoodModel):
        def loglikeobs(self, params):
            return rows(NUMPY, params, *data)

    def fit(**options):
        result = Generic(data[-1]).fit(start, disp=0, maxiter=999, **options)
        return np.append(result.params, result.bse)

    return {
        "bfgs": [partial(fit, method="bfgs", gtol=10.0**-k) for k in (4, 5, 6, 7)],
        "newton": partial(fit, method="newton"),
    }


def iminuit(rows, data, start, lower):
    def fit(strategy, tol):
        minuit = Minuit(lambda theta: -rows(NUMPY, theta, *data).sum(), start)
        minuit.errordef, minuit.strategy, minuit.tol = Minuit.LIKELIHOOD, strategy, tol
        minuit.limits = [(end, None) for end in lower]
        minuit.migrad().hesse()
        return np.append(minuit.values, minuit.errors)

    return {
        f"strategy {strategy}": [partial(fit, strategy, 10.0**-k) for k in (1, 3, 5, 7)]
        for strategy in (0, 1)
    }


def with_jax(is_first, rows, data, start, lower):
    """SciPy's L-BFGS on JAX's gradient, and JAX's Hessian at the end."""

    def loss(theta, *data):
        return -rows(JAX, theta, *data).mean()

    gradient, hessian = jax.jit(jax.value_and_grad(loss)), jax.jit(jax.hessian(loss))

    def fit(tol):
        if is_first:
            jax.clear_caches()
        arrays = [jax.numpy.asarray(array) for array in data]
        theta = scipy.optimize.minimize(
            lambda theta: jax.device_get(gradient(theta, *arrays)),
            start,
            jac=True,
            method="L-BFGS-B",
            bounds=[(end + 1e-3, None) for end in lower],
            options={"gtol": tol, "ftol": 0},
        ).x
        covariance = np.linalg.inv(len(data[-1]) * np.asarray(hessian(theta, *arrays)))
        return np.append(theta, np.sqrt(covariance.diagonal()))

    return {"L-BFGS": [partial(fit, 10.0**-k) for k in (4, 5, 6, 7)]}


PEERS = {
    "statsmodels": statsmodels,
    "iminuit": iminuit,
    "JAX": partial(with_jax, True),
    "JAX's refit": partial(with_jax, False),
}


def job(name, peer, *shape):
    function, data, start, positive = problem(name, *shape)
    sizes = [np.size(value) for value in start.values()]
    ends = np.cumsum(sizes).tolist()
    places = [
        slice(end - size, end) if np.ndim(value) else end - 1
        for end, size, value in zip(ends, sizes, start.values(), strict=True)
    ]

    def rows(modules, theta, *data):
        return function(*modules, *data, *(theta[place] for place in places))

    def ours():
        bounds = dict.fromkeys(positive, (0, None))
        model = mle.CustomModel(partial(function, *NUMPY), start, bounds=bounds)
        result = model.fit(*data).result_
        return np.append(result.params, result.se)

    lower = np.repeat([0 if name in positive else -np.inf for name in start], sizes)
    return Job(
        ours, PEERS[peer](rows, data, np.hstack(list(start.values())), lower), 1e-5
    )
