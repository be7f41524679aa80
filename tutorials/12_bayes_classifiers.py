# %% [markdown]
# # 12. Bayes classifiers
#
# **What covers the ground in a satellite picture? Which novel is a paragraph from?**
#
# One recipe answers both. Fit a distribution to each class by maximum likelihood, and
# then ask which class makes a new observation most probable.

# %%
import re

import course
import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage, sparse, stats

import scratchmle as mle

pixels = course.load("satellite")
bands = ["green", "red", "nir1", "nir2"]
train, test = pixels[pixels["train"] == 1], pixels[pixels["train"] == 0]

# %% [markdown]
# ## Bayes' rule
#
# If class k has the prior probability πₖ, then P(k | x) ∝ πₖ·p(x | k). Let each class be
# normal. The log-likelihood is a sum over the classes, so each is fitted alone: μ̂ₖ and Σ̂ₖ
# are the mean and covariance of its own rows. Up to a shared term, log P(k | x) is
#
#     sₖ = log πₖ − ½ log det Σₖ − ½ (x − μₖ)ᵀΣₖ⁻¹(x − μₖ)
#
# and the highest score wins. With equal priors that is the class of highest likelihood,
# which is why remote sensing calls this *maximum likelihood classification*.

# %%
scores = []
for _, rows in train.groupby("class"):
    own = rows[bands].to_numpy()
    mean, covariance = own.mean(axis=0), np.cov(own.T, bias=True)
    r = test[bands].to_numpy() - mean
    squared_distance = np.sum(r * np.linalg.solve(covariance, r.T).T, axis=1)
    log_det = np.linalg.slogdet(covariance)[1]
    scores.append(np.log(len(rows) / len(train)) - log_det / 2 - squared_distance / 2)

model = mle.GaussianClassifier().fit(train[bands], train["class"])
assert (model.classes_[np.argmax(scores, axis=0)] == model.predict(test[bands])).all()
report = model.accuracy(test[bands], test["class"])
print(report)

# %% [markdown]
# The *producer's* accuracy is the share of a true class that the map finds. The *user's*
# is the share of a mapped class that is really there. Kappa is the overall accuracy,
# rescaled so that shuffled answers would get 0. Damp grey soil is the hardest class: it
# lies between two larger ones.

# %%
assert model.classes_[report.producers.argmin()] == "damp_grey_soil"
mle.plot.confusion_matrix(report)
course.show("12_confusion")

# %% [markdown]
# ## What moves the boundary
#
# Two classes meet where s₁ − s₀ = 0. That is quadratic in x, so the boundary is a conic.
# To see it against the truth, we simulate two normal classes.
#
# - **Priors** add log(π₁/π₀) to s₁ − s₀, so the likelier class takes more ground.
# - **Losses** do the same. If missing a 1 costs c times a false alarm, it pays to say 1
#   once c·P(1 | x) > P(0 | x), which adds log c.
# - **Covariances** set the shape. If the classes share one Σ, the terms in x² cancel and
#   the boundary is straight. If that Σ is σ²I, equal priors choose the nearest mean.

# %%
rng = np.random.default_rng(12)
truth = [
    stats.multivariate_normal([0, 0], [[2, 1.2], [1.2, 1]]),
    stats.multivariate_normal([0.5, 1.8], [[0.7, 0.1], [0.1, 0.5]]),
]


def simulate(n):
    return np.vstack([each.rvs(n, rng) for each in truth]), np.repeat([0, 1], n)


X, y = simulate(150)
choices = {
    "full covariances": {},
    "priors 0.1 and 0.9": {"priors": [0.1, 0.9]},
    "a false alarm costs 9 misses": {"loss": [[0, 9], [1, 0]]},
    "pooled": {"covariance": "pooled"},
    "diagonal": {"covariance": "diagonal"},
    "spherical": {"covariance": "spherical"},
}
_, panels = plt.subplots(2, 3, figsize=(12, 7), layout="constrained")
for (title, options), ax in zip(choices.items(), panels.flat, strict=True):
    fitted = mle.GaussianClassifier(**options).fit(X, y)
    mle.plot.decision_boundary(fitted, X, y, ax=ax).set_title(title)
course.show("12_boundaries")

# %% [markdown]
# ## Optimal, naive and logistic
#
# Bayes' rule with the *true* densities is optimal: no classifier errs less often. Its
# boundary is dashed below. Full covariances come close, because here they are the right
# model. *Naive Bayes* pretends that the columns are independent within a class, which is
# a diagonal Σ. Logistic regression has no model of x at all, and draws a straight line.


# %%
def true_log_odds(points):
    return truth[1].logpdf(points) - truth[0].logpdf(points)


fresh, fresh_y = simulate(100_000)
least_error = np.mean((true_log_odds(fresh) > 0) != fresh_y)
print(f"\nOn fresh simulated rows, the optimal rule errs on {least_error:.1%}.")
rivals = {
    "full covariances": mle.GaussianClassifier(),
    "naive Bayes": mle.GaussianClassifier(covariance="diagonal"),
    "logistic regression": mle.LogisticRegression(),
}
_, panels = plt.subplots(1, 3, figsize=(12, 3.9), layout="constrained")
for (name, rival), ax in zip(rivals.items(), panels, strict=True):
    error = 1 - rival.fit(X, y).score(fresh, fresh_y)
    assert error > least_error
    mle.plot.decision_boundary(rival, X, y, ax=ax).set_title(
        f"{name}: {error:.1%} wrong"
    )
    grid = np.meshgrid(np.linspace(*ax.get_xlim()), np.linspace(*ax.get_ylim()))
    ax.contour(*grid, true_log_odds(np.dstack(grid)), [0], colors="k", linestyles="--")
course.show("12_optimal")

# %% [markdown]
# ## A map
#
# The data does not say where each pixel lay, so we simulate a scene: we draw fields, and
# fill each with real held-out pixels of its class. Then we add a bright cloud, which is
# like no class. Some class would still win there. But for a true member, the squared
# distance in sₖ is chi-square with a degree of freedom for each band, so we can *reject*
# a pixel that lies further out than all but 1% of its class. The confidence level grades
# the same distance, from 1 (the heart of the class) to 14.

# %%
hills = ndimage.gaussian_filter(rng.normal(size=(6, 120, 160)), (0, 9, 9), mode="wrap")
cover = model.classes_[hills.argmax(axis=0)]
image = np.empty((*cover.shape, len(bands)), np.uint8)
for name, rows in test.groupby("class"):
    image[cover == name] = rng.choice(rows[bands].to_numpy(), np.sum(cover == name))
down, across = np.indices(cover.shape)
cloud = np.hypot(down - 30, (across - 115) / 2) < 12
image[cloud] = 220

careful = mle.GaussianClassifier(priors="equal", reject_fraction=0.01)
mapped = careful.fit(train[bands], train["class"]).predict(image)
rejected = mapped == careful.unclassified_
assert rejected[cloud].all()
print(f"Rejected: all of the cloud, and {rejected[~cloud].mean():.1%} of the rest.")

figure, panels = plt.subplots(2, 2, figsize=(12, 6.5), layout="compressed")
panels[0, 0].imshow(np.clip((image[..., [3, 1, 0]] - 25.0) / 110, 0, 1))
mle.plot.class_map(cover, careful.classes_, ax=panels[0, 1])
figure.colorbar(panels[1, 0].imshow(careful.confidence(image), cmap="cividis"))
mle.plot.class_map(mapped, careful.classes_, ax=panels[1, 1])
titles = ["simulated scene, in false colour", "truth", "confidence level", "classified"]
for title, ax in zip(titles, panels.flat, strict=True):
    ax.set(title=title, xticks=[], yticks=[])
course.show("12_map")

# %% [markdown]
# ## Pooling two training classes
#
# Suppose that the map needs only "cotton or grey soil" against "stubble". It is tempting
# to give the first two one label before the fit. But then one normal has to cover two
# clumps, and it puts its peak in the gap between them. It is better to fit them apart,
# and merge the *answers*.

# %%
apart = {
    "vegetation_stubble": "A stubble",
    "cotton_crop": "B cotton",
    "grey_soil": "C soil",
}
pooled_names = apart | dict.fromkeys(["cotton_crop", "grey_soil"], "B cotton or soil")
three, held_out = (part[part["class"].isin(apart)] for part in (train, test))
is_stubble, plane = held_out["class"] == "vegetation_stubble", ["red", "nir2"]

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4.4), layout="constrained")
errors = []
for names, title, ax in [
    (apart, "fitted apart", left),
    (pooled_names, "pooled", right),
]:
    labels = three["class"].map(names)
    fitted = mle.GaussianClassifier().fit(three[plane], labels)
    errors.append(
        np.mean((fitted.predict(held_out[plane]) == "A stubble") != is_stubble)
    )
    mle.plot.decision_boundary(fitted, three[plane], labels, ax=ax)
    ax.set_title(f"{title}: {errors[-1]:.1%} wrong about stubble")
assert errors[0] < errors[1]
course.show("12_pooling")

# %% [markdown]
# ## Words
#
# Now let x count the words of a paragraph by Jane Austen. Pretend that novel k draws each
# word independently, word j with probability θₖⱼ. Then
#
#     sₖ = log πₖ + Σⱼ xⱼ log θₖⱼ
#
# If the novel's training paragraphs hold Nₖ words, Nₖⱼ of them word j, the MLE is Nₖⱼ/Nₖ,
# as for a coin. But that is 0 for a word that they happen to lack, and one log 0 outweighs
# all other evidence. Here, each new paragraph is impossible in every novel.

# %%
austen = course.load("austen")
paragraphs = [re.findall("[a-z]+", text.lower()) for text in austen["text"]]
words, columns = np.unique(np.concatenate(paragraphs), return_inverse=True)
owners = np.repeat(np.arange(len(austen)), [len(each) for each in paragraphs])
counts = sparse.csr_array((np.ones(len(columns)), (owners, columns)))
is_new = np.arange(len(austen)) % 4 == 0
old, new = counts[~is_new], counts[is_new]
novel, new_novel = austen["novel"][~is_new].to_numpy(), austen["novel"][is_new]

N = np.array([old[novel == title].sum(axis=0) for title in np.unique(novel)])
impossible = (new @ (N == 0).T > 0).all(axis=1)
assert impossible.all()
print(f"\nThe MLE finds {impossible.sum()} of {len(impossible)} paragraphs impossible.")

# %% [markdown]
# The cure is a prior. A Dirichlet density, p(θₖ) ∝ Πⱼ θₖⱼ^α, adds α Σⱼ log θₖⱼ to the
# log-likelihood Σⱼ Nₖⱼ log θₖⱼ. That is the same function with α added to each count, so
# for a vocabulary of V words the MAP estimate is
#
#     θ̂ₖⱼ = (Nₖⱼ + α)/(Nₖ + αV)

# %%
theta = (N + 1) / (N.sum(axis=1, keepdims=True) + len(words))
reader = mle.MultinomialNaiveBayes(alpha=1).fit(old, novel)
assert np.allclose(np.log(theta), reader.feature_log_prob_)
print(f"With alpha = 1, {reader.score(new, new_novel):.1%} go to the right novel.\n")
print(reader.summary(words))

# %% [markdown]
# ## Read next
#
# `scratchmle/models/gaussian_classifier.py`, and `naive_bayes.py` beside it.
# `docs/classifiers.md` shows how to classify a GeoTIFF.
#
# ## Exercises
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **A loss is a prior.** Find the priors under which a model with no loss, `twin`,
#    answers as `costly = mle.GaussianClassifier(priors="equal", loss=[[0, 1], [4, 0]])`
#    does. Fit both to `X` and `y`.
#
#        assert (twin.predict(X) == costly.predict(X)).all()
#
# 2. **The straight boundary.** Expand s₁ − s₀ for a shared Σ, to get wᵀx + a constant.
#    Fit `pooled` to `X` and `y`, and compute `w` from its `means_` and `covariances_`.
#
#        assert np.allclose(w, pooled.boundary(1, 0).linear)
#
# 3. **How much smoothing?** For each of `alphas = np.logspace(-4, 2, 13)`, find the mean
#    log-probability that the reader gives to the true novel of the `new` paragraphs. Call
#    these `log_scores`. Why are both ends poor?
#
#        assert 0 < np.argmax(log_scores) < len(alphas) - 1
