"""Exercise 4. The score

Read first: 04_logistic_regression.py

A grid needs thousands of guesses for two parameters. The gradient of ℓ, which
statisticians call the score, says which way is up.
"""

import numpy as np
from ex03_logistic import loglik, sigmoid

import scratchmle as mle
from scratchmle.course.real_data import compare, tumours


def score(beta, X, y):
    """The gradient of your `loglik` in β, with shape (k,).

    A row's term has slope y − p in η, so by the chain rule

        ∇ℓ(β) = Σ (yᵢ − pᵢ)xᵢ = Xᵀ(y − p),   p = sigmoid(Xβ)
    """
    raise NotImplementedError  # your code goes here


def numeric_gradient(f, beta, h):
    """The gradient of any function f, with shape (k,), to check your calculus with.

    Move one entry of β at a time. With eⱼ all zeros but for a 1 in place j,

        ∂f/∂βⱼ ≈ (f(β + h·eⱼ) − f(β − h·eⱼ)) / 2h
    """
    raise NotImplementedError  # your code goes here


# Given: your code on real data. `scratchmle check 4` runs it once the rest passes.
def on_real_data():
    X, y = tumours()
    start = np.zeros(3)
    numeric = numeric_gradient(lambda beta: loglik(beta, X, y), start, 1e-5)
    print("At zero, your score is", np.round(score(start, X, y), 4))
    print("and your differences, ", np.round(numeric, 4))

    beta = start
    for _ in range(500):
        beta = beta + 0.01 * np.asarray(score(beta, X, y))

    library = mle.LogisticRegression().fit(X[:, 1:], y).result_
    compare(
        "Which tumours are malignant? After 500 small steps along your score:",
        (["intercept", "radius", "texture"], beta, library.params),
    )


if __name__ == "__main__":
    on_real_data()
