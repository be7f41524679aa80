"""A likelihood of your own. You write one row's ℓ, and the rest is done for you.

    def row_loglik(x, rate):
        return np.log(rate) - rate * x

    CustomModel(row_loglik, start={"rate": 1.0}, bounds={"rate": (0, None)}).fit(x)

Derivatives that you do not give come from likelihood/autodiff/ or, if that cannot follow
your function, from likelihood/numerical.py.
"""

from collections.abc import Callable, Mapping
from dataclasses import field
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..base.errors import InputError
from ..base.estimator import Estimator, with_options
from ..base.options import check_count, read_params
from ..base.types import Params, Seed, Vector
from ..fitting.pipeline import Search, climb, find_optimum
from ..inference.derivatives import compare_derivatives
from ..inference.make_result import make_result
from ..inference.result import Result
from ..inference.sandwich import KINDS
from ..kernels.backend import check_backend
from ..likelihood.custom import CustomLikelihood
from ..likelihood.custom_data import read_array, with_data
from ..likelihood.custom_parameters import Parameters
from ..optimize.objective import Steps
from ..optimize.solvers import TOL
from ..report.tables import Table
from .custom_peaks import CustomPeaks, climb_twice
from .starts import ManyStarts


@with_options
class CustomModel(Estimator):
    """A likelihood of your own, from a function that gives each row's ℓ.

    It gets the solvers, standard errors, tests and plots of a built-in model.
    Derivatives that you leave out are found automatically.

    Parameters
    ----------
    row_loglik : callable
        Takes the data as arrays and the parameters by name, and returns ℓ for each
        row. It must be smooth in the parameters, and finite at the start.
    start : dict
        Each parameter's name, and the number or array to climb from. A dict or a
        Series in place of an array names its entries.
    fixed : dict, optional
        Values to hold, and not estimate, such as {"shape": 1} or {"beta[0]": 0}.
    derivatives : {"auto", "exact", "differences"}, default="auto"
        "auto" is exact where the function can be followed, and otherwise takes finite
        differences. "exact" raises an error instead, which names the operation.
    n_starts : int, default=1
        How many starts to climb from: yours, and others around it. The highest peak
        is kept.
    score, hessian : callable, optional
        The derivatives, with the arguments of `row_loglik`. They return a term for
        each row, of shapes (n, k) and (n, k, k), or, with no weights, the sum.
    simulate : callable, optional
        Draws data, for `sample`. It takes a NumPy generator, then n (or the data
        before the response), then the parameters by name.
    name : str, default="Custom likelihood"
        The summary's title.
    cov : str, default="hessian"
        Where the standard errors come from: "hessian" (the observed information),
        "opg", a sandwich ("HC0" or "HC1") or "cluster".
    backend : str, default="auto"
        Your function has no kernel, so it runs on NumPy.
    {shared options}

    Attributes
    ----------
    params_ : dict
        The estimates, in the form of `start`, with any fixed values.
    peaks_ : list
        The peaks found, highest first, each with `loglik`, `params` and `n_starts`.
    result_ : Result
        The estimates with their standard errors, tests and intervals.

    Examples
    --------
    >>> import numpy as np
    >>> from scratchmle import CustomModel
    >>> def row_loglik(x, rate):
    ...     return np.log(rate) - rate * x
    >>> model = CustomModel(row_loglik, {"rate": 1.0}, bounds={"rate": (0, None)})
    >>> result = model.fit([1, 2, 4, 9]).result_
    >>> result.params.round(3), result.se.round(3)  # 1/mean, and rate/√n
    (array([0.25]), array([0.125]))
    """

    row_loglik: Callable[..., ArrayLike] | None = field(default=None, kw_only=False)
    start: Mapping[str, ArrayLike] | None = field(default=None, kw_only=False)
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None
    fixed: Mapping[str, ArrayLike] | None = None
    derivatives: str = "auto"
    n_starts: int = 1
    score: Callable[..., ArrayLike] | None = None
    hessian: Callable[..., ArrayLike] | None = None
    simulate: Callable[..., ArrayLike] | None = None
    name: str = "Custom likelihood"
    cov: str = "hessian"
    weighting: str | None = None
    solver: str | Steps = "newton"
    learning_rate: float | None = None
    batch_size: int | None = None
    seed: Seed = 0
    line_search: bool = True
    tol: float = TOL
    max_iter: int | None = None
    n_steps: int | None = None
    verbose: bool = False
    backend: str = "auto"

    covariance_kinds = KINDS
    peaks = CustomPeaks()

    if TYPE_CHECKING:  # what `fit` provides
        result_: Result = field(init=False)

    @np.errstate(all="ignore")  # the optimiser may try values at which ℓ is NaN
    def fit(
        self,
        *data: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        **named: ArrayLike,
    ) -> Self:
        """Climb from `start` to a maximum of ℓ, and return the model.

        Parameters
        ----------
        *data : array-like
            The data arguments of `row_loglik`, in order. Put the response last.
        sample_weight, groups : array-like of shape (n_rows,), optional
            How many times each row counts; and its cluster, for cov="cluster".
        **named : array-like
            Any data arguments of `row_loglik` that you give by name.
        """
        likelihood = CustomLikelihood(self, data, named, sample_weight, groups)
        check_backend(self.backend)
        _check_start(self, likelihood)
        starts = ManyStarts(_search_for(self), self.n_starts)
        optimum = find_optimum(likelihood, self, search=starts.search)
        notes = likelihood.details(likelihood.to_user(optimum.phi))["notes"]
        result = make_result(optimum, self, notes=(*notes, *starts.notes()))
        self.store(likelihood, result)
        self.peaks_ = starts.peaks(likelihood.parameters.by_name)
        return self

    def summary(self, level: float = 0.95) -> Table:
        """The estimates with their errors, tests and intervals, as a table.

        Parameters
        ----------
        level : float, default=0.95
            The confidence level, between 0 and 1.

        Returns
        -------
        Table
            It prints as text, and has `to_html`, `to_markdown` and `to_latex`.
        """
        return self.result_.summary(level)

    def likelihood(
        self,
        *data: ArrayLike,
        sample_weight: ArrayLike | None = None,
        **named: ArrayLike,
    ) -> CustomLikelihood:
        """ℓ for this data. It needs no fit.

        Parameters
        ----------
        *data, sample_weight, **named : array-like
            As for `fit`.

        Returns
        -------
        CustomLikelihood
            It has `value`, `score` and `hessian`, each a function of the parameters.
        """
        labels = vars(self).get("_labels")
        return CustomLikelihood(
            self.as_fitted(), data, named, sample_weight, None, labels
        )

    def sample(
        self,
        *given: ArrayLike,
        seed: Seed = None,
        params: Params | None = None,
        **named: ArrayLike,
    ) -> Vector:
        """Draw simulated data, by calling `simulate`.

        Parameters
        ----------
        *given : int or array-like
            The sample size n or, in a regression, the data before the response.
        seed : int or numpy.random.Generator, optional
            Give one to repeat the same draws.
        params : dict or array-like, optional
            The parameters to draw from. By default, the fit's.
        **named : array-like
            Any data arguments of `simulate` that you give by name.

        Returns
        -------
        ndarray
            What `simulate` drew.
        """
        if self.simulate is None:
            raise InputError(
                "To draw from a custom model, give it a function such as "
                "simulate=lambda rng, n, rate: rng.exponential(1 / rate, n)."
            )
        parameters = self._parameters()
        theta = read_params(self._flat(params), parameters.names, "params")
        for (name, allowed), value in zip(
            parameters.ranges.items(), theta, strict=True
        ):
            allowed.check(name, float(value))
        given = tuple(
            values if np.ndim(values) == 0 else read_array(values, "X").values
            for values in given
        )
        data = (np.random.default_rng(seed), *given)
        call = with_data(self.simulate, "simulate", parameters.values, data, named)
        return np.asarray(call(self.simulate, parameters.by_name(theta)))

    def as_truth(self, params: Params | None) -> tuple[Self, Params]:
        """The model to refit in a simulation, and the parameters to draw from.

        Parameters
        ----------
        params : dict, array-like or None
            The true parameters. None stands for the fit's.

        Returns
        -------
        model : CustomModel
        params : dict or array-like
        """
        return self.as_fitted(), self._flat(params)

    def _flat(self, params: Any) -> Params:
        """Parameters that are given like `start`, as one vector; by default, the fit's."""
        if params is None and not self.__sklearn_is_fitted__():
            raise InputError("Give params, or fit the model first.")
        if params is None:
            return self.result_.params
        return self._parameters().flat(params)

    def _parameters(self) -> Parameters:
        return Parameters(
            self.start, self.bounds, self.fixed, vars(self).get("_labels")
        )


def _check_start(model: CustomModel, likelihood: CustomLikelihood) -> None:
    check_count("n_starts", model.n_starts)
    if model.n_starts > 1 and model.n_steps is not None:
        raise InputError(
            "n_steps watches one climb. Leave it out, or leave out n_starts."
        )
    likelihood.check_start()
    start = likelihood.parameters.start
    inside = all(
        r.lower < v < r.upper for r, v in zip(likelihood.ranges, start, strict=True)
    )
    # A wrong Hessian would still climb, and then give wrong standard errors.
    if (model.score or model.hessian) and inside:
        check = compare_derivatives(likelihood, start)
        if not check.ok:
            raise InputError(f"{check} Correct it, or leave it out.")


def _search_for(model: CustomModel) -> Search:
    if model.n_steps is not None:  # the user is watching this one climb
        return climb
    is_newton = model.solver == "newton" and model.line_search
    return partial(climb_twice, insist=is_newton and model.max_iter is None)
