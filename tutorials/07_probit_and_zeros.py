# %% [markdown]
# # 7. Probit, and too many zeros
#
# **Why do so many PhD students publish nothing?**
#
# **Needs:** lessons 2b, 4, 5 and 6.
#
# **Exercises:** the track has none for this lesson.
#
# Of lesson 6's 915 biochemists, 275 published no article. We will ask first who publishes
# at all, and then whether the rest are a different kind of student or just unlucky. Both
# answers come from one useful habit: tell a story about something that we cannot see, and
# work out what it implies for what we can.

# %%
import course
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import expit, gammaln  # the sigmoid, and the log of Γ
from scipy.stats import norm, poisson

import scratchmle as mle

students = course.load("biochemists")
table, articles = students.drop(columns="art"), students["art"].to_numpy()
X = np.column_stack([np.ones(len(table)), table])
published = articles > 0
assert len(students) == 915 and np.sum(~published) == 275

# %% [markdown]
# ## Probit: a hidden number and a threshold
#
# Suppose that each student has a productivity, which is $\eta = x^\top\beta$ plus standard
# normal noise $\varepsilon$. They publish ($y = 1$) if it is above zero. A quantity like
# this, which is in the story but not in the data, is a *latent variable*. Raising $\eta$
# slides its bell to the right, and more of the bell crosses the threshold.

# %%
hidden = np.linspace(-4, 4.5, 400)
_, ax = plt.subplots(figsize=(6, 3.2), layout="constrained")
mle.plot.axes(ax).axvline(0, color="grey", linewidth=1)
for eta in -0.5, 1.0:
    bell = norm.pdf(hidden - eta)
    (curve,) = ax.plot(hidden, bell, label=f"η = {eta:g}: area {norm.cdf(eta):.2f}")
    ax.fill_between(hidden, bell, where=hidden > 0, color=curve.get_color(), alpha=0.25)
ax.set(xlabel="hidden productivity", ylabel="density", ylim=(0, 0.55))
ax.set_title("those above zero publish")
ax.legend(frameon=False, loc="upper left")
course.show("07_probit")

# %% [markdown]
# Write $\varphi$ for the standard normal density, and $\Phi(t) = P(\varepsilon \le t)$ for
# its distribution function, so that $\Phi' = \varphi$. In the code they are `norm.pdf` and
# `norm.cdf`. The shaded area is
#
# $$
# \begin{aligned}
# P(y = 1) &= P(\eta + \varepsilon > 0) \\
# &= P(\varepsilon > -\eta) \\
# &= \Phi(\eta)
# \end{aligned}
# $$
#
# The last step uses the bell's symmetry: as much lies above $-\eta$ as below $\eta$. What
# is left is $P(y = 0) = \Phi(-\eta)$. This is *probit regression*.
#
# Why a threshold of 0, and noise with a standard deviation of 1? Because the data cannot
# tell us otherwise. Move the threshold and the intercept together, or double both $\beta$
# and the noise, and the very same students publish. So we may as well fix them.
#
# ## Its likelihood
#
# One formula can serve both outcomes. Let $s_i = +1$ if $y_i = 1$, and $-1$ if not. Call
# $m_i = s_i\eta_i$ the *margin*: it is positive when the model leans the right way. The
# outcome that we saw had the probability $\Phi(m_i)$, so
#
# $$
# \ell_i = \log \Phi(m_i)
# $$
#
# As in lesson 6, we need two derivatives in $\eta_i$. Drop the index for a moment. The
# derivative of $\log\Phi(m)$ in $m$ is a ratio that we will call $\lambda$:
#
# $$
# \lambda(m) = \frac{\varphi(m)}{\Phi(m)}
# $$
#
# Since $\varphi(m)$ is a constant times $e^{-m^2/2}$, its derivative is $-m\varphi(m)$. The
# quotient rule then gives
#
# $$
# \lambda' = \frac{-m\varphi\,\Phi - \varphi^2}{\Phi^2} = -\lambda(m + \lambda)
# $$
#
# Each derivative in $\eta$ brings a factor $\partial m/\partial\eta = s$, and $s^2 = 1$. So
#
# $$
# \begin{aligned}
# \frac{\partial \ell_i}{\partial \eta_i} &= s_i \lambda_i \\
# \frac{\partial^2 \ell_i}{\partial \eta_i^2} &= -\lambda_i (m_i + \lambda_i)
# \end{aligned}
# $$
#
# Is that a single hill? The mean of the noise, given that it is below $m$, is
# $\int_{-\infty}^m t\varphi(t)\,dt / \Phi(m)$. As $t\varphi(t) = -\varphi'(t)$, this is
# $-\lambda$. That mean must be below $m$, so $m + \lambda > 0$, and every row curves down.
# Only these formulas are new: the chain rule and Newton's step are those of lesson 6.
#
# **By hand.** Three of four students publish, and the model has only an intercept. At
# $\beta = 0$ every margin is 0, so $\lambda = 0.399/0.5 = 0.798$. The score is
# $(3 - 1)\lambda$ and the Hessian is $-4\lambda^2$, so Newton's step is
# $1/(2\lambda) = 0.627$. The top is where $\Phi(\beta)$ is the share who published, $3/4$,
# and that is at 0.674.


# %%
def probit_step(beta, X, y):
    sign = 2 * y - 1
    margin = sign * (X @ beta)
    ratio = np.exp(norm.logpdf(margin) - norm.logcdf(margin))  # λ = φ/Φ; see question 1
    slope, curvature = sign * ratio, -ratio * (margin + ratio)
    score, hessian = X.T @ slope, (X.T * curvature) @ X
    return -np.linalg.solve(hessian, score)  # −H⁻¹∇ℓ


ones, three_of_four = np.ones((4, 1)), np.array([1, 1, 1, 0])
assert round(norm.pdf(0) / norm.cdf(0), 3) == 0.798
assert round(probit_step(np.zeros(1), ones, three_of_four)[0], 3) == 0.627
top = norm.ppf([0.75])  # ppf is the inverse of Φ
assert round(top[0], 3) == 0.674 and np.allclose(
    probit_step(top, ones, three_of_four), 0
)

beta = np.zeros(X.shape[1])
for _ in range(8):
    beta = beta + probit_step(beta, X, published)

probit = mle.ProbitRegression().fit(table, published)
assert np.allclose(beta, probit.result_.params)

# %% [markdown]
# ## Probit or logistic?
#
# Tell the same story with noise whose distribution function is the sigmoid, and $P(y = 1)$
# is the sigmoid of $\eta$. So logistic regression is a threshold model too. Its noise has
# the *logistic distribution*, a bell that is wider than the standard normal. At zero the
# sigmoid's slope is $1/4$ and that of $\Phi$ is 0.399, so logistic slopes must be about
# $0.399/0.25 = 1.6$ times as large to draw the same curve.
#
# A slope in units of unseen noise means little anyway. What we want is the change in
# *probability*. By the chain rule,
#
# $$
# \frac{\partial\, \Phi(\eta_i)}{\partial x_{ij}} = \varphi(\eta_i)\, \beta_j
# $$
#
# This is the *marginal effect* of column $j$. It is largest for a student on the threshold,
# and small for one who is nearly sure either way. Its mean over the students is the
# *average marginal effect*. (For a column of 0s and 1s it only approximates the jump from 0
# to 1. The library's `discrete=True` gives the jump itself.)

# %%
effects = norm.pdf(X @ beta).mean() * beta[1:]  # the mean of φ(η), times βⱼ
assert np.allclose(effects, probit.marginal_effects(table).estimate)

logistic = mle.LogisticRegression().fit(table, published)
logistic_effects = logistic.marginal_effects(table).estimate
columns = {
    ("slope", "probit"): beta[1:],
    ("slope", "logistic"): logistic.result_.params[1:],
    ("effect", "probit"): effects,
    ("effect", "logistic"): logistic_effects,
}
print(pd.DataFrame(columns, index=table.columns).round(3))
assert np.allclose(effects, logistic_effects, atol=0.005)
assert round(100 * effects[4], 1) == 1.5 and round(100 * effects[2], 1) == -5.7

eta = np.linspace(-3.5, 3.5, 200)
_, ax = plt.subplots(figsize=(6, 3.2), layout="constrained")
mle.plot.axes(ax).plot(eta, norm.cdf(eta), label="Φ(η)")
ax.plot(eta, expit(1.6 * eta), "--", label="sigmoid(1.6η)")
ax.set(xlabel="η", ylabel="chance of publishing")
ax.legend(frameon=False)
course.show("07_two_curves")

# %% [markdown]
# The slopes differ, but the effects hardly do. Each article of the mentor's goes with 1.5
# percentage points more chance of publishing, and each young child with 5.7 points less.
# The two curves part only in their tails, so the choice between them seldom matters.
#
# ## Too many zeros
#
# Yes or no throws away the difference between one article and ten. From here on, $y$ is the
# count again. Poisson regression gives student $i$ the chance $e^{-\mu_i}$ of a zero. Add
# those chances up, and we have the number of zeros that it expects.

# %%
counted = mle.PoissonRegression().fit(table, articles)
expected_zeros = np.exp(-counted.predict(table)).sum()
print(f"Poisson expects {expected_zeros:.0f} zeros. We saw {np.sum(~published)}.")
assert round(expected_zeros) == 191

# %% [markdown]
# It expects 191, and there are 275. One explanation is that there are two kinds of student.
# A share $\pi$ (a probability here, not 3.14) never meant to publish: call them *sure
# zeros*. The others have a Poisson count with the mean $\mu = e^\eta$. A zero can come from
# either kind, and any other count only from the second:
#
# $$
# \begin{aligned}
# P(0) &= \pi + (1 - \pi)\, e^{-\mu} \\
# P(y) &= (1 - \pi)\, \frac{\mu^y e^{-\mu}}{y!} \quad (y > 0)
# \end{aligned}
# $$
#
# This is the *zero-inflated Poisson* model. A student's kind is latent, but lesson 3's
# Bayes' rule gives the chance $r$ that they are a sure zero: the prior $\pi$, times a sure
# zero's chance of giving this $y$, over $P(y)$. If $y > 0$ then $r = 0$. If $y = 0$, it is
# the first term's share of $P(0)$:
#
# $$
# r = \frac{\pi}{P(0)}
# \qquad
# 1 - r = \frac{(1 - \pi)\, e^{-\mu}}{P(0)}
# $$
#
# The score is simple in terms of $r$. Take a row with $y = 0$, so that
# $\ell_i = \log P(0)$. Differentiate, with $\partial\mu/\partial\eta = \mu$, and then spot
# the two fractions above:
#
# $$
# \begin{aligned}
# \frac{\partial \ell_i}{\partial \pi} &= \frac{1 - e^{-\mu}}{P(0)}
# = \frac{r}{\pi} - \frac{1 - r}{1 - \pi} \\
# \frac{\partial \ell_i}{\partial \eta} &= \frac{-(1 - \pi)\, e^{-\mu} \mu}{P(0)} \\
# &= (1 - r)(y - \mu)
# \end{aligned}
# $$
#
# For a row with $y > 0$, $\ell_i$ is $\log(1 - \pi)$ plus lesson 6's term. Its derivatives
# are $-1/(1 - \pi)$ and $y - \mu$, which are the same two formulas with $r = 0$.
#
# Now sum over the rows, and set each sum to zero. With $R = \sum_i r_i$, the first says
# $R/\pi = (n - R)/(1 - \pi)$, so $\pi = R/n$. We have two equations that are easy to read:
#
# $$
# \begin{aligned}
# &\pi = \frac{1}{n} \sum_{i=1}^n r_i \\
# &\sum_{i=1}^n \bigl[(1 - r_i)(y_i - \mu_i)\, x_i\bigr] = 0
# \end{aligned}
# $$
#
# The share of sure zeros is the average belief that a student is one. And $\beta$ solves a
# Poisson regression, with each student counted as far as we believe them to be of the
# Poisson kind. But $r$ itself depends on $\pi$ and $\beta$. So we guess, compute $r$,
# improve $\pi$ and $\beta$ with $r$ held still, and go round until nothing moves. (This is
# the idea of the EM algorithm. Lessons 10 and 10b show why it climbs.)
#
# **By hand.** Take the counts 0, 0, 2 and 4, with one $\mu$ for all, and guess $\pi = 1/2$
# and $\mu = 2$. Each zero gets $r = 1/(1 + e^{-2}) = 0.881$. The new $\pi$ is
# $2 \times 0.881/4 = 0.44$. The new $\mu$ is the 6 articles, shared among
# $2 + 2 \times 0.119$ students of the Poisson kind: 2.68.


# %%
def sure_zero(y, pi, mu):
    """r, each row's chance of being a sure zero, by Bayes' rule."""
    return np.where(y == 0, pi / (pi + (1 - pi) * np.exp(-mu)), 0)


four = np.array([0, 0, 2, 4])
r = sure_zero(four, pi=0.5, mu=2)
assert round(r[0], 3) == 0.881 and round(r.mean(), 2) == 0.44
assert round(np.average(four, weights=1 - r), 2) == 2.68

beta, pi = counted.result_.params, 0.5
for _ in range(200):
    mu = np.exp(X @ beta)
    r = sure_zero(articles, pi, mu)
    pi = r.mean()
    score = X.T @ ((1 - r) * (articles - mu))  # lesson 6's, with the weights 1 − r
    hessian = -(X.T * ((1 - r) * mu)) @ X
    beta = beta - np.linalg.solve(hessian, score)

inflated = mle.ZeroInflatedPoissonRegression().fit(table, articles)
log_odds = np.log(pi / (1 - pi))  # the library reports π in this form
assert np.allclose([*beta, log_odds], inflated.result_.params)
print(f"If there are two kinds, then {pi:.1%} of the students are sure zeros.")

# %% [markdown]
# ## Two kinds, or every kind?
#
# There is another explanation. Perhaps each student's mean is $\mu t$, where $t$ is a
# latent talent with mean 1 and variance $\alpha$ (no relation of lesson 3's penalty). That
# makes more zeros too. With $\mu = 2$ and no differences in talent, $P(0) = e^{-2} = 0.135$.
# If half have $t = 0.5$ and half have $t = 1.5$, it is $(e^{-1} + e^{-3})/2 = 0.209$: the
# weak add more zeros than the strong take away.
#
# It also explains lesson 6's overdispersion. For a given $t$ the count is Poisson, so the
# mean of $y^2$ is the variance plus the squared mean, $\mu t + \mu^2 t^2$. Average that
# over the talents, using $E[t^2] = 1 + \alpha$, and take away the squared mean:
#
# $$
# \begin{aligned}
# \operatorname{Var}(y) &= \mu + \mu^2 (1 + \alpha) - \mu^2 \\
# &= \mu + \alpha\mu^2
# \end{aligned}
# $$
#
# For a likelihood we need the whole distribution of $t$. A handy one for a positive number
# is lesson 2b's *gamma distribution*. For a mean of 1 and a variance of $\alpha$, its shape
# is $a = 1/\alpha$, and its density is
#
# $$
# g(t) = \frac{a^a}{\Gamma(a)}\, t^{a-1} e^{-at}
# $$
#
# The *gamma function* $\Gamma$ extends the factorial, with $\Gamma(k) = (k - 1)!$ for whole
# $k$. All that we need of it is one integral,
# $\int_0^\infty t^{k-1} e^{-ct}\,dt = \Gamma(k)/c^k$. Average the Poisson chance over the
# talents, gather the powers of $t$, and use that integral with $k = y + a$ and
# $c = \mu + a$:
#
# $$
# \begin{aligned}
# P(y) &= \int_0^\infty \frac{(\mu t)^y e^{-\mu t}}{y!}\, g(t)\, dt \\
# &= \frac{\mu^y a^a}{y!\,\Gamma(a)} \int_0^\infty t^{k-1} e^{-ct}\, dt \\
# &= \frac{\mu^y a^a}{y!\,\Gamma(a)} \cdot \frac{\Gamma(y + a)}{(\mu + a)^{y+a}}
# \end{aligned}
# $$
#
# This is the *negative binomial distribution*, and $\alpha$ is its *dispersion*. With
# $\mu = 2$ and $\alpha = 1$ it gives $P(0) = 1/3$. We let the library climb this one, and
# check its $\ell$ against our formula. Then the likelihood can judge between the stories,
# by the lowest AIC, as in lesson 4.


# %%
def negative_binomial(y, mu, alpha):
    """P(y), computed in logs. gammaln is log Γ."""
    a = 1 / alpha
    front = y * np.log(mu) + a * np.log(a) - gammaln(y + 1) - gammaln(a)
    return np.exp(front + gammaln(y + a) - (y + a) * np.log(mu + a))


assert round(poisson.pmf(0, [1, 3]).mean(), 3) == 0.209
assert np.isclose(negative_binomial(0, mu=2, alpha=1), 1 / 3)

spread = mle.NegativeBinomialRegression().fit(table, articles)
mean, alpha = spread.predict(table), spread.dispersion_
loglik = np.sum(np.log(negative_binomial(articles, mean, alpha)))
assert np.isclose(loglik, spread.result_.loglik)
print(f"If talents differ, their variance is α = {alpha:.2f}.\n")

fits = {"Poisson": counted, "zero-inflated": inflated, "negative binomial": spread}
for name, fit in fits.items():
    print(f"{name:18} ℓ = {fit.result_.loglik:.1f}   AIC = {fit.result_.aic:.1f}")
assert spread.result_.aic < inflated.result_.aic - 100 < counted.result_.aic - 100

# %% [markdown]
# A number says which model wins, and a picture says why. As we did for the zeros, add up
# every student's chance of each count, and compare that with how many had it.

# %%
count = np.arange(9)[:, None]  # a row for each count, and a column for each student
chances = {
    "Poisson": poisson.pmf(count, counted.predict(table)),
    "zero-inflated": pi * (count == 0) + (1 - pi) * poisson.pmf(count, mu),
    "negative binomial": negative_binomial(count, mean, alpha),
}
seen = np.sum(articles == count, axis=1)
misses = {name: chance.sum(axis=1) - seen for name, chance in chances.items()}
assert abs(misses["zero-inflated"][0]) < abs(misses["Poisson"][0]) / 5
assert misses["zero-inflated"][1] < -30 and misses["zero-inflated"][3] > 30
assert np.abs(misses["negative binomial"]).max() < 15

ax = mle.plot.axes()
ax.bar(count.ravel(), seen, color="lightgrey", label="observed")
for (name, chance), style in zip(chances.items(), ["s:", "^--", "o-"], strict=True):
    ax.plot(count, chance.sum(axis=1), style, label=name)
ax.set(xlabel="articles", ylabel="students, observed and expected")
ax.legend(frameon=False)
course.show("07_zeros")

# %% [markdown]
# Zero inflation all but repairs the zeros, yet expects too few students with one article
# and too many with three. The negative binomial follows the whole shape, and wins by more
# than 100 in AIC with the same number of parameters. Too many zeros need not mean two kinds
# of people: it is enough that people differ.
#
# ## Read next
#
# `scratchmle/models/probit.py`, and then `zero_inflated.py` and `negative_binomial.py`
# beside it. You will find our $r$ in the second.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Far into the tail.** At the margin $-40$, compute $\lambda$ as
#    `norm.pdf(m) / norm.cdf(m)`. What goes wrong? Compute it in logs, as `tail`. How hard
#    does such a wild row pull on $\beta$, beside logistic regression's $y - p$?
#
#        assert np.isfinite(tail), "φ and Φ both round to 0. Subtract their logs."
#        assert 40 < tail < 40.1, "λ is a little above −m. Did you exponentiate?"
#
# 2. **Who are the sure zeros?** Fit `by_mentor` with
#    `ZeroInflatedPoissonRegression(inflate=["ment"])`. Its last two parameters are an
#    intercept and a slope for the log-odds of $\pi$. Find `share`, the $\pi$ of a student
#    whose mentor has 10 articles. Is this model a match for the negative binomial?
#
#        assert 0 < share < 1, "That is a log-odds. Put it through the sigmoid."
#        assert abs(share - 0.121) < 0.002, "π is the sigmoid of intercept + 10·slope."
#
# 3. **Could we have told?** Simulate a world that does have two kinds of student, with
#    `inflated.sample(table, seed=0)`. Fit the zero-inflated model to it as `two_kinds`, and
#    the negative binomial as `every_kind`. Does the negative binomial simply always win?
#
#        gap = every_kind.result_.aic - two_kinds.result_.aic
#        assert 0 < gap < 100, "Fit both models to the simulated counts, not the real ones."
