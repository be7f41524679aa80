# %% [markdown]
# # 4. Logistic regression by gradient ascent
#
# **From the look of its cells, how likely is a tumour to be malignant?**
#
# **Needs:** lessons 1, 1b, 2b and 3.
#
# **Exercises:** [ex03_logistic.py](exercises/ex03_logistic.py),
# [ex04_score.py](exercises/ex04_score.py) and
# [ex05_gradient_ascent.py](exercises/ex05_gradient_ascent.py).
#
# We have 569 breast tumours from Wisconsin, each with its diagnosis: $y = 1$ if malignant,
# and 0 if benign. Sort them by the radius of their cell nuclei, cut them into ten groups,
# and plot the share of each group that is malignant. The shares follow an S. Lesson 3's
# straight line misses the bend, and even predicts probabilities below 0 and above 1. This
# lesson builds the curve.

# %%
import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle

tumours = course.load("breast_cancer")
y = tumours["malignant"].to_numpy()
size = tumours[["mean_radius"]].to_numpy()
assert len(y) == 569

grid = np.linspace(6, 29, 200)[:, None]
# predict_proba gives the probabilities of y = 0 and of y = 1, as two columns.
curve = mle.LogisticRegression().fit(size, y).predict_proba(grid)[:, 1]
line = mle.LinearRegression().fit(size, y).predict(grid)
assert line.min() < 0 and line.max() > 1
groups = np.array_split(size[:, 0].argsort(), 10)
centres, shares = np.transpose([(size[g].mean(), y[g].mean()) for g in groups])

ax = mle.plot.axes()
ax.plot(size, y, "|", color="grey", alpha=0.4, label="tumours")
ax.plot(grid, curve, linewidth=2, label="logistic regression")
ax.plot(grid, line, "--", label="linear regression")
ax.plot(centres, shares, "ko", label="share in each group")
ax.set(xlabel="radius", ylabel="probability of being malignant", ylim=(-0.25, 1.25))
ax.legend(frameon=False, loc="center right")
course.show("04_shares")

# %% [markdown]
# ## From a weighted sum to a probability
#
# We would like to keep lesson 3's weighted sum, $\eta = x^\top\beta$, which is called the
# *linear predictor*. But $\eta$ can be any number, and a probability $p$ cannot. So stretch
# $p$, in two steps. The *odds* $p/(1 - p)$ run from 0 to infinity: a probability of 0.75 is
# odds of 3, or "three to one". Their log, the *log-odds*, runs over all numbers. It is
# lesson 1b's logit.
#
# | $p$ | 0.1 | 0.25 | 0.5 | 0.75 | 0.9 |
# |---|--:|--:|--:|--:|--:|
# | odds | 1/9 | 1/3 | 1 | 3 | 9 |
# | log-odds | −2.2 | −1.1 | 0 | 1.1 | 2.2 |
#
# *Logistic regression* says that the log-odds are $\eta$. To solve for $p$, take the
# exponential of both sides, multiply by $1 - p$, and collect the terms in $p$:
#
# $$
# \begin{aligned}
# \frac{p}{1 - p} &= e^\eta, \\
# p\,(1 + e^\eta) &= e^\eta, \\
# p &= \frac{e^\eta}{1 + e^\eta} = \frac{1}{1 + e^{-\eta}}.
# \end{aligned}
# $$
#
# This function of $\eta$ is the *sigmoid*. In the first picture, the intercept slides it
# left or right, and the slope sets how steep it is. For a very negative $\eta$, $e^{-\eta}$
# is too large for a computer to hold, which is called *overflow*. So the code uses
# `np.logaddexp(a, b)`, which finds $\log(e^a + e^b)$ without forming either power.


# %%
def sigmoid(eta):
    return np.exp(-np.logaddexp(0, -eta))  # 1/(1 + e^−η), safe from overflow


marked = np.log([1 / 9, 1 / 3, 1, 3, 9])
assert np.allclose(marked.round(1), [-2.2, -1.1, 0, 1.1, 2.2])
assert np.allclose(sigmoid(marked), [0.1, 0.25, 0.5, 0.75, 0.9])

etas = np.linspace(-6, 6, 200)
ax = mle.plot.axes()
ax.plot(etas, sigmoid(etas), linewidth=2)
ax.plot(marked, sigmoid(marked), "ko")
for eta, odds in zip(marked, ["1/9", "1/3", "1", "3", "9"], strict=True):
    ax.text(eta + 0.3, sigmoid(eta) - 0.03, f"odds {odds}")
ax.hlines([0, 1], -6, 6, color="grey", linestyle=":")
ax.set(xlabel="η, the log-odds", ylabel="p", title="The sigmoid")
course.show("04_sigmoid")

# %% [markdown]
# ## The likelihood
#
# Each tumour is a toss of its own coin, with $\eta_i = x_i^\top\beta$ and $p_i$ its
# sigmoid. The diagnosis that we saw had probability $p_i$ if $y_i = 1$, and $1 - p_i$ if
# $y_i = 0$. The first line below covers both cases. The second collects the terms in $y_i$.
# The third uses the model, by which the log-odds are $\eta_i$ and
# $1 - p_i = 1/(1 + e^{\eta_i})$:
#
# $$
# \begin{aligned}
# \ell_i &= y_i\log p_i + (1 - y_i)\log(1 - p_i) \\
# &= y_i\log\frac{p_i}{1 - p_i} + \log(1 - p_i) \\
# &= y_i\eta_i - \log(1 + e^{\eta_i}).
# \end{aligned}
# $$
#
# The tumours are independent, so their logs add:
#
# $$
# \ell(\beta) = \sum_{i=1}^n \bigl[y_i\eta_i - \log(1 + e^{\eta_i})\bigr].
# $$
#
# Machine learning calls $-\ell/n$ the *cross-entropy*, or log loss. To minimise that is to
# maximise the likelihood.
#
# Now differentiate. A coefficient $\beta_j$ reaches $\ell_i$ only through $\eta_i$, so the
# chain rule needs two pieces:
#
# $$
# \begin{aligned}
# \frac{\partial\ell_i}{\partial\eta_i} &= y_i - \frac{e^{\eta_i}}{1 + e^{\eta_i}} = y_i - p_i,
# \\
# \frac{\partial\eta_i}{\partial\beta_j} &= x_{ij}.
# \end{aligned}
# $$
#
# Multiply them, add up the rows, and stack the results for every $j$. That gives the
# gradient of $\ell$, the score:
#
# $$
# \begin{aligned}
# \nabla\ell(\beta) &= \sum_{i=1}^n \bigl[(y_i - p_i)\,x_i\bigr] \\
# &= X^\top(y - p).
# \end{aligned}
# $$
#
# As in lesson 3, it is $X^\top$ times the residuals. Each tumour pulls on $\beta$ as hard
# as the model is wrong about it.


# %%
def loglik(beta, X, y):
    eta = X @ beta
    return np.sum(y * eta - np.logaddexp(0, eta))  # Σᵢ [yᵢηᵢ − log(1 + e^ηᵢ)]


def score(beta, X, y):
    return X.T @ (y - sigmoid(X @ beta))  # Xᵀ(y − p)


# %% [markdown]
# ## Climbing
#
# In lesson 3, a zero gradient was a set of linear equations. Here $\beta$ is inside the
# sigmoid, and in general no formula gets it out. So we search. A small step $s$ changes
# $\ell$ by about $\nabla\ell^\top s$: each partial derivative times the move in its
# direction. Choose $s = r\nabla\ell$, for a small positive number $r$. The change is then
# $r\nabla\ell^\top\nabla\ell$, a sum of squares, which is positive unless the gradient is
# zero. So the gradient points uphill, and we can follow it again and again:
#
# $$
# \beta \leftarrow \beta + r\,\nabla\ell(\beta).
# $$
#
# This is *gradient ascent*, and $r$ is the *learning rate*. (Gradient *descent* on $-\ell$
# is the same thing.) Might it stop on some lesser peak? Not here. The derivative $y_i - p_i$
# only falls as $\eta_i$ grows, so each $\ell_i$ curves down, and so does their sum. Such a
# function is *concave*: a single hill.
#
# ### By hand
#
# Take eight made-up tumours. Four are small, $x = -1$, and one of those is malignant. Four
# are large, $x = 1$, and three of those are malignant. We can see the answer: the
# probabilities should be 1/4 and 3/4, which by the table needs an intercept of 0 and a
# slope of $\log 3 = 1.099$. Does the climb find it?
#
# With an intercept of 0, let $p$ be the sigmoid of the slope. The large tumours have
# probability $p$, and their residuals add up to $3 - 4p$. The small ones have $1 - p$, and
# theirs add up to $4p - 3$. The intercept's score is the sum of these, 0, so it stays put.
# The slope's score is their difference, $6 - 8p$. With $r = 0.25$:
#
# | slope | $p$ | score | next slope |
# |--:|--:|--:|--:|
# | 0 | 0.5 | 2 | 0.5 |
# | 0.5 | 0.6225 | 1.020 | 0.755 |
# | 0.755 | 0.6803 | 0.558 | 0.895 |
#
# The steps shorten by themselves, because the hill flattens toward its top.


# %%
def climb(X, y, rate, n_steps):
    """Every point visited, starting from zero."""
    path = [np.zeros(X.shape[1])]
    for _ in range(n_steps):
        path.append(path[-1] + rate * score(path[-1], X, y))  # β ← β + r∇ℓ
    return np.array(path)


X_small = np.column_stack([np.ones(8), [-1, -1, -1, -1, 1, 1, 1, 1]])
y_small = np.array([0, 0, 0, 1, 0, 1, 1, 1])
path = climb(X_small, y_small, rate=0.25, n_steps=50)
assert np.allclose(path[:4, 1].round(3), [0, 0.5, 0.755, 0.895])
assert np.allclose(sigmoid(path[:3, 1]).round(4), [0.5, 0.6225, 0.6803])
assert np.allclose((np.diff(path[:4, 1]) / 0.25).round(3), [2, 1.020, 0.558])
assert np.allclose(path[-1], [0, np.log(3)])

# %% [markdown]
# ### The real tumours
#
# We use two measurements: the radius, and the texture (how much the shade of grey varies).
# We standardise them as in lesson 3, and question 2 shows why. At the start every $p_i$ is
# 1/2, so the cross-entropy is $\log 2 = 0.693$, that of a blind guess.

# %%
measured = tumours[["mean_radius", "mean_texture"]]
Z = (measured - measured.mean()) / measured.std()
X = np.column_stack([np.ones(len(Z)), Z])  # the ones are for the intercept

path = climb(X, y, rate=0.01, n_steps=300)
print(" step  log-likelihood  cross-entropy")
for step in [0, 1, 3, 10, 30, 100, 300]:
    height = loglik(path[step], X, y)
    print(f"{step:5} {height:15.4f} {-height / len(y):14.4f}")
assert np.isclose(-loglik(path[0], X, y) / len(y), np.log(2))

best = mle.LogisticRegression().fit(Z, y)
assert np.allclose(path[-1], best.result_.params)
print(f"We reach {path[-1].round(4)}, and the library {best.result_.params.round(4)}.")

# %% [markdown]
# ## Reading the fit
#
# The library needs no standardising, so we can ask it for slopes in the original units. Its
# table reads as in lesson 1b, and the **positive class** is the one that counts as $y = 1$.
# Under the table:
#
# - The **null log-likelihood** $\ell_\text{null}$ is the top of $\ell$ with an intercept
#   alone, when every tumour gets the same probability.
# - **McFadden's pseudo-R²** is $1 - \ell/\ell_\text{null}$. It is 0 if the columns are of
#   no help, and nears 1 as the predictions become certain and right.
# - The **LR test** (likelihood ratio) asks whether the rise from $\ell_\text{null}$ could
#   be luck. A tiny p-value says no. Lesson 8 explains its $\chi^2$.
# - **Newton-Raphson** is the library's way to climb, and the subject of lesson 5.

# %%
diagnosis = tumours["malignant"].map({0: "benign", 1: "malignant"})
model = mle.LogisticRegression().fit(measured, diagnosis)
print(model.summary())
assert np.isclose(model.result_.loglik, height)  # units do not change the top

slope = model.coef_[0, 0]
assert (round(slope, 3), round(np.exp(slope), 1)) == (1.057, 2.9)
assert np.allclose(sigmoid(np.log([1, 99]) + slope).round(3), [0.742, 0.997])
assert round(np.mean(model.predict(measured) != diagnosis), 2) == 0.11

# %% [markdown]
# One more unit of radius, at the same texture, adds 1.057 to the log-odds. So it multiplies
# the odds by $e^{1.057} = 2.9$, the *odds ratio*. What that does to the probability depends
# on where it starts: 0.5 becomes 0.742, but 0.99 only becomes 0.997.
#
# To make a *classifier*, a rule that names a class, say "malignant" whenever $p > 1/2$.
# That is wrong for 11% of these tumours, which is its *misclassification rate*. A doctor
# would act at a far lower $p$, since a missed cancer costs more than a false alarm. That is
# why we want probabilities, and not only verdicts.
#
# ## How large a step?
#
# Our argument for going uphill held only for a small step. Too small a rate crawls. Too
# large a rate jumps across the peak, lands as far away on the other side, and never
# settles. To see it, keep only the radius: with two parameters, $\ell$ is a landscape whose
# contours we can draw. `n_steps` makes the library take exactly that many steps, wherever
# they lead.

# %%
radius, start = Z[["mean_radius"]], [-2.5, 6]
top = mle.LogisticRegression().fit(radius, y).result_.loglik
climbers, short = {}, {}
print("After 30 steps on the radius alone:")
for rate, verdict in [(0.05, "too large"), (0.02, "about right"), (0.001, "too small")]:
    climber = mle.LogisticRegression(
        solver="gradient", learning_rate=rate, start=start, n_steps=30
    ).fit(radius, y)
    climbers[f"rate {rate}"], short[rate] = climber, top - climber.result_.loglik
    print(f"  rate {rate:<5} is {short[rate]:7.3f} below the top: {verdict}")
assert short[0.02] < 0.1 and short[0.001] > 1 and short[0.05] > 1

mle.plot.paths(climbers, radius, y, limits=[(-3, 2), (2, 7)])
course.show("04_step_size")

# %% [markdown]
# Even the good rate takes a bent path. The gradient is the steepest way up from where we
# stand, and on a long, narrow hill that is seldom the way to the top. Lesson 5 mends both
# the direction and the length of the step.
#
# ## Straight and curved boundaries
#
# The classifier changes its verdict where $p = 1/2$, which is where $\eta = 0$. This is the
# *decision boundary*. With two measurements, $\beta_0 + \beta_1x_1 + \beta_2x_2 = 0$ is a
# straight line. But $x$ can hold whatever we compute from the data. Give it squares and a
# product, and the same algorithm draws a curve.
#
# Extra columns can never lower the top of $\ell$, since their slopes could be zero. So a
# rise alone proves nothing. Lesson 1b's $\text{AIC} = 2k - 2\ell$ charges for each of the
# $k$ parameters, and the lower AIC wins.


# %%
def with_squares(table):
    r, t = table["mean_radius"], table["mean_texture"]
    return table.assign(radius_squared=r**2, texture_squared=t**2, product=r * t)


curved = mle.LogisticRegression().fit(with_squares(measured), diagnosis)
for name, r in [("Straight", model.result_), ("Curved", curved.result_)]:
    print(f"{name:8} boundary: log-likelihood {r.loglik:.1f}, AIC {r.aic:.1f}")
assert curved.result_.aic < model.result_.aic


class Curved:
    """The curved model, as a classifier of the two measurements, for the plot."""

    def predict(self, table):
        return curved.predict(with_squares(table))

    def predict_proba(self, table):
        return curved.predict_proba(with_squares(table))


_, (upper, lower) = plt.subplots(2, figsize=(6.4, 7.5), layout="constrained")
mle.plot.decision_boundary(model, measured, diagnosis, ax=upper).set_title("straight")
mle.plot.decision_boundary(Curved(), measured, diagnosis, ax=lower).set_title("curved")
course.show("04_boundaries")

# %% [markdown]
# The curve earns its extra parameters. Do not trust it where there are few tumours, though:
# a parabola has to keep bending, whether or not the biology does. And if a boundary ever
# splits the classes perfectly, a steeper sigmoid is always more likely, and there is no top
# at all. Lesson 11 returns to that.
#
# ## Read next
#
# `scratchmle/models/logistic.py` has the whole algorithm, and
# `scratchmle/optimize/gradient_ascent.py` has the loop.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Check the calculus.** At `point = np.array([0.5, 1.0, -1.0])`, estimate each entry of
#    the gradient as $[\ell(\beta + h) - \ell(\beta - h)]/(2h)$, moving one coefficient at a
#    time by $h = 0.00001$. Call the result `numeric`.
#
#        exact = score(point, X, y)
#        assert not np.allclose(numeric, 2 * exact), "The two points are 2h apart."
#        assert np.allclose(numeric, exact), "Move one coefficient at a time: up minus down."
#
# 2. **Why we standardised.** From zero, take 300 steps of gradient ascent on the raw
#    `measured`, with an intercept, at each of the rates 0.01, 0.001, 0.0001 and 0.00001.
#    Put the final log-likelihoods in `reached`, in that order. Why is none of them near the
#    top? Draw the contours for the raw radius, with `mle.plot.likelihood`.
#
#        slow = mle.LogisticRegression(solver="gradient", learning_rate=1e-5, n_steps=300)
#        wanted = slow.fit(measured, y).result_.loglik
#        assert reached[3] > -569 * np.log(2), "Below the start: add the step to go uphill."
#        assert np.isclose(reached[3], wanted), "Use ones and the raw columns, for 300 steps."
#        assert reached[0] < reached[3], "Use each rate: the largest should overshoot."
#
# 3. **Add a prior.** As in lesson 3, a normal prior on the slopes adds
#    $-\frac{\alpha}{2}\sum_{j \ge 1}\beta_j^2$ to $\ell$, where now $\alpha = 1/\tau^2$.
#    Change the score to match, and climb on `X` to `beta_map`, with $\alpha = 10$.
#
#        wanted = mle.LogisticRegression(alpha=10).fit(Z, y).result_.params
#        assert abs(score(beta_map, X, y)[0]) < 0.01, "Climb on, with no prior on β₀."
#        assert np.allclose(beta_map, wanted), "The prior adds −αβⱼ to a slope's score."
