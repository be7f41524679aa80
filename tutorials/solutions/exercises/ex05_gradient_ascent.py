"""Exercise 5. Gradient ascent, and when to stop

Read first: 04_logistic_regression.py
"""

import numpy as np
from ex03_logistic import loglik
from ex04_score import score

import scratchmle as mle
from scratchmle.course.real_data import compare, tumours


def gradient_ascent(gradient, start, rate, tol, max_steps):
    """Climb from `start`. Return the pair (beta, the number of steps taken).

    `gradient` is a function of β. Before each step, find g = gradient(β), and stop if
    the ground is flat in every direction, or if you have taken `max_steps` steps:

        stop if   max |gⱼ| ≤ tol
        or else   β ← β + rate · g

    So a start that is already at the top takes 0 steps.
    """
    beta = start
    for n_steps in range(max_steps):
        g = gradient(beta)
        if np.max(np.abs(g)) <= tol:
            return beta, n_steps
        beta = beta + rate * g
    return beta, max_steps


# Given: your code on real data. `scratchmle check 5` runs it once the rest passes.
def on_real_data():
    X, y = tumours()
    beta, n_steps = gradient_ascent(
        lambda beta: np.asarray(score(beta, X, y)), np.zeros(3), 0.01, 1e-6, 5000
    )

    library = mle.LogisticRegression().fit(X[:, 1:], y).result_
    compare(
        f"Which tumours are malignant? Your climb stopped after {n_steps} steps.",
        (["intercept", "radius", "texture"], beta, library.params),
        ("log-likelihood", loglik(beta, X, y), library.loglik),
    )


if __name__ == "__main__":
    on_real_data()
