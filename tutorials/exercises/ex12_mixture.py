"""Exercise 12. EM for a mixture of normals

Read first: 10b_mixtures_and_em.py

Each of the n values in x came from one of K normal components, and nobody wrote down
which. If we knew, the fit would be exercise 2, K times over. So EM shares each value out
among the components (the E step), fits them to their shares (the M step), and repeats.

`weights`, `means` and `sds` each have shape (K,), and the weights π add up to 1.
"""

import numpy as np
from ex02_normal import normal_logpdf

import scratchmle as mle
from scratchmle.course.real_data import compare, load


def log_joint(x, weights, means, sds):
    """The log of the density that value i arises, and from component k. Shape (n, K).

    With f the normal density,

        aᵢₖ = log πₖ + log f(xᵢ; μₖ, σₖ)
    """
    raise NotImplementedError  # your code goes here


def mixture_loglik(x, weights, means, sds):
    """The log-likelihood, one number: ℓ = Σᵢ log Σₖ exp(aᵢₖ).

    It must stay finite for a value far from every component, where exp(aᵢₖ) is 0.
    """
    raise NotImplementedError  # your code goes here


def e_step(x, weights, means, sds):
    """The responsibilities, with shape (n, K): each component's share of each value.

    By Bayes' rule, rᵢₖ = exp(aᵢₖ) / Σⱼ exp(aᵢⱼ). This too must survive a far value.
    """
    raise NotImplementedError  # your code goes here


def m_step(x, r):
    """The (weights, means, sds) that are most likely, given the responsibilities r.

    With nₖ = Σᵢ rᵢₖ, the number of values that component k has in all,

        πₖ = nₖ/n        μₖ = Σᵢ rᵢₖxᵢ / nₖ        σₖ² = Σᵢ rᵢₖ(xᵢ − μₖ)² / nₖ
    """
    raise NotImplementedError  # your code goes here


def em(x, weights, means, sds, n_steps):
    """The (weights, means, sds) after `n_steps` rounds of an E step and an M step."""
    raise NotImplementedError  # your code goes here


# Given: your code on real data. `scratchmle check 12` runs it once the rest passes.
def on_real_data():
    wait = load("faithful")["waiting"]
    start = np.array([0.5, 0.5]), np.array([50.0, 90.0]), np.array([10.0, 10.0])
    weights, means, sds = em(wait, *start, 60)

    library = mle.distributions.GaussianMixture(2).fit(wait)
    library_sds = np.sqrt(np.ravel(library.covariances_))
    loglik = mixture_loglik(wait, weights, means, sds)
    compare(
        "How many minutes pass between eruptions of Old Faithful?",
        (["share of short waits", "share of long waits"], weights, library.weights_),
        (["mean, short", "mean, long"], means, library.means_),
        (["sd, short", "sd, long"], sds, library_sds),
        ("log-likelihood", loglik, library.result_.loglik),
    )


if __name__ == "__main__":
    on_real_data()
