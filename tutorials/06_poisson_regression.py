# %% [markdown]
# # 6. Poisson regression and the billionaires
#
# **Does Russia have more billionaires than its economy can explain?**
#
# In 2008 Forbes counted 87 Russian billionaires. But Russia is a large country, so is
# that many? We need to know how many to *expect*. We will replicate the answer of Daniel
# Treisman (2016), "Russia's Billionaires", *American Economic Review* 106(5), 236-241.
#
# The data is his (doi:10.3886/E116312V1), in the copy that QuantEcon publishes for
# Sargent and Stachurski's lecture on maximum likelihood. The first run downloads it. If
# you already have `fp.dta`, set the environment variable SCRATCHMLE_DATA to its folder.

# %%
import course
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import gammaln

import scratchmle as mle

NAMES = {
    "numbil0": "billionaires",
    "lngdppc": "log GDP per head",
    "lnpop": "log population",
    "gattwto08": "years in GATT/WTO",
    "lnmcap08": "log stock market value",
    "rintr": "real interest rate",
    "topint08": "top income tax rate",
    "nrrents": "natural resource rents",
    "roflaw": "rule of law",
}
countries = course.billionaires()[list(NAMES)].rename(columns=NAMES)
counts, RUSSIA = countries["billionaires"], "Russian Federation"
assert counts[RUSSIA] == 87

print(f"Of {len(counts)} countries, {np.sum(counts == 0)} have no billionaire.")
print(f"At the other end is {counts.max():.0f}, in the {counts.idxmax()}.")

# %% [markdown]
# ## The likelihood
#
# A straight line with normal errors would be a poor model of that: it would expect some
# countries to have fewer than none. Think instead of many people, each with a tiny chance
# of a fortune. The number who succeed has the *Poisson* distribution, with some mean μ:
#
#     P(y) = μʸ e^−μ / y!
#
# Each country has its own μ, which must be positive. So let η = xᵀβ be its log: μ = e^η.
# Take the log of P(y), and differentiate twice in η:
#
#     ℓ = yη − e^η − log y!        ℓ′ = y − μ        ℓ″ = −μ
#
# The chain rule turns these into the score and the Hessian of the whole sample:
#
#     ∇ℓ = Xᵀ(y − μ)        H = −Xᵀ diag(μ) X
#
# That is the score of logistic regression, with μ in the place of p. As ℓ″ < 0 there is
# again a single hill, and Newton-Raphson from lesson 5 will climb it.


# %%
def sample(n_columns):
    """The first so many predictors, and the counts, where none of them is missing."""
    rows = countries.iloc[:, : 1 + n_columns].dropna()
    return rows.drop(columns="billionaires"), rows["billionaires"]


table, observed = sample(3)
X, y = np.column_stack([np.ones(len(table)), table]), observed.to_numpy()

# A rough start: least squares on log y ≈ xᵀβ, trusting the large counts most.
trust = np.sqrt(y + 0.1)
beta = np.linalg.lstsq(trust[:, None] * X, trust * np.log(y + 0.1))[0]
print("\n step  log-likelihood")
for step in range(40):
    mu = np.exp(X @ beta)
    score = X.T @ (y - mu)  # Xᵀ(y − μ)
    information = X.T @ (mu[:, None] * X)  # −H = Xᵀ diag(μ) X
    loglik = np.sum(y * np.log(mu) - mu - gammaln(y + 1))  # log y! = log Γ(y + 1)
    print(f"{step:5} {loglik:15.4f}")
    move = np.linalg.solve(information, score)
    if score @ move < 1e-12:  # twice the height that is left to gain
        break
    beta = beta + move  # β ← β − H⁻¹∇ℓ

plain = mle.PoissonRegression().fit(table, observed)
assert np.allclose(beta, plain.result_.params)
assert np.isclose(loglik, plain.result_.loglik)
print(f"We reach the slopes {beta[1:].round(3)}, as the library does.")
print(f"1% more GDP per head goes with {1.01 ** beta[1] - 1:.2%} more billionaires.")

# %% [markdown]
# Because μ = e^η, effects multiply: one more unit of xⱼ multiplies the expected count by
# e^βⱼ. When xⱼ is itself a log, βⱼ is an *elasticity*, per cent for per cent.
#
# ## Errors that we can believe
#
# The usual covariance of the estimate is (−H)⁻¹. It relies on a strong claim of the
# Poisson distribution: that the variance of y equals its mean, μ. Countries differ in far
# more ways than our columns record, so they scatter more than that. *Robust* errors
# measure the scatter, (y − μ)², where the usual ones assume it:
#
#     V = H⁻¹ · Xᵀ diag((y − μ)²) X · H⁻¹
#
# Put μ in the place of (y − μ)², and this collapses to (−H)⁻¹. Lesson 9 derives it.

# %%
usual = np.linalg.inv(information)
robust = usual @ X.T @ ((y - mu)[:, None] ** 2 * X) @ usual
usual_se, robust_se = np.sqrt(np.diag(usual)), np.sqrt(np.diag(robust))

assert np.allclose(usual_se, plain.result_.se)
first = mle.PoissonRegression(cov="HC0").fit(table, observed)
assert np.allclose(robust_se, first.result_.se)
print(
    f"\nThe robust errors are {(robust_se / usual_se).round(1)} times the usual ones."
)

# %% [markdown]
# ## Treisman's three models
#
# The first knows a country's wealth, its size and its years in the world's trade
# agreements. The second adds finance and tax; the third, natural resources and the law.

# %%
samples = [sample(3), sample(6), sample(8)]
models = [mle.PoissonRegression(cov="HC0").fit(*rows) for rows in samples]
print()
print(mle.side_by_side(models, digits=3, title="Billionaires in 2008"))

third = models[2].result_
clear = [name for name, p in zip(third.names, third.pvalues, strict=True) if p < 0.05]
assert clear[1:] == ["log GDP per head", "log population", "top income tax rate"]
assert [model.result_.n for model in models] == [197, 131, 131]

# %% [markdown]
# In the third model three slopes stand clear of zero: richer and larger countries have
# more billionaires, and those with a high top rate of tax have fewer. These are
# associations, and the table cannot say what causes what.
#
# Mind the row of observations. Missing values leave the later models 131 countries of the
# first one's 197. A sum over fewer rows is nearer zero whether or not the model is better,
# so the first log-likelihood and AIC cannot be compared with the other two.
#
# ## Who has too many?

# %%
table, observed = samples[2]
ranking = pd.DataFrame({"observed": observed, "expected": models[2].predict(table)})
ranking["excess"] = ranking["observed"] - ranking["expected"]
ranking = ranking.sort_values("excess", ascending=False)
ends = pd.concat([ranking.head(8), ranking.tail(4)])
print(f"\n{ends.round(2).rename_axis(None)}")
assert ranking.index[0] == RUSSIA and round(ranking["excess"].iloc[0], 2) == 49.58
assert (samples[0][1] - first.predict(samples[0][0])).idxmax() == "United States"

_, (left, right) = plt.subplots(1, 2, figsize=(12, 4.6), layout="constrained")
blue, orange = mle.plot.COLORS[:2]
colors = np.where(ranking.index == RUSSIA, orange, blue)
mle.plot.axes(left).scatter(ranking["expected"], ranking["observed"], 20, colors)
line = np.geomspace(0.001, 600, 200)
left.plot(line, line, color="grey", linewidth=1, label="observed = expected")
for country, offset in [(RUSSIA, (-92, 2)), ("Japan", (6, -6))]:
    place = ranking.loc[country, ["expected", "observed"]]
    left.annotate(country, place, offset, textcoords="offset points", size="small")
left.set(xscale="symlog", yscale="symlog", xlim=(-0.2, 700), ylim=(-0.2, 700))
left.set(xlabel="expected billionaires", ylabel="observed", title="model 3")
left.legend(frameon=False, loc="upper left")
for axis in (left.xaxis, left.yaxis):
    axis.set_major_formatter("{x:g}")

colors = np.where(ends.index == RUSSIA, orange, blue)
bars = mle.plot.axes(right).barh(ends.index, ends["excess"], color=colors)
right.bar_label(bars, fmt="%+.1f", padding=3, size="small")
right.set(xlabel="observed − expected", title="the two ends of the ranking")
right.margins(x=0.12)
right.invert_yaxis()
course.show("06_excess")

# %% [markdown]
# Russia leads the world, with 49.58 more billionaires than the model expects. An excess is
# whatever the columns leave out, so it depends on the columns: in the first model, which
# knows nothing of stock markets or tax, the United States leads. A residual can raise the
# question of why, but cannot answer it. And the expected count is itself an estimate:
# exercise 3 asks how firm it is.
#
# ## Read next
#
# `scratchmle/models/poisson.py` has ℓ, ℓ′ and ℓ″, and
# `scratchmle/likelihood/chain_rule.py` sums them, for this and the other regressions.
#
# ## Exercises
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **The books balance.** What does ∇ℓ = 0 say about the column of ones? Predict the sum
#    of all the excesses without computing it, and call your answer `total`.
#
#        assert abs(ranking["excess"].sum() - total) < 1e-4
#
# 2. **Twice the people, twice the billionaires?** That would make the slope of log
#    population 1. Test it in model 3, with z = (estimate − 1)/error. Then impose it: fit
#    `per_head` without that column, but with `exposure=` the population itself.
#
#        wald = mle.wald_test(models[2], null={"log population": 1})
#        assert np.isclose(z**2, wald.statistic)
#        assert 0 < third.loglik - per_head.result_.loglik < 1
#
# 3. **How firm is the expectation?** Russia's η = xᵀβ has the variance xᵀVx, where V is
#    `third.cov`. Make a 95% interval for η, and turn it into `low` and `high` for μ.
#    Is 87 inside? Would it be with the usual errors?
#
#        interval = models[2].predict_interval(table.loc[[RUSSIA]])
#        assert np.allclose([low, high], np.r_[interval.lower, interval.upper], rtol=1e-3)
