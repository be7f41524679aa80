# %% [markdown]
# # 6. Poisson regression
#
# **Do the students of productive mentors publish more, and how much more?**
#
# **Needs:** lessons 2b, 3, 4 and 5.
#
# **Exercises:** the track has none for this lesson.
#
# We have 915 biochemists, and the number of articles (`art`) that each published in the
# last three years of the PhD. We know who is a woman (`fem`) or married (`mar`), their
# number of young children (`kid5`), the department's prestige (`phd`) and the mentor's
# articles in the same years (`ment`). The outcome is a *count*: 0, 1, 2 and so on. We will
# build a regression for counts, and then put it to a famous question about billionaires.

# %%
import course
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import gammaln
from scipy.stats import poisson

import scratchmle as mle

students = course.load("biochemists")
table, articles = students.drop(columns="art"), students["art"].to_numpy()
assert len(students) == 915

groups = {
    "mentor: 3 or fewer": table["ment"] <= 3,
    "mentor: over 15": table["ment"] > 15,
}
_, panels = plt.subplots(1, 2, figsize=(6.5, 3), sharey=True, layout="constrained")
for (name, chosen), ax in zip(groups.items(), panels, strict=True):
    shares = np.bincount(articles[chosen], minlength=20) / chosen.sum()
    mle.plot.axes(ax).bar(np.arange(20), shares)
    ax.set(title=name, xlabel="student's articles", xticks=range(0, 20, 3))
panels[0].set_ylabel("share of students")
course.show("06_counts")

# %% [markdown]
# On the left are the students whose mentors published little, and on the right those whose
# mentors published most. Lesson 3's straight line with normal noise would be a poor model
# of this. The counts pile up against zero and trail off to the right, where normal noise is
# symmetric. The group with the larger mean also has the larger spread, where lesson 3 had
# one $\sigma$ for all. And a line, followed far enough, expects fewer articles than none.
#
# ## A distribution for counts
#
# Cut the three years into $N$ short moments. In each, independently, an article appears
# with the tiny chance $\mu/N$, so that we expect $\mu$ articles in all. The count is
# binomial:
#
# $$
# P(y) = \binom{N}{y} \left(\frac{\mu}{N}\right)^y \left(1 - \frac{\mu}{N}\right)^{N-y}
# $$
#
# Now make the moments shorter and shorter. The binomial coefficient is
# $N(N-1)\cdots(N-y+1)/y!$. Each of its $y$ factors, divided by one of the $N$'s in
# $(\mu/N)^y$, tends to 1. The last bracket tends to $e^{-\mu}$, by the limit that defines
# the exponential. What is left is the *Poisson distribution* of lesson 1's first question,
# with $\mu$ for its $\lambda$:
#
# $$
# P(y) = \frac{\mu^y e^{-\mu}}{y!}
# $$
#
# Its mean is $\mu$. The binomial's variance is $N \cdot (\mu/N)(1 - \mu/N)$, which tends to
# $\mu$ as well. So **a Poisson count's variance equals its mean**. With $\mu = 2$, the
# chances of 0, 1, 2 and 3 are $e^{-2} = 0.135$ times $1$, $2$, $4/2$ and $8/6$: that is
# 0.135, 0.271, 0.271 and 0.180.

# %%
assert np.allclose(
    poisson.pmf([0, 1, 2, 3], 2), [0.135, 0.271, 0.271, 0.180], atol=5e-4
)

# %% [markdown]
# ## The likelihood
#
# Each student has a mean $\mu_i$ of their own, which must be positive. The linear predictor
# $\eta_i = x_i^\top\beta$ can be any number. Lesson 4 met the same trouble, and made $\eta$
# the log of the odds. Here we make it the log of the mean:
#
# $$
# \log \mu_i = \eta_i \qquad \mu_i = e^{\eta_i}
# $$
#
# One row's log-likelihood $\ell_i$ is the log of $P(y_i)$. The students are independent, so
# the sample's log-likelihood $\ell$ is the sum over the rows:
#
# $$
# \begin{aligned}
# \ell_i &= y_i \log \mu_i - \mu_i - \log y_i! \\
# &= y_i \eta_i - e^{\eta_i} - \log y_i! \\
# \ell(\beta) &= \sum_{i=1}^n \ell_i
# \end{aligned}
# $$
#
# A row depends on $\beta$ only through the one number $\eta_i$, so differentiate in that
# first. The term $\log y_i!$ is a constant, and $e^{\eta_i} = \mu_i$ is its own derivative:
#
# $$
# \frac{\partial \ell_i}{\partial \eta_i} = y_i - \mu_i
# \qquad
# \frac{\partial^2 \ell_i}{\partial \eta_i^2} = -\mu_i
# $$
#
# As $\partial\eta_i/\partial\beta_j = x_{ij}$, the chain rule multiplies by one entry of
# $x_i$ for each derivative that we take in $\beta$:
#
# $$
# \begin{aligned}
# \frac{\partial \ell}{\partial \beta_j} &= \sum_{i=1}^n \bigl[(y_i - \mu_i)\, x_{ij}\bigr] \\
# \frac{\partial^2 \ell}{\partial \beta_j \partial \beta_m}
# &= -\sum_{i=1}^n (\mu_i\, x_{ij}\, x_{im})
# \end{aligned}
# $$
#
# Those are the entries of two matrix products, the score and the Hessian. Here
# $\operatorname{diag}(\mu)$ has the $\mu_i$ on its diagonal, and zeros elsewhere.
#
# $$
# \begin{aligned}
# \nabla\ell &= X^\top (y - \mu) \\
# H &= -X^\top \operatorname{diag}(\mu)\, X
# \end{aligned}
# $$
#
# This is the score of logistic regression, with $\mu$ in the place of $p$. And along any
# direction $d$, the curvature $d^\top H d = -\sum_i [\mu_i (x_i^\top d)^2]$ cannot be
# positive. So $\ell$ is again a single hill, which Newton-Raphson can climb.


# %%
def sums(beta, X, y):
    """The sample's log-likelihood, score and Hessian."""
    eta = X @ beta
    mu = np.exp(eta)
    loglik = np.sum(y * eta - mu - gammaln(y + 1))  # gammaln(y + 1) is log y!
    score = X.T @ (y - mu)  # Xᵀ(y − μ)
    hessian = -(X.T * mu) @ X  # −Xᵀ diag(μ) X
    return loglik, score, hessian


# %% [markdown]
# ## Four students, by hand
#
# Two imaginary students with quiet mentors ($x = 0$) publish 1 and 3 articles. Two with
# busy mentors ($x = 1$) publish 4 and 8. The model is $\eta = \beta_0 + \beta_1 x$.
#
# Start from the guess that mentors do not matter: $\beta = (\log 4, 0)$, which gives
# everyone the overall mean, 4. The residuals $y - \mu$ are $-3, -1, 0, 4$. The score's
# first entry adds them all, and its second adds those with $x = 1$. The Hessian adds up
# $\mu$ in the same way:
#
# $$
# \nabla\ell = \begin{pmatrix} 0 \\ 4 \end{pmatrix}
# \qquad
# -H = \begin{pmatrix} 16 & 8 \\ 8 & 8 \end{pmatrix}
# $$
#
# Newton's step $s$ solves $-Hs = \nabla\ell$, so $s = (-0.5, 1)$, and we land on
# $(0.886, 1)$.
#
# In so small a case we can also find the top exactly. The score is zero when each group's
# residuals add up to zero, that is, when its $\mu$ is its own mean: $e^{\beta_0} = 2$ and
# $e^{\beta_0 + \beta_1} = 6$. So $\hat\beta = (\log 2, \log 3) = (0.693, 1.099)$. One step
# took us most of the way.

# %%
X4, y4 = np.array([[1, 0], [1, 0], [1, 1], [1, 1]]), np.array([1, 3, 4, 8])
guess = np.array([np.log(4), 0])
_, score, hessian = sums(guess, X4, y4)
assert np.allclose(score, [0, 4]) and np.allclose(-hessian, [[16, 8], [8, 8]])
assert np.allclose(guess - np.linalg.solve(hessian, score), [0.886, 1], atol=5e-4)
assert np.allclose(sums(np.log([2, 3]), X4, y4)[1], 0)

# %% [markdown]
# ## All 915 students
#
# The same steps, from the same kind of start. Since $s = (-H)^{-1}\nabla\ell$, the number
# $\nabla\ell^\top s$ is the square of lesson 5's "distance" to the top, so we stop when it
# is tiny.

# %%
X = np.column_stack([np.ones(len(table)), table])
beta = np.zeros(X.shape[1])
beta[0] = np.log(articles.mean())

print(" step  log-likelihood")
for step in range(20):
    loglik, score, hessian = sums(beta, X, articles)
    print(f"{step:5} {loglik:15.4f}")
    move = -np.linalg.solve(hessian, score)  # s = −H⁻¹∇ℓ
    if score @ move < 1e-12:
        break
    beta = beta + move

model = mle.PoissonRegression().fit(table, articles)
assert np.allclose(beta, model.result_.params)
assert np.isclose(loglik, model.result_.loglik)

# %% [markdown]
# ## What a slope means
#
# Add 1 to the column $x_j$ and hold the others still. Then $\eta$ grows by $\beta_j$, and
#
# $$
# \mu_\text{new} = e^{\eta + \beta_j} = e^{\beta_j} \mu
# $$
#
# So effects *multiply*. The factor $e^{\beta_j}$ is a *rate ratio*: for our four students
# it was 3. In the table below, each estimate is $e^{\hat\beta_j}$, and each interval is
# that of $\beta_j$ with both ends exponentiated. Its standard error is that of $\hat\beta_j$
# stretched by $e^{\hat\beta_j}$, as in lesson 1b, but the z and its p-value test
# $\beta_j = 0$, which is a ratio of 1. The intercept's row is the mean count when every
# column is 0.

# %%
print(model.rate_ratios())
slopes = dict(zip(table, beta[1:], strict=True))
assert round(np.exp(slopes["ment"]), 3) == 1.026
assert round(np.exp(10 * slopes["ment"]), 2) == 1.29
assert round(np.exp(slopes["kid5"]), 2) == 0.83

grid = np.arange(78)
typical = pd.DataFrame(table.mean().to_dict() | {"ment": grid})
ax = mle.plot.axes()
ax.plot(table["ment"], articles, ".", color="grey", alpha=0.3, label="students")
ax.plot(grid, model.predict(typical), label="μ, with the other columns at their means")
ax.set(xlabel="mentor's articles", ylabel="student's articles", yticks=range(0, 25, 4))
ax.legend(frameon=False, loc="upper left")
course.show("06_curve")

# %% [markdown]
# Each article of the mentor's goes with 2.6% more for the student. Ten of them multiply by
# that factor ten times over, which makes 29% more. Each young child goes with 17% fewer.
# These are associations: able students may well seek out productive mentors, and the fit
# cannot say what causes what.
#
# Two uses of logs are worth knowing.
#
# - If a column is itself a log, $x_j = \log u$, then $\mu$ is proportional to
#   $u^{\beta_j}$. So 1% more $u$ goes with about $\beta_j$% more $\mu$. Such a slope is an
#   *elasticity*.
# - If rows are watched for different times $t_i$, their *exposures*, let
#   $e^{x_i^\top\beta}$ be the rate for one unit of time. Then
#   $\log\mu_i = \log t_i + x_i^\top\beta$. The term $\log t_i$ is an *offset*: a column
#   whose slope is known to be 1. Question 2 has one.
#
# ## Standard errors that we can believe
#
# The table's standard errors come from $(-H)^{-1}$, as in lesson 2b. They rest on the
# Poisson's strong claim that the variance equals the mean. We can check it. If it is true,
# then $(y_i - \mu_i)^2/\mu_i$ should be 1 on average.

# %%
mu = np.exp(X @ beta)
scatter = np.mean((articles - mu) ** 2 / mu)
print(f"The mean of (y − μ)²/μ is {scatter:.2f}.")
assert round(scatter, 1) == 1.8

# %% [markdown]
# The counts have 1.8 times the variance that they should. This is *overdispersion*, and it
# is the rule with real counts, since people differ in more ways than our columns record.
#
# It need not spoil the estimate. The equation $X^\top(y - \mu) = 0$ asks only that the
# residuals average to zero, which is true at the right $\beta$ so long as the *mean* is
# right. But it does spoil the standard errors, so let us find them again without that
# claim.
#
# Write $J = -H$ for the observed information, and imagine one Newton step from the true
# $\beta$. In a large sample the truth is near the top, so that step lands almost on
# $\hat\beta$:
#
# $$
# \hat\beta - \beta \approx J^{-1} X^\top (y - \mu)
# $$
#
# Only $y$ is random on the right. Its rows are independent, so its covariance matrix is
# diagonal, with their variances $v_i$. By lesson 2b, multiplying a random vector by a matrix
# $A$ puts $A$ before its covariance matrix, and $A^\top$ after. With $A = J^{-1}X^\top$, the
# covariance matrix of $\hat\beta$ is
#
# $$
# V = J^{-1} X^\top \operatorname{diag}(v)\, X J^{-1}
# $$
#
# Believe Poisson, put $v_i = \mu_i$, and the middle is $J$: all that remains is the usual
# $J^{-1}$. Or let the data speak, and put $v_i = (y_i - \mu_i)^2$. One squared residual is
# a poor estimate of one variance, but $V$ uses only sums of them over all the rows. This
# gives *robust* standard errors, which the library calls `"HC0"`. Lesson 9 extends them to
# any likelihood.

# %%
usual = np.linalg.inv(-hessian)  # J⁻¹
robust = usual @ (X.T * (articles - mu) ** 2) @ X @ usual  # J⁻¹ Xᵀ diag(v) X J⁻¹
usual_se, robust_se = np.sqrt(np.diag(usual)), np.sqrt(np.diag(robust))

careful = mle.PoissonRegression(cov="HC0").fit(table, articles)
assert np.allclose(usual_se, model.result_.se)
assert np.allclose(robust_se, careful.result_.se)

columns = {"slope": beta, "usual se": usual_se, "robust se": robust_se}
columns |= {"usual z": beta / usual_se, "robust z": beta / robust_se}
both = pd.DataFrame(columns, index=model.result_.names)
print(both.round(3))
growth = robust_se / usual_se
assert round(growth.min(), 1) == 1.3 and round(growth.max(), 1) == 1.9
assert both.loc["mar", "robust z"] < 1.96 < both.loc["mar", "usual z"]
assert round(both.loc["ment", "robust z"], 1) == 6.7

# %% [markdown]
# The robust standard errors are 1.3 to 1.9 times the usual ones. Marriage no longer stands
# clear of zero, as its z has fallen below 1.96. The mentor still does, by 6.7 standard
# errors, and so the answer to our question holds.
#
# ## Does Russia have too many billionaires?
#
# In 2008 Forbes counted 87 Russian billionaires. But Russia is a large country, so is that
# many? We need to know how many to *expect*. Many people, each with a tiny chance of a
# fortune: that is the Poisson story again. We will replicate the answer of Daniel Treisman
# (2016), "Russia's Billionaires", *American Economic Review* 106(5), 236-241.
#
# The data is his (doi:10.3886/E116312V1), in the copy that QuantEcon publishes for Sargent
# and Stachurski's lecture on maximum likelihood. It does not come with the course, so the
# first run downloads it. If you already have `fp.dta`, set the environment variable
# `SCRATCHMLE_DATA` to its folder. Without the data, this section says how to get it and
# shows no results. The questions do not need it.
#
# Treisman fits three models, with robust standard errors. The first knows a country's
# wealth, its size and its years in the world's trade agreements. The second adds finance
# and tax, and the third adds natural resources and the rule of law.

# %%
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
samples, models = [], []
try:
    countries = course.billionaires()[list(NAMES)].rename(columns=NAMES)
except SystemExit as advice:
    print(advice)
else:
    for n_columns in 3, 6, 8:
        rows = countries.iloc[:, : 1 + n_columns].dropna()
        samples.append((rows.drop(columns="billionaires"), rows["billionaires"]))
        models.append(mle.PoissonRegression(cov="HC0").fit(*samples[-1]))

if models:
    results = {f"model {j}": fit.result_ for j, fit in enumerate(models, 1)}
    cells = {
        name: {
            column: f"{estimate:.3f} ({se:.3f})"
            for column, estimate, se in zip(r.names, r.params, r.se, strict=True)
        }
        | {"countries": f"{r.n:.0f}"}
        for name, r in results.items()
    }
    third = results["model 3"]
    print("Estimates, with robust standard errors in brackets")
    print(pd.DataFrame(cells, index=[*third.names, "countries"]).fillna("").to_string())

    clear = np.array(third.names)[third.pvalues < 0.05]
    assert list(clear[1:]) == [
        "log GDP per head",
        "log population",
        "top income tax rate",
    ]
    assert [r.n for r in results.values()] == [197, 131, 131]
    assert round(third.params[1], 1) == 0.7

# %% [markdown]
# In the third model three slopes stand clear of zero: richer and larger countries have more
# billionaires, and those with a high top rate of tax have fewer. The slope of log GDP per
# head is an elasticity: 1% more goes with 0.7% more billionaires.
#
# Missing values leave the later models 131 countries of the first one's 197. A sum over
# fewer rows is nearer zero whether or not the model is better, so the first model's
# log-likelihood and AIC could not be compared with theirs.
#
# Who has too many? Rank the countries by their residuals, $y - \hat\mu$.

# %%
if models:
    RUSSIA = "Russian Federation"
    predictors, observed = samples[2]
    excess = (observed - models[2].predict(predictors)).sort_values(ascending=False)
    ends = pd.concat([excess.head(8), excess.tail(4)])
    assert observed[RUSSIA] == 87
    assert excess.index[0] == RUSSIA and round(excess.iloc[0], 2) == 49.58
    assert (
        samples[0][1] - models[0].predict(samples[0][0])
    ).idxmax() == "United States"

    interval = models[2].predict_interval(predictors.loc[[RUSSIA]])
    low, high = interval.lower[0], interval.upper[0]
    print(f"A 95% interval for Russia's expected count is {low:.0f} to {high:.0f}.")
    assert low < 87 < high

    blue, orange = mle.plot.COLORS[:2]
    _, ax = plt.subplots(figsize=(6, 4), layout="constrained")
    colors = np.where(ends.index == RUSSIA, orange, blue)
    bars = mle.plot.axes(ax).barh(ends.index, ends, color=colors)
    ax.bar_label(bars, fmt="%+.1f", padding=3)
    ax.set(xlabel="billionaires, observed − expected", title="the ends of the ranking")
    ax.margins(x=0.18)
    ax.invert_yaxis()
    course.show("06_excess")

# %% [markdown]
# Russia leads the world, with 49.58 more billionaires than the model expects. But a
# residual is whatever the columns leave out, so it depends on the columns: in the first
# model, the United States leads. And the expected count is itself an estimate, whose robust
# 95% interval reaches past 87. A residual can raise the question of why, but cannot answer
# it.
#
# ## Read next
#
# `scratchmle/models/poisson.py` has $\ell_i$ and its two derivatives, and
# `scratchmle/likelihood/chain_rule.py` sums them, for this and the other regressions.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **The books balance.** What does $\nabla\ell = 0$ say about the column `fem`? Without
#    using the fit, work out the sum of the fitted means $\hat\mu_i$ of all the women, and
#    call it `total`.
#
#        assert total != 0, "The residuals add up to 0. What must the means add up to?"
#        assert np.isclose(total, mu @ table["fem"]), "Add up y over the women alone."
#
# 2. **Unequal times.** Three students published 2, 3 and 10 articles, in 1, 3 and 6 years.
#    With $\mu_i = t_i \lambda$, write down $\ell(\lambda)$ and maximise it by hand. Call
#    your answer `rate`. Then get it from the library: use `fit_intercept=False`, a column
#    of ones for X, and `exposure=` in `fit`.
#
#        assert not np.isclose(rate, 14 / 9), "That is the mean of y/t. Long times count more."
#        assert np.isclose(np.sum([2, 3, 10] - rate * np.array([1, 3, 6])), 0), (
#            "At the top, the residuals y − tλ add up to 0."
#        )
#
# 3. **How firm is an expectation?** The last student's $\hat\eta = x^\top\hat\beta$ has the
#    variance $x^\top V x$, where `x = X[-1]`. With the robust $V$, make a 95% interval for
#    $\eta$, and turn it into `low` and `high` for $\mu$. This student published 19
#    articles. Should 19 lie inside?
#
#        assert np.isclose(low * high, mu[-1] ** 2), "Go ± on η, and then exponentiate."
#        wanted = careful.predict_interval(table.tail(1)).upper[0]
#        assert np.isclose(high, wanted, rtol=1e-3), "Use 1.96·√(xᵀVx), with V = robust."
