# %% [markdown]
# # 11. When there is no maximum
#
# **How much does one warning sign raise the odds that a tumour is of a high grade?**
#
# We have 79 patients with endometrial cancer. We know whether the tumour is of a high
# grade (`hg`), whether it has grown new blood vessels (`nv`), and two measurements, `pi`
# and `eh`. It looks like a routine job for logistic regression.
#
# So far every likelihood has been a hill with a top. This lesson meets the three ways in
# which that fails: a slope that rises for ever, a level ridge, and a top beyond a fence.

# %%
import warnings

import course
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import expit

import scratchmle as mle

patients = course.load("endometrial")
table, y = patients[["nv", "pi", "eh"]], patients["hg"].to_numpy()
assert len(y) == 79 and list(y[table["nv"] == 1]) == [1] * 13

X = np.column_stack([np.ones(len(y)), table])
beta = np.zeros(4)
print("Newton-Raphson:\n step  log-likelihood  slope of nv  its standard error")
for step in range(26):
    p = expit(X @ beta)
    information = X.T @ ((p * (1 - p))[:, None] * X)
    if step % 5 == 0:
        loglik = np.sum(y * (X @ beta) - np.logaddexp(0, X @ beta))
        error = np.sqrt(np.linalg.inv(information)[1, 1])
        print(f"{step:5} {loglik:15.6f} {beta[1]:12.2f} {error:19,.1f}")
    move = np.linalg.solve(information, X.T @ (y - p))
    beta = beta + move
assert np.isclose(move[1], 1, atol=0.01)

# %% [markdown]
# ## Separation: a slope that rises for ever
#
# The log-likelihood has settled, so a program that watched only ℓ would report success.
# But the slope still grows by 1 with every step. The "estimate" would only record when we
# lost patience.
#
# The reason is in the data: all 13 patients with new vessels have a high grade. So the
# score for that slope is
#
#     ∂ℓ/∂β_nv = Σ (y − p)·nv = Σ (1 − p) over those 13
#
# which is positive at every β. Whatever slope we try, a larger one is better. The library
# notices, and says so:

# %%
print(f"\n{pd.crosstab(patients['nv'], patients['hg'])}\n")
try:
    mle.LogisticRegression().fit(table, y)
except mle.SeparationError as error:
    print(f"SeparationError: {error}")
    blamed = error.columns
assert blamed == ["nv"]

# %% [markdown]
# To drop `nv` would be to throw away a predictor for being too good. The data does say
# that its effect is large; it only cannot say how large. A prior can. Firth's method adds
# ½ log det I(β) to ℓ, where I = Xᵀ diag(p(1 − p)) X is the information. As a slope runs
# away, some p(1 − p) go to zero, and so the penalty goes to −∞. The score becomes
#
#     Xᵀ(y − p + h(½ − p))        with the leverages hᵢ = pᵢ(1 − pᵢ)·xᵢᵀI⁻¹xᵢ
#
# It is as if each patient were joined by h/2 of a patient with each outcome, so that no
# group is ever unanimous.

# %%
beta = np.zeros(4)
for _ in range(50):
    p = expit(X @ beta)
    inverse = np.linalg.inv(X.T @ ((p * (1 - p))[:, None] * X))
    h = p * (1 - p) * np.sum((X @ inverse) * X, axis=1)
    beta = beta + inverse @ X.T @ (y - p + h * (0.5 - p))

firth = mle.LogisticRegression(firth=True).fit(table, y)
assert np.allclose(beta, firth.result_.params)
low, high = np.exp(mle.profile_interval(firth, table, y, name="nv"))
print(f"\nBy Firth's method, new vessels multiply the odds by {np.exp(beta[1]):.0f}.")
print(f"The 95% profile interval runs from {low:.1f} to {high:,.0f}.")
assert low > 1 and firth.result_.conf_int()[1, 0] < 0


def best_loglik(slope):
    """The top of ℓ over the other coefficients, with the slope of nv held."""
    others, gamma = X[:, [0, 2, 3]], np.zeros(3)
    for _ in range(20):
        eta = slope * X[:, 1] + others @ gamma
        p = expit(eta)
        gamma += np.linalg.solve(others.T * p * (1 - p) @ others, others.T @ (y - p))
    return np.sum(y * eta - np.logaddexp(0, eta))


_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
slopes = np.linspace(-0.5, 10, 60)
mle.plot.axes(left).plot(slopes, [best_loglik(slope) for slope in slopes], linewidth=2)
left.axhline(loglik, color="grey", linestyle=":", label="approached, but never reached")
left.set(xlabel="nv", ylabel="profile log-likelihood", title="no top")
left.legend(frameon=False, loc="lower right")
mle.plot.likelihood(firth, table, y, params="nv", limits=[(-0.5, 10)], ax=right)
height = right.get_lines()[-1].get_ydata()[0]  # of the bar, which we draw beneath
right.plot(np.log([low, high]), [height - 0.15] * 2, color=mle.plot.COLORS[2], lw=2.5)
right.text(2.5, height - 0.45, "95% profile interval", color=mle.plot.COLORS[2])
right.set_title("with Firth's penalty")
course.show("11_separation")

# %% [markdown]
# The new hill is lopsided. The upper bar, at ±1.96 standard errors, takes it for a parabola
# and reaches below zero. The profile interval follows its real shape, and is the one to
# report.
#
# ## Collinearity: a level ridge
#
# Do wages rise with age, or with experience? In a survey of 1985, nobody was asked about
# experience. It was worked out as age − education − 6, which holds in all rows but one.
# Leave that row out, and there is a direction v with Xv = 0. Then
#
#     X(β + tv) = Xβ        so        ℓ(β + tv) = ℓ(β) for every t
#
# There is a top, but it is a whole line. The singular value decomposition finds v.

# %%
workers = course.load("cps1985")
fits_rule = workers["experience"] == workers["age"] - workers["education"] - 6
assert np.sum(~fits_rule) == 1
years = workers.loc[fits_rule, ["education", "experience", "age"]]
log_wage = np.log(workers.loc[fits_rule, "wage"])

design = np.column_stack([np.ones(len(years)), years])
_, singular, directions = np.linalg.svd(design, full_matrices=False)
v = directions[-1] / directions[-1, 1]
assert singular[-1] < 1e-12 * singular[0] and np.allclose(v, [6, 1, 1, -1])
print(f"\nXv = 0 for v = {v.round(6)}: 6 + education + experience − age = 0.")

try:
    mle.LinearRegression().fit(years, log_wage)
except mle.CollinearityError as error:
    print(f"CollinearityError: {error}")
    blamed = error.columns
assert blamed == list(years)

without = {
    f"without {name}": mle.LinearRegression().fit(years.drop(columns=name), log_wage)
    for name in ("age", "experience")
}
print(f"\n{mle.side_by_side(without, digits=3)}")
one, other = (model.result_ for model in without.values())
assert np.isclose(one.loglik, other.loglik)

# %% [markdown]
# The two fits are equally likely and make the same predictions, yet education has two
# different slopes. They answer different questions: at a fixed age, one more year of
# school is also one less of work. Which column to drop is a choice of question, and no
# amount of data like this will make it for us.
#
# ## A boundary: the top is beyond a fence
#
# The negative binomial of lesson 7 has the variance μ + αμ², with α ≥ 0. At α = 0 it is the
# Poisson, and there the slope of ℓ is
#
#     ∂ℓ/∂α = ½ Σ ((y − μ)² − y)
#
# If the counts vary *less* than Poisson ones, this is negative, and the best α that is
# allowed is 0. The bedrooms of houses are like that: about half have exactly three.

# %%
houses = course.load("houses")
lot, bedrooms = houses[["lotsize"]], houses["bedrooms"]
assert 0.45 < np.mean(bedrooms == 3) < 0.6
poisson = mle.PoissonRegression().fit(lot, bedrooms)
slope_at_zero = np.sum((bedrooms - poisson.predict(lot)) ** 2 - bedrooms) / 2

with warnings.catch_warnings(record=True, action="always") as caught:
    edge = mle.NegativeBinomialRegression().fit(lot, bedrooms)
print(f"\n{caught[0].category.__name__}: {caught[0].message}")
print(f"At that maximum the slope of ℓ in α is {slope_at_zero:.1f}, and not 0.")

assert edge.result_.boundary == ["dispersion"]
assert np.isclose(edge.result_.loglik, poisson.result_.loglik)
score = edge.likelihood(lot, bedrooms).score(edge.result_.params)
assert np.isclose(score[-1], slope_at_zero)

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
experience, age = np.meshgrid(*[np.linspace(-0.01, 0.022, 30)] * 2)
# At each pair of slopes, least squares gives the intercept and education their best values.
rest = log_wage.to_numpy()[:, None] - design[:, 2:] @ [experience.ravel(), age.ravel()]
rss = np.linalg.lstsq(design[:, :2], rest)[1].reshape(age.shape)
drop = -one.n / 2 * np.log(rss / one.facts["rss"])  # ℓ, measured from the top
lines = mle.plot.axes(left).contour(
    experience, age, drop, [-30, -10, -2], colors="grey", linestyles="-", linewidths=0.8
)
left.clabel(lines, fontsize="small")
left.axline((one.params[2], 0), slope=-1, linewidth=2, label="all equally likely")
left.plot(one.params[2], 0, "ko", label="without age")
left.plot(0, other.params[2], "ks", label="without experience")
left.set(
    xlabel="slope of experience", ylabel="slope of age", title="ℓ has a level ridge"
)
left.legend(loc="upper right", fontsize="small")
mle.plot.likelihood(
    edge, lot, bedrooms, params="dispersion", limits=[(0, 0.02)], ax=right
)
right.axvspan(-0.005, 0, color="lightgrey")
right.text(0.1, 0.5, "not allowed", rotation=90, va="center", transform=right.transAxes)
right.set(title="a boundary", xlim=(-0.005, 0.02))
for ax in (left, right):
    ax.locator_params(nbins=5)
course.show("11_ridge_and_boundary")

# %% [markdown]
# This time a maximum exists, so the library returns it, with a warning. But a standard
# error describes a rounded top where the slope is zero, and so α does not get one.
#
# ## Read next
#
# `scratchmle/fitting/separation.py` tells a runaway slope from one that is merely
# steep. `firth.py` and `collinearity.py` stand beside it.
#
# ## Exercises
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **The prior decides.** In `course.load("iris")`, `petal_length` tells setosa from the
#    other species without a miss. Fit that with `alpha` = 1, 0.01 and 0.0001, and collect
#    the slopes in `found`. Draw the three curves. What does the data determine?
#
#        assert found[0] > found[1] > found[2] and found[2] < 3 * found[0]
#
# 2. **Firth by hand.** With `nv` as the only predictor, Firth's method adds ½ to each cell
#    of the two-by-two table above. Compute the log of that table's odds ratio, `by_hand`.
#
#        alone = mle.LogisticRegression(firth=True).fit(table[["nv"]], y)
#        assert np.isclose(by_hand, alone.result_.params[1])
#
# 3. **One row holds up the roof.** Put back the worker who breaks the rule, and fit `full`
#    with all three columns. It works! Look at its errors. Then double that one worker's
#    wage, and fit `doubled`. Explain the size of the change.
#
#        assert np.isclose(full.coef_[2] - doubled.coef_[2], np.log(2) / 4)
