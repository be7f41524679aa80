# %% [markdown]
# # 7. Probit, and too many zeros
#
# **Why do so many PhD students publish nothing?**
#
# We have 915 biochemists, and the articles (`art`) that each published in the last three
# years of the PhD. We know who is a woman (`fem`) or married (`mar`), their number of young
# children (`kid5`), the department's prestige (`phd`) and the mentor's articles (`ment`).
# We will ask first who publishes at all, and then whether the rest are a different kind
# of student or just unlucky.

# %%
import course
import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import nbinom, norm, poisson

import scratchmle as mle

students = course.load("biochemists")
table, articles = students.drop(columns="art"), students["art"].to_numpy()
published = articles > 0
assert len(students) == 915
print(
    f"{np.sum(~published)} students, or {np.mean(~published):.0%}, have no article.\n"
)

# %% [markdown]
# ## Probit: a hidden score and a threshold
#
# Suppose that each student has a hidden productivity, η = xᵀβ plus standard normal noise,
# and publishes if it is above zero. With Φ the normal distribution function and φ its
# density,
#
#     P(y = 1) = P(η + noise > 0) = Φ(η)        P(y = 0) = Φ(−η)
#
# Write s = +1 for y = 1 and −1 for y = 0, so that the outcome we saw had the probability
# Φ(m), with the *margin* m = sη. Then, as φ′(m) = −mφ(m),
#
#     ℓ = log Φ(m)        ℓ′ = sλ        ℓ″ = −λ(λ + m)        where λ = φ(m)/Φ(m)
#
# Only these three formulas are new. The chain rule and Newton's step are those of lesson 6.

# %%
X, sign = np.column_stack([np.ones(len(table)), table]), 2 * published - 1
beta = np.zeros(X.shape[1])
for _ in range(8):
    margin = sign * (X @ beta)
    ratio = np.exp(norm.logpdf(margin) - norm.logcdf(margin))  # λ, with no 0/0
    slope, curvature = sign * ratio, -ratio * (ratio + margin)
    hessian = X.T @ (curvature[:, None] * X)
    beta = beta - np.linalg.solve(hessian, X.T @ slope)  # β ← β − H⁻¹∇ℓ

probit = mle.ProbitRegression().fit(table, published)
assert np.allclose(beta, probit.result_.params)
logit = mle.LogisticRegression().fit(table, published)
print(mle.side_by_side({"probit": probit, "logistic": logit}, digits=3))

# %% [markdown]
# Logistic regression is the same story with logistic noise. That noise is wider, so its
# slopes are larger, but the two models say almost the same thing. A slope in units of
# unseen noise means little anyway. What we want is the change in *probability*,
# ∂Φ(η)/∂xⱼ = φ(η)βⱼ, averaged over the students: the *average marginal effect*.

# %%
effects = norm.pdf(X @ beta).mean() * beta[1:]
assert np.allclose(effects, probit.marginal_effects(table).estimate)
print(f"\n{'':6}{'probit':>8}{'logistic':>10}  (points of probability for each unit)")
for name, ours, other in zip(
    table, effects, logit.marginal_effects(table).estimate, strict=True
):
    print(f"{name:6}{100 * ours:8.1f}{100 * other:10.1f}")
    assert abs(ours - other) < 0.01

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
hidden = np.linspace(-3.5, 5, 400)
mle.plot.axes(left).axvline(0, color="grey", linewidth=1)
for ment in (0, 25):
    eta = beta @ np.r_[1, table.assign(ment=ment).mean()]
    label = f"ment = {ment}: Φ(η) = {norm.cdf(eta):.2f}"
    (curve,) = left.plot(hidden, norm.pdf(hidden - eta), label=label)
    shade = {"color": curve.get_color(), "alpha": 0.2}
    left.fill_between(hidden, norm.pdf(hidden - eta), where=hidden > 0, **shade)
left.set(xlabel="hidden productivity", ylabel="density", ylim=(0, 0.5))
left.set_title("those above zero publish")
left.legend(frameon=False)

grid = np.arange(61)
typical = table.mean().to_frame().T.loc[[0] * len(grid)].assign(ment=grid)
mle.plot.axes(right).plot(grid, probit.predict_proba(typical)[:, 1], label="probit")
right.plot(grid, logit.predict_proba(typical)[:, 1], "--", label="logistic")
right.set(xlabel="mentor's articles (ment)", ylabel="chance of publishing")
right.set_title("for a student who is otherwise average")
right.legend(frameon=False)
course.show("07_probit")

# %% [markdown]
# ## Too many zeros
#
# Yes or no throws away the difference between one article and ten. Poisson regression
# keeps it, and gives each student the chance e^−μ of a zero. Add those chances up, and we
# have the number of zeros that it expects.

# %%
counted = mle.PoissonRegression().fit(table, articles)
mu = counted.predict(table)
print(f"\nPoisson expects {np.exp(-mu).sum():.0f} zeros. We saw {np.sum(~published)}.")

# %% [markdown]
# One explanation is that there are two kinds of student. A share π never meant to
# publish, and the others have a Poisson count with mean μ = e^η. A zero can come from
# either kind, which gives the *zero-inflated* Poisson model:
#
#     P(0) = π + (1 − π)e^−μ        P(y) = (1 − π)·Poisson(y; μ) for y > 0
#
# We cannot see who is of which kind, but Bayes' rule gives the chance that a student is
# a sure zero: r = π/P(0) if y = 0, and r = 0 otherwise. Setting the derivatives of
# Σ log P(y) to zero gives two equations that are easy to read:
#
#     π = the mean of r        Xᵀ((1 − r)(y − μ)) = 0
#
# The second is Poisson regression, with each student counted as far as we believe them
# to be of the Poisson kind. As r depends on π and β, we go round until nothing moves.
# This is the EM algorithm, which lesson 10 explains.

# %%
beta, pi = counted.result_.params, 0.5
for _ in range(200):
    rate = np.exp(X @ beta)
    r = np.where(published, 0, pi / (pi + (1 - pi) * np.exp(-rate)))  # Bayes' rule
    pi = r.mean()
    information = X.T @ (((1 - r) * rate)[:, None] * X)
    beta = beta + np.linalg.solve(information, X.T @ ((1 - r) * (articles - rate)))

inflated = mle.ZeroInflatedPoissonRegression().fit(table, articles)
log_odds = np.log(pi / (1 - pi))  # the library's inflate_intercept
assert np.allclose([*beta, log_odds], inflated.result_.params)
print(f"If there are two kinds, then {pi:.1%} of the students are sure zeros.")

# %% [markdown]
# ## Two kinds, or every kind?
#
# There is another explanation. Perhaps every student's rate is μ times a talent of their
# own, which we have not measured. If talent has a gamma distribution with mean 1 and
# variance α, the count is *negative binomial*, with the variance μ + αμ². That makes more
# zeros too, and also more stars. The likelihood can judge between the two stories.

# %%
spread = mle.NegativeBinomialRegression().fit(table, articles)
fits = {"Poisson": counted, "zero-inflated": inflated, "negative binomial": spread}
print(f"\n{mle.compare(fits)}")
assert spread.result_.aic < inflated.result_.aic - 100 < counted.result_.aic - 100

k = np.arange(11)[:, None]  # a row for each count, and a column for each student
size, mean = 1 / spread.result_.params[-1], spread.predict(table)
chances = {
    "Poisson": poisson.pmf(k, mu),
    "zero-inflated": pi * (k == 0) + (1 - pi) * poisson.pmf(k, rate),
    "negative binomial": nbinom.pmf(k, size, size / (size + mean)),
}
seen = np.sum(articles == k, axis=1)
misses = {name: chance.sum(axis=1) - seen for name, chance in chances.items()}
assert abs(misses["zero-inflated"][0]) < abs(misses["Poisson"][0]) / 5
assert misses["zero-inflated"][1] < -30 and misses["zero-inflated"][3] > 30
assert np.abs(misses["negative binomial"]).max() < 15

_, panels = plt.subplots(1, 3, figsize=(12, 3.8), sharey=True, layout="constrained")
for (name, chance), ax in zip(chances.items(), panels, strict=True):
    mle.plot.axes(ax).bar(k.ravel(), seen, color="lightgrey", label="observed")
    ax.plot(k, chance.sum(axis=1), "o-", label="expected")
    ax.set(title=name, xlabel="articles", xticks=k.ravel())
panels[0].set_ylabel("students")
panels[0].legend(frameon=False)
course.show("07_zeros")

# %% [markdown]
# Zero inflation all but repairs the zeros, yet expects too few students with one article
# and too many with three. The negative binomial follows the whole shape, and wins by more
# than 100 in AIC with the same number of parameters. Too many zeros need not mean two
# kinds of people: it is enough that people differ.
#
# ## Read next
#
# `scratchmle/models/probit.py`, and then `zero_inflated.py` beside it, whose rows have
# two linear predictors. You will find our r there.
#
# ## Exercises
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Far into the tail.** At the margin −40, compute λ as `norm.pdf(m) / norm.cdf(m)`.
#    What goes wrong? Compute it in logs as `tail`. What is λ close to when m is very
#    negative, and so how hard does a wild outlier pull, beside logistic regression's y − p?
#
#        assert 40 < tail < 40.1
#
# 2. **Who are the sure zeros?** Let π depend on the mentor, by fitting `by_mentor` with
#    `inflate=["ment"]`. Does a productive mentor raise π or lower it? Is this model now a
#    match for the negative binomial?
#
#        assert mle.lr_test(inflated, by_mentor).pvalue < 1e-6
#
# 3. **Could we have told?** Simulate a world that does have two kinds of student, with
#    `inflated.sample(table, seed=0)`. Fit both models to it, as `two_kinds` and
#    `every_kind`, to see that the negative binomial does not simply always win.
#
#        assert two_kinds.result_.aic < every_kind.result_.aic
