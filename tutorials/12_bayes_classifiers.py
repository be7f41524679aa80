# %% [markdown]
# # 12. Bayes classifiers
#
# **What covers the ground in a satellite picture? Which novel is a paragraph from?**
#
# **Needs:** lessons 2b, 3, 4, 8 and 11c.
#
# **Exercises:** the track has none for this lesson.
#
# One recipe answers both. Fit a distribution to each class by maximum likelihood, and then
# ask which class makes a new observation most probable.
#
# Here are pixels of a Landsat scene whose ground cover is known. Each has a brightness in
# four *bands* of light: green, red, and two in the near infrared. We fit to the training
# pixels, and hold the rest out. To begin, take one band and two classes, and fit a normal
# curve to each. Where would you draw the line between them?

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

_, ax = plt.subplots(figsize=(6.5, 3.4), layout="constrained")
grid = np.linspace(50, 135, 300)
for name, colour in ("very_damp_grey_soil", "#0072B2"), ("grey_soil", "#D55E00"):
    red = train.loc[train["class"] == name, "red"]
    ax.hist(red, np.arange(50, 135, 4.25), density=True, color=colour, alpha=0.3)
    density = stats.norm.pdf(grid, red.mean(), red.std(ddof=0))
    ax.plot(grid, density, color=colour, label=name.replace("_", " "))
ax.set(xlabel="brightness in the red band", ylabel="density", ylim=(0, 0.08))
ax.legend(frameon=False, ncols=2)
course.show("12_two_soils")

# %% [markdown]
# ## Bayes' rule
#
# Logistic regression modelled $P(k \mid x)$, the chance of class $k$ given the
# measurements. Now we go the other way round. Nature picks class $k$ with the *prior
# probability* $\pi_k$, and then draws $x$ from that class's density $f_k$. Bayes' rule
# turns this story back into the *posterior probability*:
#
# $$
# P(k \mid x) = \frac{\pi_k f_k(x)}{\sum_j \big[\pi_j f_j(x)\big]}
# $$
#
# This is lesson 10b's responsibility, but now the training rows come with their labels. If
# we answer $k$, we are wrong with probability $1 - P(k \mid x)$. So the most probable class
# is the best answer at each $x$, and no rule has a lower misclassification rate. The
# denominator is the same for every class, and the logarithm keeps order. So we choose the
# class with the highest *discriminant function*
#
# $$
# s_k(x) = \log \pi_k + \log f_k(x).
# $$
#
# We must first estimate $\pi_k$ and $f_k$. A training row of class $k$ has the likelihood
# $\pi_k f_k(x_i)$. Take logs, and gather the $n_k$ rows of each class:
#
# $$
# \begin{aligned}
# \ell = {} & \sum_k \big[n_k \log \pi_k\big] \\
# & + \sum_k \sum_{i \text{ in } k} \big[\log f_k(x_i)\big]
# \end{aligned}
# $$
#
# No two parts share a parameter, so each is maximised alone. The first is the likelihood of
# a coin, or a die, and gives $\hat\pi_k = n_k/n$, as we shall prove under "Words". The
# second says: fit each class to its own rows. There is nothing to climb.
#
# ## Where the boundary is
#
# Let $x$ be one number, and each class normal. Leaving out $-\frac12 \log 2\pi$, which the
# classes share,
#
# $$
# s_k = \log \pi_k - \log \sigma_k - \frac{(x - \mu_k)^2}{2\sigma_k^2}.
# $$
#
# The difference $s_1 - s_0$ is the log-odds of class 1, and the *decision boundary* is
# where it is zero. First let both classes have the same $\sigma$, so that $\log \sigma$
# cancels. So does $x^2$, by $a^2 - b^2 = (a - b)(a + b)$:
#
# $$
# \begin{aligned}
# & (x - \mu_0)^2 - (x - \mu_1)^2 \\
# & = (\mu_1 - \mu_0)(2x - \mu_0 - \mu_1)
# \end{aligned}
# $$
#
# Divide by $2\sigma^2$, and write $m = (\mu_0 + \mu_1)/2$ for the midpoint:
#
# $$
# s_1 - s_0 = \log\frac{\pi_1}{\pi_0} + \frac{\mu_1 - \mu_0}{\sigma^2}(x - m)
# $$
#
# Set this to zero, and solve for $x$:
#
# $$
# x = m - \frac{\sigma^2}{\mu_1 - \mu_0} \log\frac{\pi_1}{\pi_0}
# $$
#
# With equal priors the boundary is halfway between the means. Otherwise it moves *toward
# the rarer class*, and moves further when $\sigma$ is large, since $x$ then says less.
#
# **By hand.** Class 0 has the values 1 and 3, and class 1 has 3 and 5. The MLEs of the
# means are 2 and 4, and both variances are 1. The boundary is at 3. With the priors 0.1 and
# 0.9 it is at $3 - \frac12 \log 9 = 1.90$, beyond the mean of class 0.
#
# Now give class 1 the values 2 and 6. Its mean is still 4, but $\sigma_1 = 2$, and $x^2$ no
# longer cancels. With equal priors, multiply $s_1 - s_0 = 0$ by 8:
#
# $$
# \begin{aligned}
# 4(x - 2)^2 - (x - 4)^2 &= 8 \log 2 \\
# 3x^2 - 8x &= 8 \log 2
# \end{aligned}
# $$
#
# There are two roots, −0.57 and 3.24. The wider class wins in *both* tails, because its
# density falls more slowly. In every case the boundary is where the curves
# $\pi_k f_k(x)$ cross.

# %%
cases = {
    "equal spreads: one crossing": ([1, 3, 3, 5], [0.5, 0.5], [3]),
    "priors 0.1 and 0.9: it moves": ([1, 3, 3, 5], [0.1, 0.9], [1.90]),
    "class 1 is wider: two crossings": ([1, 3, 2, 6], [0.5, 0.5], [-0.57, 3.24]),
}
_, panels = plt.subplots(3, figsize=(6, 5.6), sharex=True, layout="constrained")
grid = np.linspace(-2, 9, 300)
for ax, (title, (values, priors, by_hand)) in zip(panels, cases.items(), strict=True):
    column = np.c_[values]  # a row for each value
    toy = mle.GaussianClassifier(priors=priors).fit(column, [0, 0, 1, 1])
    assert np.allclose(toy.predict_proba(np.c_[by_hand]), 0.5, atol=0.003)  # even odds
    for k, own in enumerate([values[:2], values[2:]]):
        height = priors[k] * stats.norm.pdf(grid, np.mean(own), np.std(own))  # πₖfₖ(x)
        ax.plot(grid, height, color=["#0072B2", "#D55E00"][k], label=f"class {k}")
    ax.vlines(by_hand, 0, ax.get_ylim()[1], colors="k", linestyles=":")
    ax.set(title=title, ylabel="prior × density")
panels[0].legend(frameon=False)
panels[-1].set_xlabel("x")
course.show("12_crossings")

# %% [markdown]
# ## Several bands at once
#
# For a vector $x$ we need the *multivariate normal*. Take a vector $z$ of independent
# standard normals. Their densities multiply, to a constant times $e^{-z^\top z/2}$. Stretch
# and shift it: $x = \mu + Az$ has the mean $\mu$ and the covariance matrix
# $\Sigma = AA^\top$. (This $\Sigma$ is a matrix, and not a sum.) Putting
# $z = A^{-1}(x - \mu)$ turns $z^\top z$ into
#
# $$
# d^2 = (x - \mu)^\top \Sigma^{-1} (x - \mu).
# $$
#
# This $d$ is the *Mahalanobis distance*: how many standard deviations $x$ lies from $\mu$,
# allowing for correlation. A matrix multiplies volumes by the size of its determinant
# (lesson 11), and $|\det A| = \sqrt{\det \Sigma}$, because determinants multiply, and
# $A^\top$ has the same one as $A$. The total probability stays 1, so the stretch divides
# the density by as much. Therefore
#
# $$
# s_k = \log \pi_k - \tfrac12 \log\det\Sigma_k - \tfrac12 d_k^2,
# $$
#
# term for term as with one band. To fit one class, write $Q = \Sigma^{-1}$ and
# $r_i = x_i - \mu$. Up to a constant, its log-likelihood is
#
# $$
# \tfrac{n_k}{2} \log\det Q - \tfrac12 \sum_i \big[r_i^\top Q r_i\big].
# $$
#
# The gradient in $\mu$ is $Q \sum_i [r_i]$, which is zero when $\hat\mu$ is the mean of the
# rows. For $Q$ we borrow one fact from linear algebra: the derivatives of $\log\det Q$ in
# the entries of $Q$ form the matrix $Q^{-1}$, just as $\log q$ has the derivative $1/q$. In
# $r^\top Q r$, entry $(a, b)$ of $Q$ is multiplied by $r_a r_b$, so those derivatives form
# $rr^\top$. Setting the total to zero,
#
# $$
# \begin{aligned}
# \tfrac{n_k}{2}\, \Sigma &= \tfrac12 \sum_i \big[r_i r_i^\top\big] \\
# \hat\Sigma &= \frac{1}{n_k} \sum_i \big[r_i r_i^\top\big].
# \end{aligned}
# $$
#
# That is the whole classifier. With equal priors it picks the class of highest likelihood,
# which is why remote sensing calls it *maximum likelihood classification*.

# %%
discriminants = []
for _, rows in train.groupby("class"):
    own = rows[bands].to_numpy()
    mean = own.mean(axis=0)  # μ̂
    covariance = (own - mean).T @ (own - mean) / len(own)  # Σ̂
    r = test[bands].to_numpy() - mean
    squared_distance = np.sum(r * np.linalg.solve(covariance, r.T).T, axis=1)  # d²
    log_prior, log_det = np.log(len(own) / len(train)), np.linalg.slogdet(covariance)[1]
    discriminants.append(log_prior - log_det / 2 - squared_distance / 2)  # sₖ

model = mle.GaussianClassifier().fit(train[bands], train["class"])
ours = model.classes_[np.argmax(discriminants, axis=0)]
assert (ours == model.predict(test[bands])).all()

# %% [markdown]
# How well does it do on the held-out pixels? Lesson 5b's confusion matrix counts them, with
# a row for each true class and a column for each answer, so the right answers lie on its
# diagonal. Their share of all the pixels is the *overall accuracy*. Their share of a row is
# the *producer's accuracy*: how much of a true class the map finds. Their share of a column
# is the *user's accuracy*: how much of a mapped class is really there. *Kappa* is the
# overall accuracy, rescaled so that shuffled answers would get 0 and perfect ones 1.

# %%
report = model.accuracy(test[bands], test["class"])
assert round(np.mean(ours == test["class"]), 2) == 0.84
assert model.classes_[report.producers.argmin()] == "damp_grey_soil"
print(report)
mle.plot.confusion_matrix(report)
course.show("12_confusion")

# %% [markdown]
# It is right for 84% of them. Damp grey soil is the hardest class: it lies between the two
# larger classes of our first picture.
#
# ## The boundary in the plane
#
# Multiply out the squared distance. As $\Sigma_k$ is symmetric, the two cross terms are
# equal:
#
# $$
# \begin{aligned}
# d_k^2 = {} & x^\top \Sigma_k^{-1} x - 2\mu_k^\top \Sigma_k^{-1} x \\
# & + \mu_k^\top \Sigma_k^{-1} \mu_k
# \end{aligned}
# $$
#
# So $s_1 - s_0$ is quadratic in $x$, and the boundary is an ellipse, a parabola or a
# hyperbola. This is *quadratic discriminant analysis*. If the classes share one *pooled*
# $\Sigma$, the first term cancels as $x^2$ did, and the rest factorises as before:
#
# $$
# \begin{aligned}
# s_1 - s_0 &= \log\frac{\pi_1}{\pi_0} + w^\top (x - m) \\
# w &= \Sigma^{-1}(\mu_1 - \mu_0)
# \end{aligned}
# $$
#
# This is *linear discriminant analysis*. Its boundary is straight, and with equal priors it
# passes through the midpoint $m$. It is at right angles to $w$, and not to the line between
# the means: $\Sigma^{-1}$ discounts the directions in which a class varies much anyway.
#
# Mistakes need not cost alike. If missing a 1 costs $c$ times as much as a false alarm, then
# saying 0 has the expected *loss* $c\,P(1 \mid x)$, and saying 1 has $P(0 \mid x)$. We
# should say 1 when the first is larger, that is, when $s_1 - s_0 + \log c > 0$. So a loss
# moves the boundary just as a prior does. The library takes a table of losses, with a row
# for each truth and a column for each answer.
#
# To compare boundaries with the truth, we simulate two normal classes. The dashed curve is
# the best possible boundary, from the true densities. Two more rivals join in. *Naive
# Bayes* pretends that the columns are independent within a class, which is a diagonal
# $\Sigma_k$. Logistic regression has linear log-odds too, but no model of $x$ at all.

# %%
rng = np.random.default_rng(12)
truth = [
    stats.multivariate_normal([0, 0], [[2, 1.2], [1.2, 1]]),
    stats.multivariate_normal([0.5, 1.8], [[0.7, 0.1], [0.1, 0.5]]),
]


def simulate(n):
    return np.vstack([each.rvs(n, rng) for each in truth]), np.repeat([0, 1], n)


def true_log_odds(points):
    return truth[1].logpdf(points) - truth[0].logpdf(points)


X, y = simulate(150)
fresh, fresh_y = simulate(100_000)
rivals = {
    "quadratic": mle.GaussianClassifier().fit(X, y),
    "linear": mle.GaussianClassifier(covariance="pooled").fit(X, y),
    "naive Bayes": mle.GaussianClassifier(covariance="diagonal").fit(X, y),
    "logistic": mle.LogisticRegression().fit(X, y),
}
least = np.mean((true_log_odds(fresh) > 0) != fresh_y)
rates = {name: 1 - rival.score(fresh, fresh_y) for name, rival in rivals.items()}
assert least < rates["quadratic"] == min(rates.values())
assert rates["naive Bayes"] == max(rates.values())
print(f"With the true densities, {least:.1%} of fresh rows are misclassified.")

for names in ["quadratic", "linear"], ["naive Bayes", "logistic"]:
    _, panels = plt.subplots(1, 2, figsize=(6.5, 3.6), layout="constrained")
    for name, ax in zip(names, panels, strict=True):
        mle.plot.decision_boundary(rivals[name], X, y, ax=ax)
        grid = np.meshgrid(np.linspace(*ax.get_xlim()), np.linspace(*ax.get_ylim()))
        odds = true_log_odds(np.dstack(grid))
        ax.contour(*grid, odds, [0], colors="k", linestyles="--")
        ax.set_title(f"{name}: {rates[name]:.1%} wrong")
    course.show(f"12_boundaries_{names[1]}")

# %% [markdown]
# The quadratic rule comes closest, because here it is the right model. Naive Bayes does
# worst, since it cannot see that class 0 is tilted.
#
# ## A map
#
# The data does not say where each pixel lay, so we simulate a scene: we draw fields, and
# fill each with real held-out pixels of its class. Then we add a bright cloud, which is
# like no class. Some class would still win there. But for a true member,
# $d^2 = z^\top z$ is a sum of four squared standard normals, which is $\chi^2$ with four
# degrees of freedom (lesson 8). Only 1% of that distribution lies above 13.3, so we
# *reject* a pixel whose $d^2$ to the winning class is larger.

# %%
hills = ndimage.gaussian_filter(rng.normal(size=(6, 120, 160)), (0, 9, 9), mode="wrap")
cover = model.classes_[hills.argmax(axis=0)]  # smooth noise makes plausible fields
image = np.empty((*cover.shape, len(bands)), np.uint8)
for name, rows in test.groupby("class"):
    image[cover == name] = rng.choice(rows[bands].to_numpy(), np.sum(cover == name))
down, across = np.indices(cover.shape)
cloud = np.hypot(down - 30, (across - 115) / 2) < 12
image[cloud] = 220

careful = mle.GaussianClassifier(priors="equal", reject_fraction=0.01)
mapped = careful.fit(train[bands], train["class"]).predict(image)
rejected = mapped == careful.unclassified_
assert round(stats.chi2.ppf(0.99, 4), 1) == 13.3
assert rejected[cloud].all()
print(f"Rejected: all of the cloud, and {rejected[~cloud].mean():.1%} of the rest.")

_, (top, bottom) = plt.subplots(2, figsize=(6.5, 6), layout="compressed")
top.imshow(np.clip((image[..., [3, 1, 0]] - 25.0) / 110, 0, 1))
top.set(title="simulated scene; infrared is shown as red", xticks=[], yticks=[])
mle.plot.class_map(mapped, careful.classes_, ax=bottom)
bottom.set(title="classified", xticks=[], yticks=[])
course.show("12_map")

# %% [markdown]
# ## One label on two clumps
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
together = apart | dict.fromkeys(["cotton_crop", "grey_soil"], "B either")
three, held_out = (part[part["class"].isin(apart)] for part in (train, test))
is_stubble, plane = held_out["class"] == "vegetation_stubble", ["red", "nir2"]

_, panels = plt.subplots(1, 2, figsize=(6.5, 3.6), layout="constrained")
wrong = {}
for title, names, ax in ("apart", apart, panels[0]), ("together", together, panels[1]):
    labels = three["class"].map(names)
    fitted = mle.GaussianClassifier().fit(three[plane], labels)
    says_stubble = fitted.predict(held_out[plane]) == "A stubble"
    wrong[title] = np.mean(says_stubble != is_stubble)
    mle.plot.decision_boundary(fitted, three[plane], labels, ax=ax)
    ax.set_title(f"{title}: {wrong[title]:.1%} wrong")
assert wrong["apart"] < wrong["together"]
course.show("12_pooling")

# %% [markdown]
# ## Words
#
# Now let $x_j$ count word $j$ in a paragraph by Jane Austen. Pretend, naively, that novel
# $k$ draws each word independently from a vocabulary of $V$ words, word $j$ with
# probability $\theta_{kj}$. The probabilities multiply, so
#
# $$
# s_k = \log \pi_k + \sum_j \big[x_j \log \theta_{kj}\big].
# $$
#
# Fit one novel, and drop its $k$. If its training paragraphs hold $N$ words, $N_j$ of them
# word $j$, then $\ell = \sum_j [N_j \log \theta_j]$. The $\theta_j$ add up to 1, so one can
# rise only if another falls. Moving a little probability from word $b$ to word $a$ changes
# $\ell$ at the rate $N_a/\theta_a - N_b/\theta_b$. At the maximum that is zero for every
# pair, so $\theta_j$ is proportional to $N_j$, and $\hat\theta_j = N_j/N$.
#
# But that is 0 for a word that the training paragraphs happen to lack, and one $\log 0$
# outweighs all other evidence. Here, every held-out paragraph is impossible in every novel.

# %%
austen = course.load("austen")
paragraphs = [re.findall("[a-z]+", text.lower()) for text in austen["text"]]
words, columns = np.unique(np.concatenate(paragraphs), return_inverse=True)
owners = np.repeat(np.arange(len(austen)), [len(each) for each in paragraphs])
# A row for each paragraph and a column for each word. A sparse array stores no zeros.
counts = sparse.csr_array((np.ones(len(columns)), (owners, columns)))
is_new = np.arange(len(austen)) % 4 == 0
old, new = counts[~is_new], counts[is_new]
novel, new_novel = austen["novel"][~is_new].to_numpy(), austen["novel"][is_new]

N = np.array([old[novel == title].sum(axis=0) for title in np.unique(novel)])  # Nₖⱼ
impossible = (new @ (N == 0).T > 0).all(axis=1)
assert impossible.all()
print(f"The MLE finds {impossible.sum()} of {len(impossible)} paragraphs impossible.")

# %% [markdown]
# The cure is a prior. The *Dirichlet* density, proportional to $\prod_j \theta_j^\alpha$,
# is lesson 11c's Beta for a die with $V$ faces. (With two faces it is
# $\text{Beta}(\alpha + 1, \alpha + 1)$, so $\alpha = 0$ is flat.) Its logarithm adds
# $\sum_j [\alpha \log \theta_j]$ to $\ell$, which gives the same function with $\alpha$
# added to each count. So the MAP estimate is
#
# $$
# \hat\theta_j = \frac{N_j + \alpha}{N + \alpha V}.
# $$
#
# This is called *additive smoothing*.
#
# **By hand.** With the two words "ball" and "ship", one novel has the counts (3, 0) and
# another (1, 2). With $\alpha = 1$ their probabilities are (4/5, 1/5) and (2/5, 3/5). Each
# "ball" multiplies the odds of the first novel by 2, and each "ship" by 1/3. From even
# odds, "ball ball ship" gives the odds 4/3, which is the probability 4/7.

# %%
toy = mle.MultinomialNaiveBayes(alpha=1).fit([[3, 0], [1, 2]], ["first", "second"])
assert np.allclose(toy.predict_proba([[2, 1]]), [4 / 7, 3 / 7])

theta = (N + 1) / (N.sum(axis=1, keepdims=True) + len(words))  # (Nⱼ + α)/(N + αV)
reader = mle.MultinomialNaiveBayes(alpha=1).fit(old, novel)
assert np.allclose(np.log(theta), reader.feature_log_prob_)
print(f"With α = 1, {reader.score(new, new_novel):.1%} go to the right novel.")

# %% [markdown]
# Which words tell? The hand example shows how to ask: by how much does one sight of the
# word multiply the odds? That factor is its probability in this novel, divided by its mean
# probability in the other two. A word can be very probable and tell nothing. "The" is
# about as common in each novel, so its factor is near 1. The telling words are names,
# and the rank of *Persuasion*'s naval officers.

# %%
factors = theta / ((theta.sum(axis=0) - theta) / 2)
for title, factor in zip(reader.classes_, factors, strict=True):
    print(title)
    for j in [*np.argsort(-factor, kind="stable")[:4], words.searchsorted("the")]:
        print(f"  {words[j]:<12} multiplies its odds by {factor[j]:4.1f}")
assert np.allclose(factors[:, words == "the"], 1, atol=0.25)
assert words[factors.argmax(axis=1)].tolist() == ["emma", "captain", "darcy"]

# %% [markdown]
# Real words are not independent: "Captain" brings "Wentworth", and the model counts the
# same evidence twice. So trust its choice of novel more than its probabilities. Lesson 12b
# lets each symbol depend on the one before.
#
# ## Read next
#
# `scratchmle/models/gaussian_classifier.py`, and `naive_bayes.py` beside it.
# `docs/classifiers.md` shows how to classify a real satellite image.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **A loss is a prior.** Find the priors under which a model with no loss, `twin`,
#    answers as `costly` does. Fit it to `X` and `y`.
#
#    ```python
#    costly = mle.GaussianClassifier(priors="equal", loss=[[0, 1], [4, 0]]).fit(X, y)
#    assert twin.loss is None, "Use priors alone."
#    assert twin.priors_[1] > 0.5, "Missing a 1 is the dear mistake, so favour class 1."
#    assert np.isclose(twin.priors_[1] / twin.priors_[0], 4), "Match log(π₁/π₀) to log c."
#    assert (twin.predict(X) == costly.predict(X)).all(), "Fit it to X and y."
#    ```
#
# 2. **The straight boundary.** Fit `pooled`, with `covariance="pooled"` and
#    `priors=[0.3, 0.7]`, to `X` and `y`. From its `means_`, `covariances_` and `priors_`,
#    compute `w` and the number `b` for which $s_1 - s_0 = w^\top x + b$.
#
#    ```python
#    line = pooled.boundary(1, 0)
#    assert not np.allclose(w, -line.linear), "That is s₀ − s₁. Swap the means."
#    assert np.allclose(w, line.linear), "Multiply μ₁ − μ₀ by the inverse of Σ."
#    assert np.isclose(b, line.constant), "b has two parts: the priors' and −wᵀm."
#    ```
#
# 3. **How much smoothing?** For each of `alphas = np.logspace(-4, 2, 13)`, find the mean
#    log-probability that the reader gives to the true novel of the `new` paragraphs. Call
#    these `log_scores`. Why are both ends poor?
#
#    ```python
#    assert max(log_scores) < 0, "Take log-probabilities, not accuracies."
#    assert np.argmax(log_scores) > 4, "Score the true novel, on held-out paragraphs only."
#    assert -0.7 < max(log_scores) < -0.6, "Take the mean, and of the true novel only."
#    ```
