# %% [markdown]
# # 7b. Generalised linear models
#
# **Are our four regressions really one model, and how can we tell whether it fits?**
#
# **Needs:** lessons 2, 2b, 3, 6 and 7.
#
# **Exercises:** the track has none for this lesson.
#
# In a survey in Warsaw, 3,918 girls were asked whether they had reached menarche, their
# first period. They fall into 25 groups by age. For each group we know the mean age, the
# number of girls, and how many said yes. Nobody was asked *when* it happened. Yet by the
# end of this lesson we will know the typical age, how much it varies, and whether to
# believe our model.

# %%
import course
import matplotlib.pyplot as plt
import numpy as np
from scipy.special import expit, logit, xlogy  # expit is the sigmoid
from scipy.stats import norm

import scratchmle as mle

survey = course.load("menarche")
age, girls = survey["age"].to_numpy(), survey["girls"].to_numpy()
share = survey["reached"].to_numpy() / girls
assert len(survey) == 25 and girls.sum() == 3918

_, ax = plt.subplots(figsize=(6, 3.4), layout="constrained")
mle.plot.axes(ax).scatter(age, share, s=girls / 4)
ax.set(xlabel="age, years", ylabel="share who have reached menarche")
ax.set_title("a dot's area shows its number of girls")
course.show("07b_shares")

# %% [markdown]
# ## One model, with three parts
#
# A *generalised linear model*, or GLM, is made by three choices.
#
# - A **linear predictor**, $\eta_i = x_i^\top\beta$.
# - A **link** $g$, which ties the mean $\mu_i$ of $y_i$ to it: $g(\mu_i) = \eta_i$. The
#   link stretches the means that are possible over the whole number line.
# - A **family** of distributions for $y_i$, which says how its variance $v_i$ depends on
#   its mean.
#
# | Regression | Link $g(\mu)$ | Family | Variance $v$ |
# |---|---|---|---|
# | linear | $\mu$ | normal | $\sigma^2$ |
# | logistic | $\log\frac{\mu}{1-\mu}$ | binomial | $\mu(1-\mu)/m$ |
# | probit | $\Phi^{-1}(\mu)$ | binomial | $\mu(1-\mu)/m$ |
# | Poisson | $\log\mu$ | Poisson | $\mu$ |
#
# The logistic link is the logit. In the binomial rows, $y$ is the *share* of successes in
# $m$ trials. Each trial has the variance $\mu(1 - \mu)$, and the mean of $m$ of them has
# $1/m$ of that. Lessons 4 and 7 had $m = 1$, and today $m$ is a group's number of girls.
#
# ## One score
#
# Write each family's $\ell_i$ in terms of its mean, leaving out the terms that have no
# $\mu$. The binomial has $my$ successes and $m(1 - y)$ failures. In turn, the normal,
# Poisson and binomial are
#
# $$
# \begin{aligned}
# \ell_i &= -(y - \mu)^2 / (2\sigma^2) \\
# \ell_i &= y \log\mu - \mu \\
# \ell_i &= my \log\mu + m(1 - y)\log(1 - \mu)
# \end{aligned}
# $$
#
# Differentiate each in $\mu$, and put it over one denominator:
#
# $$
# \frac{y - \mu}{\sigma^2}
# \qquad
# \frac{y - \mu}{\mu}
# \qquad
# \frac{y - \mu}{\mu(1 - \mu)/m}
# $$
#
# Every time, it is **the residual over the variance**. That is no accident. Each $\ell_i$
# has the form $y\,a(\mu) + b(\mu)$, plus terms without $\mu$: for the Poisson,
# $a = \log\mu$ and $b = -\mu$. Distributions of this form make up an *exponential family*.
# Its derivative in $\mu$ is $ya' + b'$, and two facts from lesson 2 do the rest.
#
# - A score has the mean 0. So $\mu a' + b' = 0$, and the derivative is $a'(y - \mu)$.
# - A score's variance, here $(a')^2 v$, equals the mean of minus the second derivative.
#   That derivative is $a''(y - \mu) - a'$, whose mean is $-a'$. So $(a')^2 v = a'$, and
#   $a' = 1/v$.
#
# Now follow the chain from $\beta$ to $\eta_i$ to $\mu_i$ to $\ell_i$. Write
# $d_i = \partial\mu_i/\partial\eta_i$ for the slope of the curve that the link draws. Then
#
# $$
# \nabla\ell = \sum_{i=1}^n \left[\frac{y_i - \mu_i}{v_i}\, d_i\, x_i\right]
# $$
#
# For the log link, $d = \mu$, which is the Poisson's $v$. For the logit,
# $d = \mu(1 - \mu)$, which is the $v$ of one trial. They cancel, and that is why lessons 4
# and 6 both found $X^\top(y - \mu)$. The link that cancels a family's variance is its
# *canonical link*. The probit is not canonical, and so its formulas were less tidy.
#
# ## One algorithm
#
# Newton-Raphson needs the Hessian. By the product rule, a row's second derivative in $\eta$
# is
#
# $$
# -\frac{d_i^2}{v_i} + (y_i - \mu_i)\,
# \frac{\partial}{\partial\eta_i}\!\left(\frac{d_i}{v_i}\right)
# $$
#
# The second term is awkward, but its mean is 0, because that of $y_i - \mu_i$ is. Drop it,
# and we have lesson 2b's *expected* information in the place of $-H$:
#
# $$
# I(\beta) = X^\top W X
# \qquad
# w_i = \frac{d_i^2}{v_i}
# $$
#
# Here $W = \operatorname{diag}(w)$, and the two $X$'s come from the chain rule, as in
# lesson 6. Newton's step with $I$ for $-H$ is called *Fisher scoring*. It stops at the same
# place, where the score is 0. With a canonical link $d/v$ is a constant, so we dropped
# nothing, and it is Newton-Raphson exactly.
#
# The step has a lovely form. Let $u_i = (y_i - \mu_i)/d_i$, so that the score is
# $X^\top W u$. Write $\beta$ as $I^{-1}I\beta$, and use $X\beta = \eta$:
#
# $$
# \begin{aligned}
# \beta_\text{new} &= \beta + I^{-1} X^\top W u \\
# &= I^{-1} (X^\top W X \beta + X^\top W u) \\
# &= (X^\top W X)^{-1} X^\top W z
# \end{aligned}
# $$
#
# where $z = \eta + u$. Without the $W$, that would be lesson 3's formula for least squares.
# With it, it is *weighted least squares*, which minimises
# $\sum_i [w_i (z_i - x_i^\top\beta)^2]$: as in lesson 3, that sum's gradient,
# $-2X^\top W(z - X\beta)$, is zero there.
#
# The *working response* $z_i$ (not the $z$ of a test) is $y_i$ carried over to the scale of
# $\eta$, along the link's tangent. Its variance is $v_i/d_i^2 = 1/w_i$, so the noisier rows
# count for less. As $z$ and $w$ depend on the fit, we compute them again and repeat. This is
# *iteratively reweighted least squares*, or IRLS. It needs no first $\beta$, only a first
# guess at each $\mu_i$.

# %%
LINKS = {  # η from μ; μ from η; and d = ∂μ/∂η, from η
    "identity": (lambda mu: mu, lambda eta: eta, np.ones_like),
    "log": (np.log, np.exp, np.exp),
    "logit": (logit, expit, lambda eta: expit(eta) * expit(-eta)),
    "probit": (norm.ppf, norm.cdf, norm.pdf),
}


def irls(X, y, link, variance, guess, steps=12):
    """Fit a GLM from a guess at the means. Returns β, μ and the information."""
    to_eta, to_mu, slope = LINKS[link]
    eta, mu = to_eta(guess), guess
    for _ in range(steps):
        d = slope(eta)
        z = eta + (y - mu) / d  # the working response
        w = d**2 / variance(mu)
        information = (X.T * w) @ X  # XᵀWX
        beta = np.linalg.solve(information, X.T @ (w * z))  # (XᵀWX)⁻¹XᵀWz
        eta = X @ beta
        mu = to_mu(eta)
    return beta, mu, information


# %% [markdown]
# **By hand.** Lesson 6's four students had the counts 1 and 3 at $x = 0$, and 4 and 8 at
# $x = 1$. Guess $\mu = 4$ for all. With the log link $d = v = 4$, so every weight is 4, and
# $z = \log 4 + (y - 4)/4$. That is $\log 4$ plus $-0.75, -0.25, 0$ and $1$. A least-squares
# line through two groups passes through their means, $\log 4 - 0.5$ and $\log 4 + 0.5$. So
# its intercept is 0.886, and its slope is 1, just where Newton's step landed in lesson 6.
#
# We check that, and then let our one function stand in for four of the library's models.

# %%
X4, y4 = np.array([[1, 0], [1, 0], [1, 1], [1, 1]]), np.array([1, 3, 4, 8])
one_step, _, _ = irls(X4, y4, "log", lambda mu: mu, np.full(4, 4.0), steps=1)
assert np.allclose(one_step, [0.886, 1], atol=5e-4)

students = course.load("biochemists")
table, articles = students.drop(columns="art"), students["art"].to_numpy()
X_students = np.column_stack([np.ones(len(table)), table])
published = articles > 0
cases = [
    (mle.LinearRegression(), articles, "identity", np.ones_like),  # σ² cancels
    (mle.LogisticRegression(), published, "logit", lambda mu: mu * (1 - mu)),
    (mle.ProbitRegression(), published, "probit", lambda mu: mu * (1 - mu)),
    (mle.PoissonRegression(), articles, "log", lambda mu: mu),
]
for model, y, link, variance in cases:
    beta, _, _ = irls(X_students, y, link, variance, np.full(len(y), y.mean()))
    assert np.allclose(beta[1:], model.fit(table, y).coef_)
    print(f"With the {link} link, IRLS agrees with {type(model).__name__}.")

# %% [markdown]
# ## Dose and response
#
# Suppose that you give groups of insects different doses of a poison, and count how many of
# each group die. The shares trace a *dose-response curve*. The Warsaw survey is of the same
# kind, with age as the dose.
#
# Lesson 7's latent variable explains the curve. Each girl has her own age of menarche $T$,
# and says yes if $T$ is at most her age now, $x$. If $T$ is normal, with the mean $c$ and
# the standard deviation $\sigma$, then
#
# $$
# P(T \le x) = \Phi\!\left(\frac{x - c}{\sigma}\right) = \Phi(\beta_0 + \beta_1 x)
# $$
#
# That is a probit, with $\beta_1 = 1/\sigma$ and $\beta_0 = -c/\sigma$. So
# $\sigma = 1/\beta_1$, and $c = -\beta_0/\beta_1$ is the dose at which half respond, the
# *median effective dose* or ED50.
#
# Another distribution for $T$ gives another link. A logistic one gives the logit. One with
# a long tail to the left, $P(T \le x) = 1 - \exp(-e^\eta)$, gives the *complementary
# log-log* link, or cloglog. To add it to our GLM takes one entry in `LINKS`.

# %%
LINKS["cloglog"] = (
    lambda mu: np.log(-np.log(1 - mu)),
    lambda eta: np.minimum(1 - np.exp(-np.exp(eta)), 1 - 1e-15),  # at 1, v would be 0
    lambda eta: np.exp(eta - np.exp(eta)),
)
X = np.column_stack([np.ones(len(age)), age])


def binomial_variance(mu):
    return mu * (1 - mu) / girls


def fit_shares(y, link):
    guess = (girls * y + 0.5) / (girls + 1)  # the data, nudged away from 0 and 1
    return irls(X, y, link, binomial_variance, guess, steps=30)


ages = np.linspace(9, 18, 200)
_, ax = plt.subplots(figsize=(6, 3.6), layout="constrained")
mle.plot.axes(ax).plot(age, share, "ko", markersize=4)
betas, means, models = {}, {}, {}
for link, style in [("probit", "-"), ("logit", "--"), ("cloglog", ":")]:
    betas[link], means[link], _ = fit_shares(share, link)
    models[link] = mle.BinomialRegression(link=link)
    models[link].fit(survey[["age"]], survey["reached"], trials=girls)
    assert np.allclose(betas[link], models[link].result_.params)
    to_mu = LINKS[link][1]
    ax.plot(ages, to_mu(betas[link][0] + betas[link][1] * ages), style, label=link)
ax.set(xlabel="age, years", ylabel="share who have reached menarche")
ax.legend(frameon=False)
course.show("07b_links")

intercept, slope = betas["probit"]
print(f"The median age is {-intercept / slope:.2f}, and σ is {1 / slope:.2f} years.")
assert round(-intercept / slope, 1) == 13.0 and round(1 / slope, 1) == 1.1

# %% [markdown]
# By the probit, menarche comes at 13.0 years on average, with a standard deviation of 1.1
# years. But all three curves look passable. We need a sharper tool than the eye.
#
# ## Deviance
#
# How high could $\ell$ possibly be? Give each row a mean of its own. Its score
# $(y_i - \mu_i)/v_i$ is zero at $\mu_i = y_i$, so the best that any model could do is to
# pass through every point. That is the *saturated model*, with the log-likelihood $\ell^*$.
# The *deviance* is twice our shortfall from it:
#
# $$
# D = 2(\ell^* - \ell) = \sum_{i=1}^n D_i
# $$
#
# To find a row's part $D_i$, take its $\ell_i$ at $\mu = y$, subtract its $\ell_i$ at the
# fitted $\mu$, and double. For the normal that leaves $(y - \mu)^2/\sigma^2$, so the
# deviance generalises the sum of squared residuals. For the Poisson, and then the binomial,
# with $0 \log 0 = 0$:
#
# $$
# \begin{aligned}
# D_i &= 2\left(y \log\frac{y}{\mu} - (y - \mu)\right) \\
# D_i &= 2m \Big(y \log\frac{y}{\mu} \\
# &\qquad\quad + (1 - y) \log\frac{1 - y}{1 - \mu}\Big)
# \end{aligned}
# $$
#
# What size should we expect? As a function of $y$, $D_i$ and its slope are 0 at $y = \mu$,
# and its second derivative there is $2/v$. (For the Poisson, the slope is $2\log(y/\mu)$,
# whose derivative is $2/y$.) So by Taylor's theorem $D_i \approx (y_i - \mu_i)^2/v_i$. The
# sum of these simpler terms is *Pearson's $\chi^2$* ("chi-squared"). If the model is right,
# each has the mean 1. But every fitted coefficient bends the curve toward the data, and
# takes about 1 off the sum. So with $k$ coefficients, **both sums should be near $n - k$**.
# As in lesson 3, that is the *residual degrees of freedom* (df).
#
# **By hand.** The four students have the fitted means 2, 2, 6 and 6. The first has
# $D_1 = 2(\log\frac12 + 1) = 0.61$. The others have 0.43, 0.76 and 0.60, so $D = 2.4$.
# Pearson's sum is $\frac12 + \frac12 + \frac46 + \frac46 = 2.33$. Both are close to
# $4 - 2$.

# %%
mu4 = np.array([2, 2, 6, 6])
parts = 2 * (y4 * np.log(y4 / mu4) - (y4 - mu4))
assert np.allclose(parts, [0.61, 0.43, 0.76, 0.60], atol=0.005)
small = mle.PoissonRegression().fit(X4[:, 1:], y4).result_
assert np.isclose(parts.sum(), small.deviance) and np.isclose(small.pearson_chi2, 7 / 3)


def row_deviances(y, mu):
    """Each binomial row's Dᵢ. xlogy(a, b) is a·log b, and 0 where a is 0."""
    saturated = xlogy(y, y) + xlogy(1 - y, 1 - y)
    fitted = xlogy(y, mu) + xlogy(1 - y, 1 - mu)
    return 2 * girls * (saturated - fitted)


deviance = {link: row_deviances(share, mu).sum() for link, mu in means.items()}
for link, D in deviance.items():
    print(f"{link:8} D = {D:5.1f} on {len(age) - 2} df")
    assert np.isclose(D, models[link].result_.deviance)
assert [round(D) for D in deviance.values()] == [23, 27, 119]

# %% [markdown]
# With 25 rows and 2 coefficients we expect about 23. The probit has 23, the logit 27 and
# the cloglog 119. Is 27 too many? Simulation can tell us. Make up surveys in which the
# logit curve is the truth, fit each, and see how large their deviances come out.

# %%
rng, simulated = np.random.default_rng(0), []
for _ in range(500):
    y = rng.binomial(girls, means["logit"]) / girls
    simulated.append(row_deviances(y, fit_shares(y, "logit")[1]).sum())
larger = np.mean(np.array(simulated) >= deviance["logit"])
print(
    f"Simulated deviances: mean {np.mean(simulated):.1f}, largest {max(simulated):.1f}."
)
print(f"{larger:.0%} of them are at least the logit's {deviance['logit']:.1f}.")
assert abs(np.mean(simulated) - 23) < 2 and larger > 0.15 and max(simulated) < 60

# %% [markdown]
# That share is a p-value, and it is not small: 27 is ordinary luck. Nothing comes near 119.
# So the data rejects the cloglog, and leaves the other two standing.
#
# The rule of $n - k$ rests on Taylor's theorem, so it needs $y$ to be near $\mu$: many
# trials in a row, or counts that are not small. With one trial a row, as in lesson 4, the
# deviance is just $-2\ell$ and says nothing of the fit. Group such rows first.
#
# ## Residuals: where does it miss?
#
# A plain residual $y - \mu$ is hard to judge, since a miss of 0.03 is nothing at
# $\mu = 0.5$ and huge at $\mu = 0.001$. So take the square root of a row's part in either
# sum, and give it the residual's sign:
#
# $$
# \begin{aligned}
# \text{Pearson residual} &= (y_i - \mu_i)/\sqrt{v_i} \\
# \text{deviance residual} &= \pm\sqrt{D_i}
# \end{aligned}
# $$
#
# Under the right model both are roughly standard normal: mostly within $\pm 2$, and with no
# pattern.

# %%
_, panels = plt.subplots(1, 2, figsize=(6.5, 3.2), sharey=True, layout="constrained")
residuals = {}
for link, ax in zip(["probit", "cloglog"], panels, strict=True):
    mu = means[link]
    residuals[link] = np.sign(share - mu) * np.sqrt(row_deviances(share, mu))
    theirs = models[link].residuals(survey[["age"]], survey["reached"], trials=girls)
    assert np.allclose(residuals[link], theirs, atol=1e-4)
    mle.plot.axes(ax).axhspan(-2, 2, color="grey", alpha=0.15, linewidth=0)
    ax.plot(age, residuals[link], "o")
    ax.set(title=link, xlabel="age, years")
panels[0].set_ylabel("deviance residual")
course.show("07b_residuals")
assert np.all(np.abs(residuals["probit"]) < 2) and np.all(residuals["cloglog"][:5] < -2)

# %% [markdown]
# The probit's residuals all lie in the band, with at most a hint of a bend. The cloglog's
# form a tall arch: its long left tail expects menarche in too many of the youngest girls,
# and the rest of the curve is bent to make up for it. The deviance said that something was
# wrong, and the residuals say what.
#
# ## Reading the summary
#
# We can now read a GLM's summary. Below its table of estimates:
#
# - **Trials** counts the girls, and **Observations** the rows.
# - **Residual deviance** and **Pearson's χ²** are our two sums. **χ²/df** should be near 1.
#   Well above that means overdispersion, as in lesson 6, or a wrong curve.
# - The **null log-likelihood** $\ell_\text{null}$, of an intercept alone, and **McFadden's
#   pseudo-R²**, $1 - \ell/\ell_\text{null}$, are as in lesson 4. The cloglog's pseudo-R² is
#   0.95, so a high one does not show that a model fits.
# - The **LR test** is $2(\ell - \ell_\text{null})$, which we can now see as the deviance
#   that the slopes remove. Lesson 8 explains its p-value.
# - The last line says how the library climbed, and that its standard errors come from $-H$.
#   With `solver="fisher"` it climbs as we did.

# %%
print(models["probit"].summary())
assert "pseudo-R²: 0.946" in str(models["cloglog"].summary())

# %% [markdown]
# ## Read next
#
# `scratchmle/optimize/fisher_scoring.py` has the step, `scratchmle/likelihood/links.py` the
# links, and `scratchmle/models/binomial.py` today's model. `docs/checking.md` has more ways
# to check a fit, such as finding the rows that sway it most.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **A family of your own.** `blood = course.load("clotting")` has the `seconds` that
#    blood took to clot, at several concentrations of `plasma` and with two `lot`s of an
#    agent. Suppose that a time's standard deviation is proportional to its mean. That is
#    the *gamma* family. Use `irls` with the log link to find `beta_gamma`, for an
#    intercept, the log of `plasma`, and `lot`. Why do you not need the constant of
#    proportion?
#
#        columns = np.column_stack([np.log(blood["plasma"]), blood["lot"]])
#        wanted = mle.GammaRegression().fit(columns, blood["seconds"]).result_.params[:3]
#        assert np.allclose(beta_gamma, wanted), "If the sd is ∝ μ, the variance is ∝ μ²."
#
# 2. **Nine in ten.** By the probit, at what age have 90% of girls reached menarche? Call it
#    `ed90`. Compare the probit with the logit there, and again at 99.99%.
#
#        reached = norm.cdf(betas["probit"] @ [1, ed90])
#        assert np.isclose(reached, 0.9), "Solve β₀ + β₁x = g(0.9), with the probit's g."
#
# 3. **Overdispersion, again.** Suppose that the biochemists' variance is $c\mu$, and not
#    $\mu$. What does $c$ do to $\hat\beta$, and to $I(\beta)$? Estimate $c$ by Pearson's
#    $\chi^2$/df, and correct the Poisson standard errors. Call them `quasi_se`, as this is
#    known as *quasi-Poisson* regression.
#
#        plain = mle.PoissonRegression().fit(table, articles).result_
#        factor, c = quasi_se / plain.se, plain.pearson_chi2 / (915 - 6)
#        assert not np.allclose(factor, c), "c multiplies variances. Take its square root."
#        assert np.allclose(factor**2, c), "Use Pearson's χ², not D, and divide by n − k."
