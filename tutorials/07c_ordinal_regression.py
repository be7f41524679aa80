# %% [markdown]
# # 7c. Ordinal regression
#
# **Are tenants happier when they have a say in how their building is run?**
#
# **Needs:** lessons 5b, 7 and 7b.
#
# **Exercises:** the track has none for this lesson.
#
# In Copenhagen, 1,681 households rated their satisfaction with their housing as low, medium
# or high. They also said how much influence they had on its management. Each row of the
# data is one combination of answers, with the number of `households` that gave it.
# Satisfaction is coded 1, 2 and 3.

# %%
import course
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import expit, logit  # the sigmoid, and its inverse

import scratchmle as mle

LEVELS = ["low", "medium", "high"]
tenants = course.load("housing")
level, households = tenants["satisfaction"].to_numpy(), tenants["households"].to_numpy()
counts = tenants.pivot_table("households", "influence", "satisfaction", aggfunc="sum")
counts = counts.loc[LEVELS]
print(counts)
assert households.sum() == 1681

shares = counts.div(counts.sum(axis=1), axis=0)
_, ax = plt.subplots(figsize=(6, 2.8), layout="constrained")
mle.plot.axes(ax)
for k, name in enumerate(LEVELS, 1):
    bars = ax.barh(LEVELS, shares[k], left=shares.cumsum(axis=1)[k] - shares[k])
    ax.bar_label(bars, [f"{name}\n{s:.0%}" for s in shares[k]], label_type="center")
    plt.setp(bars, alpha=0.6)
ax.set(
    xlabel="share of households", ylabel="influence", title="satisfaction", xlim=(0, 1)
)
course.show("07c_shares")

# %% [markdown]
# With more influence, both dividing lines move to the left. An outcome like this, whose
# levels have an order but no distances, is *ordinal*. Grades, star ratings and stages of a
# disease are others. None of our regressions quite suits it.
#
# - Linear regression on the codes 1, 2 and 3 claims that medium lies exactly halfway
#   between low and high. Nobody told us that, and the codes 1, 2 and 10 would give another
#   answer.
# - Logistic regression needs two classes. Merging two of the levels throws away data.
# - Lesson 5b's softmax takes any number of classes, but ignores their order. It spends a
#   set of slopes on each level after the first, to say what looks like one thing.
#
# ## One hidden number, and several cuts
#
# Lesson 7 cut a latent variable at one threshold. Now cut it at two. Each household has a
# hidden contentment $\eta + \varepsilon$, where $\eta = x^\top\beta$. It answers low
# ($y = 1$) if that is below the *cut* $c_1$, high ($y = 3$) if it is above $c_2$, and
# medium ($y = 2$) in between. We do not know the cuts, so we will estimate them along with
# $\beta$.
#
# We take logistic noise. Its distribution function $F$ is the sigmoid, and its density is
# the sigmoid's derivative, $f = F(1 - F)$.

# %%
hidden, cuts = np.linspace(-5, 6, 1101), [-0.2, 0.95]
_, panels = plt.subplots(2, figsize=(6, 4), sharex=True, layout="constrained")
for eta, ax in zip([0, 1.25], panels, strict=True):
    density = expit(hidden - eta) * expit(eta - hidden)
    mle.plot.axes(ax).plot(hidden, density, color="black", linewidth=1)
    for k, name in enumerate(LEVELS):
        inside = np.searchsorted(cuts, hidden) == k
        ax.fill_between(hidden, density, where=inside, alpha=0.6, label=name)
    ax.set(title=f"η = {eta}", ylabel="density", ylim=(0, 0.27))
panels[0].legend(frameon=False)
panels[1].set_xlabel("hidden contentment")
panels[1].set_xticks(
    [-4, -2, *cuts, 2, 4, 6], ["−4", "−2", "$c_1$", "$c_2$", "2", "4", "6"]
)
course.show("07c_cuts")

# %% [markdown]
# The cuts stay where they are, and $\eta$ slides the bell across them. The answer is level
# $k$ or lower when the contentment is below the $k$th cut:
#
# $$
# \begin{aligned}
# P(y \le k) &= P(\eta + \varepsilon \le c_k) \\
# &= P(\varepsilon \le c_k - \eta) \\
# &= F(c_k - \eta)
# \end{aligned}
# $$
#
# Mind the minus sign. A positive slope raises $\eta$, makes the low answers less likely,
# and so moves a household *up* the scale. The chance of one level is the area between its
# two cuts:
#
# $$
# P(y = k) = F(c_k - \eta) - F(c_{k-1} - \eta)
# $$
#
# To make that hold at both ends, set $c_0 = -\infty$ and $c_3 = +\infty$, where $F$ is 0
# and 1. With $K$ levels there are $K - 1$ cuts to estimate. This is *ordinal regression*.
#
# There is no intercept in $\eta$. Adding 1 to an intercept and to every cut would leave
# each $c_k - \eta$ as it was, so the data could never choose a value for it. The cuts do
# its job.
#
# ## Proportional odds
#
# The inverse of the sigmoid is the logit, the log of the odds. Apply it to both sides of
# $P(y \le k) = F(c_k - \eta)$:
#
# $$
# \log \frac{P(y \le k)}{P(y > k)} = c_k - x^\top\beta
# $$
#
# So split the scale at any cut, and you have a logistic regression. Each split has its own
# intercept, but **all share the same slopes**. Turn the fraction over: one more unit of
# $x_j$ multiplies the odds of being *above* a cut by $e^{\beta_j}$, whichever cut it is.
# Hence the model's other name, *proportional odds*.
#
# **By hand.** Influence has three values, so we give it two columns of 0s and 1s, one for
# medium and one for high. Such columns are called *dummies*. Low influence is the base,
# with $\eta = 0$. Its 627 households answered 282, 170 and 175, so its odds of being at or
# below the two cuts are 282 to 345, and 452 to 175. Take logs, and do the same for the
# other rows of the table:
#
# | Influence | At cut 1 | At cut 2 |
# |---|--:|--:|
# | low | $\log\frac{282}{345} = -0.20$ | $\log\frac{452}{175} = 0.95$ |
# | medium | $\log\frac{206}{453} = -0.79$ | $\log\frac{395}{264} = 0.40$ |
# | high | $\log\frac{79}{316} = -1.39$ | $\log\frac{166}{229} = -0.32$ |
#
# The first row estimates the cuts. Each other row should lie below it by its own $\beta$,
# in both columns. Medium lies below by 0.59 and 0.55, and high by 1.18 and 1.27 (subtracting
# before we round). So we have two estimates of each slope, and they nearly agree. Maximum
# likelihood will find the best compromise.

# %%
log_odds = logit(shares.cumsum(axis=1).to_numpy()[:, :2])
assert counts.loc["low"].tolist() == [282, 170, 175]
assert np.allclose(log_odds, [[-0.20, 0.95], [-0.79, 0.40], [-1.39, -0.32]], atol=0.005)
assert np.allclose(log_odds[0] - log_odds[1:], [[0.59, 0.55], [1.18, 1.27]], atol=0.005)

# %% [markdown]
# ## The likelihood and its score
#
# The parameters are $\theta = (\beta, c_1, c_2)$. For a household that answered $k$, let
# $a = c_k - \eta$ and $b = c_{k-1} - \eta$ say where the cuts above and below it lie. Then
#
# $$
# \ell_i = \log P \qquad P = F(a) - F(b)
# $$
#
# A row of our data stands for $w_i$ households with the same $\ell_i$, so it counts $w_i$
# times. These $w_i$ are *frequency weights*. Unlike lesson 7b's weights, they are data, and
# do not change with the fit.
#
# $$
# \ell(\theta) = \sum_{i=1}^n (w_i\, \ell_i)
# $$
#
# The derivative of $\log P$ is that of $P$, divided by $P$, and $F' = f$. The upper cut
# appears only in $a$, and the lower only in $b$, while $\eta$ is in both with a minus sign:
#
# $$
# \begin{aligned}
# \frac{\partial \ell_i}{\partial c_k} &= \frac{f(a)}{P} \\
# \frac{\partial \ell_i}{\partial c_{k-1}} &= -\frac{f(b)}{P} \\
# \frac{\partial \ell_i}{\partial \eta} &= -\frac{f(a) - f(b)}{P}
# \end{aligned}
# $$
#
# Each household pushes its own two cuts apart, to make more room for its answer, and leaves
# any other cut alone. As always, the derivative in $\beta$ is that in $\eta$, times $x$.
#
# **By hand.** Let $c_1 = -\log 3$, $c_2 = \log 3$, and $\eta = 0$. As $F(\log 3) = 3/4$,
# the three levels have the chances $1/4$, $1/2$ and $1/4$. At both cuts
# $f = \frac34 \cdot \frac14 = \frac{3}{16}$. A household that answers medium pushes $c_2$
# by $\frac{3}{16} / \frac12 = \frac38$, pushes $c_1$ by $-\frac38$, and does not pull on
# $\eta$ at all. One that answers high has $f(a) = 0$. It pushes $c_2$ by $-\frac34$, and
# pulls $\eta$ by $+\frac34$.


# %%
def chance_and_score(theta, X, level):
    """For each row, P(y = level), and the gradient of its log in (β, cuts)."""
    beta, cuts = theta[: X.shape[1]], theta[X.shape[1] :]
    edges, eta = np.r_[-np.inf, cuts, np.inf], X @ beta  # c₀, c₁, c₂, c₃
    Fa, Fb = expit(edges[level] - eta), expit(edges[level - 1] - eta)
    chance = Fa - Fb
    upper, lower = Fa * (1 - Fa) / chance, Fb * (1 - Fb) / chance  # f(a)/P, f(b)/P

    by_beta = -(upper - lower)[:, None] * X
    by_cuts = [  # cut k lies above level k, and below level k + 1
        upper * (level == k) - lower * (level == k + 1) for k in range(1, len(cuts) + 1)
    ]
    return chance, np.column_stack([by_beta, *by_cuts])


point = np.array([0, -np.log(3), np.log(3)])
chance, scores = chance_and_score(point, np.ones((3, 1)), np.array([1, 2, 3]))
assert np.allclose(chance, [1 / 4, 1 / 2, 1 / 4])
assert np.allclose(scores[1:], [[0, -3 / 8, 3 / 8], [3 / 4, 0, -3 / 4]])

# %% [markdown]
# ## Climbing
#
# Lesson 7b's Fisher scoring spares us the second derivatives. The expected information is
# the covariance of the score, and a household has only three possible scores. Write
# $s_{ik}$ for the gradient of $\ell_i$ in $\theta$ if it answers $k$. Their mean is 0, so
# their covariance is a sum of three terms, each weighted by its chance:
#
# $$
# I(\theta) = \sum_{i=1}^n \sum_{k=1}^3 \bigl[w_i P(y_i = k)\, s_{ik} s_{ik}^\top\bigr]
# $$
#
# We start with no slopes, and with the cuts that match the whole sample's shares.

# %%
dummies = pd.get_dummies(tenants["influence"], dtype=float)[["medium", "high"]]
X = dummies.to_numpy()
overall = counts.sum().cumsum().to_numpy() / households.sum()
theta = np.r_[0, 0, logit(overall[:2])]

print(" step  log-likelihood")
for step in range(6):
    chance, scores = chance_and_score(theta, X, level)
    loglik, score = households @ np.log(chance), households @ scores
    print(f"{step:5} {loglik:15.4f}")
    information = np.zeros((4, 4))
    for k in 1, 2, 3:  # what if every household had answered k?
        chance, scores = chance_and_score(theta, X, np.full(len(X), k))
        information += (scores.T * (households * chance)) @ scores
    theta = theta + np.linalg.solve(information, score)  # θ ← θ + I⁻¹∇ℓ
se = np.sqrt(np.diag(np.linalg.inv(information)))

model = mle.OrdinalRegression().fit(dummies, level, sample_weight=households)
assert np.allclose(theta, model.result_.params) and np.isclose(
    loglik, model.result_.loglik
)
assert np.allclose(se, model.result_.se, rtol=0.01)  # it uses −H, which is close to I
names = ["medium influence", "high influence", "cut 1", "cut 2"]
print(f"\n{pd.DataFrame({'estimate': theta, 'standard error': se}, names).round(3)}")
assert np.allclose(theta, [0.56, 1.25, -0.20, 0.95], atol=0.005)
assert round(np.exp(theta[1]), 1) == 3.5 and round(theta[1] / se[1]) == 10

# %% [markdown]
# The slopes, 0.56 and 1.25, each lie between our two estimates by hand. High influence
# multiplies the odds of a better answer by $e^{1.25} = 3.5$, and stands 10 standard errors
# from zero. The two bells that we drew above were these very fits, for low influence and
# for high.
#
# Odds are hard to feel, so turn them back into chances.

# %%
three_groups = pd.DataFrame({"medium": [0, 1, 0], "high": [0, 0, 1]}, index=LEVELS)
fitted = model.predict_proba(three_groups)
print("Chances of each satisfaction (columns), by influence (rows)")
print(pd.DataFrame(fitted, LEVELS, LEVELS).round(2))
assert np.allclose(fitted[[0, 2], 2], [0.28, 0.57], atol=0.005)
assert fitted[0, 1] < fitted[1, 1] > fitted[2, 1]

# %% [markdown]
# From low influence to high, the chance of high satisfaction doubles, from 0.28 to 0.57.
# Look at the middle column, though: it rises and then falls. A positive slope always drains
# the lowest level and fills the highest, but a middle level gains from below while it loses
# to above.
#
# ## Are the odds really proportional?
#
# One slope for every cut is an assumption, and lesson 7b's deviance can check it. Each of
# our three groups has two free shares, so the saturated model has 6 parameters, and its
# chances are the observed shares. Ours has 4. Each household adds the log of its answer's
# chance to $\ell$, and the log of its answer's share to the saturated $\ell^*$. So with
# $n_{gk}$ households of group $g$ at level $k$,
#
# $$
# D = 2 \sum_{g,k} \left[n_{gk} \log \frac{\text{observed share}}{\text{fitted chance}}\right]
# $$
#
# If the model is right, $D$ should be about $6 - 4 = 2$. Softmax has an intercept and two
# slopes for each level but the first. With those 6 parameters it can match every share, and
# so it *is* the saturated model here. That gives us a second way to compute $D$.

# %%
D = 2 * np.sum(counts.to_numpy() * np.log(shares.to_numpy() / fitted))
softmax = mle.LogisticRegression().fit(dummies, level, sample_weight=households)
assert np.isclose(D, 2 * (softmax.result_.loglik - model.result_.loglik))
print(f"D = {D:.2f} on 2 df")
print(f"AIC: ordinal {model.result_.aic:.1f}, softmax {softmax.result_.aic:.1f}")
assert round(D, 1) == 0.9 and model.result_.aic < softmax.result_.aic

ax = mle.plot.axes()
for k in 0, 1:
    (line,) = ax.plot(
        LEVELS, theta[2 + k] - np.r_[0, theta[:2]], label=f"cut {k + 1}, fitted"
    )
    ax.plot(LEVELS, log_odds[:, k], "o", color=line.get_color(), label="observed")
ax.set(xlabel="influence", ylabel="log-odds of being below the cut")
ax.legend(frameon=False)
course.show("07c_parallel")

# %% [markdown]
# The model forces the two lines to be parallel, and the data hardly objects: $D = 0.9$.
# Softmax's two extra parameters buy almost nothing, so its AIC is worse.
#
# It does not always go so well. Something that divides opinion fills *both* ends of the
# scale, and no sliding of one bell can do that (question 3). Then use softmax.
#
# ## Other things being equal
#
# Perhaps influence only looks good because it is common in a pleasant type of building. So
# add the type, and the tenants' contact with their neighbours. The bases are an apartment,
# and low contact. Each estimate below is lesson 4's odds ratio, $e^{\hat\beta_j}$, in a
# table that reads like that of lesson 6's rate ratios.

# %%
wider = pd.get_dummies(tenants[["influence", "type", "contact"]], dtype=float)
wider = wider.drop(columns=["influence_low", "type_apartment", "contact_low"])
full = mle.OrdinalRegression().fit(wider, level, sample_weight=households)
print(full.odds_ratios())
ratio = dict(zip(wider, np.exp(full.coef_.ravel()), strict=True))
assert round(ratio["influence_high"], 1) == 3.6 == round(max(ratio.values()), 1)

# %% [markdown]
# Among households with the same type of home and the same contact, high influence
# multiplies the odds by 3.6, which is more than anything else does. So yes, tenants with a
# say are happier. A survey cannot tell us whether giving them a say would make them so.
#
# In your own work the levels may be words. Give their order, as
# `OrdinalRegression(order=["low", "medium", "high"])`, since the alphabet would put high
# first. And `link="probit"` makes the noise normal.
#
# ## Read next
#
# `scratchmle/models/ordinal.py` has the model. `scratchmle/likelihood/between_cuts.py` has
# $\ell_i$ and its derivatives, with care for a row so far out that $F(a) - F(b)$ would
# round to 0.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **From the parameters to a chance.** With only `theta` and `expit`, find the chance
#    that a household of high influence answers medium. Call it `middle`.
#
#        assert middle < 0.4, "That includes another level. Subtract the two values of F."
#        assert np.isclose(middle, fitted[2, 1]), "Use F(cut − η), with η = theta[1]."
#
# 2. **Upside down.** Suppose that the survey had coded high satisfaction as 1, and low
#    as 3. Without fitting, write down the new estimate `flipped`, in the order of `theta`.
#
#        upside_down = mle.OrdinalRegression().fit(dummies, 4 - level, households)
#        assert flipped[2] < flipped[3], "The cuts must still rise. Which is now the lower?"
#        assert np.allclose(flipped, upside_down.result_.params), "Negate the hidden number."
#
# 3. **A divisive change.** In an imaginary town, 100 households answer 20, 60 and 20.
#    Another 100, whose building has a new bar, answer 40, 20 and 40. Predict the slope of
#    the bar, and then fit it. Compute the deviance `D_bar`. What would you miss if you
#    looked only at the slope?
#
#        assert D_bar < 100, "That is −2ℓ. Measure from the saturated model's ℓ."
#        assert abs(D_bar - 34.52) < 0.01, "D = 2·Σ count·log(observed share/fitted chance)."
