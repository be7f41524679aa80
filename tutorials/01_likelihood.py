# %% [markdown]
# # 1. Likelihood
#
# **What share of American workers belonged to a union in 1985?**
#
# **Needs:** no other lesson.
#
# **Exercises:** [ex01_coin.py](exercises/ex01_coin.py) and
# [ex02_normal.py](exercises/ex02_normal.py).
#
# A survey asked 534 workers, and 96 said yes. You would answer 96/534, or 18%, without
# thinking. This lesson finds the principle behind that answer, because the principle still
# works when no answer is obvious. By the end it will have counted the fish in a lake.
#
# Here is the whole survey. As in every lesson, the `assert` lines check what the text
# says: if a cell runs without complaint, the numbers that you have just read are right.

# %%
import math

import course  # beside the lessons: it loads their data and shows their figures
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle
from scratchmle.distributions import Bernoulli, Normal

workers = course.load("cps1985")  # a pandas table, with a row for each worker
union = workers["union"].to_numpy()  # one column of it: 1 for yes, 0 for no
assert (len(union), union.sum(), round(union.mean(), 2)) == (534, 96, 0.18)

_, ax = plt.subplots(figsize=(6.4, 3.6), layout="constrained")
line, place = np.divmod(np.arange(534), 36)
ax.plot(place[union == 1], -line[union == 1], "o", label="in a union: 96")
ax.plot(place[union == 0], -line[union == 0], ".", color="grey", label="not: 438")
ax.legend(frameon=False, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
ax.axis("off")
course.show("01_survey")

# %% [markdown]
# ## A coin
#
# The workers who were asked are the *sample*. We care about all the others too, so we need
# a *model*: a story, told in probabilities, of how the sample came to be. Ours is that each
# answer is an independent toss of a coin that says yes with probability $p$. One such toss
# is said to have a *Bernoulli distribution*. An unknown number in a model, like $p$, is a
# *parameter*.
#
# Start with a survey small enough to do by hand. Five people answer yes, no, no, yes, no.
# The probabilities of independent events multiply, so the probability of exactly that list is
#
# $$
# \begin{aligned}
# L(p) &= p\,(1-p)\,(1-p)\,p\,(1-p) \\
# &= p^2 (1-p)^3.
# \end{aligned}
# $$
#
# A probability course fixes $p$ and asks about the data. Now turn that round: the data is
# fixed, and we try each $p$. Read that way, $L$ is the *likelihood*.
#
# | $p$ | $p^2$ | $(1-p)^3$ | $L(p)$ |
# |--:|--:|--:|--:|
# | 0.2 | 0.04 | 0.512 | 0.02048 |
# | 0.4 | 0.16 | 0.216 | **0.03456** |
# | 0.6 | 0.36 | 0.064 | 0.02304 |
# | 0.8 | 0.64 | 0.008 | 0.00512 |
#
# A small $p$ makes the two yeses surprising, and a large $p$ makes the three noes
# surprising. The best compromise in the table is 0.4, under which these answers are 6.75
# times as probable as under 0.8. That is the whole principle. The *maximum likelihood
# estimate* (MLE) is the value of the parameter under which what happened was most to be
# expected. An estimate wears a hat: $\hat p = 0.4$, read "p hat".
#
# With $h$ yeses (or heads) in $n$ answers, the same reasoning gives
#
# $$
# L(p) = p^h (1-p)^{n-h}.
# $$


# %%
def likelihood(p, tosses):
    return np.prod(np.where(tosses == 1, p, 1 - p))  # pʰ(1 − p)ⁿ⁻ʰ


five = np.array([1, 0, 0, 1, 0])
by_hand = [likelihood(p, five) for p in [0.2, 0.4, 0.6, 0.8]]
assert np.allclose(by_hand, [0.02048, 0.03456, 0.02304, 0.00512])
assert np.isclose(by_hand[1] / by_hand[3], 6.75)

# %% [markdown]
# A computer can try a thousand values of $p$ as easily as four. Let it do so for the first
# 10 workers, the first 50, and then all of them. Each curve is divided by its own top, so
# that they fit in one picture.

# %%
grid = np.arange(1, 1000) / 1000
ax = mle.plot.axes()  # empty matplotlib axes, in the book's style
for n, dashes in [(10, ":"), (50, "--"), (534, "-")]:
    heights = np.array([likelihood(p, union[:n]) for p in grid])
    best = grid[heights.argmax()]
    print(f"First {n:3} workers: the top is L = {heights.max():.1e}, at p = {best}")
    ax.plot(grid, heights / heights.max(), dashes, label=f"first {n} workers")
assert best == 0.18
ax.set(xlim=(0, 0.6), xlabel="p", ylabel="likelihood, as a share of its top")
ax.legend(frameon=False)
course.show("01_coin")

# %% [markdown]
# Three things are worth noticing.
#
# - **More data narrows the peak.** After 10 workers, $p = 0.3$ is still a fair rival to the
#   best value. After 534 it is out of the race.
# - **The top is tiny**, and that is no fault of the model. Any one list of 534 answers is
#   improbable, since there are so many lists. Only *ratios* of likelihoods matter.
# - **$L(p)$ is not the probability that $p$ is right.** It is the probability of the data,
#   if $p$ is right. The area under it is not 1.
#
# ## Why we take logs
#
# A product of many probabilities soon falls below the smallest positive number that a
# computer can hold, and is rounded to zero. This is called *underflow*. The cure is the
# *log-likelihood*, $\ell = \log L$. (Every log in this book is the natural log, `np.log`.)
# Since $\log ab = \log a + \log b$, the product becomes a sum:
#
# $$
# \ell(p) = h \log p + (n-h) \log(1-p).
# $$
#
# And since a larger number always has a larger log, the top stays at the same $p$. To see
# the need, pretend that the survey was four times as large, with the same answers.


# %%
def loglik(p, tosses):
    return np.sum(np.log(np.where(tosses == 1, p, 1 - p)))  # log first, then add


larger = np.tile(union, 4)
print("With four copies of the survey:")
for p in [0.1, 0.18, 0.3]:
    print(f"  p = {p:<4}  L = {likelihood(p, larger)}  log L = {loglik(p, larger):.1f}")
assert all(likelihood(p, larger) == 0 for p in grid)

# %% [markdown]
# By $L$, every $p$ ties at zero. By $\ell$, 0.18 wins clearly. The log of a probability is
# negative, so here "highest" means "least negative".
#
# ## Finding the top with calculus
#
# A sum is also easier to differentiate. The slope of the log-likelihood is called the
# *score*. The derivative of $\log p$ is $1/p$, and by the chain rule that of $\log(1-p)$ is
# $-1/(1-p)$, so
#
# $$
# \ell'(p) = \frac{h}{p} - \frac{n-h}{1-p}.
# $$
#
# The score says which way is uphill. For our five people it is $2/0.2 - 3/0.8 = 6.25$ at
# $p = 0.2$: go right. At $p = 0.8$ it is $2/0.8 - 3/0.2 = -12.5$: go left. At the top it is
# zero. Set it to zero, multiply through by $\hat p\,(1-\hat p)$, and cancel $h\hat p$:
#
# $$
# \begin{aligned}
# h\,(1-\hat p) &= (n-h)\,\hat p \\
# h - h\hat p &= n\hat p - h\hat p \\
# \hat p &= h/n.
# \end{aligned}
# $$
#
# A zero slope could also be the bottom of a valley, so check the second derivative:
#
# $$
# \ell''(p) = -\frac{h}{p^2} - \frac{n-h}{(1-p)^2}.
# $$
#
# It is negative everywhere. The curve always bends down, so this is its one peak, and the
# obvious answer is the MLE. (If every answer is no, the slope is never zero: $\ell$ rises
# all the way to the edge, $p = 0$. That is still $h/n$, and likewise if all are yes.)
#
# To *fit* a model is to estimate its parameters. In the library, `fit` does that, and what
# it learns has a name that ends in an underscore: `p_` is $\hat p$, and `result_` holds the
# details, such as the height of the top.


# %%
def score(p, tosses):
    h, n = tosses.sum(), len(tosses)
    return h / p - (n - h) / (1 - p)  # ℓ′(p)


assert np.allclose([score(p, five) for p in [0.2, 0.4, 0.8]], [6.25, 0, -12.5])

coin = Bernoulli().fit(union)
assert np.isclose(coin.p_, 96 / 534)
assert np.isclose(coin.result_.loglik, loglik(96 / 534, union))
print(f"The MLE is p = {coin.p_:.4f}, where log L = {coin.result_.loglik:.2f}.")

# %% [markdown]
# ## The recipe
#
# Nothing here was special to coins. Write $\theta$ (theta) for the parameter, whatever it
# is, and $x_1, \dots, x_n$ for the data. Each $x_i$ is an *observation*, or a *row*.
#
# 1. Choose a model, which gives one row's probability, $f(x_i; \theta)$.
# 2. Take its log: $\ell_i(\theta) = \log f(x_i; \theta)$.
# 3. If the rows are independent, add them up: $\ell(\theta) = \sum_{i=1}^n \ell_i(\theta)$.
# 4. Find the $\hat\theta$ at which $\ell$ is highest.
#
# Most of this book is that recipe, with other models in step 1 and other ways to climb in
# step 4.
#
# ## A bell curve
#
# A measurement can take any value, so each exact value has probability zero. But we only
# ever record it to within some small width $w$, and the probability of that is about
# $f(x; \theta)\,w$, where $f$ is the density. The factor $w$ is the same for every $\theta$,
# and cannot move the top. So for measurements, the density serves as $f$.
#
# Suppose that the rows are normal, with mean $\mu$ and standard deviation $\sigma$:
#
# $$
# f(x; \mu, \sigma) = \frac{1}{\sigma\sqrt{2\pi}}\, e^{-(x-\mu)^2/(2\sigma^2)}.
# $$
#
# The log turns the three factors into three terms. Adding up the rows repeats the two terms
# that have no $x$ in them $n$ times:
#
# $$
# \begin{aligned}
# \ell(\mu, \sigma) = {}& -n \log\sigma - \frac{n}{2}\log(2\pi) \\
# & - \frac{1}{2\sigma^2} \sum_{i=1}^n (x_i-\mu)^2.
# \end{aligned}
# $$
#
# With two parameters, $\ell$ is a hill over a plane, and at its top both partial derivatives
# are zero. Only the last term has $\mu$ in it, and the derivative of $(x_i-\mu)^2$ is
# $-2(x_i-\mu)$, so
#
# $$
# \frac{\partial\ell}{\partial\mu} = \frac{1}{\sigma^2} \sum_{i=1}^n (x_i-\mu).
# $$
#
# That is zero when the $x_i$ add up to $n\mu$. So, whatever $\sigma$ is, $\hat\mu$ is the
# mean of the sample, written $\bar x$. Next, the derivative of $1/\sigma^2$ is $-2/\sigma^3$:
#
# $$
# \frac{\partial\ell}{\partial\sigma}
# = -\frac{n}{\sigma} + \frac{1}{\sigma^3} \sum_{i=1}^n (x_i-\mu)^2.
# $$
#
# Two forces pull here. The second term wants a large $\sigma$, to forgive the rows that lie
# far from $\mu$. The first charges for it, since a wide curve is low everywhere. To find
# where they balance, set this to zero, put in $\hat\mu$, and multiply by $\sigma^3/n$:
#
# $$
# \hat\sigma^2 = \frac{1}{n} \sum_{i=1}^n (x_i - \bar x)^2.
# $$
#
# **By hand.** The values 1, 3, 4, 5, 7 have $\hat\mu = 20/5 = 4$. Their squared distances
# from 4 are 9, 1, 0, 1, 9, so $\hat\sigma^2 = 20/5 = 4$, and $\hat\sigma = 2$. (You may have
# seen this formula with $n-1$ in place of $n$. Lesson 2 compares the two.)
#
# Wages are not bell-shaped, since a few are very large. Their logs nearly are, so we fit
# those. In the code, `Normal(mu=..., sigma=...)` is one particular curve, and its `logpdf`
# gives each row's $\ell_i$.


# %%
def normal_mle(x):
    mu = x.sum() / len(x)  # μ̂ = x̄
    return mu, np.sqrt(((x - mu) ** 2).sum() / len(x))  # σ̂² = Σᵢ(xᵢ − x̄)²/n


assert normal_mle(np.array([1, 3, 4, 5, 7])) == (4, 2)

x = np.log(workers["wage"]).rename("log wage")
mu, sigma = normal_mle(x)
bell = Normal().fit(x)
assert np.allclose([mu, sigma], [bell.mu_, bell.sigma_])
print(f"Log wages have mean {mu:.3f} and standard deviation {sigma:.3f}.")

curves = {
    "the MLE": bell,
    "σ too small": Normal(mu=mu, sigma=0.35),
    "σ too large": Normal(mu=mu, sigma=0.9),
}
scored = {f"{k}: ℓ = {curve.logpdf(x).sum():.0f}": curve for k, curve in curves.items()}
mle.plot.density(scored, x)
course.show("01_normal")

# %% [markdown]
# The bars are a histogram of the data, scaled to have area 1, like a density. The narrow
# curve does well by the workers in the middle, and very badly by those at the ends. The wide
# one spends its area where there are no workers. The likelihood ranks the three as your eye
# does.
#
# Every pair $(\mu, \sigma)$ is one such curve, and has its own $\ell$. Here is the hill that
# they make, drawn as on a map: each *contour* joins points of equal height.

# %%
mus, sigmas = np.linspace(1.95, 2.17, 45), np.linspace(0.45, 0.62, 45)
hill = [[Normal(mu=m, sigma=s).logpdf(x).sum() for m in mus] for s in sigmas]
assert np.max(hill) <= bell.result_.loglik

ax = mle.plot.axes()
levels = [-426, -422, -419, -417]
ax.clabel(ax.contour(mus, sigmas, hill, levels, colors="C0", linestyles="-"))
ax.plot(mu, sigma, "ko")
ax.text(mu, sigma + 0.005, "the MLE", ha="center")
ax.set(title="log-likelihood", xlabel="mean μ", ylabel="standard deviation σ")
course.show("01_hill")

# %% [markdown]
# ## When there is no obvious answer
#
# How many fish are in a lake? Call the number $N$. Catch $M$ of them, mark them and let them
# go. Later catch $C$, and count the $R$ that have marks. Our model is that every set of $C$
# fish is equally likely to be the second catch.
#
# Write $\binom{N}{C}$ for the number of ways to choose $C$ fish from $N$: in Python,
# `math.comb(N, C)`. A catch like ours takes $R$ of the $M$ marked fish, and $C-R$ of the
# $N-M$ others. So the share of all possible catches that are like ours is
#
# $$
# L(N) = \frac{\binom{M}{R}\binom{N-M}{C-R}}{\binom{N}{C}}.
# $$
#
# **By hand.** Mark 5, catch 3, and find 2 marked. Then $\binom{5}{2} = 10$, and there are
# $N-5$ ways to choose the one unmarked fish:
#
# | $N$ | catches like ours | all catches | $L(N)$ |
# |--:|--:|--:|--:|
# | 6 | 10 | 20 | 0.500 |
# | 7 | 20 | 35 | **0.571** |
# | 8 | 30 | 56 | 0.536 |
# | 9 | 40 | 84 | 0.476 |
#
# $N$ is a whole number, so there is no slope to set to zero. Compare neighbours instead.
# From $\binom{a}{b} = \frac{a!}{b!\,(a-b)!}$, raising $a-1$ to $a$ multiplies the number of
# ways by $a/(a-b)$. Going from $N-1$ to $N$ does that to $\binom{N-M}{C-R}$ above the line,
# and to $\binom{N}{C}$ below it, so
#
# $$
# \frac{L(N)}{L(N-1)} = \frac{(N-M)(N-C)}{(N-M-C+R)\,N}.
# $$
#
# $L$ is still rising while this exceeds 1. Multiply out the brackets: the numerator and the
# denominator share $N^2 - MN - CN$, and what is left is $MC$ in one and $RN$ in the other.
# So $L$ rises while $N < MC/R$, and $\hat N$ is $MC/R$, rounded down. In the table, that is
# $15/2$ rounded down, or 7. It makes sense, too: the marked share of the lake, $M/N$, is
# matched to the marked share of the catch, $R/C$. (If $MC/R$ is whole, it ties with the size
# just below.)
#
# To try it where we know the truth, let our 534 workers be the fish, and simulate the two
# catches.


# %%
def lake_likelihood(N, M, C, R):
    return math.comb(M, R) * math.comb(N - M, C - R) / math.comb(N, C)


pond = [lake_likelihood(N, M=5, C=3, R=2) for N in [6, 7, 8, 9]]
assert np.allclose(pond, [0.5, 0.571, 0.536, 0.476], atol=0.0005)

rng = np.random.default_rng(1)
M, C = 100, 80
marked, caught = (rng.choice(534, size, replace=False) for size in (M, C))
R = len(np.intersect1d(marked, caught))

sizes = np.arange(250, 1100)
chances = np.array([lake_likelihood(N, M, C, R) for N in sizes])
estimate = sizes[chances.argmax()]
assert estimate == M * C // R == mle.capture_recapture(M, C, R).estimate == 470
print(f"{R} of the {C} had marks, so the estimate is {estimate}.")

low, high = sizes[np.log(chances) >= np.log(chances.max()) - 1.92][[0, -1]]
assert (low, high) == (336, 727) and round(np.exp(1.92)) == 7

ax = mle.plot.axes()
ax.plot(sizes, chances, linewidth=2)
ax.axvspan(low, high, alpha=0.12, linewidth=0, label="ℓ within 1.92 of the top")
ax.axvline(534, color="grey", linestyle="--", label="the truth")
ax.plot(estimate, chances.max(), "ko", label="the estimate")
ax.set(xlabel="number of fish N", ylabel="likelihood", ylim=0)
ax.legend(frameon=False)
course.show("01_lake")

# %% [markdown]
# The estimate, 470, misses the truth, as estimates do. But the curve says more than where
# its top is. The shaded sizes, from 336 to 727, have a log-likelihood within 1.92 of the
# top, so they make the catch at least a seventh as probable as the best size does. Such a
# range is a *likelihood interval*, and this one holds the truth. It is lopsided: the catch
# rules out a small lake more firmly than a large one.
#
# So the place of the peak is the estimate, and its width says how far to trust it. Lesson 1b
# turns that width into a number, and says why we chose 1.92.
#
# ## Read next
#
# In `scratchmle/distributions/`, find each formula of this lesson in `bernoulli.py`,
# `normal.py` and `capture_recapture.py`.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Counts.** A *Poisson* count $x = 0, 1, 2, \dots$ has probability
#    $\lambda^x e^{-\lambda}/x!$. Follow the recipe to derive the MLE of $\lambda$. Compute
#    it as `rate` for the numbers of articles that 915 students published,
#    `articles = course.load("biochemists")["art"]`.
#
#    ```python
#    best = mle.distributions.Poisson().fit(articles).rate_
#    assert not np.isclose(rate, 1 / best), "Upside down: solve ℓ′ = 0 for λ again."
#    assert np.isclose(rate, best), "ℓ′ is not 0 there. Each of the n rows adds a −λ to ℓ."
#    ```
#
# 2. **An interval from the curve.** For the union survey, keep each $p$ in `grid` whose
#    $\ell$ is within 1.92 of the top. Call the least and the greatest `ends`. Are they
#    equally far from $\hat p$?
#
#    ```python
#    drops = coin.result_.loglik - np.array([loglik(p, union) for p in ends])
#    assert drops.max() < 10, "Far too wide. Compare values of ℓ, not of L."
#    assert ends[0] < coin.p_ < ends[1], "Give the end below p̂, then the end above."
#    assert drops.max() <= 1.92, "ℓ is more than 1.92 below the top at one of your ends."
#    assert drops.min() > 1.8, "Too narrow: ℓ has not yet dropped by 1.92."
#    ```
#
# 3. **Another curve, another average.** The *Laplace* density is
#    $\tfrac12 e^{-\lvert x-m\rvert}$. Take the wages themselves, not their logs:
#    `wages = workers["wage"]`. Find the $m$ that maximises $\ell$, on a grid with steps of
#    0.01, and call it `centre`. Which familiar summary of the wages is it, and why?
#
#    ```python
#    assert abs(centre - wages.mean()) > 0.1, "That is the mean. This ℓ has no squares."
#    assert centre > 3, "Too low. Use wages, not logs, and look for the highest ℓ."
#    assert np.isclose(centre, np.quantile(wages, 0.5), atol=0.03), "ℓ is higher elsewhere."
#    ```
