# %% [markdown]
# # 1b. Standard errors, intervals and p-values
#
# **The survey says that 18% of workers were in a union. Could the truth be 20%? Or 25%?**
#
# **Needs:** lesson 1.
#
# **Exercises:** the track has none for this lesson.
#
# Had the interviewers knocked on other doors, they would have found another number than 96.
# An estimate is of little use until we know how much it owes to that luck. This lesson
# measures it, and ends by reading every entry in the table that a statistics program prints.
#
# ## Other surveys that might have been
#
# Keep two things apart. An *estimator* is a rule, such as "divide the yeses by $n$". An
# *estimate* is the number that the rule gives for one sample. The sample is random, so the
# estimator is a random variable, and its distribution is called the *sampling distribution*.
#
# We cannot repeat 1985. But we can simulate a country in which $p$ really is 0.18, and
# survey it 20,000 times.

# %%
import course
import numpy as np
from scipy.special import ndtr  # Φ(z): the probability that a standard normal is ≤ z

import scratchmle as mle
from scratchmle.distributions import Bernoulli, Normal

union = course.load("cps1985")["union"].to_numpy()
n, p_hat = len(union), union.mean()

rng = np.random.default_rng(1)
truth = 0.18
surveys = rng.binomial(n, truth, 20_000) / n  # a p̂ from each simulated survey
print(f"The estimates have mean {surveys.mean():.3f}")
print(f"and standard deviation {surveys.std():.3f}.")

ax = mle.plot.axes()
edges = np.arange(60.5, 135, 2) / n
ax.hist(surveys, edges, color="#C5D0DA", edgecolor="white")
ax.axvline(truth, color="black", linestyle=":", label="the true p")
ax.set(xlabel="estimate of p", ylabel="number of simulated surveys")
ax.legend(frameon=False)
course.show("01b_surveys")

# %% [markdown]
# The estimates make a bell around the truth. The standard deviation of that bell is the
# *standard error*, se for short: the typical distance from estimate to truth. We keep the
# words "standard deviation" for the spread of the data, which does not shrink as the sample
# grows. The standard error does.
#
# For a coin we can work it out. One toss $x$ is 0 or 1, so $x^2 = x$, and its variance is
# $E[x^2] - (E[x])^2 = p - p^2$. The variances of independent tosses add, so the number of
# yeses $h$ has variance $np(1-p)$. Dividing $h$ by $n$ divides its variance by $n^2$:
#
# $$
# \operatorname{Var}(\hat p) = \frac{p(1-p)}{n}.
# $$
#
# We do not know $p$, so we put the estimate in its place, and take the square root:
#
# $$
# \mathrm{se} = \sqrt{\frac{\hat p\,(1-\hat p)}{n}}.
# $$
#
# **By hand.** With 20 yeses in 100, $\mathrm{se} = \sqrt{0.2 \times 0.8/100} = 0.04$. For
# the real survey it is 0.0166. Because of the square root, to halve a standard error takes
# four times the data.


# %%
def standard_error(p, n):
    return np.sqrt(p * (1 - p) / n)


se = standard_error(p_hat, n)
assert np.isclose(standard_error(0.2, 100), 0.04) and round(se, 4) == 0.0166
assert np.isclose(surveys.std(), standard_error(truth, n), rtol=0.02)

# %% [markdown]
# ## The standard error is in the curve
#
# That derivation was special to coins. Here is one that is not. In lesson 1, more data made
# a sharper peak. Sharpness is measured by the second derivative, which is negative at a
# peak, so we change its sign. The *observed information* is
#
# $$
# J = -\ell''(\hat\theta).
# $$
#
# For the coin, take $\ell''$ from lesson 1, and put in $h = n\hat p$:
#
# $$
# \begin{aligned}
# J &= \frac{h}{\hat p^2} + \frac{n-h}{(1-\hat p)^2} \\
# &= \frac{n}{\hat p} + \frac{n}{1-\hat p} = \frac{n}{\hat p\,(1-\hat p)}.
# \end{aligned}
# $$
#
# That is exactly one over the variance that we just found. So
#
# $$
# \mathrm{se} = \frac{1}{\sqrt J}.
# $$
#
# **By hand.** With 20 yeses in 100, $J = 20/0.04 + 80/0.64 = 625$, and $1/\sqrt{625}$ is 0.04
# again.
#
# This is no coincidence. Lesson 2 shows that in a large sample, for nearly any model, the
# MLE is close to normal around the truth, with this standard error. One sample's curve tells
# us how the estimates of all the other samples would scatter.


# %%
def loglik(p, h, n):
    return h * np.log(p) + (n - h) * np.log(1 - p)


def observed_information(h, n):
    p = h / n
    return h / p**2 + (n - h) / (1 - p) ** 2  # J = −ℓ″(p̂)


assert np.isclose(observed_information(20, 100), 625)
assert np.isclose(1 / np.sqrt(observed_information(96, 534)), se)

# %% [markdown]
# ## Confidence intervals
#
# A normal variable falls within 1.96 standard deviations of its mean with probability 0.95.
# So in about 95% of samples, $\hat\theta$ is within 1.96 standard errors of the true
# $\theta$. But whenever $\hat\theta$ is that near to $\theta$, then $\theta$ is that near to
# $\hat\theta$. So in about 95% of samples, the truth lies in
#
# $$
# \hat\theta \pm 1.96\,\mathrm{se}.
# $$
#
# A range made by a rule that catches the truth in 95% of samples is a 95% *confidence
# interval*, and this one is called the *Wald interval*. For 20 in 100 it is
# $0.2 \pm 0.078$. For the real survey it runs from 0.147 to 0.212.
#
# The share of samples in which a rule really does catch the truth is its *coverage*. Let
# each simulated survey make its own interval, and count.

# %%
both_ways = np.array([-1.96, 1.96])
assert np.allclose(ndtr(both_ways), [0.025, 0.975], atol=1e-5)
assert round(1.96 * 0.04, 3) == 0.078
assert np.allclose(p_hat + both_ways * se, [0.147, 0.212], atol=0.0005)

reach = 1.96 * standard_error(surveys, n)
caught = np.abs(surveys - truth) <= reach
print(f"{caught.mean():.1%} of the intervals hold the truth.")
assert abs(caught.mean() - 0.95) < 0.01

ax = mle.plot.axes()
for chosen, style, label in [(caught, "o", "holds it"), (~caught, "X", "misses it")]:
    k = np.flatnonzero(chosen[:50])
    ax.errorbar(k + 1, surveys[k], reach[k], fmt=style, markersize=5, label=label)
ax.axhline(truth, color="black", linestyle=":", label="the true p")
ax.set(xlabel="simulated survey", ylabel="estimate and 95% interval", ylim=(0.1, 0.29))
ax.legend(frameon=False, ncols=3, loc="upper center")
course.show("01b_intervals")

# %% [markdown]
# The truth stands still, and the intervals jump about. The 95% describes the rule. Our one
# real interval either holds the truth or misses it, and we cannot tell which. It also
# allows for nothing but the luck of the draw: if union members were less willing to answer,
# no formula here would know.
#
# ## Where 1.92 came from
#
# Now we can explain lesson 1's 1.92. Near its top, a smooth curve is nearly a parabola.
# Taylor's formula gives the parabola with the same height, slope and second derivative:
#
# $$
# \begin{aligned}
# \ell(\theta) \approx \ell(\hat\theta) &+ \ell'(\hat\theta)\,(\theta-\hat\theta) \\
# &+ \tfrac12 \ell''(\hat\theta)\,(\theta-\hat\theta)^2.
# \end{aligned}
# $$
#
# At the top, $\ell'$ is zero, and $\ell'' = -J = -1/\mathrm{se}^2$. So the drop from the
# top is
#
# $$
# \ell(\hat\theta) - \ell(\theta)
# \approx \frac12 \left(\frac{\theta-\hat\theta}{\mathrm{se}}\right)^2.
# $$
#
# At 1.96 standard errors, that is $1.96^2/2 = 1.92$. If $\ell$ is a parabola, the
# likelihood interval and the Wald interval are the same. In a large sample it nearly is, so
# lesson 1's likelihood interval is an approximate 95% confidence interval too.
#
# ## When ± 1.96 standard errors goes wrong
#
# With little data, $\ell$ may be far from a parabola. Among the first 10 workers there is
# one member. Then $\mathrm{se} = \sqrt{0.1 \times 0.9/10} = 0.095$, and the Wald interval
# runs from −0.086 to 0.286. A negative share of workers! The parabola does not know that
# $p$ stops at 0.

# %%
assert union[:10].sum() == 1 and round(1.96**2 / 2, 2) == 1.92
small_se = standard_error(0.1, 10)
assert round(small_se, 3) == 0.095
assert np.allclose(0.1 + both_ways * small_se, [-0.086, 0.286], atol=0.0005)

ax = mle.plot.axes()
possible, anywhere = np.linspace(0.001, 0.55, 400), np.linspace(-0.15, 0.55, 400)
ax.plot(possible, loglik(possible, 1, 10) - loglik(0.1, 1, 10), label="ℓ, for 1 in 10")
ax.plot(anywhere, -0.5 * ((anywhere - 0.1) / small_se) ** 2, "--", label="its parabola")
ax.axhline(-1.92, color="black", linestyle=":", label="a drop of 1.92")
ax.axvspan(-0.15, 0, color="grey", alpha=0.15, linewidth=0, label="impossible")
ax.set(xlabel="p", ylabel="ℓ − ℓ(MLE)", xlim=(-0.15, 0.55), ylim=(-3.5, 0.3))
ax.legend(frameon=False)
course.show("01b_parabola")

# %% [markdown]
# One cure is the likelihood interval, which follows the true curve. A quicker one is to
# measure the parameter on a scale that has no edge. For that we need one more fact.
#
# ## Invariance: changing the scale
#
# Let $\phi = g(\theta)$ (phi) be another way to state the same parameter, so that each gives
# the other. Renaming the points along the axis changes none of the heights above them, so
# the highest point is still the highest:
#
# $$
# \hat\phi = g(\hat\theta).
# $$
#
# This is the *invariance* of the MLE. If $\hat p = 0.2$, then the MLE of "one worker in how
# many?" is $1/0.2 = 5$, with no new derivation.
#
# The standard error does change. Over a short distance $g$ is nearly a straight line, which
# stretches every small miss by its slope:
#
# $$
# \hat\phi - \phi \approx g'(\hat\theta)\,(\hat\theta - \theta).
# $$
#
# To multiply a random variable by a number multiplies its standard deviation by the size of
# that number, so
#
# $$
# \mathrm{se}(\hat\phi) \approx \lvert g'(\hat\theta) \rvert \; \mathrm{se}(\hat\theta).
# $$
#
# For a probability, the usual scale with no edge is the *logit*, which runs from $-\infty$
# to $\infty$ as $p$ runs from 0 to 1. Here it is, with the way back:
#
# $$
# \phi = \log\frac{p}{1-p}, \qquad p = \frac{1}{1+e^{-\phi}}.
# $$
#
# Since $\phi = \log p - \log(1-p)$, its slope is
# $\frac1p + \frac1{1-p} = \frac{1}{p(1-p)}$.
#
# **By hand**, for 1 in 10:
#
# 1. Go over: $\hat\phi = \log(1/9) = -2.197$.
# 2. Stretch the standard error: $0.0949/0.09 = 1.054$.
# 3. Go 1.96 of those each way: from −4.263 to −0.131.
# 4. Bring both ends back: from 0.014 to 0.467.
#
# The interval for $\phi$ holds the true $\phi$ just when this one holds the true $p$, so it
# is still an approximate 95% interval. It is lopsided, like the curve, and it can never leave
# the possible range. **This is the interval that the library prints**, and that is why its
# ends are not the estimate ± 1.96 standard errors. For a parameter that must be positive,
# such as $\sigma$, it does the same with $\phi = \log\theta$. With plenty of data the choice
# hardly matters: for the whole survey it gives 0.149 to 0.215.


# %%
def logit_interval(p, n):
    phi = np.log(p / (1 - p))
    phi_se = standard_error(p, n) / (p * (1 - p))  # |g′(p̂)|·se
    return 1 / (1 + np.exp(-(phi + both_ways * phi_se)))


steps = [np.log(1 / 9), small_se / 0.09, *(np.log(1 / 9) + both_ways * small_se / 0.09)]
assert np.allclose(steps, [-2.197, 1.054, -4.263, -0.131], atol=0.0005)
assert np.allclose(logit_interval(0.1, 10), [0.014, 0.467], atol=0.0005)
assert np.allclose(logit_interval(p_hat, n), [0.149, 0.215], atol=0.0005)

coin = Bernoulli().fit(union)
assert np.allclose(coin.result_.conf_int(), logit_interval(p_hat, n))

# %% [markdown]
# ## Tests and p-values: could the truth be 20%?
#
# A claim to be tested, such as $p = 0.2$, is a *null hypothesis*. Call the claimed value
# $\theta_0$. Suppose that it is right, and ask how surprising our estimate would be. First
# count the standard errors between them:
#
# $$
# z = \frac{\hat\theta - \theta_0}{\mathrm{se}}.
# $$
#
# If the claim is right, $z$ is close to a standard normal variable, with mean 0 and standard
# deviation 1. The *p-value* is the probability that such a variable lands at least as far
# from 0 as our $z$ did, on either side. (Its "p" has nothing to do with the coin's.) With
# $\Phi(z)$ for the area under the standard normal density to the left of $z$, the two tails
# make
#
# $$
# \text{p-value} = 2\,\Phi(-\lvert z \rvert).
# $$
#
# **By hand.** Test $p = 0.3$ with 20 yeses in 100. Then $z = (0.2-0.3)/0.04 = -2.5$, and a
# table of the normal gives $2 \times 0.0062 = 0.0124$. A standard normal strays this far
# about once in 80 tries. (Our $z$ is only nearly normal, so the p-value is approximate too.)


# %%
def z_test(estimate, se, null):
    z = (estimate - null) / se
    return z, 2 * ndtr(-abs(z))  # 2Φ(−|z|)


assert np.allclose(z_test(0.2, 0.04, null=0.3), [-2.5, 0.0124], atol=0.00005)
for null in [0.2, 0.25]:
    z, pvalue = z_test(p_hat, se, null)
    print(f"Is p = {null:.2f}?  z = {z:.2f}, and the p-value is {pvalue:.2g}.")
assert round(z_test(p_hat, se, 0.2)[1], 2) == 0.22 and pvalue < 1e-4

ax = mle.plot.axes()
zs, ours = np.linspace(-4.5, 4.5, 901), z_test(p_hat, se, 0.2)[0]
bell = Normal(mu=0, sigma=1).pdf(zs)
ax.plot(zs, bell)
ax.fill_between(
    zs, bell, where=abs(zs) >= abs(ours), alpha=0.3, label="area: the p-value"
)
ax.axvline(ours, color="black", linestyle="--", label="our z")
ax.set(xlabel="z, if p is really 0.2", ylabel="density", ylim=0)
ax.legend(frameon=False)
course.show("01b_pvalue")

# %% [markdown]
# That answers the opening question. If the truth were 20%, then about 22% of surveys would
# miss it by as many standard errors as ours: nothing odd there. If it were 25%, fewer than
# one in 10,000 would.
#
# By custom, a p-value below 0.05 *rejects* the null hypothesis, and the difference is called
# *statistically significant*. That happens when $\lvert z \rvert > 1.96$, so the Wald
# interval is just the set of values that are not rejected. Three cautions:
#
# - A p-value is not the probability that the claim is true. It was computed by *assuming*
#   that the claim is true.
# - Not rejected does not mean confirmed. We cannot reject 20%, but nor can we reject 16%.
# - Significant does not mean large. With enough data, the slightest difference is
#   significant. And of true claims, one in twenty will be rejected by luck alone.
#
# ## Reading a summary
#
# You can now read what the library prints.

# %%
assert z_test(p_hat, se, 0.16)[1] > 0.05
print(coin.summary())

result = coin.result_
assert np.isclose(result.se[0], se)
assert np.isclose(result.aic, -2 * result.loglik + 2)
assert np.isclose(result.bic, -2 * result.loglik + np.log(n))

# %% [markdown]
# | Entry | Meaning |
# |---|---|
# | estimate | the MLE, $\hat\theta$ |
# | std err | its standard error, $1/\sqrt J$ |
# | z, P>\|z\| | $z$ and the p-value, for the null hypothesis that the parameter is 0 |
# | 95% lower, upper | the confidence interval |
# | Observations | $n$ |
# | Log-likelihood | $\ell(\hat\theta)$, the height of the top |
# | AIC | $-2\ell(\hat\theta) + 2k$, for a model with $k$ parameters |
# | BIC | $-2\ell(\hat\theta) + k \log n$ |
# | Fit | how the top was found: a *closed form* is a formula, like $h/n$ |
# | Errors | where the standard errors came from: here, from $J$ |
#
# AIC and BIC, Akaike's and the Bayesian *information criteria*, are for choosing between
# models of the same data, and lower is better. A model with more parameters can bend to reach
# a higher $\ell$, so both charge a fee for each parameter. One such number alone means
# nothing. Lesson 8 puts them to work.
#
# The test's columns hold only dashes above, because $p = 0$ is the edge of the possible
# range, where $z$ is not normal. (Nor is a test needed: a single yes disproves it.) Zero is
# often just the claim to test, though. Here are the daily percentage changes of the DAX, an
# index of German share prices, from 1991 to 1998. Did it drift upward, or only wander?

# %%
dax = Normal().fit(course.load("stock_returns")["dax"])
print(dax.summary())

drift, drift_se = dax.mu_, dax.result_.se[0]
z, pvalue = z_test(drift, drift_se, null=0)
assert np.allclose([drift, drift_se, pvalue], [0.065, 0.024, 0.006], atol=0.0005)
assert round(z, 1) == 2.7 and np.isclose(pvalue, dax.result_.pvalues[0])
assert round(dax.sigma_, 2) == 1.03

# %% [markdown]
# The index gained 0.065% a day, with a standard error of 0.024. That is 2.7 standard errors
# from zero, with a p-value of 0.006: if the model is right, this is hard to put down to luck.
# Compare the standard deviation, `sigma`, of 1.03, which has no test because 0 is its edge.
# A single day is nearly all luck, and yet the mean of many days is known well. (Lesson 2b
# shows how standard errors are found when there are two parameters.)
#
# ## Read next
#
# `scratchmle/inference/intervals.py` chooses the scale for an interval. In
# `scratchmle/inference/result.py`, read `statistics`, `two_sided`, `aic` and `bic`.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Counts again.** For the Poisson model of lesson 1's first question, derive $J$. For
#    `articles = course.load("biochemists")["art"]`, compute the standard error `rate_se`,
#    and a 95% interval `ends` that is made on the scale $\phi = \log\lambda$.
#
#    ```python
#    counts = mle.distributions.Poisson().fit(articles).result_
#    assert not np.isclose(rate_se, counts.se[0] ** 2), "That is 1/J. Take its root."
#    assert np.isclose(rate_se, counts.se[0]), "Use 1/√J, with J = −ℓ″ of all n rows."
#    assert not np.isclose(np.mean(ends), counts.params[0]), "Symmetric: use the log scale."
#    assert np.allclose(ends, counts.conf_int()[0]), "Stretch se by g′ = 1/λ̂, and come back."
#    ```
#
# 2. **Men and women.** In the survey, 68 of 289 men were members, and 28 of 245 women. Test
#    the null hypothesis that the two true shares are equal, and call the result `z_gap`. The
#    two estimates are independent, and each has its own standard error. What is the
#    variance of their difference?
#
#    ```python
#    assert abs(abs(z_gap) - 2.67) > 0.02, "Variances add. Standard errors do not."
#    assert abs(z_gap) < 4, "Too large: both estimates are uncertain, so add both variances."
#    assert abs(abs(z_gap) - 3.76) < 0.01, "Give each group its own p̂(1 − p̂)/n."
#    ```
#
# 3. **Is 95% really 95%?** Let $p = 0.18$ and $n = 10$. There are only 11 possible values of
#    $h$, with probabilities $\binom{n}{h} p^h (1-p)^{n-h}$. Find the exact `coverage` of the
#    Wald interval. Which samples are most to blame?
#
#    ```python
#    assert coverage < 0.9, "Too high. Each sample must use its own p̂ in its standard error."
#    assert coverage > 0.5, "Too low. Weight each h that holds the truth by its probability."
#    assert abs(coverage - 0.8412) < 0.0005, "Add the exact probabilities, for h = 0 to 10."
#    ```
