# %% [markdown]
# # Solutions to 13. AdaBoost

# %%
import course
import numpy as np

import scratchmle as mle

tumours = course.load("breast_cancer")
tumours = tumours[np.arange(len(tumours)) % 3 != 0]
train, y = tumours.drop(columns="malignant"), 2 * tumours["malignant"].to_numpy() - 1
plane = train[["mean_radius", "mean_texture"]]
model = mle.AdaBoostClassifier(n_estimators=8, criterion="error").fit(plane, y)
*_, F_before, F = model.staged_decision_function(plane)  # or the lesson's `boost`

# %% [markdown]
# ## 1. No stump is picked twice running
#
# Its wrong rows had weight $\epsilon$, which $e^\alpha = (1 - \epsilon)/\epsilon$ turns
# into $1 - \epsilon$. That is just what its right rows have. Under the new weights it is no
# better than a coin.

# %%
weights = np.exp(-y * F / 2) / np.exp(-y * F / 2).sum()
error_after = weights @ (np.sign(F - F_before) != y)

assert np.isclose(weights.sum(), 1), "Divide the weights by their total."
assert np.ptp(weights * np.exp(y * F / 2)) < 1e-12, "A weight is ∝ exp(−yF/2)."
assert np.isclose(error_after, 0.5), "Add the weights of stump 8's wrong rows."
print(f"1. The last stump's weighted error is now {error_after:.3f}.")

# %% [markdown]
# ## 2. The loss must fall
#
# With $e^{\alpha/2} = \sqrt{(1 - \epsilon)/\epsilon}$, both terms of the ratio come to
# $\sqrt{\epsilon(1 - \epsilon)}$. So a round multiplies $L$ by
# $2\sqrt{\epsilon(1 - \epsilon)}$, which is below 1 if $\epsilon < 1/2$. As $L/n$ starts at
# 1, it equals the product of these factors.
#
# A misclassified row has a margin of 0 or less, so it adds at least 1 to $L$. Hence the
# misclassification rate is at most $L/n$. Once that is below $1/n$, no training row can be
# wrong.

# %%
errors = model.estimator_errors_
bound = np.prod(2 * np.sqrt(errors * (1 - errors)))

assert bound >= np.mean(y * F <= 0), "Too small: the ratio has two equal terms."
assert np.isclose(bound, np.mean(np.exp(-y * F / 2))), "exp(α/2) is a square root."
print(f"2. The rate is {1 - model.score(plane, y):.3f}, and its bound {bound:.3f}.")

# %% [markdown]
# ## 3. Wrong labels
#
# Every sensible stump gets a flipped row "wrong", so its weight grows until the stumps bend
# to fit it.

# %%
is_flipped = np.arange(len(y)) % 20 == 0
noisy = np.where(is_flipped, -y, y)
misled = mle.AdaBoostClassifier(n_estimators=100, criterion="error").fit(train, noisy)
share = [w[is_flipped].sum() for w in misled.staged_weights(train, noisy)]

assert np.isclose(share[0], 19 / 379), "Add up the weights of the 19 flipped rows."
assert share[-1] > 4 * share[0], "Give the flipped labels to both fit and weights."
print(f"3. The flipped rows' weight goes from {share[0]:.0%} to {share[-1]:.0%}.")

ax = mle.plot.axes()
ax.plot(range(1, len(share) + 1), share, label="their share of the weight")
ax.axhline(is_flipped.mean(), color="grey", ls=":", label="their share of the rows")
ax.set(xlabel="round", ylabel="share", ylim=(0, None))
ax.set_title("The tumours with flipped labels")
ax.legend()
course.show("13_solution_flipped")
