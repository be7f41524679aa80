# %% [markdown]
# # 13. AdaBoost
#
# **Can many crude yes-or-no questions add up to a good diagnosis?**
#
# A *stump* asks one question, such as "is the radius above this value?". We will combine
# stumps to classify the tumours of lesson 4, keeping every third tumour aside as a test.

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

X = plane.to_numpy()
y = np.where(labels == "malignant", 1, -1)  # as ±1, the maths is shortest

# %% [markdown]
# ## One loss gives the whole algorithm
#
# Each stump h answers ±1, and has a vote α. We predict the sign of F(x) = Σ αh(x). The
# *margin* yF is positive where that is right, and we try to lower the *exponential loss*
#
#     L = Σ exp(−yᵢF(xᵢ)/2)
#
# one stump at a time. Call each row's present term its weight, wᵢ. A new stump multiplies
# that by e^(−α/2) where it is right, and by e^(α/2) where it is wrong. So if it is wrong
# on a share ε of the weight,
#
#     new L = L · ((1 − ε)·e^(−α/2) + ε·e^(α/2))
#
# Three rules follow:
#
# 1. Whatever α > 0 is, the best stump has the least weighted error ε.
# 2. The derivative in α is zero at α = log((1 − ε)/ε).
# 3. Beside the others, the rows that it gets wrong grow heavier by the factor e^α.
#
# (Many books halve α and F, and so have no 2 in the loss. The predictions are the same.)


# %%
def every_stump(X):
    """A row of ±1 answers for each column, each cut between its values, and each sign."""
    above = [x > np.unique(x)[:-1, None] for x in X.T]
    answers = np.where(np.vstack(above), 1, -1)
    return np.vstack([answers, -answers])


stumps = every_stump(X)
is_wrong = stumps != y

F, weights, votes = np.zeros(len(y)), np.full(len(y), 1 / len(y)), []
for _ in range(8):
    errors = is_wrong @ weights
    best = errors.round(12).argmin()  # rule 1, rounded so that a tie stays a tie
    vote = np.log((1 - errors[best]) / errors[best])  # rule 2
    weights = weights * np.exp(vote * is_wrong[best])  # rule 3
    weights /= weights.sum()
    F += vote * stumps[best]
    votes.append(vote)

model = mle.AdaBoostClassifier(n_estimators=8, criterion="error").fit(plane, labels)
assert np.allclose(votes, model.estimator_weights_)
assert np.allclose(F, model.decision_function(plane))
print(f"We tried {len(stumps):,} stumps a round, and got the library's votes:\n")
print(model.summary())

# %% [markdown]
# ## Round by round
#
# Each tumour is drawn as large as its weight. The weight gathers where the classes mix,
# and each new stump attends to the tumours that the earlier ones got wrong. The solid
# line is the boundary of the vote so far.

# %%
_, panels = plt.subplots(2, 2, figsize=(11, 8), layout="constrained")
for number, ax in zip([1, 2, 3, 8], panels.flat, strict=True):
    mle.plot.boosting_round(model, plane, labels, round=number, ax=ax)
course.show("13_rounds")

gif = mle.plot.animate_boosting(model, plane, labels, file=course.figure_path("13.gif"))
print(f"[Saved {gif}]")

# %% [markdown]
# ## All the measurements
#
# Now let the stumps ask about any of the 30 measurements. The later stumps face such
# awkward weights that each is a poor classifier, yet the vote gets every training tumour
# right, and beats the first stump on the test tumours too.

# %%
measured = tumours.drop(columns="malignant")
assert measured.shape[1] == 30
train, test = measured[~is_test], measured[is_test]
full = mle.AdaBoostClassifier(n_estimators=100, criterion="error").fit(train, labels)

first, *_, last = full.staged_score(test, test_labels)
print(f"\nOn the test tumours, one stump is {first:.1%} right, and the vote of")
print(f"{len(full.stumps_)} stumps is {last:.1%} right.")
assert full.score(train, labels) == 1 and last > first

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
mle.plot.boosting_errors(full, train, labels, test=(test, test_labels), ax=left)
mle.plot.boosting_weights(full, train, labels, ax=right)
course.show("13_errors")

# %% [markdown]
# ## Beside logistic regression
#
# Where a tumour is malignant with probability p, the expected loss is
# p·e^(−F/2) + (1 − p)·e^(F/2). That is least at
#
#     F = log(p/(1 − p))
#
# So F aims at the log-odds, just as η does in logistic regression. But AdaBoost is not
# maximum likelihood. In terms of the margin m, the two losses for a row are
#
#     exponential:  e^(−m/2)        logistic, −ℓ:  log(1 + e^−m)
#
# A row pulls on the fit as hard as its loss slopes. The logistic pull never passes 1,
# however wrong the model is. The exponential pull has no limit, so a few wrong labels can
# take over the fit, as exercise 3 shows.

# %%
m = np.linspace(-6, 6, 241)
_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
mle.plot.axes(left).plot(m, np.exp(-m / 2), label="exponential")
left.plot(m, np.logaddexp(0, -m), "--", label="logistic")
left.plot(m, m < 0, ":", color="black", label="1 if misclassified")
mle.plot.axes(right).plot(m, np.exp(-m / 2) / 2, label="exponential")
right.plot(m, 1 / (1 + np.exp(m)), "--", label="logistic")
for ax, name in [(left, "loss"), (right, "pull: minus the slope of the loss")]:
    ax.set(xlabel="margin (negative where the model is wrong)", ylabel=name)
    ax.legend()
course.show("13_losses")

test_plane = test[plane.columns]
logistic = mle.LogisticRegression().fit(plane, labels)
print("\nOn the test tumours, from radius and texture alone:")
for name, fitted in [("AdaBoost", model), ("logistic regression", logistic)]:
    margins = np.where(test_labels == "malignant", 1, -1)
    margins = margins * fitted.decision_function(test_plane)
    right_share, loss = np.mean(margins > 0), np.logaddexp(0, -margins).mean()
    print(f"  {name:20} {right_share:.1%} right, cross-entropy {loss:.3f}")

# %% [markdown]
# ## Read next
#
# `scratchmle/models/adaboost.py` has the loop, for any number of classes. Beside it,
# `stumps.py` finds the best stump with one running sum, and no table of every stump. By
# default it ranks stumps by Gini impurity; `criterion="error"` is the rule derived here.
#
# ## Exercises
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **No stump is picked twice running.** Compute `error_after`, the last stump's error
#    under the `weights` that it left behind. Then show why from rules 2 and 3.
#
#        assert np.isclose(error_after, 0.5)
#
# 2. **The training error must fall.** Put the best α into "new L" to show that a round
#    multiplies L by 2√(ε(1 − ε)). From `model.estimator_errors_`, compute `bound`, the
#    product of those factors. Why can the share misclassified never be above it?
#
#        assert np.isclose(bound, np.mean(np.exp(-y * F / 2)))
#
# 3. **Wrong labels.** Flip every 20th of `labels`, and fit `train` as `full` did. With
#    `staged_weights`, find `share`, the flipped rows' total weight in each round. They
#    start with about 5% of it.
#
#        assert round(share[0], 2) == 0.05 and share[-1] > 4 * share[0]
