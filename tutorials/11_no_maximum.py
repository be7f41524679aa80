# %% [markdown]
# # 11. When there is no maximum
#
# **How much does one warning sign raise the odds that a tumour is of a high grade?**
#
# **Needs:** lessons 3, 5, 7 and 8.
#
# **Exercises:** the track has none for this lesson.
#
# We have 79 patients with endometrial cancer. We know whether the tumour is of a high grade
# (`hg`), whether it has grown new blood vessels (`nv`), and two measurements, of blood flow
# (`pi`) and of the womb's lining (`eh`). It looks like a routine job for logistic
# regression.
#
# But to fit a model is to climb to the top of a hill, and a hill can lack a rounded top in
# three ways. It can rise for ever, towards a ceiling that it never reaches. Or it can have
# a level ridge, or have its top beyond a fence. This lesson meets each in real data.

# %%
import warnings
from textwrap import fill  # it breaks a long message into lines

import course
import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import chi2

import scratchmle as mle

t = np.linspace(-2, 2, 200)
sketches = {
    "rises for ever": 6 - np.exp(-t) / 4,
    "level on top": 3.5 - 1.5 * np.maximum(abs(t) - 1, 0) ** 2,
    "top beyond a fence": 1.3 - (t + 1) ** 2 / 6,
}
ax = mle.plot.axes()
for name, curve in sketches.items():
    (line,) = ax.plot(t, curve, linewidth=2)
    ax.text(0.2, curve.max() + 0.1, name, color=line.get_color(), fontsize="large")
ax.fill_between([-2, 0], -0.3, 1.7, color="lightgrey")
ax.text(-1, 0.2, "not allowed", ha="center")
ax.set(xlabel="parameter θ", ylabel="log-likelihood ℓ", xticks=[], yticks=[])
course.show("11_three_ways")

# %% [markdown]
# ## Separation: a slope that rises for ever
#
# Run the Newton-Raphson of lesson 5, and watch the coefficient of `nv`.

# %%
patients = course.load("endometrial")
table, y = patients[["nv", "pi", "eh"]], patients["hg"].to_numpy()
assert len(y) == 79 and list(y[table["nv"] == 1]) == [1] * 13

X = np.column_stack([np.ones(len(y)), table])
beta = np.zeros(4)
print("step  log-likelihood  slope of nv  its standard error")
for step in range(26):
    p = expit(X @ beta)  # the sigmoid
    information = X.T @ ((p * (1 - p))[:, None] * X)  # I = XᵀWX
    if step % 5 == 0:
        loglik = np.sum(y * (X @ beta) - np.logaddexp(0, X @ beta))
        se = np.sqrt(np.linalg.inv(information)[1, 1])
        print(f"{step:4} {loglik:15.6f} {beta[1]:12.2f} {se:19,.1f}")
    move = np.linalg.solve(information, X.T @ (y - p))
    beta = beta + move
assert np.isclose(move[1], 1, atol=0.01)

# %% [markdown]
# The log-likelihood has settled, so a program that watched only $\ell$ would report
# success. But the coefficient still grows by 1 with every step. The "estimate" would only
# record when we lost patience.
#
# The reason is in the data: all 13 patients with new vessels have a high grade. The score
# for that coefficient is $\sum_i \big((y_i - p_i)\,\mathrm{nv}_i\big)$. Only those 13 have
# $\mathrm{nv}_i = 1$, and each of them has $y_i = 1$, so
#
# $$
# \frac{\partial \ell}{\partial \beta_\text{nv}} = \sum_{i:\ \mathrm{nv}_i = 1} (1 - p_i) > 0
# $$
#
# at every $\beta$. Whatever value we try, a larger one is better. This is *separation*:
# some combination of the columns puts the 1s on one side of a threshold and the 0s on the
# other, apart from any rows that lie exactly on it. The library notices, and says so:

# %%
print(f"{pd.crosstab(patients['nv'], patients['hg'])}\n")
try:
    mle.LogisticRegression().fit(table, y)
except mle.SeparationError as error:
    print(fill(f"SeparationError: {error}"))
    blamed = error.columns
assert blamed == ["nv"]

# %% [markdown]
# ## Firth's penalty
#
# To drop `nv` would be to throw away a predictor for being too good. The data does say that
# its effect is large; it only cannot say how large. A prior can, as in lesson 3. Firth's
# method uses one that has no strength to tune, *Jeffreys' prior*, whose density is
# proportional to $\sqrt{\det I(\beta)}$. So it adds the log of that to $\ell$, as a
# *penalty*, and maximises
#
# $$
# \ell^*(\beta) = \ell(\beta) + \tfrac12 \log\det I(\beta)
# $$
#
# (This $\ell^*$ is not lesson 7b's.) Here $I$ is the Fisher information. In logistic
# regression $H$ does not involve $y$, so $I$ is just $-H$. The *determinant*, $\det I$, is
# the factor by which a matrix multiplies volumes; for a diagonal matrix, it is the product
# of the diagonal. So it is one number for how much the data can tell us about all the
# coefficients together. When separation lets a coefficient run away, some $p_i$ go to 0 or
# 1, so their weights $p_i(1 - p_i)$ in $I$ go to 0. Then $\det I$ goes to 0, and the
# penalty goes to $-\infty$. So $\ell^*$ has a top.
#
# **By hand.** Take the 13 patients alone, as a coin with $s = 13$ successes in $n = 13$,
# and let $\beta$ be its log-odds. Then $I = np(1 - p)$ is a single number, and
#
# $$
# \begin{aligned}
# \ell^* = {} & s \log p + (n - s)\log(1 - p) \\
# & + \tfrac12 \log\big(np(1 - p)\big) \\
# = {} & (s + \tfrac12) \log p \\
# & + (n - s + \tfrac12)\log(1 - p) \\
# & + \tfrac12 \log n
# \end{aligned}
# $$
#
# That is the log-likelihood of a coin with an extra half of a success and half of a
# failure. Its top is at $p = 13.5/14$, which makes the odds 27 to 1, and no longer
# infinite.
#
# **In general**, we need the derivative of the penalty. Row $i$ of $X$ is $x_i$, with the
# entries $x_{ij}$. Lesson 5 found $I = X^\top WX$, with the weights $w_i$ on the diagonal
# of $W$. Written row by row, that is
#
# $$
# I = \sum_i \big(w_i\, x_i x_i^\top\big), \quad w_i = p_i(1 - p_i)
# $$
#
# *Step 1: how a weight changes.* The sigmoid's derivative gives
# $\partial p_i/\partial\beta_j = w_i x_{ij}$. And $w = p - p^2$ has the derivative $1 - 2p$
# in $p$. By the chain rule,
#
# $$
# \frac{\partial w_i}{\partial \beta_j} = (1 - 2p_i)\, w_i\, x_{ij}
# $$
#
# *Step 2: how the determinant changes with one weight.* Raise $w_i$ by $\delta$. That adds
# $\delta x_i x_i^\top$ to $I$, and we can take $I$ out as a factor. With $\mathrm{Id}$ for
# the identity matrix, and $u = I^{-1}x_i$,
#
# $$
# I + \delta x_i x_i^\top = I\,(\mathrm{Id} + \delta u x_i^\top)
# $$
#
# What does the matrix in brackets do to volumes? It sends a vector $v$ to
# $v + \delta u (x_i^\top v)$. So it leaves alone every direction at right angles to $x_i$,
# and stretches the one further direction $u$ by $1 + \delta x_i^\top u$. That factor is
# therefore its determinant. The determinant of a product is the product of the
# determinants, so $\log\det I$ rises by $\log(1 + \delta x_i^\top u)$. For a small
# $\delta$, that is $\delta x_i^\top u$:
#
# $$
# \frac{\partial \log\det I}{\partial w_i} = x_i^\top I^{-1} x_i
# $$
#
# *Step 3: join them.* $\beta_j$ moves every weight, so the chain rule adds over the rows.
# The ½ turns $1 - 2p_i$ into $\tfrac12 - p_i$:
#
# $$
# \frac{\partial\, \tfrac12 \log\det I}{\partial \beta_j}
# = \sum_i \big(h_i (\tfrac12 - p_i)\, x_{ij}\big)
# $$
#
# where $h_i = w_i\, x_i^\top I^{-1} x_i$ is called the *leverage* of row $i$. It lies
# between 0 and 1, and is large for a row that has few others like it.
#
# *Step 4: add the ordinary score*, $\sum_i \big((y_i - p_i) x_{ij}\big)$. This is *Firth's
# score*:
#
# $$
# \frac{\partial \ell^*}{\partial \beta_j}
# = \sum_i \Big( \big(y_i - p_i + h_i(\tfrac12 - p_i)\big)\, x_{ij} \Big)
# $$
#
# The new term is $\tfrac{h_i}{2}(1 - p_i) + \tfrac{h_i}{2}(0 - p_i)$. It is as if each
# patient were joined by $h_i/2$ of a patient with each outcome, so that no group is ever
# unanimous. For our coin, each $h_i$ is $1/13$, and we get the two halves again.
#
# We check the algebra against a numerical derivative, and then climb with the new score.
# The Hessian of $\ell^*$ is messy, so Newton's step borrows that of $\ell$. This changes
# the route, but not the place where the score is zero.


# %%
def penalised(beta, X, y):
    """ℓ*, Firth's score and the information."""
    eta = X @ beta
    p = expit(eta)
    w = p * (1 - p)
    information = X.T @ (w[:, None] * X)
    h = w * np.sum((X @ np.linalg.inv(information)) * X, axis=1)  # hᵢ = wᵢxᵢᵀI⁻¹xᵢ
    penalty = np.log(np.linalg.det(information)) / 2
    value = np.sum(y * eta - np.logaddexp(0, eta)) + penalty
    return value, X.T @ (y - p + h * (0.5 - p)), information


def fit_firth(X, y):
    beta = np.zeros(X.shape[1])
    for _ in range(50):
        _, score, information = penalised(beta, X, y)
        beta = beta + np.linalg.solve(information, score)  # I stands in for −H
    return beta


point = np.array([1, 1, -0.1, -0.5])  # any point will do
for j, nudge in enumerate(1e-6 * np.eye(4)):
    rise = penalised(point + nudge, X, y)[0] - penalised(point - nudge, X, y)[0]
    assert np.isclose(rise / 2e-6, penalised(point, X, y)[1][j])
assert np.isclose(np.exp(fit_firth(np.ones((13, 1)), np.ones(13))[0]), 27)  # the coin

beta = fit_firth(X, y)
firth = mle.LogisticRegression(firth=True).fit(table, y)
assert np.allclose(beta, firth.result_.params)
wald = firth.result_.conf_int()[1]
profile = mle.profile_interval(firth, table, y, name="nv")
low, high = np.exp(profile)
print(f"By Firth's method, new vessels multiply the odds by {np.exp(beta[1]):.0f}.")
print(f"The 95% profile interval runs from {low:.1f} to {high:,.0f}.")
assert round(np.exp(beta[1])) == 19 and round(low, 1) == 1.8 and high > 2000
assert wald[0] < 0

# %% [markdown]
# The picture shows what the penalty did. Each curve is a profile, as in lesson 8: we hold
# the coefficient of `nv`, and give the others their best values. The 95% profile interval
# is where the curve is within 1.92 of its top.


# %%
def height(slope, with_penalty):
    """The top of ℓ* or of ℓ, with the slope of nv held."""
    beta, free = np.array([0, slope, 0, 0]), [0, 2, 3]
    for _ in range(30):
        value, score, information = penalised(beta, X, y)
        if not with_penalty:
            value -= np.log(np.linalg.det(information)) / 2
            score = X.T @ (y - expit(X @ beta))
        beta[free] += np.linalg.solve(information[np.ix_(free, free)], score[free])
    return value


ax, slopes = mle.plot.axes(), np.linspace(-0.5, 10, 60)
top = penalised(beta, X, y)[0]
ax.plot(slopes, [height(b, False) - loglik for b in slopes], "--", label="ℓ: no top")
ax.plot(slopes, [height(b, True) - top for b in slopes], label="ℓ*, with the penalty")
ax.plot(profile, [-1.92] * 2, "|-", label="95% profile interval")
ax.plot(wald, [-2.4] * 2, "|:", label="±1.96 standard errors")
ax.set(xlabel="coefficient of nv", ylabel="profile, less its ceiling or top")
ax.legend(frameon=False, loc="lower right")
course.show("11_separation")
assert np.allclose([height(b, True) - top for b in profile], -1.92, atol=0.005)

# %% [markdown]
# The new hill is lopsided. The interval of ±1.96 standard errors takes it for a parabola,
# and reaches below a coefficient of zero, as though new vessels might lower the odds. The
# profile interval follows its real shape, and is the one to report. So new vessels multiply
# the odds by about 19: at least by 1.8, and perhaps by thousands.
#
# ## Collinearity: a level ridge
#
# Do wages rise with age, or with experience? In the survey of 1985, nobody was asked about
# experience. It was worked out as age − education − 6, which holds in all rows but one.
# Leave that row out, and in every row
#
# $$
# 6 + \text{education} + \text{experience} - \text{age} = 0
# $$
#
# So add 6 to the intercept, add 1 to the slopes of education and experience, and take 1
# from that of age. For a worker of 30, with 12 years of school and 12 of work, the
# prediction changes by $6 + 12 + 12 - 30 = 0$. Nobody else's changes either. In matrices,
# $Xv = 0$ for $v = (6, 1, 1, -1)$, and the columns are called *collinear*. The likelihood
# depends on $\beta$ only through $X\beta$, so for every number $t$,
#
# $$
# \begin{aligned}
# X(\beta + tv) &= X\beta \\
# \ell(\beta + tv) &= \ell(\beta)
# \end{aligned}
# $$
#
# There is a top, but it is a whole line.

# %%
workers = course.load("cps1985")
fits_rule = workers["experience"] == workers["age"] - workers["education"] - 6
assert np.sum(~fits_rule) == 1
years = workers.loc[fits_rule, ["education", "experience", "age"]]
log_wage = np.log(workers.loc[fits_rule, "wage"])
design = np.column_stack([np.ones(len(years)), years])
assert np.all(design @ [6, 1, 1, -1] == 0)

try:
    mle.LinearRegression().fit(years, log_wage)
except mle.CollinearityError as error:
    print(fill(f"CollinearityError: {error}"), end="\n\n")
    blamed = error.columns
assert blamed == list(years)

one = mle.LinearRegression().fit(years.drop(columns="age"), log_wage).result_
other = mle.LinearRegression().fit(years.drop(columns="experience"), log_wage).result_
for name, fit in [("age", one), ("experience", other)]:
    print(
        f"Without {name}: ℓ = {fit.loglik:.2f}, education's slope {fit.params[1]:.3f}"
    )
assert np.isclose(one.loglik, other.loglik)
assert np.isclose(one.params[1] - other.params[1], one.params[2])

experience, age = np.meshgrid(*[np.linspace(-0.01, 0.022, 60)] * 2)
# At each pair of slopes, least squares gives the intercept and education their best values.
rest = log_wage.to_numpy()[:, None] - design[:, 2:] @ [experience.ravel(), age.ravel()]
rss = np.linalg.lstsq(design[:, :2], rest)[1].reshape(age.shape)
drop = -one.n / 2 * np.log(rss / one.facts["rss"])  # ℓ, measured from the top
ax = mle.plot.axes()
ax.clabel(ax.contour(experience, age, drop, [-30, -10, -2], colors="grey"))
ax.axline((one.params[2], 0), slope=-1, linewidth=2, label="all equally likely")
ax.plot(one.params[2], 0, "ko", label="without age")
ax.plot(0, other.params[2], "ks", label="without experience")
ax.set(xlabel="slope of experience", ylabel="slope of age", title="ℓ, less its top")
ax.legend(loc="upper right", framealpha=1)
course.show("11_ridge")

# %% [markdown]
# The two fits are equally likely and make the same predictions, yet education has two
# different slopes. They answer different questions: at a fixed age, one more year of school
# is also one less of work. Which column to drop is a choice of question, and no amount of
# data like this will make it for us. Lesson 11b returns to such ridges.
#
# ## A boundary: the top is beyond a fence
#
# The negative binomial of lesson 7 has the variance $\mu + \alpha\mu^2$. Its *dispersion*
# $\alpha$ is the variance of a hidden talent $t$, whose mean is 1. So $\alpha$ cannot be
# negative: 0 is the *boundary* of its range, where the model is the Poisson. What is the
# slope of $\ell$ there?
#
# Write $P(\mu) = \mu^y e^{-\mu}/y!$ for the Poisson probability of one row's count. The
# negative binomial is the average of $P(\mu t)$ over the talent. For a small $\alpha$, $t$
# is near 1, so use a Taylor series:
#
# $$
# \begin{aligned}
# P(\mu t) \approx {} & P + \mu(t - 1)P' \\
# & + \tfrac12\mu^2(t - 1)^2 P''
# \end{aligned}
# $$
#
# Now $t - 1$ averages to zero, and $(t - 1)^2$ to $\alpha$, which leaves
# $P + \tfrac12\alpha\mu^2 P''$. The derivatives are
#
# $$
# \begin{aligned}
# P' &= (y/\mu - 1)P \\
# P'' &= \big((y/\mu - 1)^2 - y/\mu^2\big)P
# \end{aligned}
# $$
#
# So the average is $P \cdot (1 + a)$, with $a = \tfrac12\alpha\big((y - \mu)^2 - y\big)$.
# Its log is about $\log P + a$. Add up the rows, and read off the slope at $\alpha = 0$:
#
# $$
# \frac{\partial \ell}{\partial \alpha} = \frac12 \sum_i \big((y_i - \mu_i)^2 - y_i\big)
# $$
#
# For the counts 2, 3 and 4, with $\mu = 3$, that is $\tfrac12(2 - 9) = -3.5$. A Poisson
# count's variance is its mean, so for Poisson counts $(y_i - \mu_i)^2$ and $y_i$ have the
# same average. Whenever counts vary *less* than that, $\ell$ falls as we leave the fence,
# and $\hat\alpha = 0$. The bedrooms of houses are like that: about half have exactly three.


# %%
def slope_at_zero(y, mu):
    return np.sum((y - mu) ** 2 - y) / 2


assert slope_at_zero(np.array([2, 3, 4]), 3) == -3.5
houses = course.load("houses")
lot, bedrooms = houses[["lotsize"]], houses["bedrooms"]
assert 0.45 < np.mean(bedrooms == 3) < 0.6
poisson = mle.PoissonRegression().fit(lot, bedrooms)
slope = slope_at_zero(bedrooms, poisson.predict(lot))

with warnings.catch_warnings(record=True, action="always") as caught:
    edge = mle.NegativeBinomialRegression().fit(lot, bedrooms)
print(fill(f"{caught[0].category.__name__}: {caught[0].message}"))
print(f"At that maximum the slope of ℓ in α is {slope:.1f}, and not 0.")
assert edge.result_.boundary == ["dispersion"]
assert np.isclose(edge.result_.loglik, poisson.result_.loglik)
assert np.isclose(edge.likelihood(lot, bedrooms).score(edge.result_.params)[-1], slope)

# %% [markdown]
# This time a maximum exists, so the library returns it, with a warning. But a standard
# error describes a rounded top where the slope is zero, and so $\alpha$ does not get one.
#
# ## Testing a null on the boundary
#
# "Are these counts Poisson?" is the null hypothesis $\alpha = 0$. Lesson 8 would compare
# the likelihood-ratio statistic, LR, which is twice the gain in $\ell$, with $\chi^2(1)$:
# the distribution of $Z^2$ for a standard normal $Z$. That rested on an estimate that can
# fall on either side of the null.
#
# Imagine the fence taken away. If the null is true, the top of $\ell$ lies $Z$ standard
# errors from 0. Now put the fence back:
#
# - Half the time $Z > 0$. The top is allowed, and $\text{LR} = Z^2$, as usual.
# - Half the time $Z < 0$. The best that is allowed is the null itself, and $\text{LR} = 0$.
#
# So LR is an equal mixture of the constant 0 and $\chi^2(1)$. This is written
# $\tfrac12\chi^2(0) + \tfrac12\chi^2(1)$. For any $c > 0$,
#
# $$
# \begin{aligned}
# P(\text{LR} \ge c) &= P(Z \ge \sqrt{c}) \\
# &= \tfrac12 P\big(\chi^2(1) \ge c\big)
# \end{aligned}
# $$
#
# **Halve the usual p-value.** A test at 5% then rejects above 2.71, and not 3.84. If LR is
# 0, the p-value is 1. We can watch this in the simplest model with a fence: normal data
# with $\sigma = 1$, and a mean that may not be negative. Its MLE is $\bar x$ or 0,
# whichever is larger.

# %%
samples = np.random.default_rng(0).normal(size=(20_000, 25))  # simulated under the null
estimates = np.maximum(samples.mean(axis=1, keepdims=True), 0)
lr = np.sum(samples**2 - (samples - estimates) ** 2, axis=1)  # 2(ℓ(μ̂) − ℓ(0))
print(f"LR is exactly 0 in {np.mean(lr == 0):.1%} of the samples.")
print(
    f"It is over 3.84 in {np.mean(lr > 3.84):.1%}, over 2.71 in {np.mean(lr > 2.71):.1%}."
)
assert abs(np.mean(lr == 0) - 0.5) < 0.01 and abs(np.mean(lr > 2.71) - 0.05) < 0.005
assert round(chi2.isf(0.10, 1), 2) == 2.71

# %% [markdown]
# The usual table would reject a true null only half as often as it promised, and so would
# miss real effects more often than it need. Here is a case picked because the halving
# matters: the articles of the 80 mothers of young children among lesson 7's biochemists. LR
# is 3.37, for which $\chi^2(1)$ would give 0.066. `lr_test` sees that the null is on a
# boundary, and reports 0.033.

# %%
mothers = course.load("biochemists").query("fem == 1 and kid5 > 0")["art"]
smaller = mle.distributions.Poisson().fit(mothers)
test = mle.lr_test(smaller, mle.distributions.NegativeBinomial().fit(mothers))
print(test)
assert len(mothers) == 80 and round(test.statistic, 2) == 3.37
assert np.isclose(test.pvalue, chi2.sf(test.statistic, 1) / 2)
assert round(test.pvalue, 3) == 0.033 and round(2 * test.pvalue, 3) == 0.066

# %% [markdown]
# The halving is for one parameter on its boundary, with the others inside their ranges.
# With several on a boundary, the mixture has more terms.
#
# ## Read next
#
# `scratchmle/fitting/separation.py` tells a runaway slope from one that is merely steep.
# `scratchmle/models/firth.py` has the penalty, and `scratchmle/inference/chi_bar.py` the
# mixtures of χ².
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **The prior decides.** In `course.load("iris")`, `petal_length` tells setosa from the
#    other species without a miss. Fit the chance of setosa with a normal prior, by
#    `mle.LogisticRegression` with `alpha` = 1, 0.01 and 0.0001, and collect the slopes in
#    `found`. Draw the three curves. What does the data determine?
#
#        assert max(found) < 0, "Setosa has the short petals. Are these its slopes?"
#        assert found[0] > found[1] > found[2], "A weaker prior allows a steeper slope."
#        assert abs(found[2] + 13.2) < 0.1, "Use petal_length alone, in centimetres."
#
# 2. **Firth by hand.** With `nv` as the only predictor, Firth's method adds ½ to each cell
#    of the two-by-two table above. Compute the log of the odds with new vessels over the
#    odds without, `by_hand`.
#
#        alone = mle.LogisticRegression(firth=True).fit(table[["nv"]], y).result_
#        assert 0 < by_hand < 10, "Put the odds for nv = 1 on top, and take the log."
#        assert np.isclose(by_hand, alone.params[1]), "Add ½ to all four cells."
#
# 3. **One row holds up the roof.** Put back the worker who breaks the rule, and fit `full`
#    to the log wages with education, experience and age, in that order. It works! Look at
#    its standard errors. Then double that one worker's wage, and fit `doubled`. Explain the
#    size of the change.
#
#        change = full.coef_[2] - doubled.coef_[2]
#        assert np.isclose(change, np.log(2) / 4), "Double one wage, and not its log."
#
# 4. **Half a table.** A test of $\alpha = 0$ gives LR = 5. Find its `pvalue`, and the value
#    `critical` above which LR rejects at the 1% level. `chi2.sf(c, 1)` is the probability
#    above `c`, and `chi2.isf` is its inverse.
#
#        assert abs(pvalue - 0.0127) < 1e-4, "Half of the null's samples have LR = 0."
#        assert abs(critical - 5.41) < 0.01, "Leave 2% of χ²(1) above it, which halves to 1%."
