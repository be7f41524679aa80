"""Exercise 2. A normal's likelihood

Read first: 01_likelihood.py
"""

import numpy as np
from ex01_coin import grid_search

import scratchmle as mle
from scratchmle.course.real_data import compare, load


def normal_logpdf(x, mu, sigma):
    """The log of the normal density at each value in the array x.

        log f(x) = −½ log 2π − log σ − ½z²,   z = (x − μ)/σ

    It must stay finite for a value thousands of standard deviations from μ.
    """
    raise NotImplementedError  # your code goes here


def normal_loglik(mu, sigma, x):
    """The log-likelihood of the sample x, one number: ℓ(μ, σ) = Σ log f(xᵢ)."""
    raise NotImplementedError  # your code goes here


def normal_mle(x):
    """The pair (mu, sigma) at which ℓ is highest.

    Setting both derivatives of ℓ to zero gives

        μ̂ = Σxᵢ/n        σ̂² = Σ(xᵢ − μ̂)²/n
    """
    raise NotImplementedError  # your code goes here


# Given: your code on real data. `scratchmle check 2` runs it once the rest passes.
def on_real_data():
    width = load("iris")["sepal_width"]
    mu, sigma = normal_mle(width)
    grid = np.linspace(0.001, 1, 1000)
    searched = grid_search(lambda s: normal_loglik(mu, s, width), grid)

    library = mle.distributions.Normal().fit(width).result_
    compare(
        "How wide are the sepals of 150 irises, in cm?",
        ("mu", mu, library.params[0]),
        ("sigma", sigma, library.params[1]),
        ("sigma, on a grid of thousandths", searched, library.params[1]),
        ("log-likelihood", normal_loglik(mu, sigma, width), library.loglik),
    )


if __name__ == "__main__":
    on_real_data()
