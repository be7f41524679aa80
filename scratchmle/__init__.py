"""Maximum likelihood from scratch: readable NumPy beside fast Cython kernels."""

from . import distributions, optimize, plot
from .base.errors import (
    BoundaryWarning,
    CollinearityError,
    ConvergenceError,
    FitError,
    InputError,
    MissingReplicatesWarning,
    NoMaximumError,
    NotFittedError,
    SeparationError,
    SlowBackendWarning,
)
from .base.pickles import VERSION
from .distributions import capture_recapture
from .inference.anova import anova
from .inference.bootstrap import bootstrap
from .inference.comparison import compare
from .inference.delta import delta_method
from .inference.derivatives import check_derivatives
from .inference.hypotheses import lr_test, score_test, wald_test
from .inference.profile import profile_interval
from .inference.result import Result
from .inference.side_by_side import side_by_side
from .inference.simulation import sampling_distribution
from .models.adaboost import AdaBoostClassifier
from .models.binomial import BinomialRegression
from .models.custom import CustomModel
from .models.gamma import GammaRegression
from .models.gaussian_classifier import GaussianClassifier
from .models.linear import LinearRegression
from .models.logistic import LogisticRegression
from .models.lognormal import LogNormalRegression
from .models.naive_bayes import MultinomialNaiveBayes
from .models.negative_binomial import NegativeBinomialRegression
from .models.ordinal import OrdinalRegression
from .models.poisson import PoissonRegression
from .models.probit import ProbitRegression
from .models.ridge import RidgeRegression
from .models.tobit import TobitRegression
from .models.weibull import WeibullRegression
from .models.zero_inflated import ZeroInflatedPoissonRegression
from .profiling import profile
from .raster.accuracy import accuracy_report

__all__ = [
    "AdaBoostClassifier",
    "BinomialRegression",
    "BoundaryWarning",
    "CollinearityError",
    "ConvergenceError",
    "CustomModel",
    "FitError",
    "GammaRegression",
    "GaussianClassifier",
    "InputError",
    "LinearRegression",
    "LogNormalRegression",
    "LogisticRegression",
    "MissingReplicatesWarning",
    "MultinomialNaiveBayes",
    "NegativeBinomialRegression",
    "NoMaximumError",
    "NotFittedError",
    "OrdinalRegression",
    "PoissonRegression",
    "ProbitRegression",
    "Result",
    "RidgeRegression",
    "SeparationError",
    "SlowBackendWarning",
    "TobitRegression",
    "WeibullRegression",
    "ZeroInflatedPoissonRegression",
    "accuracy_report",
    "anova",
    "bootstrap",
    "capture_recapture",
    "check_derivatives",
    "compare",
    "delta_method",
    "distributions",
    "lr_test",
    "optimize",
    "plot",
    "profile",
    "profile_interval",
    "sampling_distribution",
    "score_test",
    "side_by_side",
    "wald_test",
]


__version__ = VERSION
