"""Exercise 9. Least squares, and ridge as a MAP estimate

Read first: 03_linear_and_ridge.py

Now y is any number: y ~ Normal(xᵀβ, σ²). The first column of X is always the ones, so
β₀ is the intercept, and the other entries are the slopes.
"""

import numpy as np
from ex02_normal import normal_loglik
from ex06_hessian import newton_step

import scratchmle as mle
from scratchmle.course.real_data import compare, load


def least_squares(X, y):
    """The most likely β, with shape (k,), which solves XᵀXβ = Xᵀy.

    ℓ is exactly a parabola here. With σ = 1, its gradient at β = 0 is Xᵀy and its
    Hessian is −XᵀX, so one `newton_step` lands on the top.
    """
    raise NotImplementedError  # your code goes here


def log_posterior(beta, X, y, sigma, tau):
    """ℓ plus the log of a Normal(0, τ²) prior on each slope, one number.

        Σᵢ log f(yᵢ − xᵢᵀβ; 0, σ) + Σⱼ log f(βⱼ; 0, τ),   j = 1, …, k − 1

    Both sums are your `normal_loglik`, constants and all. The intercept has no prior.
    """
    raise NotImplementedError  # your code goes here


def ridge(X, y, alpha):
    """The β at the top of that posterior, with shape (k,), where α = σ²/τ². It solves

        (XᵀX + αP)β = Xᵀy

    where P is the identity matrix but for P₀₀ = 0.
    """
    raise NotImplementedError  # your code goes here


# Given: your code on real data. `scratchmle check 9` runs it once the rest passes.
def on_real_data():
    houses = load("houses")[::20]  # with few sales, the prior matters
    names = ["bedrooms", "bathrooms", "stories"]
    X = np.column_stack([np.ones(len(houses)), *(houses[name] for name in names)])
    y = houses["price"] / 1000
    sigma, tau = 20, 5
    alpha = sigma**2 / tau**2
    line, shrunk = least_squares(X, y), ridge(X, y, alpha)

    compare(
        f"What is a room worth, in thousands of dollars? Least squares on {len(y)} sales:",
        (names, line[1:], mle.LinearRegression().fit(X[:, 1:], y).coef_),
    )
    compare(
        f"Ridge, with alpha = {alpha:g}:",
        (names, shrunk[1:], mle.RidgeRegression(alpha).fit(X[:, 1:], y).coef_),
    )
    before, after = (log_posterior(beta, X, y, sigma, tau) for beta in (line, shrunk))
    print(f"Shrinking raised your log-posterior from {before:.2f} to {after:.2f}.")


if __name__ == "__main__":
    on_real_data()
