"""Families of distributions. A parameter that is given is held fixed; `fit` finds the rest."""

from .bernoulli import Bernoulli, Binomial
from .beta import Beta
from .burr import BurrXII
from .capture_recapture import capture_recapture
from .gamma import Gamma
from .gaussian_mixture import GaussianMixture
from .multivariate_normal import MultivariateNormal
from .negative_binomial import NegativeBinomial
from .noncentral_chi_square import NoncentralChiSquare
from .normal import LogNormal, Normal
from .pareto import Pareto
from .poisson import Poisson, ZeroInflatedPoisson
from .student_t import StudentT
from .uniform import Uniform
from .weibull import Exponential, Weibull

__all__ = [
    "Bernoulli",
    "Beta",
    "Binomial",
    "BurrXII",
    "Exponential",
    "Gamma",
    "GaussianMixture",
    "LogNormal",
    "MultivariateNormal",
    "NegativeBinomial",
    "NoncentralChiSquare",
    "Normal",
    "Pareto",
    "Poisson",
    "StudentT",
    "Uniform",
    "Weibull",
    "ZeroInflatedPoisson",
    "capture_recapture",
]
