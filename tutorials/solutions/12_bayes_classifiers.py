# %% [markdown]
# # Solutions to 12. Bayes classifiers
#
# The first two answers hold for any two classes, so here they are two kinds of soil.

# %%
import course
import numpy as np
import pandas as pd

import scratchmle as mle

pixels = course.load("satellite")
soils = pixels[pixels["class"].isin(["grey_soil", "damp_grey_soil"])]
X, y = soils[["red", "nir2"]], (soils["class"] == "damp_grey_soil").astype(int)

# %% [markdown]
# ## 1. A loss is a prior
#
# The costly model says 1 where $4 f_1(x) > f_0(x)$. So do priors in the ratio 1 to 4.
# The two differ in `predict_proba`: a loss changes what we do, and not what we believe.

# %%
costly = mle.GaussianClassifier(priors="equal", loss=[[0, 1], [4, 0]]).fit(X, y)
twin = mle.GaussianClassifier(priors=[0.2, 0.8]).fit(X, y)
assert twin.loss is None, "Use priors alone."
assert twin.priors_[1] > 0.5, "Missing a 1 is the dear mistake, so favour class 1."
assert np.isclose(twin.priors_[1] / twin.priors_[0], 4), "Match log(π₁/π₀) to log c."
assert (twin.predict(X) == costly.predict(X)).all(), "Fit it to X and y."
print(f"1. Both say 1 for {twin.predict(X).sum()} of {len(y)} pixels.")

# %% [markdown]
# ## 2. The straight boundary
#
# Multiply out $w^\top (x - m)$ in the lesson's formula. What does not depend on $x$ is
#
# $$
# b = \log\frac{\pi_1}{\pi_0} - w^\top m.
# $$
#
# The log-odds are linear in $x$, just as logistic regression assumes. Its slopes differ a
# little, since it maximises the likelihood of the labels given $x$, and not that of both.

# %%
pooled = mle.GaussianClassifier(covariance="pooled", priors=[0.3, 0.7]).fit(X, y)
w = np.linalg.solve(pooled.covariances_[0], pooled.means_[1] - pooled.means_[0])
b = np.log(pooled.priors_[1] / pooled.priors_[0]) - w @ pooled.means_.mean(axis=0)
line = pooled.boundary(1, 0)
assert not np.allclose(w, -line.linear), "That is s₀ − s₁. Swap the means."
assert np.allclose(w, line.linear), "Multiply μ₁ − μ₀ by the inverse of Σ."
assert np.isclose(b, line.constant), "b has two parts: the priors' and −wᵀm."
logistic = mle.LogisticRegression().fit(X, y)
print(f"2. w = {w.round(3)}; logistic regression has {logistic.coef_[0].round(3)}.")

# %% [markdown]
# ## 3. How much smoothing?
#
# With a tiny $\alpha$, one unseen word is nearly a veto, so the reader is often sure and
# wrong. With a huge $\alpha$, the prior drowns the counts, and every novel looks alike.

# %%
austen = course.load("austen")
words = austen["text"].str.lower().str.findall("[a-z]+").explode()
counts = words.groupby(level=0).value_counts().unstack(fill_value=0).to_numpy()
is_new = np.arange(len(austen)) % 4 == 0
is_true_novel = pd.get_dummies(austen["novel"][is_new]).to_numpy()

alphas, log_scores = np.logspace(-4, 2, 13), []
for alpha in alphas:
    reader = mle.MultinomialNaiveBayes(alpha=alpha)
    reader.fit(counts[~is_new], austen["novel"][~is_new])
    log_scores.append(reader.predict_log_proba(counts[is_new])[is_true_novel].mean())
assert max(log_scores) < 0, "Take log-probabilities, not accuracies."
assert np.argmax(log_scores) > 4, "Score the true novel, on held-out paragraphs only."
assert -0.7 < max(log_scores) < -0.6, "Take the mean, and of the true novel only."
print(f"3. The best of these alphas is {alphas[np.argmax(log_scores)]:.2g}.")

ax = mle.plot.axes()
ax.semilogx(alphas, log_scores, marker="o")
ax.set(xlabel="alpha", ylabel="mean log-probability of the true novel")
course.show("12_solution_smoothing")
