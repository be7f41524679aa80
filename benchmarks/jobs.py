"""Every job, on simulated data. JOBS maps a name to (the target ratio, a maker of it)."""

import subprocess
import sys
from functools import partial

import custom
import lifelines
import lightgbm
import numpy as np
import pandas as pd
import peers
import scipy.sparse
import scipy.special
import statsmodels.api as sm
from measure import Job
from scipy import stats
from sklearn import discriminant_analysis, ensemble, linear_model, naive_bayes
from statsmodels.base.model import GenericLikelihoodModel

import scratchmle as mle
from scratchmle import distributions as d
from scratchmle.likelihood.links import LINKS
from scratchmle.profiling import simulated

JOBS = {}
TALL, MEDIUM, WIDE, TINY = (10**6, 20), (10**5, 20), (10**5, 200), (500, 5)


def add(name, shape, target, make, *arguments):
    """With no target of its own, a job should be 2x on large data and 1x on tiny."""
    size = " x ".join(
        f"{n // 10**6}M" if n >= 10**6 else f"{n // 1000}k" if n >= 10**4 else str(n)
        for n in shape
    )
    JOBS[f"{name}, {size}".strip(", ")] = (
        target or (2 if shape[0] >= 10**4 else 1),
        partial(make, *arguments, *shape),
    )


# ---- Fitting regressions: checks and standard errors included


def fit(model, simulate, rivals, *shape):
    X, y = simulate(*shape)
    skipped = isinstance(model, mle.LinearRegression | mle.RidgeRegression)  # sigma

    def ours():
        result = model.fit(X, y).result_
        return (result.params + 0 * result.se)[: -1 if skipped else None]

    return Job(ours, rivals(X, y), data_bytes=np.asarray(X).nbytes)


def held_as(change, *shape):
    return change(*simulated.binary(*shape))


def rare(X, y):
    return X, y * (np.random.default_rng(1).random(len(y)) < 0.01)


def out_of_trials(link, *shape):
    X, eta = simulated.predictors(rng := np.random.default_rng(0), *shape)
    trials, model = rng.integers(1, 21, len(X)), mle.BinomialRegression(link=link)
    y = rng.binomial(trials, LINKS[link].chances(eta)[0])
    return Job(
        lambda: model.fit(X, y, trials=trials).result_.params,
        peers.binomial(link, X, y, trials),
        data_bytes=X.nbytes,
    )


def amounts(*shape):
    X, eta = simulated.predictors(rng := np.random.default_rng(0), *shape)
    y = rng.gamma(2, np.exp(eta) / 2)
    return Job(  # the peers do not estimate the shape
        lambda: mle.GammaRegression().fit(X, y).result_.params[:-1],
        peers.gamma(X, y),
        data_bytes=X.nbytes,
    )


def five_levels(link, *shape):
    X, eta = simulated.predictors(rng := np.random.default_rng(0), *shape)
    y = np.digitize(rng.logistic(eta), [-1.5, -0.3, 0.8, 2])
    return Job(
        lambda: mle.OrdinalRegression(link=link).fit(X, y).result_.params,
        peers.ordinal(link, X, y),
        data_bytes=X.nbytes,
    )


for link in LINKS:
    add(f"binomial fit, {link}", (10**5, 10), 4, out_of_trials, link)
add("gamma regression fit", (10**5, 10), 4, amounts)
for link in "logit", "probit":
    add(f"5-level ordinal fit, {link}", (10**5, 10), 4, five_levels, link)


def weibull_peers(X, y):
    frame = pd.DataFrame(X).add_prefix("x").assign(days=y)

    def call():
        params = (
            lifelines.WeibullAFTFitter()
            .fit(frame, "days", fit_options={"ftol": 1e-14})
            .params_
        )
        slopes = params["lambda_"][["Intercept", *frame.columns[:-1]]]
        return np.append(slopes, np.exp(params["rho_"]))

    return {"lifelines": call}


def watched(way, t):
    """What is seen of these lifetimes: y, and its event, upper or entry."""
    rng, typical = np.random.default_rng(1), np.median(t)
    if way == "intervals":  # lifelines takes no lower end of 0
        gap = typical * rng.uniform(0.2, 1, len(t))
        visit = np.floor(t / gap) * gap
        return np.maximum(visit, 1e-9 * t), {"upper": visit + gap}
    stop = typical * rng.exponential(3, len(t))
    y, more = np.minimum(t, stop), {"event": t <= stop}
    if way == "late entry":
        more["entry"] = y * rng.random(len(t)) / 2
    return y, more


def censored(model, fitter, way, *shape):
    X, t = simulated.lifetimes(*shape)
    y, more = watched(way, t)
    columns = pd.DataFrame(X).add_prefix("x")
    frame = columns.assign(y=y, **more)

    def ours():
        result = model.fit(X, y, **more).result_
        return result.params + 0 * result.se

    def theirs():
        rival, options = fitter(), {"fit_options": {"ftol": 1e-14}}
        if "upper" in more:
            rival.fit_interval_censoring(frame, "y", "upper", **options)
        else:
            entry = "entry" if "entry" in more else None
            rival.fit(frame, "y", "event", entry_col=entry, **options)
        slopes = rival.params_[rival._primary_parameter_name]
        log_spread = rival.params_[rival._ancillary_parameter_name]
        return np.append(slopes[["Intercept", *columns]], np.exp(log_spread))

    # lifelines gets no nearer than 2e-5 to the top of a log-normal likelihood.
    tolerance = 1e-4 if fitter is lifelines.LogNormalAFTFitter else 1e-6
    return Job(ours, {"lifelines": theirs}, tolerance, X.nbytes)


def tobit(*shape):
    X, latent = simulated.continuous(*shape)
    low = float(np.quantile(latent, 0.4))
    y, Z = np.maximum(latent, low), sm.add_constant(X)
    is_low, model = y == low, mle.TobitRegression(low=low)

    class Generic(GenericLikelihoodModel):  # statsmodels has no tobit of its own
        def loglikeobs(self, params):
            z = (y - Z @ params[:-1]) * np.exp(-params[-1])
            rows = -0.5 * z * z - params[-1] - np.log(2 * np.pi) / 2
            rows[is_low] = scipy.special.log_ndtr(z[is_low])
            return rows

    def theirs(**options):
        line = sm.OLS(y, Z).fit()
        start = np.append(line.params, np.log(line.scale) / 2)
        rival = Generic(y, Z, extra_params_names=["log sigma"])
        result = rival.fit(start, disp=0, maxiter=999, **options)
        params = result.params + 0 * result.bse
        return np.append(params[:-1], np.exp(params[-1]))

    def ours():
        result = model.fit(X, y).result_
        return result.params + 0 * result.se

    rivals = {
        "statsmodels bfgs": [
            partial(theirs, method="bfgs", gtol=tol) for tol in (1e-5, 1e-6, 1e-7)
        ],
        "statsmodels newton": partial(theirs, method="newton"),
    }
    return Job(ours, rivals, data_bytes=X.nbytes)


for shape, target in ((10**5, 10), 4), (TINY, None):
    add("tobit fit", shape, target, tobit)
    for name, model, fitter in [
        ("Weibull", mle.WeibullRegression(), lifelines.WeibullAFTFitter),
        ("log-normal", mle.LogNormalRegression(), lifelines.LogNormalAFTFitter),
    ]:
        for way in "right-censored", "intervals", "late entry":
            add(
                f"{name} regression, {way}", shape, target, censored, model, fitter, way
            )


LOGISTIC = mle.LogisticRegression()
for shape, target in [(TALL, 10), (MEDIUM, 6), (WIDE, 3), (TINY, 1.5)]:
    add("logistic fit", shape, target, fit, LOGISTIC, simulated.binary, peers.logistic)
for form, change in {
    "Fortran order": lambda X, y: (np.asfortranarray(X), y),
    "float32": lambda X, y: (X.astype(np.float32), y),
    "data frame": lambda X, y: (pd.DataFrame(X), y),
    "badly scaled": lambda X, y: (X * np.geomspace(1e-3, 1e3, X.shape[1]) + 5, y),
    "rare class": rare,
    "sorted by label": lambda X, y: (X[np.argsort(y)], np.sort(y)),
}.items():
    add(
        f"logistic fit, {form}",
        (300_000, 20),
        None,
        fit,
        LOGISTIC,
        partial(held_as, change),
        peers.logistic,
    )

for name, model, simulate, rivals, large, target in [
    ("Poisson", mle.PoissonRegression(), simulated.counts, peers.poisson, TALL, 10),
    ("probit", mle.ProbitRegression(), simulated.binary, peers.probit, TALL, 10),
    ("5-class logistic", LOGISTIC, simulated.classes, peers.logistic, (10**5, 10), 4),
    (
        "negative binomial",
        mle.NegativeBinomialRegression(),
        partial(simulated.counts, dispersion=0.5),
        peers.negative_binomial,
        (10**5, 10),
        4,
    ),
    (
        "zero-inflated",
        mle.ZeroInflatedPoissonRegression(),
        partial(simulated.counts, zeros=0.3),
        peers.zero_inflated,
        (10**5, 10),
        4,
    ),
    (
        "Weibull regression",
        mle.WeibullRegression(),
        simulated.lifetimes,
        weibull_peers,
        (10**5, 10),
        2,
    ),
    (
        "linear",
        mle.LinearRegression(),
        simulated.continuous,
        partial(peers.least_squares, "LinearRegression"),
        TALL,
        2,
    ),
    (
        "ridge",
        mle.RidgeRegression(),
        simulated.continuous,
        partial(peers.least_squares, "Ridge"),
        TALL,
        2,
    ),
]:
    add(f"{name} fit", large, target, fit, model, simulate, rivals)
    add(f"{name} fit", TINY, None, fit, model, simulate, rivals)
for shape in WIDE, (300, 5000):
    add(
        "ridge fit",
        shape,
        2,
        fit,
        mle.RidgeRegression(),
        simulated.continuous,
        partial(peers.least_squares, "Ridge"),
    )


def leave_one_out(*shape):
    alphas = np.geomspace(0.01, 1000, 20)

    def rivals(X, y):
        return {
            "scikit-learn": peers.fitted(partial(linear_model.RidgeCV, alphas), X, y)
        }

    return fit(mle.RidgeRegression(alphas), simulated.continuous, rivals, *shape)


def one_pass(rows, columns):
    X, y = simulated.binary(rows, columns)
    ours, reference = (
        mle.LogisticRegression(backend=b).likelihood(X, y) for b in ("cython", "numpy")
    )
    theta, width = np.full(columns + 1, 0.01), columns + 1
    rivals = {"our NumPy reference": lambda: reference.hessian(theta)}
    return Job(
        lambda: ours.hessian(theta), rivals, 1e-12, X.nbytes, rows * width * (width + 6)
    )


add("ridge, leave-one-out over 20 alphas", MEDIUM, None, leave_one_out)
add("logistic pass: value, score, Hessian", TALL, 6, one_pass)
add("logistic pass: value, score, Hessian", WIDE, None, one_pass)

# ---- Classifiers, and prediction


def call_on(method, ours, theirs, simulate, *shape):
    """Time `method` of fitted models. For "fit", agreement is on a few predictions."""
    X, y = simulate(*shape)
    most = None if method == "fit" else 20_000

    def call(model):
        if method == "fit":
            return lambda: model.fit(X, y).predict(X[:50])
        model.fit(X[:most], y[:most])
        return lambda: getattr(model, method)(X)

    size = X.data.nbytes if scipy.sparse.issparse(X) else X.nbytes
    return Job(
        call(ours),
        {name: call(model) for name, model in theirs.items()},
        data_bytes=size,
    )


def against_lightgbm(*shape):
    stumps = lightgbm.LGBMClassifier(
        n_estimators=100, num_leaves=2, max_depth=1, verbose=-1
    )
    job = call_on("fit", BOOST, {"LightGBM, binned": stumps}, simulated.binary, *shape)
    job.tolerance = None  # another algorithm, so only the time compares
    return job


def exact_in_float32(*shape):  # scikit-learn's trees round X to float32
    X, y = simulated.binary(*shape)
    return X.astype(np.float32).astype(float), y


def sparse_documents(rows, columns):
    rng = np.random.default_rng(0)
    places = np.arange(rows).repeat(40), rng.zipf(1.2, 40 * rows) % columns
    return scipy.sparse.csr_array(
        (np.ones(40 * rows), places), (rows, columns)
    ), rng.integers(0, 4, rows)


BOOST = mle.AdaBoostClassifier(n_estimators=100)
THEIR_BOOST = {"scikit-learn": ensemble.AdaBoostClassifier(n_estimators=100)}
QDA = {
    "scikit-learn": discriminant_analysis.QuadraticDiscriminantAnalysis(solver="eigen")
}
WORDS = {"scikit-learn": naive_bayes.MultinomialNB()}
PLAIN = {
    "scikit-learn": linear_model.LogisticRegression(
        C=np.inf, solver="newton-cholesky", tol=1e-10
    )
}
LINES = {name: library.LinearRegression() for name, library in peers.LIBRARIES.items()}
add("AdaBoost fit, against LightGBM", MEDIUM, 1, against_lightgbm)
for name, method, ours, theirs, simulate, large, target in [
    ("AdaBoost", "fit", BOOST, THEIR_BOOST, exact_in_float32, MEDIUM, 100),
    ("AdaBoost", "predict", BOOST, THEIR_BOOST, exact_in_float32, MEDIUM, 20),
    ("logistic", "predict_proba", LOGISTIC, PLAIN, simulated.binary, TALL, None),
    (
        "linear",
        "predict",
        mle.LinearRegression(),
        LINES,
        simulated.continuous,
        TALL,
        None,
    ),
    (
        "Gaussian",
        "fit",
        mle.GaussianClassifier(),
        QDA,
        partial(simulated.classes, count=6),
        (10**6, 6),
        None,
    ),
    (
        "Gaussian",
        "predict",
        mle.GaussianClassifier(),
        QDA,
        partial(simulated.classes, count=6),
        (4 * 10**6, 6),
        25,
    ),
    (
        "naive Bayes",
        "fit",
        mle.MultinomialNaiveBayes(),
        WORDS,
        sparse_documents,
        (200_000, 30_000),
        None,
    ),
    (
        "naive Bayes",
        "predict_proba",
        mle.MultinomialNaiveBayes(),
        WORDS,
        sparse_documents,
        (200_000, 30_000),
        None,
    ),
]:
    add(f"{name} {method}", large, target, call_on, method, ours, theirs, simulate)
    add(f"{name} {method}", TINY, None, call_on, method, ours, theirs, simulate)

# ---- Inference


def robust(kind, *shape):
    X, y = simulated.continuous(*shape)
    Z, more = (
        peers.with_ones(X),
        {"groups": np.arange(len(y)) % 100} if kind == "cluster" else {},
    )
    rivals = {"statsmodels": lambda: sm.OLS(y, Z).fit(cov_type=kind, cov_kwds=more).bse}
    return Job(
        lambda: mle.LinearRegression(cov=kind).fit(X, y, **more).result_.se[:-1],
        rivals,
        data_bytes=X.nbytes,
    )


def effects(*shape):
    X, y = simulated.binary(*shape)
    ours, theirs = (
        mle.LogisticRegression().fit(X, y),
        sm.Logit(y, peers.with_ones(X)).fit(disp=0),
    )
    return Job(
        lambda: ours.marginal_effects(X).se,
        {"statsmodels": lambda: theirs.get_margeff().margeff_se},
    )


def profile(*shape):
    """No peer has this for a logistic model, so it is a root finder around their fits."""
    X, y = simulated.binary(*shape)
    ours, Z = mle.LogisticRegression().fit(X, y), peers.with_ones(X)
    full = sm.Logit(y, Z).fit(disp=0)

    def excess(slope):
        held = sm.Logit(y, Z[:, :-1], offset=slope * Z[:, -1], check_rank=False).fit(
            full.params[:-1], disp=0
        )
        return 2 * (full.llf - held.llf) - stats.chi2.ppf(0.95, 1)

    def theirs():
        centre, se = full.params[-1], full.bse[-1]
        return [
            scipy.optimize.brentq(
                excess, centre + s * se, centre + 3 * s * se, xtol=1e-7
            )
            for s in (-1, 1)
        ]

    return Job(
        lambda: mle.profile_interval(ours, X, y, name=ours.result_.names[-1]),
        {"statsmodels + brentq": theirs},
    )


def bootstrap(*shape):
    X, y = simulated.binary(*shape)
    ours, Z, n = mle.LogisticRegression().fit(X, y), peers.with_ones(X), len(y)

    def theirs():
        rng = np.random.default_rng(0)  # the same draws as ours
        samples = (
            np.repeat(np.arange(n), rng.multinomial(n, np.full(n, 1 / n)))
            for _ in range(30)
        )
        return [
            sm.Logit(y[rows], Z[rows], check_rank=False).fit(disp=0).params
            for rows in samples
        ]

    return Job(
        lambda: mle.bootstrap(ours, X, y, n_boot=30, progress=False).estimates,
        {"statsmodels in a loop": theirs},
    )


for shape in (10**5, 10), TINY:
    add("linear fit with HC3", shape, None, robust, "HC3")
    add("linear fit with clusters", shape, None, robust, "cluster")
    add("marginal effects", shape, None, effects)
    add("profile interval", shape, None, profile)
for shape in (20_000, 10), TINY:
    add("bootstrap, 30 refits", shape, None, bootstrap)

# ---- Distributions


def distribution(truth, family, arrange, options, rows):
    x, model = truth.sample(rows, seed=0), truth.as_truth(None)[0]

    def ours():
        return model.fit(x).result_.params

    def theirs():
        return arrange(*family.fit(x, **options))

    # SciPy's search stops at about 1e-4, so compare the heights that the two reach.
    height = model.likelihood(x).value
    assert height(ours()) >= height(theirs()) - 1e-12 * rows
    return Job(ours, {"SciPy": theirs}, 1e-3)


for rows in 10**5, 500:
    for truth, family, arrange, options, target in [
        (d.Weibull(1.5, 2), stats.weibull_min, lambda k, _, s: (k, s), {"floc": 0}, 3),
        (d.Gamma(2.5, 2), stats.gamma, lambda k, _, s: (k, s), {"floc": 0}, 3),
        (d.StudentT(1, 2, 4), stats.t, lambda df, loc, s: (loc, s, df), {}, 3),
        (
            d.BurrXII(3, 1.2, 2),
            stats.burr12,
            lambda c, k, _, s: (c, k, s),
            {"floc": 0},
            None,
        ),
        (d.Normal(1, 2), stats.norm, lambda *params: params, {}, None),
    ]:
        add(
            f"{type(truth).__name__} fit",
            (rows,),
            target if rows > 500 else None,
            distribution,
            truth,
            family,
            arrange,
            options,
        )


def influence(*shape):
    X, y = simulated.counts(*shape)
    ours = mle.PoissonRegression().fit(X, y)
    theirs = sm.GLM(y, sm.add_constant(X), sm.families.Poisson()).fit(tol=1e-12)
    return Job(
        lambda: ours.influence(X, y).cooks_distance,
        {"statsmodels": lambda: theirs.get_influence().cooks_distance[0]},
        None,
    )


add("Cook's distances", MEDIUM, 1, influence)


def gaussian_mixture(apart, rows, columns):
    """Three components, whose means have the standard deviation `apart`."""
    from sklearn.mixture import GaussianMixture

    rng = np.random.default_rng(0)
    labels, means = rng.integers(3, size=rows), apart * rng.normal(size=(3, columns))
    roots = np.eye(columns) + 0.3 * rng.normal(size=(3, columns, columns))
    z = rng.normal(size=(rows, columns))
    X = means[labels] + np.einsum("iab,ib->ia", roots[labels], z)

    def answer(fit):
        order = fit.means_[:, 0].argsort()
        parts = fit.weights_, fit.means_, fit.covariances_
        return np.concatenate([part[order].ravel() for part in parts])

    def theirs(tol):
        model = GaussianMixture(3, tol=tol, reg_covar=0, max_iter=5000, random_state=0)
        return lambda: answer(model.fit(X))

    rivals = {"scikit-learn": [theirs(10.0**-digits) for digits in range(3, 15, 2)]}
    return Job(lambda: answer(d.GaussianMixture(3).fit(X)), rivals, 1e-5, X.nbytes)


for name, apart in ("apart", 6), ("touching", 2), ("overlapping", 1):
    add(f"Gaussian mixture, {name}", (10**5, 4), 2, gaussian_mixture, apart)


# ---- Likelihoods of your own

for name, shape, target in [
    ("Weibull", (500,), 2),
    ("Weibull", (10**5,), 2),
    ("tobit", (500, 3), 2),
    ("tobit", (10**5, 3), 2),
    ("tobit", (20_000, 10), 15),
    ("tobit", (20_000, 38), 50),
    ("gamma", (500, 3), 2),
    ("gamma", (90_000, 3), 2),
]:
    for peer in custom.PEERS:
        goal = {"statsmodels": target, "JAX's refit": 0.01}.get(peer, 1)
        add(f"custom {name} against {peer}", shape, goal, custom.job, name, peer)


def importing():
    def call(module):
        return lambda: (
            subprocess.run(
                [sys.executable, "-P", "-c", f"import {module}"], check=True
            ).returncode
        )

    return Job(
        call("scratchmle"), {"sklearn.linear_model": call("sklearn.linear_model")}, None
    )


add("import", (), 3, importing)
