# %% [markdown]
# # 5c. Stochastic gradients and BFGS
#
# **How do we climb when there are too many rows, or too many parameters, for
# Newton-Raphson?**
#
# **Needs:** lessons 2, 4 and 5.
#
# **Exercises:** the track has none for this lesson.
#
# With $n$ rows and $k$ parameters, a gradient costs about $nk$ multiplications, and a
# Hessian $nk^2$. For a million rows and a thousand parameters, that is $10^9$ against
# $10^{12}$, at every step. This lesson saves work in two ways. *Stochastic gradient ascent*
# reads only a few rows for each step. *BFGS* reads them all, but never computes a Hessian.
#
# Here are both on lesson 5's hill, the chance that a tumour is malignant given its radius.
# One staggers up in many cheap steps. The other starts out like gradient ascent, and learns
# the hill's shape on the way. The picture uses the library's versions. We shall write our
# own, and check that they take the same steps.

# %%
from itertools import islice

import course
import numpy as np

import scratchmle as mle


def loglik(beta, X, y):
    eta = X @ beta
    return np.sum(y * eta - np.logaddexp(0, eta))


def score(beta, X, y):
    return X.T @ (y - np.exp(-np.logaddexp(0, -X @ beta)))  # Xᵀ(y − p)


def first(n_steps, steps):
    """The first few points from a generator: a function that yields them one by one."""
    return np.array(list(islice(steps, n_steps)))


tumours = course.load("breast_cancer")
radius, y = tumours[["mean_radius"]], tumours["malignant"].to_numpy()
radius = (radius - radius.mean()) / radius.std()
X = np.column_stack([np.ones(len(y)), radius])
model = mle.LogisticRegression().fit(radius, y)
# hill is the library's ℓ for this data, with its gradient and Hessian.
hill, start = model.likelihood(radius, y), np.array([-2.5, 0.5])

by_batches = first(200, mle.optimize.stochastic_gradient_ascent(hill, start, 0.002, 8))
by_bfgs = first(8, mle.optimize.bfgs(hill, start, 0.002 * np.eye(2)))

intercepts, slopes = np.linspace(-3, 1, 50), np.linspace(0, 5, 50)
heights = [[loglik(np.array([a, b]), X, y) for a in intercepts] for b in slopes]
levels = model.result_.loglik - np.array([256, 128, 64, 32, 16, 8, 4, 1])
ax = mle.plot.axes()
ax.contour(intercepts, slopes, heights, levels, colors="silver", linestyles="-")
ax.plot(*np.vstack([start, by_batches]).T, label="200 stochastic steps, of 8 rows each")
ax.plot(*np.vstack([start, by_bfgs]).T, "o--", label="8 BFGS steps, of all 569 rows")
ax.plot(*model.result_.params, "k*", markersize=12, label="maximum")
ax.set(xlabel="intercept", ylabel="slope")
ax.legend(loc="lower right")
course.show("05c_paths")

# %% [markdown]
# ## A poll of the rows
#
# The score is a sum over the rows, $\nabla\ell = \sum_i g_i$, where in logistic regression
# $g_i = (y_i - p_i)\,x_i$. (This is lesson 2b's $s_i$, but here $s$ will be a step.) To
# estimate a total, we need not ask everyone. Draw $b$ rows at random, a *minibatch*, and
# scale up their sum:
#
# $$
# \hat g = \frac{n}{b}\sum_{i \in \text{batch}} g_i.
# $$
#
# Each row has the chance $b/n$ of being in the batch. So on average it contributes
# $(n/b)(b/n)\,g_i = g_i$, and $E[\hat g] = \nabla\ell$. In lesson 2's words, $\hat g$ is
# unbiased.
#
# How noisy is it? Take one parameter, and let $v$ be the variance of the $g_i$ across the
# rows. If the batch is a small part of the data, its rows are nearly independent, and their
# variances add. The factor $n/b$ enters squared:
#
# $$
# \operatorname{Var}(\hat g) \approx \frac{n^2}{b^2}\,b\,v = \frac{n^2v}{b}.
# $$
#
# So four times the work only halves the standard error. Far from the top, where a rough
# direction will do, many rough steps are a better buy than one exact step.
#
# **By hand.** Take lesson 4's eight tumours, at $\beta = 0$. Every $p_i$ is 1/2, and
# $x_i = \pm1$. So $g_i$ is $+1/2$ for the six that are large and malignant, or small and
# benign, and $-1/2$ for the other two. The score is 2. There are 28 batches of two rows, and
# $n/b = 4$:
#
# | the batch's $g_i$ | batches | $\hat g$ |
# |---|--:|--:|
# | both $+1/2$ | 15 | 4 |
# | one of each | 12 | 0 |
# | both $-1/2$ | 1 | −4 |
#
# No batch gives the right answer, and one points downhill. But their mean is
# $(60 - 4)/28 = 2$.

# %%
X_small = np.array([[-1.0], [-1], [-1], [-1], [1], [1], [1], [1]])  # the slope alone
y_small = np.array([0, 0, 0, 1, 0, 1, 1, 1])
pairs = [[i, j] for i in range(8) for j in range(i)]
polls = [4 * score(np.zeros(1), X_small[rows], y_small[rows])[0] for rows in pairs]
assert [np.isclose(polls, value).sum() for value in (4, 0, -4)] == [15, 12, 1]
assert np.isclose(np.mean(polls), 2)

# %% [markdown]
# ## The rate must fall
#
# *Stochastic gradient ascent* is gradient ascent with $\hat g$ for the score. (Machine
# learning descends $-\ell$, and calls it SGD, for stochastic gradient descent.) In practice
# we shuffle the rows and deal them into batches, so that each is used once. One such pass
# through the data is an *epoch*.
#
# There is a catch. At the top the rows' pulls cancel, but those of a batch do not. So with
# a fixed learning rate $r$, the steps never die away. How far do they wander? Let $d$ be
# the gap from the maximum, and $J = -\ell''$ the curvature there, which is the observed
# information. As in lesson 5, the score is about $-Jd$. The batch adds noise $u$, with mean
# zero, so a step gives
#
# $$
# d_\text{new} = (1 - rJ)\,d + r\,u.
# $$
#
# Suppose that the noise is independent of $d$, so that the variances add. Once the
# wandering has settled, the old and new gaps have the same variance $V$. Solve for it, and
# drop the $r^2J^2$, which is tiny for a small rate:
#
# $$
# \begin{aligned}
# V &= (1 - rJ)^2\,V + r^2\operatorname{Var}(u), \\
# V &= \frac{r^2\operatorname{Var}(u)}{2rJ - r^2J^2} \approx \frac{r\operatorname{Var}(u)}{2J}.
# \end{aligned}
# $$
#
# A large rate arrives soon, and then wanders widely. A small one is precise, but slow. So
# start large, and let the rate fall, say to $r/(1 + t/100)$ after $t$ steps. It must not
# fall too fast. These rates, like the series $1 + 1/2 + 1/3 + \cdots$, add up to infinity,
# so the climb can cover any distance. Rates that halved at each step could run out on the
# way.


# %%
def stochastic_ascent(beta, X, y, rate, batch_size, decay):
    n, t, rng = len(y), 0, np.random.default_rng(0)
    while True:  # each time round is an epoch
        for rows in np.array_split(rng.permutation(n), np.ceil(n / batch_size)):
            estimate = n / len(rows) * score(beta, X[rows], y[rows])  # ĝ = (n/b) Σᵢ gᵢ
            beta = beta + rate / (1 + t / decay) * estimate
            t += 1
            yield beta


assert np.allclose(
    first(200, stochastic_ascent(start, X, y, 0.002, 8, 100)), by_batches
)

ax, off_by = mle.plot.axes(), []
for label, rate, decay in [
    ("large rate", 0.01, np.inf),
    ("small rate", 0.0002, np.inf),
    ("large, then falling", 0.01, 100),
]:
    path = first(1000, stochastic_ascent(start, X, y, rate, 8, decay))
    ax.plot(path[:, 1], linewidth=1, label=label)
    off_by.append(np.mean((path[-300:, 1] - model.coef_[0, 0]) ** 2))
assert off_by[2] < min(off_by[:2]) / 5
ax.axhline(model.coef_[0, 0], color="black", linestyle=":", label="the MLE")
ax.set(xlabel="step", ylabel="slope")
ax.legend(frameon=False, loc="lower right")
course.show("05c_rates")

# %% [markdown]
# ## Learn the curvature from the slopes
#
# Now suppose that we can afford whole gradients, but not Hessians. Curvature is the rate at
# which the hill's slope changes, so two slopes reveal it. If a step $s$ made the slope drop
# by $q$, then $-\ell'' \approx q/s$. Newton's step is the slope times $1/(-\ell'')$, so use
# the slope times
#
# $$
# A = s/q.
# $$
#
# This is the *secant method*.
#
# **By hand.** On the eight tumours, lesson 4's first step went from 0 to 0.5, and the score
# dropped from 2 to 1.020. So $A = 0.5/0.980 = 0.510$. The next step lands at
# $0.5 + 0.510 \times 1.020 = 1.02$, near the top at 1.099. Gradient ascent, with the same
# two scores, got to 0.755.
#
# With several parameters, the step $s$ and the drop $q = g_\text{old} - g_\text{new}$ are
# vectors, and $A$ is a matrix that stands for $(-H)^{-1}$. On a dome, a step changes the
# gradient by $Hs$, so $q = -Hs$. We therefore ask that the new $A$ obey the *secant
# equation*:
#
# $$
# A_\text{new}\,q = s.
# $$
#
# Those are only $k$ equations, too few to fix a whole matrix: one step shows the curvature
# in one direction. For the rest, we keep what earlier steps taught us. The rule of Broyden,
# Fletcher, Goldfarb and Shanno, *BFGS*, does that in two parts:
#
# $$
# \begin{aligned}
# M &= \mathrm{Id} - \frac{q\,s^\top}{s^\top q}, \\
# A_\text{new} &= M^\top AM + \frac{s\,s^\top}{s^\top q}.
# \end{aligned}
# $$
#
# Here $\mathrm{Id}$ is the identity matrix. A column times a row, such as $q\,s^\top$, is a
# matrix (`np.outer`), while $s^\top q$ is a number. Check what the rule does:
#
# - **The first part forgets.** $Mq = q - q = 0$, so it wipes out whatever the old $A$ said
#   about $q$.
# - **The second part learns.** Times $q$, it gives $s\,(s^\top q)/(s^\top q) = s$. So the
#   secant equation holds.
# - **Steps still go uphill.** For any direction $w$, the number $w^\top A_\text{new}w$ is
#   $(Mw)^\top A(Mw)$ plus $(s^\top w)^2/(s^\top q)$. If $A$ is positive definite and
#   $s^\top q > 0$, neither is negative. Nor can both be zero, since $s^\top w = 0$ makes
#   $Mw = w$. So $A$ stays positive definite, and lesson 5's line search works. On a concave
#   hill the slope drops along any step, so $s^\top q > 0$ does hold.
#
# **By hand.** Let $A$ be the identity, $s = (1, 0)$ and $q = (2, 1)$, so that
# $s^\top q = 2$. Then
#
# $$
# \begin{aligned}
# M &= \begin{pmatrix} 0 & 0 \\ -0.5 & 1 \end{pmatrix}, \\
# A_\text{new} &= \begin{pmatrix} 0.75 & -0.5 \\ -0.5 & 1 \end{pmatrix},
# \end{aligned}
# $$
#
# and indeed $A_\text{new}\,q = (1, 0)$. Methods that guess the Hessian in this way are
# called *quasi-Newton*.


# %%
def update(A, s, q):
    M = np.eye(len(s)) - np.outer(q, s) / (s @ q)
    return M.T @ A @ M + np.outer(s, s) / (s @ q)  # MᵀAM + ssᵀ/sᵀq


def bfgs(beta, X, y, rate):
    A, g = rate * np.eye(len(beta)), score(beta, X, y)  # at first, gradient ascent
    height = loglik(beta, X, y)
    while True:
        s = A @ g
        while (new_height := loglik(beta + s, X, y)) < height:  # the line search
            s = s / 2
        beta, height = beta + s, new_height
        new_g = score(beta, X, y)
        if s @ (g - new_g) > 0:  # at the very top, rounding can spoil this
            A = update(A, s, g - new_g)
        g = new_g
        yield beta


by_hand = update(np.eye(2), np.array([1, 0]), np.array([2, 1]))
assert np.allclose(by_hand, [[0.75, -0.5], [-0.5, 1]])
secant = first(2, bfgs(np.zeros(1), X_small, y_small, rate=0.25))
assert np.allclose(secant.round(2), [[0.5], [1.02]])
assert np.allclose(first(8, bfgs(start, X, y, rate=0.002)), by_bfgs)

# %% [markdown]
# ## A race
#
# To see the savings we need more data. Simulate 50,000 rows, with 20 correlated columns,
# from a logistic regression. Steps differ in cost, so we count passes through the data
# instead: an epoch, or one whole gradient. (That leaves out the line search's values of
# $\ell$.)
#
# How near the top is near enough? A gap $d$ lowers $\ell$ by about $Jd^2/2$, and the
# standard error is $1/\sqrt J$. So a gap of one standard error costs 1/2. The MLE misses
# the truth by about that much in each of $k$ directions, so $\ell$ at the true coefficients
# is itself about $k/2$ below the top. A climb that gets that close is about as good a guess
# as the MLE, and further digits describe only this sample's noise.

# %%
rng = np.random.default_rng(0)
n_big, k = 50_000, 20
X_big = rng.normal(size=(n_big, k)) + 0.7 * rng.normal(size=(n_big, 1))  # a shared part
truth = rng.normal(0, 0.3, k)
y_big = (rng.random(n_big) < 1 / (1 + np.exp(-X_big @ truth))).astype(int)
newton = mle.LogisticRegression(fit_intercept=False).fit(X_big, y_big)
assert 0.5 < (newton.result_.loglik - loglik(truth, X_big, y_big)) / (k / 2) < 2

zero, passes = np.zeros(k), 30
plain = [zero]
for _ in range(passes):
    plain.append(plain[-1] + 1.6 / n_big * score(plain[-1], X_big, y_big))
batches = stochastic_ascent(zero, X_big, y_big, 0.5 / n_big, batch_size=100, decay=100)
climbs = {
    "gradient ascent": plain[1:],
    "stochastic, batches of 100": first(500 * passes, batches)[499::500],  # each epoch
    "BFGS": first(passes, bfgs(zero, X_big, y_big, 1.6 / n_big)),
}

ax, short = mle.plot.axes(), []
for (name, path), style in zip(climbs.items(), ["s-", "o-", "^-"], strict=True):
    heights = np.array([loglik(beta, X_big, y_big) for beta in [zero, *path]])
    short.append(newton.result_.loglik - heights)
    ax.semilogy(short[-1], style, markersize=4, label=name)
ax.axhline(k / 2, color="grey", linestyle=":", label="near enough: k/2")
ax.set(xlabel="passes through the data", ylabel="distance of ℓ below its top")
ax.set_ylim(1e-4, 1e6)
ax.legend(frameon=False, loc="upper right")
course.show("05c_race")

print(f"{'Below the top after pass':26}" + "".join(f"{i:10}" for i in (1, 3, 10, 30)))
for name, row in zip(climbs, short, strict=True):
    print(f"{name:26}" + "".join(f"{abs(row[i]):10.2f}" for i in (1, 3, 10, 30)))
by_gradient, by_batch, by_secants = short
assert by_batch[3] < k / 2 < min(by_gradient[3], by_secants[3])
assert by_secants[-1] < by_batch[-1] / 100
assert np.argmax(by_gradient < k / 2) > np.argmax(by_secants < k / 2)

# %% [markdown]
# The stochastic climb is near enough within three passes, when the others have barely
# begun. Then its noise holds it back, and BFGS overtakes it. Plain gradient ascent is the
# last to get near enough, though we gave it almost the largest rate that it can bear.
#
# | `solver=` | Work for a step | Choose it when |
# |---|---|---|
# | `"newton"` | $nk^2$ | $k$ is modest |
# | `"bfgs"` | $nk + k^2$ | second derivatives are dear, or hard to derive |
# | `"lbfgs"` | $nk$ | even $A$ is too large to store |
# | `"sgd"` | $bk$ | $n$ is huge, and near enough will do |
#
# The third, *limited-memory BFGS*, keeps only the last few pairs $s$ and $q$, and works out
# each step from those.
#
# ## Read next
#
# In `scratchmle/optimize/`: `stochastic_gradient.py`, `bfgs.py` and `lbfgs.py`. They follow
# the usual notation, in which our $A$ is `B` and our $q$ is $y$. The library multiplies out
# $M^\top AM$, which saves the products of two matrices.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **The price of a poll.** On the real tumours, `X` and `y`, at $\beta = 0$, draw 4,000
#    batches of 8 rows, and as many of 32, with replacement. Put the standard deviations of
#    the slope's $\hat g$ in `spreads`.
#
#        theory = len(y) * np.std(X[:, 1] * (y - 0.5)) / np.sqrt([8, 32])
#        assert spreads[1] < spreads[0], "Scale each batch's sum by n/b."
#        assert np.allclose(spreads, theory, rtol=0.1), "Take the std of (n/b) × the sum."
#
# 2. **Why shuffle?** Sort the tumours so that the benign ones come first. From the MLE,
#    `model.result_.params`, run one epoch in that order, with batches of one row and a
#    fixed rate of 0.001. Call the end `drifted`. Which way has the intercept gone, and why?
#
#        rise = drifted[0] - model.intercept_[0]
#        assert rise > 0, "Put the malignant tumours last, and add each step."
#        assert rise > 3, "Do not shuffle, and scale each row's score by n/b = 569."
#
# 3. **BFGS learns the covariance.** On a dome, $q = -Hs$ exactly. Take
#    `H = hill.hessian(model.result_.params)`, and start `A` at the identity. Update it 30
#    times, with steps `s` drawn from a standard normal. What has it become?
#
#        learned = np.diag(A)
#        assert (learned > 0).all(), "q is the drop in the gradient, −Hs, and not its rise."
#        assert np.allclose(learned**0.5, model.result_.se, rtol=0.01), "Keep each new A."
