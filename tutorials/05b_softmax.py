# %% [markdown]
# # 5b. Softmax, validation and calibration
#
# **What covers this patch of ground, and when the model says "90% sure", can we believe
# it?**
#
# **Needs:** lessons 3 and 4.
#
# **Exercises:** the track has none for this lesson.
#
# A satellite measured the brightness of 6,435 patches of land, or *pixels*, in four bands
# of light: green, red and two of near infrared. A visit on the ground sorted them into six
# classes. Lesson 4 could choose between two classes. Here is what we want instead, drawn
# for two of the bands: a region for each class, shaded more deeply where the model is
# surer.

# %%
import course
import numpy as np

import scratchmle as mle

pixels = course.load("satellite")
bands = pixels[["green", "red", "nir1", "nir2"]]
names, y = np.unique(pixels["class"], return_inverse=True)  # y is 0, 1, …, 5
assert (len(y), len(names)) == (6435, 6)

pool = np.random.default_rng(5).permutation(np.flatnonzero(pixels["train"] == 1))
plane, cover = bands.iloc[pool[:600]][["green", "nir2"]], names[y[pool[:600]]]
ax = mle.plot.decision_boundary(
    mle.LogisticRegression().fit(plane, cover), plane, cover
)
ax.set(xlabel="brightness in green", ylabel="brightness in near infrared")
course.show("05b_regions")

# %% [markdown]
# ## From K numbers to K probabilities
#
# Give each of the $K$ classes its own coefficients $\beta_c$, and so its own linear
# predictor $\eta_c = x^\top\beta_c$. A larger $\eta_c$ should make class $c$ more probable.
# But probabilities must be positive, and add up to 1. Take exponentials to make them
# positive, and then divide by their total:
#
# $$
# p_c = \frac{e^{\eta_c}}{\sum_{j=1}^K e^{\eta_j}}.
# $$
#
# This is the *softmax* function: a soft version of "give everything to the largest". The
# model is *softmax regression*, or *multinomial logistic regression*. It is also the last
# layer of most neural networks that classify.
#
# **By hand.** If $\eta = (0, \log 2, \log 5)$, the exponentials are 1, 2 and 5. They total
# 8, so $p = (1/8, 2/8, 5/8)$.
#
# Three facts follow from the formula.
#
# - **Only differences matter.** Adding a number $a$ to every $\eta_c$ multiplies the top
#   and the bottom by $e^a$, which cancels. So the code may subtract the largest, and then
#   no exponential can overflow. It also means that many sets of coefficients give the same
#   likelihood. To single one out, we can hold one class's coefficients at zero, as the
#   library's summary does. A prior on the slopes, which we add below, settles them too.
# - **Boundaries are straight.** The total cancels from a ratio, so
#   $\log(p_c/p_j) = \eta_c - \eta_j$. Two classes tie where
#   $x^\top(\beta_c - \beta_j) = 0$, which in the picture is a line.
# - **Two classes give lesson 4.** With the predictors 0 and $\eta$, the second class has
#   probability $e^\eta/(1 + e^\eta)$, the sigmoid.


# %%
def softmax(eta):
    """The probabilities, for each row of linear predictors."""
    powers = np.exp(eta - eta.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


eta = np.log([1, 2, 5])
assert np.allclose(softmax(eta), [1 / 8, 2 / 8, 5 / 8])
assert np.allclose(softmax(eta + 1000), softmax(eta))  # e^1000 itself would overflow
assert np.isclose(softmax(np.array([0, 1.5]))[1], 1 / (1 + np.exp(-1.5)))

# %% [markdown]
# ## The likelihood and its gradient
#
# Row $i$ is one throw of its own $K$-sided die, which came up $y_i$. Its log-likelihood is
# the log of the probability of that class. The log of a ratio is a difference, so
#
# $$
# \ell_i = \eta_{i,y_i} - \log\Bigl(\sum_{j=1}^K e^{\eta_{ij}}\Bigr),
# $$
#
# where $\eta_{ij}$ is the linear predictor of row $i$ for class $j$.
#
# Write $Y_{ic} = 1$ if row $i$ is of class $c$, and 0 otherwise. This is the *one-hot* code
# of the class. Now differentiate in $\eta_{ic}$. The first term gives 1 if $c$ is the class
# that we saw, and 0 if not, which is $Y_{ic}$. The second gives one over the sum, times the
# sum's derivative $e^{\eta_{ic}}$, which is $p_{ic}$. So
#
# $$
# \frac{\partial\ell_i}{\partial\eta_{ic}} = Y_{ic} - p_{ic}.
# $$
#
# It is "seen minus expected" once more. As $\eta_{ic} = x_i^\top\beta_c$, the chain rule
# multiplies this by $x_i$, and we add up the rows. Let the $\beta_c$ be the columns of a
# matrix $B$, and let $P$ hold the $p_{ic}$. Then one product gives the derivative in every
# entry of $B$:
#
# $$
# \nabla\ell(B) = X^\top(Y - P).
# $$
#
# **By hand.** Suppose that the row above was of the second class. Then
# $\ell_i = \log(2/8)$, and its derivatives are
#
# $$
# (0, 1, 0) - \tfrac18(1, 2, 5) = \tfrac18(-1, 6, -5).
# $$
#
# A step of rate 1 on the $\eta_c$ raises the true class, and lowers each rival by as much
# as it was believed. The true class's probability goes from 0.25 to 0.54.

# %%
slopes = np.array([0, 1, 0]) - softmax(eta)  # Y − p
assert np.allclose(slopes, np.array([-1, 6, -5]) / 8)
assert round(softmax(eta + slopes)[1], 2) == 0.54

# %% [markdown]
# ## Three sets of rows
#
# Visits on the ground are costly, so suppose that we can fit to only 60 pixels. Six classes
# with five coefficients each will overfit those, so we add lesson 3's normal prior. It
# subtracts $\alpha/2$ times the sum of all the squared slopes from $\ell$, and so subtracts
# $\alpha$ times each slope from its derivative. With no $\sigma$ in this model,
# $\alpha = 1/\tau^2$.
#
# We shall try several values of $\alpha$, and keep the one that does best on held-out rows.
# But the winner of a contest is partly lucky, so its result on those rows flatters it. An
# honest report needs rows that took no part in any choice. Hence three sets:
#
# | Set | Is used to | Pixels |
# |---|---|--:|
# | *training* | fit the coefficients | 60 |
# | *validation* | choose $\alpha$ | 500 |
# | *test* | judge the final model, once | 2,000 |
#
# The last two are generous here, to make the pictures clear. When labels really are scarce,
# cross-validation (lesson 3) takes the place of the validation set. We standardise with the
# training rows' means and standard deviations, so that the fit owes nothing to the others.
# Then we climb by gradient ascent, at first with $\alpha = 1$.

# %%
train, valid, test = pool[:60], pool[-500:], np.flatnonzero(pixels["train"] == 0)
assert len(test) == 2000
Z = ((bands - bands.iloc[train].mean()) / bands.iloc[train].std()).to_numpy()
X = np.column_stack([np.ones(len(Z)), Z])
Y = np.eye(6)[y]  # one-hot

alpha, is_slope = 1.0, np.array([[0], [1], [1], [1], [1]])
B = np.zeros((5, 6))
for _ in range(3000):
    P = softmax(X[train] @ B)
    gradient = X[train].T @ (Y[train] - P) - alpha * is_slope * B  # Xᵀ(Y − P) − αB
    B = B + 0.02 * gradient

model = mle.LogisticRegression(alpha=alpha).fit(Z[train], y[train])
assert np.allclose(softmax(X @ B), model.predict_proba(Z))
print("The library agrees with us. For one test pixel, of class", names[y[test[0]]])
for name, p in zip(names, softmax(X[test[0]] @ B), strict=True):
    print(f"  {name:20} {p:.3f}")

# %% [markdown]
# ## Choose α by validation
#
# We have two ways to judge a classifier. The misclassification rate asks only whether the
# most probable class was the true one. The cross-entropy, $-\ell/n$, also asks how
# probable. It charges $-\log p$ for the $p$ given to the truth: 0.1 for $p = 0.9$, but 4.6
# for $p = 0.01$. So a confident mistake costs dearly. A blind guess among six classes costs
# $\log 6 = 1.79$.


# %%
def cross_entropy(fitted, rows):
    P = fitted.predict_proba(Z[rows])
    return -np.mean(np.log(P[np.arange(len(rows)), y[rows]]))


assert np.allclose(-np.log([0.9, 0.01]).round(1), [0.1, 4.6])
assert round(np.log(6), 2) == 1.79

alphas = np.geomspace(0.001, 10, 9)
fits = [mle.LogisticRegression(alpha=a).fit(Z[train], y[train]) for a in alphas]
on_training = [cross_entropy(fit, train) for fit in fits]
on_validation = [cross_entropy(fit, valid) for fit in fits]
best = np.argmin(on_validation)
assert (np.diff(on_training) > 0).all() and np.isclose(alphas[best], 0.1)

ax = mle.plot.axes()
ax.semilogx(alphas, on_training, "o-", label="training")
ax.semilogx(alphas, on_validation, "s--", label="validation")
ax.axvline(alphas[best], color="grey", linestyle=":", label="our choice")
ax.set(xlabel="α", ylabel="cross-entropy", ylim=0)
ax.legend(frameon=False)
course.show("05b_validation")

# %% [markdown]
# The training rows always prefer a weaker prior. The validation rows choose $\alpha = 0.1$.
# To its left the model overfits. To its right it *underfits*: the prior holds the slopes
# too near zero to fit even the training rows.
#
# ## Can we believe the probabilities?
#
# A forecaster is *calibrated* if it rains on 70% of the days on which she says "70%". For a
# classifier, call the probability of its chosen class its *confidence*. To check it, sort
# the pixels by confidence, and cut them into groups. In each group, compare the mean
# confidence with the share that were classified rightly. A plot of one against the other is
# a *reliability diagram*, and a calibrated model follows the diagonal.
#
# **By hand.** Of ten predictions, five have confidence 0.6, and three of those are right: a
# share of 0.6, as promised. The other five have confidence 0.9, and again three are right.
# That group is *overconfident*, by 0.3. The average size of the gap, here 0.15, is called
# the *expected calibration error*.
#
# Our choice is made, so we may now open the test set. The weakest and strongest priors come
# along only for comparison.


# %%
def reliability(confidence, is_right, n_groups):
    """The mean confidence, and the share right, in groups of equal size."""
    groups = np.array_split(confidence.argsort(), n_groups)
    return np.transpose([(confidence[g].mean(), is_right[g].mean()) for g in groups])


said, was = reliability(np.repeat([0.6, 0.9], 5), np.tile([1, 1, 1, 0, 0], 2), 2)
assert np.allclose(said - was, [0, 0.3]) and np.isclose(abs(said - was).mean(), 0.15)

ax = mle.plot.axes()
ax.plot([0.2, 1], [0.2, 1], ":", color="grey", label="calibrated")
print(" alpha  misclassified  cross-entropy  calibration error")
gaps, rates = [], []
for index, style in [(0, "v--"), (best, "o-"), (-1, "^--")]:
    P = fits[index].predict_proba(Z[test])
    is_right = P.argmax(axis=1) == y[test]
    said, was = reliability(P.max(axis=1), is_right, 10)
    gaps.append(said - was)
    rates.append(1 - is_right.mean())
    loss, size = cross_entropy(fits[index], test), abs(said - was).mean()
    print(f"{alphas[index]:6g} {rates[-1]:14.1%} {loss:14.2f} {size:18.3f}")
    ax.plot(said, was, style, label=f"α = {alphas[index]:g}")
ax.set(xlabel="confidence", ylabel="share classified rightly")
ax.legend(frameon=False, loc="lower right")
course.show("05b_calibration")

weak, chosen, strong = gaps
assert weak.mean() > 0.1 and strong.mean() < -0.1 and abs(chosen).mean() < 0.05
assert round(rates[1], 1) == 0.2 and rates[1] == min(rates)
P = fits[best].predict_proba(Z[test])
says_90 = abs(P.max(axis=1) - 0.9) < 0.05
assert abs(np.mean(P.argmax(axis=1)[says_90] == y[test][says_90]) - 0.9) < 0.05

# %% [markdown]
# The weak prior's curve lies below the diagonal: it is overconfident. The strong prior's
# lies above: it knows more than it admits. Both misclassify more pixels, but that rate
# cannot tell their faults apart, as it never looks at the confidence. Our choice keeps close
# to the diagonal. It gets about one pixel in five wrong, but it knows which pixels are
# doubtful, and when it says "90% sure" we can believe it.
#
# It is no accident that the cross-entropy found it. Suppose that a verdict is right with
# probability $q$, and that we announce $p$. Our expected log-likelihood, and its derivative
# in $p$, are
#
# $$
# \begin{gathered}
# q\log p + (1 - q)\log(1 - p), \\
# \frac{q}{p} - \frac{1 - q}{1 - p} = \frac{q - p}{p\,(1 - p)}.
# \end{gathered}
# $$
#
# The derivative is positive while $p < q$, and negative after, so the best thing to
# announce is the truth. A measure with this property is a *proper scoring rule*.
# Calibration alone is not enough, though. A model that ignores the pixel, and always
# announces each class's overall share, is calibrated and useless. The cross-entropy rewards
# being informative as well.
#
# ## Which classes are confused?
#
# A *confusion matrix* counts the pixels by their true class and their predicted class. The
# right answers are on its diagonal. It shows a fault that every average above has hidden:
# the model never names damp grey soil at all. In the first picture, that class is squeezed
# between the drier and the wetter grey soils. With so few training pixels, one of those two
# always looks more probable.

# %%
predicted = fits[best].predict(Z[test])
assert set(names) - set(names[predicted]) == {"damp_grey_soil"}
report = mle.accuracy_report(names[y[test]], names[predicted])
mle.plot.confusion_matrix(report).set_title("The test pixels")
course.show("05b_confusion")

# %% [markdown]
# ## Read next
#
# `scratchmle/models/multinomial.py` has the softmax, and each row's derivatives. It
# includes the second derivatives, with which the library takes Newton's steps.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **A log that cannot fail.** `np.log(softmax(eta))` is minus infinity when a probability
#    is too small for the computer to hold. Write `log_softmax(eta)`, for one vector,
#    without that fault. Start from the formula for $\ell_i$.
#
#        mild, wild = np.log([1, 2, 5]), np.array([0.0, 1000.0])
#        assert np.allclose(np.exp(log_softmax(mild)).sum(), 1), "Subtract the total's log."
#        assert np.allclose(log_softmax(wild), [-1000, 0]), "Shift η; never take log p."
#
# 2. **The curvature.** Differentiate $Y_c - p_c$ in $\eta_j$, first for $j = c$ and then
#    for $j \ne c$. Put the results for $p = (1/8, 2/8, 5/8)$ in a 3 × 3 matrix `H`. Why
#    does it have no inverse?
#
#        assert np.allclose(np.diag(H) * 64, [-7, -12, -15]), "The diagonal is −p(1 − p)."
#        assert np.allclose(H.sum(axis=1), 0), "Raising one η lowers the other classes' p."
#        assert np.isclose(H[0, 1] * 64, 2), "Off the diagonal, multiply the two p's."
#
# 3. **Mend an overconfident model.** *Temperature scaling* divides every $\eta_c$ by one
#    number $T$. Take `eta = fits[0].decision_function(Z)`, the weak prior's linear
#    predictors. Of `np.arange(0.5, 5, 0.1)`, find the `T` with the least cross-entropy on
#    the right set of rows. What happens to the test set's cross-entropy, and to its
#    misclassification rate?
#
#        def loss_at(t):
#            return -np.mean(np.log(softmax(eta[valid] / t)[Y[valid] == 1]))
#
#        assert T > 1, "Divide η by T, and do not use the training rows: they like boldness."
#        assert loss_at(T) < min(loss_at(T - 0.1), loss_at(T + 0.1)), "Choose by validation."
