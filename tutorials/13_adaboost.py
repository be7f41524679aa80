# %% [markdown]
# # 13. AdaBoost
#
# **Can many crude yes-or-no questions add up to a good diagnosis?**
#
# **Needs:** lessons 4 and 5b.
#
# **Exercises:** [ex10_stump.py](exercises/ex10_stump.py) and
# [ex11_adaboost.py](exercises/ex11_adaboost.py).
#
# A *stump* is a classifier that asks one question, such as "is the radius above 15?". It
# can only cut the data in two, with a line parallel to an axis. *Boosting* fits stumps one
# after another, each attending most to the rows that the earlier ones got wrong, and lets
# them vote. Below are lesson 4's tumours, classified by one stump and by a vote of eight.
# We keep every third tumour aside as a test set.

# %%
import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle

tumours = course.load("breast_cancer")
diagnosis = tumours["malignant"].map({0: "benign", 1: "malignant"})
is_test = np.arange(len(tumours)) % 3 == 0
labels, test_labels = diagnosis[~is_test], diagnosis[is_test]
plane = tumours.loc[~is_test, ["mean_radius", "mean_texture"]]

single = mle.AdaBoostClassifier(n_estimators=1, criterion="error").fit(plane, labels)
model = mle.AdaBoostClassifier(n_estimators=8, criterion="error").fit(plane, labels)
_, (upper, lower) = plt.subplots(2, figsize=(6.4, 7.5), layout="constrained")
mle.plot.decision_boundary(single, plane, labels, ax=upper).set_title("one stump")
mle.plot.decision_boundary(model, plane, labels, ax=lower).set_title("eight stumps")
course.show("13_vote")

# %% [markdown]
# ## A vote, and a loss to judge it by
#
# The maths is shortest if the classes are $y = +1$ (malignant) and $y = -1$ (benign). Stump
# number $t$ gives an answer $h_t(x) = \pm1$, and has a *vote* $\alpha_t > 0$. (This is no
# relation of the prior's $\alpha$.) We add up the votes, and predict the sign of the total:
#
# $$
# F(x) = \sum_{t=1}^T \bigl[\alpha_t\,h_t(x)\bigr].
# $$
#
# A row's *margin* is $y_iF(x_i)$. It is positive if the prediction is right, negative if it
# is wrong, and large in size if the vote was lopsided.
#
# So far we have fitted by making $-\ell$ small. Any such measure of a bad fit is called a
# *loss*. The obvious loss here is the count of negative margins. But a small change in a
# vote seldom changes that count, so it gives no hint of which way to go. AdaBoost, short
# for adaptive boosting, uses the smooth *exponential loss*:
#
# $$
# L = \sum_{i=1}^n e^{-y_iF(x_i)/2}.
# $$
#
# (In this lesson $L$ is no likelihood.) A misclassified row adds at least 1 to it, and a
# row that is safely right adds almost nothing. Many books halve $\alpha$ and $F$, and so
# have no 2 in the loss. The predictions are the same.
#
# ## One loss gives the whole algorithm
#
# We cannot try all combinations of stumps. So we add one in each *round*, the one that
# lowers $L$ most, and never revise the earlier ones. Adding $\alpha h$ to $F$ adds to each
# exponent, and so multiplies each term:
#
# $$
# L_\text{new} = \sum_{i=1}^n \bigl[e^{-y_iF(x_i)/2}\;e^{-\alpha y_ih(x_i)/2}\bigr].
# $$
#
# The first factor is the row's present loss. Write it as $L\,w_i$, so that the *weight*
# $w_i$ is the row's share of the loss, and the weights add up to 1. At first $F = 0$, and
# each is $1/n$.
#
# The second factor takes only two values. Where the stump is right, $y_ih(x_i) = 1$, and it
# is $e^{-\alpha/2}$. Where it is wrong, it is $e^{\alpha/2}$. Let $\epsilon$ be the total
# weight of the rows that it gets wrong, its *weighted error*. The others weigh
# $1 - \epsilon$, so
#
# $$
# \frac{L_\text{new}}{L} = (1 - \epsilon)\,e^{-\alpha/2} + \epsilon\,e^{\alpha/2}.
# $$
#
# Three rules follow.
#
# **Rule 1: take the stump with the least weighted error.** Collect the terms in $\epsilon$,
# and the ratio is $e^{-\alpha/2} + \epsilon\,(e^{\alpha/2} - e^{-\alpha/2})$. The bracket
# is positive for any $\alpha > 0$. So a smaller $\epsilon$ is better, whatever the vote
# will be.
#
# **Rule 2: its vote is the log-odds that it is right.** Set the ratio's derivative in
# $\alpha$ to zero, multiply by $2e^{\alpha/2}$, and solve:
#
# $$
# \begin{aligned}
# -\tfrac12(1 - \epsilon)\,e^{-\alpha/2} + \tfrac12\epsilon\,e^{\alpha/2} &= 0, \\
# -(1 - \epsilon) + \epsilon\,e^\alpha &= 0,
# \end{aligned}
# $$
#
# $$
# \alpha = \log\frac{1 - \epsilon}{\epsilon}.
# $$
#
# A stump no better than a coin, with $\epsilon = 1/2$, gets no vote. None need be worse,
# since we could swap its answers.
#
# **Rule 3: multiply the weights of its wrong rows by $e^\alpha$.** Their losses were
# multiplied by $e^{\alpha/2}$, and the others' by $e^{-\alpha/2}$. Only shares matter, so
# we may apply the ratio of the two to the wrong rows alone. Then divide by the total, so
# that the weights add up to 1 again.
#
# ### By hand
#
# Six points at $x = 1, \dots, 6$ have the classes $+, +, -, -, -, +$. No stump gets them
# all right. We allow a stump to give every row the same answer, which acts as an intercept.
# The table shows the weights before they are divided by their total, with those of the
# misclassified rows in bold.
#
# | round | weights | says + if | $\epsilon$ | $e^\alpha$ |
# |--:|---|---|--:|--:|
# | 1 | 1, 1, 1, 1, 1, **1** | $x \le 2$ | 1/6 | 5 |
# | 2 | **1**, **1**, 1, 1, 1, 5 | $x > 5$ | 2/10 | 4 |
# | 3 | 4, 4, **1**, **1**, **1**, 5 | always | 3/16 | 13/3 |
#
# The first stump misses only the last point, whose weight grows fivefold. The second dare
# not miss that one, and gives up the first two instead. Points 1, 2 and 6 are now heavy,
# and all are $+$, so the third says $+$ everywhere. The votes are $\log 5 = 1.61$,
# $\log 4 = 1.39$ and $\log(13/3) = 1.47$, so
#
# | $x$ | the votes | $F$ |
# |---|---|--:|
# | 1, 2 | +1.61 − 1.39 + 1.47 | +1.69 |
# | 3, 4, 5 | −1.61 − 1.39 + 1.47 | −1.53 |
# | 6 | −1.61 + 1.39 + 1.47 | +1.24 |
#
# Every stump makes mistakes, but on different points, so the vote gets all six right.


# %%
def every_stump(X):
    """A row of ±1 answers for each column, each cut at one of its values, and each sign."""
    above = [x > np.unique(x)[:, None] for x in X.T]  # no row is above the last cut
    answers = np.where(np.vstack(above), 1, -1)
    return np.vstack([answers, -answers])


def boost(X, y, n_rounds):
    stumps = every_stump(X)
    is_wrong = stumps != y
    F, weights, votes = np.zeros(len(y)), np.full(len(y), 1 / len(y)), []
    for _ in range(n_rounds):
        errors = is_wrong @ weights  # every stump's weighted error ε
        best = errors.round(12).argmin()  # rule 1, rounded so that a tie stays a tie
        vote = np.log((1 - errors[best]) / errors[best])  # rule 2: α = log((1 − ε)/ε)
        weights = weights * np.exp(vote * is_wrong[best])  # rule 3
        weights /= weights.sum()
        F += vote * stumps[best]
        votes.append(vote)
    return F, np.array(votes)


F, votes = boost(np.arange(1, 7)[:, None], np.array([1, 1, -1, -1, -1, 1]), 3)
assert np.allclose(np.exp(votes), [5, 4, 13 / 3])
assert np.allclose(votes.round(2), [1.61, 1.39, 1.47])
assert np.allclose(F.round(2), [1.69, 1.69, -1.53, -1.53, -1.53, 1.24])

# %% [markdown]
# ## Round by round
#
# On the tumours, our loop gives the library's votes. Each line of its summary is a stump:
# the question, the answer if so and if not, the weighted error $\epsilon$, and the vote
# $\alpha$. The weighted errors drift up toward 1/2, because each round makes the problem
# harder for the next.

# %%
X, y = plane.to_numpy(), np.where(labels == "malignant", 1, -1)
F, votes = boost(X, y, 8)
assert np.allclose(votes, model.estimator_weights_)
assert np.allclose(F, model.decision_function(plane))
print(model.summary())

# %% [markdown]
# In the pictures and the animation, each tumour is drawn as large as its weight. The solid
# line is the boundary of the vote so far, and the dashed one is the new stump. Watch the
# weight gather where the classes mix.

# %%
_, panels = plt.subplots(2, figsize=(6.4, 7.5), layout="constrained")
for number, ax in zip([2, 8], panels, strict=True):
    mle.plot.boosting_round(model, plane, labels, round=number, ax=ax)
course.show("13_rounds")

mle.plot.animate_boosting(model, plane, labels, file=course.figure_path("13.gif"))
course.play("13.gif")

# %% [markdown]
# ## All the measurements
#
# Now let the stumps ask about any of the 30 measurements, for 100 rounds. The upper panel
# shows each stump's weighted error, and the vote's misclassification rate. The later stumps
# face such awkward weights that each is a poor classifier. Yet the vote gets every training
# tumour right, as question 2 explains. The lower panel shows the weights spreading apart,
# as the easy tumours fade from view.

# %%
measured = tumours.drop(columns="malignant")
assert measured.shape[1] == 30
train, test = measured[~is_test], measured[is_test]
full = mle.AdaBoostClassifier(n_estimators=100, criterion="error").fit(train, labels)

first, *_, last = full.staged_score(test, test_labels)  # the shares that are right
print(f"One stump misclassifies {1 - first:.1%} of the test tumours, and the vote of")
print(f"{len(full.stumps_)} stumps misclassifies {1 - last:.1%}.")
assert full.score(train, labels) == 1 and last > first

_, (upper, lower) = plt.subplots(2, figsize=(6.4, 7), layout="constrained")
mle.plot.boosting_errors(full, train, labels, test=(test, test_labels), ax=upper)
mle.plot.boosting_weights(full, train, labels, ax=lower)
course.show("13_errors")

# %% [markdown]
# A perfect fit to the training rows usually means overfitting, but here the test tumours do
# well too. The loss keeps pushing after every margin is positive, which moves the boundary
# away from the closest rows. On noisier data, more rounds can do harm, so choose their
# number on a validation set, as lesson 5b chose its prior.
#
# ## Beside logistic regression
#
# What is $F$ estimating? Take the tumours at some $x$, of which a share $p$ are malignant.
# Their expected loss is
#
# $$
# p\,e^{-F/2} + (1 - p)\,e^{F/2}.
# $$
#
# This is rule 2's problem again, with $F$ for $\alpha$ and $p$ for $1 - \epsilon$. So it is
# least at
#
# $$
# F = \log\frac{p}{1 - p}.
# $$
#
# Thus $F$ aims at the log-odds, just as $\eta$ does in logistic regression, and its sigmoid
# estimates $p$. That is why we put the 2 in the loss.
#
# But AdaBoost is not maximum likelihood. In logistic regression, the class that we saw has
# probability $1/(1 + e^{-\eta})$ if $y = +1$, and $1/(1 + e^{\eta})$ if $y = -1$. Both are
# $1/(1 + e^{-m})$, for the margin $m = y\eta$, and minus its log is the row's loss. A row
# pulls on the fit as hard as its loss slopes:
#
# | | loss | pull |
# |---|---|---|
# | logistic | $\log(1 + e^{-m})$ | $1/(1 + e^m)$ |
# | exponential | $e^{-m/2}$ | $e^{-m/2}/2$ |
#
# The logistic pull never passes 1, however wrong the model is. The exponential pull has no
# limit: at a margin of $-6$ it is 10. So a few wrong labels can take over the fit, as
# question 3 shows.

# %%
m = np.linspace(-6, 6, 241)
assert round(np.exp(6 / 2) / 2) == 10
_, (upper, lower) = plt.subplots(2, figsize=(6.4, 6), sharex=True, layout="constrained")
mle.plot.axes(upper).plot(m, np.exp(-m / 2), label="exponential")
upper.plot(m, np.logaddexp(0, -m), "--", label="logistic")
upper.plot(m, m < 0, ":", color="black", label="1 if misclassified")
upper.set(ylabel="loss", ylim=(-0.2, 8))
upper.legend(frameon=False)
mle.plot.axes(lower).plot(m, np.exp(-m / 2) / 2)
lower.plot(m, 1 / (1 + np.exp(m)), "--")
lower.set(xlabel="margin (negative where the model is wrong)", ylabel="pull")
course.show("13_losses")

logistic = mle.LogisticRegression().fit(plane, labels)
signs = np.where(test_labels == "malignant", 1, -1)
print("On the test tumours, from radius and texture alone:")
for name, fitted in [("AdaBoost", model), ("logistic regression", logistic)]:
    margins = signs * fitted.decision_function(test[plane.columns])
    rate, loss = np.mean(margins < 0), np.logaddexp(0, -margins).mean()
    print(f"  {name:20} {rate:.1%} misclassified, cross-entropy {loss:.3f}")

# %% [markdown]
# Here there is little to choose between them. Logistic regression gives slopes that we can
# read, with standard errors. Boosting finds the shape of each measurement's effect by
# itself, and needs no standardising, since a stump sees only the order of the values.
#
# ## Read next
#
# `scratchmle/models/adaboost.py` has the loop, for any number of classes. Beside it,
# `stumps.py` finds the best stump with one running sum, and no table of every stump. By
# default it ranks stumps by *Gini impurity*, a measure of how mixed the classes are on each
# side of the cut. `criterion="error"` is the rule derived here.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **No stump is picked twice running.** The eighth stump's answers are the signs of the
#    change in `F` from round 7 to round 8, and `boost` gives both. Find the `weights` that
#    it left behind, and its weighted error under them, `error_after`. Then show why from
#    rules 2 and 3.
#
#        assert np.isclose(weights.sum(), 1), "Divide the weights by their total."
#        assert np.ptp(weights * np.exp(y * F / 2)) < 1e-12, "A weight is ∝ exp(−yF/2)."
#        assert np.isclose(error_after, 0.5), "Add the weights of stump 8's wrong rows."
#
# 2. **The loss must fall.** Put the best $\alpha$ into $L_\text{new}/L$, and simplify it to
#    a function of $\epsilon$. From `model.estimator_errors_`, compute `bound`, the product
#    of those factors over the eight rounds. Why can the training rows' misclassification
#    rate never be above it?
#
#        assert bound >= np.mean(y * F <= 0), "Too small: the ratio has two equal terms."
#        assert np.isclose(bound, np.mean(np.exp(-y * F / 2))), "exp(α/2) is a square root."
#
# 3. **Wrong labels.** Flip rows 0, 20, 40 and so on of `y`, and fit `train` as `full` did.
#    The new model's `staged_weights`, given the same two arguments as `fit`, yields every
#    row's weight in each round. Find `share`, a list of the flipped rows' total weight in
#    each round.
#
#        assert np.isclose(share[0], 19 / 379), "Add up the weights of the 19 flipped rows."
#        assert share[-1] > 4 * share[0], "Give the flipped labels to both fit and weights."
