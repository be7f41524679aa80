"""Exercise 8. Standard errors, the sandwich and a likelihood-ratio test

Read first: 08_strike_durations.py, 09_wrong_model.py
"""

import numpy as np
from ex03_logistic import loglik, sigmoid
from ex06_hessian import hessian
from ex07_newton import fit_logistic
from scipy.stats import chi2

import scratchmle as mle
from scratchmle.course.real_data import compare, tumours


def standard_errors(H):
    """The standard errors, with shape (k,), from the Hessian at the maximum.

    A sharp peak is a precise estimate:

        Cov(β̂) = (−H)⁻¹        seⱼ = √Covⱼⱼ
    """
    raise NotImplementedError  # your code goes here


def sandwich(beta, X, y):
    """A covariance for logistic regression that holds even if the model is wrong.

    It has shape (k, k). With sᵢ = (yᵢ − pᵢ)xᵢ, the score of row i alone,

        Cov(β̂) = bread · meat · bread,   bread = (−H)⁻¹,   meat = Σ sᵢsᵢᵀ
    """
    raise NotImplementedError  # your code goes here


def lr_test(loglik_small, loglik_large, df):
    """The pair (statistic, p-value), for a large model with df more parameters.

    If the small model is true, then in a large sample

        statistic = 2(ℓ_large − ℓ_small) ~ χ²(df)

    and the p-value is the chance of a larger one. `chi2`, imported above, has the
    distribution. Keep a p-value as small as 1e-100 from becoming 0.
    """
    raise NotImplementedError  # your code goes here


# Given: your code on real data. `scratchmle check 8` runs it once the rest passes.
def on_real_data():
    X, y = tumours(standardised=False)
    beta, without = fit_logistic(X, y), fit_logistic(X[:, :2], y)
    se = standard_errors(hessian(beta, X, y))
    robust_se = np.sqrt(np.diag(sandwich(beta, X, y)))
    statistic, pvalue = lr_test(loglik(without, X[:, :2], y), loglik(beta, X, y), 1)

    large = mle.LogisticRegression().fit(X[:, 1:], y)
    small = mle.LogisticRegression().fit(X[:, 1:2], y)
    robust = mle.LogisticRegression(cov="HC0").fit(X[:, 1:], y)
    test = mle.lr_test(small, large)
    compare(
        "Once we know a tumour's radius, does its texture matter?",
        ("slope of texture", beta[2], large.result_.params[2]),
        ("standard error", se[2], large.result_.se[2]),
        ("by the sandwich", robust_se[2], robust.result_.se[2]),
        ("likelihood-ratio statistic", statistic, test.statistic),
        ("p-value", pvalue, test.pvalue),
    )


if __name__ == "__main__":
    on_real_data()
