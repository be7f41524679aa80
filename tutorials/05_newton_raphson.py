# %% [markdown]
# # 5. Newton-Raphson
#
# **How few steps can it take to find the most likely model, and what can go wrong?**
#
# Lesson 4 climbed to the chance that a tumour is malignant, given the radius of its cell
# nuclei. Gradient ascent needed a well-chosen rate, and many steps. We now climb the
# same hill with no rate at all.

# %%
import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle

tumours = course.load("breast_cancer")
radius = tumours[["mean_radius"]]
radius = (radius - radius.mean()) / radius.std()
X = np.column_stack([np.ones(len(radius)), radius])
y = tumours["malignant"].to_numpy()

# %% [markdown]
# ## Jump to the top of a parabola
#
# The gradient g says which way is up. The Hessian H, the matrix of second derivatives,
# says how soon the slope runs out. Together they give the parabola that best fits ℓ here:
#
#     ℓ(β + s) ≈ ℓ(β) + gᵀs + ½sᵀHs
#
# Its top is where its own gradient, g + Hs, is zero. Jump there, and repeat:
#
#     β ← β − H⁻¹g
#
# In logistic regression g = Xᵀ(y − p). The sigmoid's derivative is p(1 − p), so
#
#     H = −Xᵀ diag(p(1 − p)) X


# %%
def loglik(beta):
    eta = X @ beta
    return np.sum(y * eta - np.logaddexp(0, eta))


def derivatives(beta):
    p = np.exp(-np.logaddexp(0, -X @ beta))  # the sigmoid, safe from overflow
    return X.T @ (y - p), -(X.T * (p * (1 - p))) @ X  # g, H


def newton_step(beta):
    g, H = derivatives(beta)
    return -np.linalg.solve(H, g)  # solving is quicker and more accurate than inverting


path = [np.zeros(2)]
for _ in range(7):
    path.append(path[-1] + newton_step(path[-1]))

print("The library's steps, which are the same as ours:")
model = mle.LogisticRegression(verbose=True).fit(radius, y)
assert np.allclose(path, model.result_.trace.params)

# %% [markdown]
# ## The number of right digits doubles
#
# Let e be the error, β minus the maximum. The gradient is zero at the maximum, so by
# Taylor's theorem g = He + terms of size e². The step −H⁻¹g therefore cancels e, and
# leaves only those terms:
#
#     new error ≈ C · error²
#
# This is *quadratic* convergence. Gradient ascent only multiplies the error by a fixed
# factor, which is *linear* convergence. Watch the last column settle on C.

# %%
maximum = path[-1] + newton_step(path[-1])  # one more step leaves only rounding
errors = np.linalg.norm(path - maximum, axis=1)
ratios = errors[1:] / errors[:-1] ** 2
print("\n step     error   error / previous error^2")
for step, ratio in enumerate(ratios, 1):
    print(f"{step:5} {errors[step]:9.1e} {ratio:10.2f}")
assert np.isclose(ratios[-2], ratios[-3], rtol=0.05)

fixed = mle.LogisticRegression(solver="gradient", learning_rate=0.02).fit(radius, y)
print(f"\nNewton-Raphson took {model.n_iter_} steps; gradient ascent, {fixed.n_iter_}.")
mle.plot.convergence({"gradient ascent, rate 0.02": fixed, "Newton-Raphson": model})
course.show("05_convergence")

# %% [markdown]
# ## Far from the top, the parabola lies
#
# That argument needs a small error. Start instead from a slope of 8, about twice the
# right one. The model is then so sure of most tumours that their p(1 − p) is almost
# zero. So H is small, the parabola is wide, and its top is far past the true one.

# %%
start = np.array([0.0, 8.0])
assert round(start[1] / maximum[1]) == 2

print("\nFrom a bad start:\n step  log-likelihood        slope")
beta = start
for step in range(4):
    print(f"{step:5} {loglik(beta):15.1f} {beta[1]:12.1f}")
    beta = beta + newton_step(beta)

try:
    mle.LogisticRegression(start=start, line_search=False).fit(radius, y)
except mle.ConvergenceError as error:
    print(f"\nThe library, with line_search=False, says:\n  {error}")
    runaway = error.trace
assert (np.diff(runaway.loglik) < 0).all()  # every step went downhill

# %% [markdown]
# ## The cure: look before you leap
#
# The direction was fine. Where ℓ curves down, the step s = −H⁻¹g sets off uphill, because
# gᵀs = −gᵀH⁻¹g > 0. Only its length was wrong. So halve it until ℓ really rises. This is
# a backtracking *line search*. Near the top the whole step passes, and we keep the
# quadratic convergence.


# %%
def safe_step(beta):
    step = newton_step(beta)
    while loglik(beta + step) < loglik(beta):
        step = step / 2
    return step


safe = mle.LogisticRegression(start=start).fit(radius, y)  # it searches by default
beta = start
for theirs in safe.result_.trace.params[1:]:
    beta = beta + safe_step(beta)
    assert np.allclose(beta, theirs)
assert np.allclose(beta, maximum)
print(f"\nWith a line search, the same start reaches the top in {safe.n_iter_} steps.")

# Walk along the first step, and compare ℓ with the parabola that stood in for it.
(g, H), s = derivatives(start), newton_step(start)
shares = np.linspace(-0.2, 1.2, 141)
parabola = loglik(start) + shares * (g @ s) + shares**2 * (s @ H @ s) / 2
kept = safe_step(start)[1] / s[1]

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4.4), layout="constrained")
mle.plot.axes(left)
left.plot(shares, [loglik(start + t * s) for t in shares], label="log-likelihood")
left.plot(shares, parabola, "--", label="Newton's parabola")
for t, name in [(0, "start"), (kept, "shortened"), (1, "whole step")]:
    spot = t, loglik(start + t * s)
    left.plot(*spot, "ko")
    left.annotate(name, spot, (0, -16), textcoords="offset points", ha="right")
left.set(xlabel="share of the first step", ylabel="log-likelihood")
left.legend(loc="lower left")
fits = {"line search": safe, "whole steps": runaway}
mle.plot.paths(fits, radius, y, limits=[(-4, 4), (-5.5, 11)], ax=right)
course.show("05_line_search")

# %% [markdown]
# ## Read next
#
# `scratchmle/optimize/newton_raphson.py`, which also copes with an ℓ that curves up.
# Beside it, `line_search.py` asks for a little more than any rise, and `stopping.py`
# explains the "distance" in the first table.
#
# ## Exercises
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Standard errors for free.** At the maximum, the inverse of −H estimates the
#    covariance of β. Compute the standard errors `se`.
#
#        assert np.allclose(se, model.result_.se)
#
# 2. **Units do not matter.** Run the library from zero on the raw
#    `tumours[["mean_radius"]]`, and call the fit `raw`. Gradient ascent stalled on raw
#    columns. Why does Newton-Raphson climb through the very same heights?
#
#        assert np.allclose(raw.result_.trace.loglik, model.result_.trace.loglik)
#
# 3. **Which starts are safe?** Write `converges(start)`, which says whether whole steps
#    reach the top. Try it on a grid of starts, and draw the safe ones.
#
#        assert converges([0, 7]) and not converges([0, 8]) and not converges([3, 0])
