# %% [markdown]
# # 11c. From MAP to the whole posterior
#
# **All 13 patients with a warning sign had a tumour of a high grade. What is the chance
# that the next one does?**
#
# **Needs:** lessons 2b, 3, 8 and 11.
#
# **Exercises:** the track has none for this lesson.
#
# These are the patients of lesson 11 whose tumours had grown new blood vessels. Treat them
# as a coin with the probability $p$. The MLE is $13/13 = 1$, which says that an exception
# is impossible. Nobody believes that after 13 cases. A coin with $p = 0.9$ would give the
# same data a quarter of the time.
#
# The fault lies in keeping only the top of the curve. In this lesson we keep all of it. The
# picture shows where we are going: what it is reasonable to believe about $p$, as the
# patients arrive.

# %%
import math

import course
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats
from scipy.special import expit

import scratchmle as mle

patients = course.load("endometrial")
assert list(patients.query("nv == 1")["hg"]) == [1] * 13
assert round(0.9**13, 2) == 0.25

ax, p = mle.plot.axes(), np.linspace(0, 1, 2001)
for n, dashes in [(0, ":"), (2, "-."), (6, "--"), (13, "-")]:
    ax.plot(p, (n + 1) * p**n, dashes, label=f"after {n} patients")
ax.set(xlabel="chance of a high grade, p", ylabel="posterior density")
ax.legend(frameon=False)
course.show("11c_updating")

# %% [markdown]
# ## Bayes' rule, with its denominator
#
# As in lesson 3, we describe what we know of a parameter $\theta$ before the data by a
# density, the *prior*. Multiply it by the likelihood $L(\theta)$, and we have the
# *posterior*, which describes what we know afterwards:
#
# $$
# \begin{aligned}
# \text{posterior}(\theta) &= \frac{L(\theta)\,\text{prior}(\theta)}{Z} \\
# Z &= \int L(\theta)\,\text{prior}(\theta)\, d\theta
# \end{aligned}
# $$
#
# The number $Z$ makes the posterior's area 1. It is the probability of the data, averaged
# over the prior, and is called the *evidence* or *marginal likelihood*. Lesson 3 wanted
# only the posterior's top, the MAP estimate, and could ignore $Z$. Now we want areas under
# the curve, since they are probabilities. So where maximum likelihood differentiates,
# Bayesian inference integrates.
#
# ## A coin's posterior is a Beta
#
# With $s$ successes and $f$ failures, $L(p) = p^s(1 - p)^f$. The integral is easy if the
# prior has the same form. That is the *Beta distribution*, $\text{Beta}(a, b)$, with the
# density
#
# $$
# \frac{p^{a-1}(1 - p)^{b-1}}{B(a, b)}
# $$
#
# for $p$ between 0 and 1. Here $B(a, b)$ is the area under the numerator. For whole
# numbers, integrating by parts $b - 1$ times gives
#
# $$
# B(a, b) = \frac{(a - 1)!\,(b - 1)!}{(a + b - 1)!}
# $$
#
# $\text{Beta}(1, 1)$ is flat, $\text{Beta}(2, 2)$ is a gentle hump at ½, and larger numbers
# give narrower humps. Multiply the prior by the likelihood, and the powers add:
#
# $$
# L(p)\,\text{prior}(p) = \frac{p^{a+s-1}(1 - p)^{b+f-1}}{B(a, b)}
# $$
#
# This has the shape of another Beta, and only one density has that shape. So we can read
# off the posterior, and the area too:
#
# $$
# \begin{aligned}
# \text{posterior} &= \text{Beta}(a + s,\ b + f) \\
# Z &= \frac{B(a + s,\ b + f)}{B(a, b)}
# \end{aligned}
# $$
#
# To learn is just to count: add the successes to $a$, and the failures to $b$. A prior
# whose posterior stays in the same family is called *conjugate*. From a flat prior, our
# patients give $\text{Beta}(14, 1)$, whose density is $14p^{13}$. That is the solid curve
# above.
#
# ## What the whole posterior can tell us
#
# **A prediction.** If we knew $p$, the chance that the next patient has a high grade would
# be $p$. We do not, so we average $p$ over the posterior. This is the *posterior
# predictive* probability. Multiplying a Beta's numerator by $p$ raises $a$ by one, so the
# mean of $\text{Beta}(a, b)$ is
#
# $$
# \frac{B(a + 1, b)}{B(a, b)} = \frac{a}{a + b}
# $$
#
# For us that is $14/15 = 0.93$, and it answers the opening question. In general, the
# posterior mean after $n = s + f$ tosses is
#
# $$
# \frac{a + s}{a + b + n} = w\,\frac{s}{n} + (1 - w)\frac{a}{a + b}
# $$
#
# where $a$ and $b$ are the prior's, and $w = n/(a + b + n)$. It is a weighted average of
# the MLE and the prior's mean. The prior counts for as much as $a + b$ tosses, and so the
# data soon outweighs it.
#
# **The probability of a claim.** The area under $14p^{13}$ from 0 to $t$ is $t^{14}$. So
# the probability that $p$ exceeds 0.8 is $1 - 0.8^{14} = 0.96$.
#
# **An interval.** Cut 2.5% from each tail. Solving $t^{14} = 0.025$ and $t^{14} = 0.975$
# gives 0.768 to 0.998. This is a 95% *credible interval*: given the prior and this data,
# $p$ lies in it with probability 0.95. A confidence interval makes a different claim, that
# its recipe catches the truth in 95% of samples, whatever the truth may be.
#
# To check all this without the algebra, evaluate likelihood × prior on a fine grid, and
# integrate numerically.

# %%
product = p**13 * 1  # likelihood × flat prior
evidence = np.trapezoid(product, p)  # Z, the area under the curve
density = product / evidence
mean = np.trapezoid(p * density, p)

posterior = stats.beta(14, 1)
low, high = posterior.ppf([0.025, 0.975])  # the points with these areas to their left
print(f"The next patient has a high grade with probability {mean:.3f}.")
print(f"The 95% credible interval for p is {low:.3f} to {high:.3f}.")
assert np.allclose(density, posterior.pdf(p), atol=1e-3)
assert np.allclose([evidence, mean], [1 / 14, 14 / 15], atol=1e-5)
assert np.allclose([low, high], [0.768, 0.998], atol=5e-4)
assert round(posterior.sf(0.8), 2) == 0.96

print("\nprior           posterior        its mean")
means = []
for a in [0.5, 1, 2, 10]:
    means.append((a + 13) / (2 * a + 13))
    print(f"{f'Beta({a}, {a})':15} {f'Beta({a + 13}, {a})':16} {means[-1]:8.2f}")
assert np.allclose([means[0], means[-1]], [0.96, 0.70], atol=0.005)

prior = mle.distributions.Beta(a=10, b=10)
coin = mle.distributions.Bernoulli(prior=prior).fit([1] * 13)
print(f"\nFor the last of these, the library gives {coin.posterior_}.")
assert (coin.posterior_.a, coin.posterior_.b) == (23, 10)

# %% [markdown]
# With only 13 patients the prior matters: these answers run from 0.70 to 0.96. Say which
# you used, and try others. The first is lesson 11's Jeffreys' prior: a coin's information
# is $n/(p(1 - p))$, whose square root has the shape of $\text{Beta}(\tfrac12, \tfrac12)$.
# Its posterior mean, $13.5/14$, is the estimate that Firth's method gave.
#
# ## The top depends on the scale
#
# Suppose that we describe the same beliefs by the log-odds,
# $\eta = \log\big(p/(1 - p)\big)$. A small interval must hold the same probability on
# either scale. So the density of $\eta$ is the density of $p$ times $dp/d\eta$, which is
# the sigmoid's slope, $p(1 - p)$:
#
# $$
# 14p^{13} \cdot p(1 - p) = 14p^{14}(1 - p)
# $$
#
# This has the shape of a coin's likelihood for 14 successes and one failure, so its top is
# at $p = 14/15$. On the old scale, the top was at $p = 1$. Unlike the MLE, **the MAP
# estimate is not invariant**. Areas are the same on both scales, which is one more reason
# to prefer them. (It is no accident that 14/15 was also the mean: the factor $p(1 - p)$
# moves any Beta's top to its mean. That is why Firth's method, which finds a top on the
# log-odds scale, agreed with a mean.)
#
# ## The Laplace approximation
#
# Most models have no conjugate prior. And a grid of 100 points for each of 10 parameters
# would have $10^{20}$ points. But we are good at finding a top and its curvature, and those
# two give an approximation to the whole.
#
# Write $g(\theta) = \ell(\theta) + \log\text{prior}(\theta)$, so that the posterior is
# $e^{g(\theta)}/Z$. Let $m$ be the top of $g$, the MAP estimate, and let $A = -g''(m)$ be
# the curvature there. Expand $g$ in a Taylor series about $m$. The linear term is missing,
# since the slope at a top is zero:
#
# $$
# \begin{aligned}
# g(\theta) &\approx g(m) - \tfrac12 A(\theta - m)^2 \\
# e^{g(\theta)} &\approx e^{g(m)}\, e^{-A(\theta - m)^2/2}
# \end{aligned}
# $$
#
# The last factor is a bell curve with mean $m$ and variance $1/A$. The area under such a
# bell is $\sqrt{2\pi/A}$. This is the *Laplace approximation* (no relation of the Laplace
# density, but for its author):
#
# $$
# \begin{aligned}
# \text{posterior} &\approx \text{Normal}(m,\ 1/A) \\
# Z &\approx e^{g(m)}\sqrt{2\pi/A}
# \end{aligned}
# $$
#
# **By hand.** Take 7 successes in 10, and a flat prior. Then $g = 7\log p + 3\log(1 - p)$,
# so that $m = 0.7$ and
#
# $$
# A = \frac{7}{0.7^2} + \frac{3}{0.3^2} = 47.6
# $$
#
# The bell's standard deviation is $1/\sqrt{A} = 0.145$. For $Z$ we get
# $0.7^7 \cdot 0.3^3 \cdot \sqrt{2\pi/47.6} = 0.000808$. The exact value is
# $B(8, 4) = 1/1320 = 0.000758$, so we are 7% out. We draw this case, and the 96 union
# members among the 534 workers of lesson 1.


# %%
def laplace(s, f):
    """The top, the standard deviation and Z, for a coin with a flat prior."""
    m = s / (s + f)
    A = s / m**2 + f / (1 - m) ** 2  # −g″(m)
    return m, 1 / np.sqrt(A), m**s * (1 - m) ** f * np.sqrt(2 * np.pi / A)


m, sd, Z = laplace(7, 3)
exact = math.factorial(7) * math.factorial(3) / math.factorial(11)
assert np.allclose([m, sd**-2, sd, Z], [0.7, 47.6, 0.145, 0.000808], rtol=1e-3)
assert np.isclose(exact, 1 / 1320) and round(Z / exact, 2) == 1.07

_, panels = plt.subplots(2, figsize=(6.4, 5.2), layout="constrained")
for ax, (s, f) in zip(panels, [(7, 3), (96, 438)], strict=True):
    m, sd, _ = laplace(s, f)
    grid = np.linspace(m - 4 * sd, m + 4 * sd, 300)
    mle.plot.axes(ax).plot(grid, stats.beta.pdf(grid, s + 1, f + 1), label="exact Beta")
    ax.plot(grid, stats.norm.pdf(grid, m, sd), "--", label="Laplace")
    ax.set(title=f"{s} of {s + f}", xlabel="p", ylabel="posterior density")
    ax.legend(frameon=False)
course.show("11c_laplace")

union = mle.distributions.Bernoulli().fit([1] * 96 + [0] * 438).result_
assert np.allclose([m, sd], [union.params[0], union.se[0]])

# %% [markdown]
# With 10 tosses the bell is rough, and even spills past $p = 1$. With 534 it is nearly
# exact. Its centre and width are old friends: **the MLE and its standard error**. That is
# no accident. $\ell$ grows with $n$ and the log-prior does not, so $m$ approaches the MLE,
# and $A$ the observed information. With much data and the regularity conditions of lesson
# 11b, credible intervals and confidence intervals agree, for any smooth prior that does not
# rule out the truth. This is the *Bernstein-von Mises theorem*.
#
# ## Several parameters
#
# With $k$ parameters, $A$ is a matrix, minus the Hessian of $g$. The approximation is then
# a bell over all $k$ of them, with elliptical contours like those of lesson 2b. Each
# parameter is normal, and their covariance matrix is $A^{-1}$. This is what the library
# reports for a logistic regression with a normal prior.
#
# Try it on all 79 patients, with the log-odds $\beta_0 + \beta_1\,\mathrm{nv}$. Give
# $\beta_0$ a flat prior, and $\beta_1$ a normal one with mean 0 and standard deviation 5.
# The log-prior is $-\beta_1^2/50$ plus a constant, which the library writes as
# $-\alpha\beta_1^2/2$, with `alpha` = 1/25. Two parameters are few enough for a grid, so we
# can see how good the bell is. To get the posterior of $\beta_1$ alone, its *marginal*
# posterior, we integrate over $\beta_0$.

# %%
nv, y = patients["nv"].to_numpy(), patients["hg"].to_numpy()
fit = mle.LogisticRegression(alpha=1 / 25).fit(patients[["nv"]], y).result_
X = np.column_stack([np.ones(len(y)), nv])
chance = expit(X @ fit.params)
w = chance * (1 - chance)
A = X.T @ (w[:, None] * X) + np.diag([0, 1 / 25])  # XᵀWX + the prior's curvature
assert np.allclose(np.linalg.inv(A), fit.cov)
bell = stats.norm(fit.params[1], fit.se[1])

intercepts, slopes = np.linspace(-2.6, 0.4, 101), np.linspace(-2, 25, 541)
b0, b1 = np.meshgrid(intercepts, slopes)  # a row for each slope
eta = b0[..., None] + b1[..., None] * nv  # and a third axis, for the patients
g = np.sum(y * eta - np.logaddexp(0, eta), axis=-1) - b1**2 / 50
marginal = np.trapezoid(np.exp(g - g.max()), intercepts, axis=1)
marginal /= np.trapezoid(marginal, slopes)

area = np.cumsum(marginal) / np.sum(marginal)
by_grid, by_laplace = np.interp([0.025, 0.975], area, slopes), bell.ppf([0.025, 0.975])
print(
    f"95% credible interval: {by_grid.round(1)} by grid, {by_laplace.round(1)} by Laplace"
)
assert np.all(by_grid > by_laplace + 1)

ax = mle.plot.axes()
ax.plot(slopes, marginal, label="posterior, by grid")
ax.plot(slopes, bell.pdf(slopes), "--", label="Laplace")
ax.plot(slopes, stats.norm.pdf(slopes, 0, 5), ":", label="prior")
ax.set(xlabel="coefficient of nv, β₁", ylabel="density", xlim=(-2, 18))
ax.legend(frameon=False)
course.show("11c_regression")

# %% [markdown]
# The posterior is lopsided. On the left the data rules out small coefficients firmly. On
# the right the likelihood is level, because of the separation, and only the prior brings
# the curve down. A bell cannot follow that, so both ends of its interval are too low.
# Distrust the Laplace approximation when data is scarce, the top is near a boundary, or
# there are several peaks. The usual tool then is *Markov chain Monte Carlo*, which draws
# random samples from the posterior, and is beyond this book.
#
# ## The evidence, and where BIC comes from
#
# $Z$ is the probability that a whole model gave to the data, so it can compare models. The
# ratio of two models' $Z$ is their *Bayes factor*. For our 13 patients, a flat prior gave
# $Z = 1/14$. "The coin is fair" has no free parameter, and gives $2^{-13}$. The data
# favours the first by $8192/14$, or 585 to 1.
#
# With $k$ parameters and a diagonal $A$, the bell is a product of $k$ bells, with the areas
# $\sqrt{2\pi/A_{jj}}$. So the volume under it is $\sqrt{(2\pi)^k/\det A}$, with lesson 11's
# determinant. Turning the axes changes neither side, so this holds for a tilted bell too.
# Take the log of Laplace's formula:
#
# $$
# \begin{aligned}
# \log Z \approx {} & \ell(m) + \log\text{prior}(m) \\
# & + \tfrac{k}{2}\log 2\pi - \tfrac12\log\det A
# \end{aligned}
# $$
#
# $A$ is about $n$ times one row's information. Multiplying a $k \times k$ matrix by $n$
# multiplies its determinant by $n^k$, so $\log\det A$ is $k\log n$ plus a part that does
# not grow. Keep only what grows with $n$, put the MLE for $m$, and multiply by −2:
#
# $$
# -2\log Z \approx -2\ell(\hat\theta) + k\log n
# $$
#
# This is the BIC of lesson 8. Its charge for each parameter is the price of having spread
# the prior over values that the data then ruled out.

# %%
assert round(evidence / 0.5**13) == 585
log_Z = math.lgamma(97) + math.lgamma(439) - math.lgamma(536)  # log B(97, 439)
by_laplace = np.log(laplace(96, 438)[2])
print("−2 log Z for the union members:")
print(f"exact {-2 * log_Z:.2f}, Laplace {-2 * by_laplace:.2f}, BIC {union.bic:.2f}")
assert abs(log_Z - by_laplace) < 0.01 and abs(union.bic + 2 * log_Z) < 1

# %% [markdown]
# ## Read next
#
# `scratchmle/distributions/bernoulli.py` updates the Beta, and
# `scratchmle/likelihood/prior.py` adds the normal prior's curvature to the Hessian.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **The next two.** From the posterior $\text{Beta}(14, 1)$, find the probability `both`
#    that the next *two* patients have a high grade.
#
#        assert not np.isclose(both, (14 / 15) ** 2), "They share one p: average p²."
#        assert np.isclose(both, posterior.moment(2)), "Integrate p² times 14p¹³."
#
# 2. **Two groups.** Of the patients without new vessels, 17 had a high grade and 49 did
#    not. Give each group its own $p$, with a flat prior. Draw 100,000 values from each
#    posterior with `np.random.default_rng(0).beta`, and subtract. Put the 95% credible
#    interval of the difference, the $p$ with vessels minus the $p$ without, in `ends`.
#
#        assert ends[0] > 0, "Subtract the group without new vessels from the other."
#        assert np.allclose(ends, [0.48, 0.80], atol=0.007), "Take quantiles of differences."
#
# 3. **Laplace at a boundary.** For our 13 patients the top is at $p = 1$, where the slope
#    is not zero, so the approximation cannot be used. Use it on the log-odds scale, where
#    the density was $14p^{14}(1 - p)$. Find the bell's `centre` and `spread`, its standard
#    deviation. Turn its 95% interval back into one for $p$, and compare with the exact one.
#
#        assert np.isclose(expit(centre), 14 / 15), "Give the top as a log-odds."
#        assert abs(spread - 1.035) < 1e-3, "Differentiate twice in η, and take 1/√A."
