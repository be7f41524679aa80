# %% [markdown]
# # 10b. Mixtures, and EM in general
#
# **You have just seen Old Faithful erupt. How long is the wait for the next one?**
#
# **Needs:** lessons 8, 9 and 10.
#
# **Exercises:** [ex12_mixture.py](exercises/ex12_mixture.py).
#
# We have 272 waits between eruptions of this geyser, in minutes. Their mean is 71. Yet that
# is a poor answer, for a wait of about 71 minutes is rather unusual.

# %%
import course
import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import norm

import scratchmle as mle
from scratchmle.distributions import GaussianMixture

geyser = course.load("faithful")
waiting = geyser["waiting"].rename("wait, minutes")
x = waiting.to_numpy(float)
assert len(x) == 272 and round(x.mean()) == 71
assert np.sum(abs(x - 71) <= 2) < np.sum(abs(x - 80) <= 2) / 2

ax, grid = mle.plot.axes(), np.linspace(35, 105, 200)
ax.hist(x, np.arange(41.5, 99, 3), density=True, color="lightgrey", label="the waits")
ax.plot(grid, norm.pdf(grid, x.mean(), x.std()), label="the most likely normal")
ax.set(xlabel=waiting.name, ylabel="density")
ax.legend(frameon=False, loc="upper left")
course.show("10b_two_humps")

# %% [markdown]
# There seem to be two kinds of wait, short and long. If each row were labelled with its
# kind, we would fit a normal to each kind and be done. Nobody wrote the labels down. This
# lesson fits the model without them, and then proves that the method works for any model in
# which something is hidden.
#
# ## A mixture
#
# Suppose that each row is made in two stages. First one of $K$ *components* is picked at
# random, component $k$ with probability $\pi_k$. (This $\pi$ is not 3.14.) These *mixing
# weights* add up to 1. Then $x_i$ is drawn from that component's normal density, $f_k$,
# with mean $\mu_k$ and standard deviation $\sigma_k$. We see $x_i$, but never the label
# $k$: it is a *hidden*, or *latent*, variable.
#
# The density of picking $k$ and then drawing $x_i$ is the product $\pi_k f_k(x_i)$. A row
# can come about in $K$ ways, which exclude each other, so we add them. The result is a
# *mixture*, with the log-likelihood
#
# $$
# \ell(\theta) = \sum_{i=1}^n \log\Big( \sum_{k=1}^K \pi_k f_k(x_i) \Big)
# $$
#
# where $\theta$ holds all the weights, means and standard deviations. The inner sum is the
# trouble. It stands between the log and the normal's exponential, so that they no longer
# cancel, and no formula gives the top.
#
# ## Two easy halves
#
# **If we knew $\theta$, we could guess the labels.** By Bayes' rule, the probability that
# row $i$ came from component $k$ is that component's share of the row's density:
#
# $$
# r_{ik} = \frac{\pi_k f_k(x_i)}{\sum_{j} \big(\pi_j f_j(x_i)\big)}
# $$
#
# It is called the *responsibility* of component $k$ for row $i$. Computing it is the **E
# step**. (The sum over $j$ runs through all the components.)
#
# **If we knew the labels, we could fit $\theta$.** Row $i$ would contribute just
# $\log(\pi_k f_k(x_i))$, for its own $k$. We have only probabilities for the labels, so we
# take the *expected* value of that contribution (hence the E), and add up the rows:
#
# $$
# Q(\theta) = \sum_i \sum_k \Big( r_{ik} \log\big(\pi_k f_k(x_i)\big) \Big)
# $$
#
# The **M step** maximises $Q$, with the $r_{ik}$ held as fixed numbers. Now the log does
# reach the normal density. Up to a constant,
#
# $$
# \log f_k(x_i) = -\log\sigma_k - \frac{(x_i - \mu_k)^2}{2\sigma_k^2}
# $$
#
# So differentiate as in lesson 1. Write $n_k = \sum_i r_{ik}$ for the number of rows that
# component $k$ has in all, counting fractions.
#
# $$
# \begin{aligned}
# \frac{\partial Q}{\partial \mu_k}
# &= \frac{\sum_i \big(r_{ik}(x_i - \mu_k)\big)}{\sigma_k^2} \\
# \frac{\partial Q}{\partial \sigma_k}
# &= \frac{\sum_i \big(r_{ik}(x_i - \mu_k)^2\big)}{\sigma_k^3} - \frac{n_k}{\sigma_k}
# \end{aligned}
# $$
#
# Setting both to zero gives a weighted mean and a weighted variance:
#
# $$
# \begin{aligned}
# \mu_k &= \frac{1}{n_k}\sum_i (r_{ik} x_i) \\
# \sigma_k^2 &= \frac{1}{n_k}\sum_i \big(r_{ik}(x_i - \mu_k)^2\big)
# \end{aligned}
# $$
#
# The weights appear in $Q$ only as $\sum_k (n_k \log \pi_k)$. With two components that is
# $n_1 \log \pi_1 + n_2 \log(1 - \pi_1)$, the coin of lesson 1 with $n_1$ heads. Its top is
# at $\pi_k = n_k/n$, and the same holds for any $K$. (Lesson 12 proves that, for words in
# the place of components.)
#
# Each half needs the other's answer. So *EM* starts from a guess, and takes turns.


# %%
def joint(x, weights, means, sds):
    return weights * norm.pdf(x[:, None], means, sds)  # πₖfₖ(xᵢ), in row i and column k


def loglik(x, *theta):
    return np.sum(np.log(joint(x, *theta).sum(axis=1)))


def e_step(x, *theta):
    terms = joint(x, *theta)
    return terms / terms.sum(axis=1, keepdims=True)  # rᵢₖ


def m_step(x, r):
    counts = r.sum(axis=0)  # nₖ = Σᵢ rᵢₖ
    means = x @ r / counts  # μₖ = Σᵢ (rᵢₖxᵢ)/nₖ
    variances = np.sum(r * (x[:, None] - means) ** 2, axis=0) / counts
    return counts / len(x), means, np.sqrt(variances)


def em(x, theta, steps):
    """The start, and θ = (weights, means, sds) after each step."""
    path = [theta]
    for _ in range(steps):
        path.append(m_step(x, e_step(x, *path[-1])))
    return path


# %% [markdown]
# ## One step by hand
#
# Take the four values 0, 1, 3 and 4. Guess equal weights, the means 1 and 3, and standard
# deviations of 1. For the value 1, the two densities are in the ratio $e^{0}$ to $e^{-2}$,
# so the second component's share is $e^{-2}/(1 + e^{-2}) = 0.119$. Likewise for the rest:
#
# | $x_i$ | 0 | 1 | 3 | 4 | sum |
# |---|--:|--:|--:|--:|--:|
# | $r_{i1}$ | 0.982 | 0.881 | 0.119 | 0.018 | 2 |
# | $r_{i2}$ | 0.018 | 0.119 | 0.881 | 0.982 | 2 |
#
# Each component has two rows in all, so the weights stay at ½. The second mean becomes
#
# $$
# \frac{0.119 + 3(0.881) + 4(0.982)}{2} = 3.345
# $$
#
# and the first, by symmetry, 0.655. The weighted variances are both 0.69. This one step has
# raised $\ell$ from −7.16 to −6.46.

# %%
four = np.array([0.0, 1, 3, 4])
guess = ([0.5, 0.5], [1, 3], [1, 1])
r = e_step(four, *guess)
weights, means, sds = m_step(four, r)
before, after = loglik(four, *guess), loglik(four, weights, means, sds)
print(f"Means {means.round(3)}, variances {(sds**2).round(2)}")
print(f"ℓ goes from {before:.2f} to {after:.2f}")
assert np.allclose(r[:, 1], [0.018, 0.119, 0.881, 0.982], atol=5e-4)
assert np.allclose(weights, 0.5) and np.allclose(means, [0.655, 3.345], atol=5e-4)
assert np.allclose([*sds**2, before, after], [0.69, 0.69, -7.16, -6.46], atol=5e-3)

# %% [markdown]
# ## Why ℓ never falls
#
# We maximised $Q$, but it is $\ell$ that we care about. Why should the one help the other?
# The argument uses nothing about normals. Let $p(x_i, k; \theta)$ be the joint density of
# what we see and of the hidden value $k$, in any model. For a mixture, it is
# $\pi_k f_k(x_i)$. If the hidden value is continuous, as in lesson 10, read each sum over
# $k$ as an integral.
#
# **Step 1: split one row's log-likelihood.** A joint density is the density of $x_i$ times
# the probability of $k$ given $x_i$. Take logs and rearrange. For every $k$,
#
# $$
# \ell_i(\theta) = \log \frac{p(x_i, k; \theta)}{p(k \mid x_i; \theta)}
# $$
#
# Take any probabilities $q_{i1}, \dots, q_{iK}$ that add up to 1. The left side does not
# depend on $k$, so averaging over $k$ with these leaves it as it is. On the right, also
# multiply and divide by $q_{ik}$ inside the log, and split the log in two:
#
# $$
# \begin{aligned}
# \ell_i(\theta) = {} & \sum_k \Big( q_{ik} \log \frac{p(x_i, k; \theta)}{q_{ik}} \Big) \\
# & + \sum_k \Big( q_{ik} \log \frac{q_{ik}}{p(k \mid x_i; \theta)} \Big)
# \end{aligned}
# $$
#
# **Step 2: the second sum is a gap.** It is the KL divergence of lesson 9, between our $q$
# and the model's own probabilities for the hidden value. So it is never negative, and it is
# zero when the two agree. Add the *first* sum over all the rows, and call the total
# $F(\theta)$. Then
#
# $$
# F(\theta) \le \ell(\theta) \quad \text{for every } \theta
# $$
#
# $F$ is a floor under $\ell$. Books call it the *evidence lower bound*, or ELBO.
#
# **Step 3: the E step closes the gap.** Standing at $\theta_\text{old}$, it chooses
# $q_{ik} = p(k \mid x_i; \theta_\text{old})$: the responsibilities. The KL divergence is
# then zero at $\theta_\text{old}$, so the floor touches $\ell$ there.
#
# **Step 4: the M step climbs the floor.** With that choice, $F(\theta)$ is $Q(\theta)$ less
# $\sum_i \sum_k (r_{ik} \log r_{ik})$, which does not involve $\theta$. So the
# $\theta_\text{new}$ that maximises $Q$ maximises $F$ too. Now use steps 2, 4 and 3, in
# that order:
#
# $$
# \begin{aligned}
# \ell(\theta_\text{new}) &\ge F(\theta_\text{new}) && \text{a floor} \\
# &\ge F(\theta_\text{old}) && \text{M step} \\
# &= \ell(\theta_\text{old}) && \text{E step}
# \end{aligned}
# $$
#
# **So $\ell$ never falls**, with no step size to choose and no line search. The picture
# shows two steps for our four values. To fit it on a page, only $\mu_2$ moves, from a poor
# start at 0.


# %%
def with_mean(mean):
    return [0.5, 0.5], [1, mean], [1, 1]


ax, grid, mean = mle.plot.axes(), np.linspace(-1, 5, 200), 0.0
curve = np.array([loglik(four, *with_mean(m)) for m in grid])
ax.plot(grid, curve, "k", linewidth=2, label="ℓ")
for name, color in zip(["first", "second"], mle.plot.COLORS, strict=False):
    r = e_step(four, *with_mean(mean))
    floor = [np.sum(r * np.log(joint(four, *with_mean(m)) / r)) for m in grid]  # F
    assert np.all(floor <= curve + 1e-12)
    ax.plot(grid, floor, "--", color=color, label=f"the {name} floor")
    ax.plot(mean, loglik(four, *with_mean(mean)), "o", color=color)
    mean = m_step(four, r)[1][1]
    ax.plot(
        [mean, mean], [max(floor), loglik(four, *with_mean(mean))], ":", color=color
    )
ax.set(xlabel="second mean, μ₂", ylabel="log-likelihood", ylim=(-14, -6.5))
ax.legend(frameon=False, loc="upper left")
course.show("10b_floor")

# %% [markdown]
# Each floor touches $\ell$ at a dot. We go to the top of that floor, follow the dotted line
# up to $\ell$, and lay a new floor there. Where two smooth curves touch, they have the same
# slope. So EM stands still only where $\ell$ is level as well.
#
# The same recipe gave the weights of lesson 10, where a day's precision was hidden, and the
# sure zeros of lesson 7. To use it on a new model, ask what you wish you had been told, and
# write the log-likelihood as if you had been. Take its expectation given the data, and
# maximise that.
#
# ## The geyser
#
# Start from a poor guess, with both components on the short waits.

# %%
path = em(x, ([0.5, 0.5], [45, 55], [5, 5]), steps=100)
heights = [loglik(x, *theta) for theta in path]
print("step  weight 1  mean 1  mean 2         ℓ")
for step in [0, 1, 2, 5, 10, 20, 50, 100]:
    weights, means, sds = path[step]
    print(f"{step:4} {weights[0]:9.3f} {means[0]:7.2f} {means[1]:7.2f}", end="")
    print(f"{heights[step]:10.2f}")
assert np.diff(heights).min() > -1e-9  # it never falls, but for rounding

two = GaussianMixture(2).fit(waiting)
assert np.isclose(heights[-1], two.result_.loglik)
assert np.allclose(means, two.means_.ravel(), atol=0.01)
assert list(means.round()) == [55, 80] and list(sds.round()) == [6, 6]
assert round(weights[0], 2) == 0.36

start = {"means": [45, 55], "covariances": [25, 25]}  # for one column, the variances
slowly = GaussianMixture(2, start=start, n_steps=30).fit(waiting)
mle.plot.animate_em(slowly, waiting, file=course.figure_path("10b_em.gif"))
course.play("10b_em.gif")

# %% [markdown]
# In each frame, the colours share out the bars by the responsibilities: that is the E step.
# The next frame's curves are fitted to those colours: that is the M step. The library
# numbers the components from 0.
#
# So we have our answer. 36% of the waits are short, about 55 minutes, and the rest are
# long, about 80. Each kind has a standard deviation of 6 minutes.
#
# As in lesson 10, the library's standard errors come from the Hessian of $\ell$, and not
# from that of $Q$, which acts as though the labels had been seen.
#
# ## Local maxima
#
# The proof says that EM goes uphill. It does not say which hill it is on. A *local maximum*
# is higher than all its neighbours, and the *global maximum* is the highest of all. A
# mixture's $\ell$ often has several local ones. Fit three components to the *lengths* of
# the eruptions, from two starts:

# %%
lengths = geyser["eruptions"].to_numpy()
_, panels = plt.subplots(2, figsize=(6.4, 5.4), sharex=True, layout="constrained")
grid, peaks = np.linspace(1.3, 5.5, 300), []
for ax, means in zip(panels, [[2, 3.5, 4.5], [1.8, 2.2, 4.3]], strict=True):
    theta = em(lengths, ([1 / 3] * 3, means, [0.2] * 3), steps=500)[-1]
    peaks.append(loglik(lengths, *theta))
    mle.plot.axes(ax).hist(lengths, 30, density=True, color="lightgrey")
    ax.plot(grid, joint(grid, *theta), linewidth=2)
    ax.set(ylabel="density", title=f"from the means {means}: ℓ = {peaks[-1]:.1f}")
ax.set_xlabel("length of eruption, minutes")
course.show("10b_local_maxima")
assert np.allclose(peaks, [-267.9, -263.9], atol=0.05)
assert np.isclose(GaussianMixture(3).fit(lengths).result_.loglik, peaks[1])

# %% [markdown]
# One fit spends its third component on the long eruptions, and the other on the short ones.
# Both have converged, but the second is higher by 4. To get from one to the other, a
# component would have to cross the empty middle, and $\ell$ would first have to fall. The
# cure is to climb from many starts and keep the best, which `GaussianMixture` does for you.
# No finite number of starts is a guarantee.
#
# ## Collapse
#
# There is worse. Centre the second component on a single row, $\mu_2 = x_1$, and shrink
# $\sigma_2$. That row's density is at least $\pi_2 f_2(\mu_2)$, which is proportional to
# $1/\sigma_2$, and so grows without limit. With a single normal, the other rows would pay
# for this, as their densities fell to zero. Here the first component looks after them: each
# keeps at least $\pi_1 f_1(x_i)$. So
#
# $$
# \ell \to \infty \quad \text{as} \quad \sigma_2 \to 0
# $$
#
# EM can fall into such a spike. Add one wait of two hours to the data, and start a
# component near it:

# %%
with_outlier = np.append(x, 120)
path = em(with_outlier, ([0.9, 0.1], [70, 115], [13, 6]), steps=2)
print("step  mean 2       sd 2         ℓ")
for step, theta in enumerate(path):
    weights, means, sds = theta
    print(
        f"{step:4} {means[1]:7.2f} {sds[1]:10.2g} {loglik(with_outlier, *theta):9.1f}"
    )
assert np.isclose(means[1], 120) and sds[1] < 1e-4

# %% [markdown]
# The component has *collapsed* onto that row, and one more step would make $\sigma_2$ zero,
# to the precision of the computer. Strictly, then, this likelihood has no global maximum.
# What we want is the highest peak at which no component has collapsed, and the library sets
# the other climbs aside. A prior that keeps each $\sigma_k$ away from zero is another cure.
#
# ## How many components?
#
# Back to the waits. A larger $K$ can always match a smaller one, so $\ell$ alone cannot
# choose. Use the BIC of lesson 8, which is $-2\ell$ plus $\log n$ for each parameter. There
# are $3K - 1$ of them, since the last weight follows from the others. The lowest BIC wins.

# %%
bics = []
for K in [1, 2, 3]:
    result = GaussianMixture(K).fit(waiting).result_
    bics.append(-2 * result.loglik + (3 * K - 1) * np.log(len(x)))
    print(f"K = {K}: ℓ = {result.loglik:.1f}, BIC = {bics[-1]:.1f}")
    assert np.isclose(bics[-1], result.bic)
assert np.argmin(bics) == 1

# %% [markdown]
# Two it is. But do not compare the likelihood ratio of two such fits with a χ² table:
# lesson 11b shows why that fails here. And a component need not be a real kind of thing.
# One skewed hump is also fitted better by two normals than by one.
#
# ## Read next
#
# `scratchmle/distributions/gaussian_mixture.py` opens with the same two steps, for any
# number of columns. Its E step works in logs, so that a far-off row cannot make 0/0.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Which kind?** You wait 67 minutes. From `two.weights_`, `two.means_` and
#    `two.covariances_`, which holds the variances, find the probability `short` that this
#    was a wait of the short kind. The means and variances are nested arrays, so flatten
#    them with `.ravel()`.
#
#        right = two.predict_proba([67])[0, 0]
#        assert short > 0.1, "That is a density. Divide by the sum over both components."
#        assert np.isclose(short, right), "Use the weights, and σ = √variance."
#
# 2. **One spread for both.** Derive the M step when the components share one $\sigma$. Run
#    that EM on `lengths` with two components, until it settles at `shared_sd`. Why can a
#    component no longer collapse onto one row?
#
#        assert np.ndim(shared_sd) == 0, "There is one σ, and so one number."
#        assert abs(shared_sd - 0.3639) < 5e-4, "Weigh each variance by nₖ/n; take the root."
#
# 3. **Another hidden variable.** Suppose that of 100 people, 36 have blood group O, and 64
#    have group A. Each has two independent genes, and a gene is of type A with probability
#    $p$, and otherwise of type O. Group O means two O genes. Group A hides whether the pair
#    is AA, with probability $p^2$, or AO, with $2p(1 - p)$. Derive EM for $p$: find the
#    expected number of A genes, and divide by the number of genes. From $p = 0.5$, call the
#    first update `first` and the limit `last`.
#
#        assert np.isclose(first, 32 / 75), "Given group A, P(AA) = p²/(p² + 2p(1 − p))."
#        assert np.isclose((1 - last) ** 2, 0.36), "Go on until p stops moving."
