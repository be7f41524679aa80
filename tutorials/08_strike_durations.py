# %% [markdown]
# # 8. Strike durations: three tests of a hypothesis
#
# **Does a strike become harder to end, the longer it has run?**
#
# **Needs:** lessons 1b, 2, 2b and 5.
#
# **Exercises:** [ex08_inference.py](exercises/ex08_inference.py), after lesson 9.
#
# Perhaps both sides dig in, so that an old strike is less likely to end tomorrow than a
# new one. Perhaps they tire, and it is more likely. Or perhaps age makes no difference,
# as the exponential model of lesson 2 assumed. The picture shows the three stories. We
# have the lengths of 62 strikes in US manufacturing, and will use them to learn how to
# decide between a simple model and a larger one that contains it.

# %%
import math

import course
import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import chi2

import scratchmle as mle
from scratchmle.distributions import Bernoulli, Exponential, Gamma, LogNormal, Weibull

days = course.load("strikes")["duration"]
x, n = days.to_numpy(), len(days)
assert n == 62

t, s = np.linspace(1, 120, 200), 40
_, panels = plt.subplots(2, figsize=(6.4, 5.6), sharex=True, layout="constrained")
top, bottom = (mle.plot.axes(ax) for ax in panels)
stories = [(0.6, "they dig in", "--"), (1, "no change", "-"), (1.6, "they tire", ":")]
for k, story, dashes in stories:
    top.plot(t, k / s * (t / s) ** (k - 1), dashes, label=f"k = {k}: {story}")
    bottom.plot(t, np.exp(-((t / s) ** k)), dashes)
top.set(ylabel="hazard h(x):\nrate of ending, per day", ylim=(0, None))
bottom.set(xlabel="days on strike, x", ylabel="survival S(x):\nshare still on strike")
bottom.legend(handles=top.lines, frameon=False)
course.show("08_hazards")

# %% [markdown]
# ## Survival and hazard
#
# Let a strike's length $X$ have the density $f$. The *survival function* is the chance
# that it outlasts day $x$:
#
# $$
# S(x) = P(X > x) = \int_x^\infty f(t)\,dt
# $$
#
# So $S' = -f$. Now suppose that a strike has reached day $x$. The chance that it ends in
# the next short time $\delta$ is a conditional probability: $f(x)\,\delta$, the chance of
# ending just then, divided by $S(x)$, the chance of getting that far. Per unit of time,
# that is the *hazard*:
#
# $$
# h(x) = \frac{f(x)}{S(x)} = -\frac{d}{dx}\log S(x)
# $$
#
# A hazard of 0.02 a day means that about 2% of the strikes of that age will end by
# tomorrow. Now integrate both sides from 0, where $\log S = 0$. The right side becomes
# $-\log S(x)$, so the hazard gives back everything else:
#
# $$
# \begin{aligned}
# S(x) &= \exp\left(-\int_0^x h(t)\,dt\right) \\
# f(x) &= h(x)\,S(x)
# \end{aligned}
# $$
#
# The second line reads: to end on day $x$, a strike must last until then, and then stop.
# A constant hazard $\lambda$ gives $f(x) = \lambda e^{-\lambda x}$, the exponential. The
# *Weibull* distribution lets the hazard be a power of $x$:
#
# $$
# \begin{aligned}
# h(x) &= \frac{k}{s}\left(\frac{x}{s}\right)^{k-1} \\
# S(x) &= \exp\left(-(x/s)^k\right)
# \end{aligned}
# $$
#
# The *scale* $s$ is a typical length, 40 days in the picture. The *shape* $k$ (not a count
# of parameters, in this lesson) tells the story: the hazard falls if $k < 1$ and rises if
# $k > 1$. At $k = 1$ it is the constant $1/s$. So the exponential is *nested* in the
# Weibull: it is what we get by holding one of the Weibull's parameters fixed. Our question
# has become: is $k = 1$?
#
# ## The profile likelihood
#
# Each row contributes $\log f = \log h + \log S$, so
#
# $$
# \begin{aligned}
# \ell(k, s) = \sum_{i=1}^n \Big[ &\log k - k \log s \\
# &+ (k-1)\log x_i - \frac{x_i^k}{s^k} \Big]
# \end{aligned}
# $$
#
# We care about $k$. The scale is a *nuisance parameter*: the model needs it, but the
# question does not. To be fair to each $k$, we give it the scale that suits it best.
# Differentiate in $s$, set the result to zero, and multiply by $s^{k+1}/(nk)$:
#
# $$
# \begin{aligned}
# 0 &= -\frac{nk}{s} + \frac{k}{s^{k+1}} \sum_{i=1}^n x_i^k \\
# s^k &= \frac{1}{n}\sum_{i=1}^n x_i^k
# \end{aligned}
# $$
#
# Call that average $a_k$, and put it back into $\ell$. Then $k \log s$ is $\log a_k$, and
# the terms $x_i^k/s^k$ add up to $n$. What is left is a curve in $k$ alone, the *profile
# log-likelihood*:
#
# $$
# \begin{aligned}
# \ell_p(k) &= \max_s\, \ell(k, s) \\
# &= n \log k - n \log a_k - n \\
# &\quad + (k-1)\sum_{i=1}^n \log x_i
# \end{aligned}
# $$
#
# If $\ell$ is a hill over the $(k, s)$ plane, $\ell_p$ is its skyline, seen from the
# side. The top of the skyline is the top of the hill.
#
# **By hand.** Two strikes last 1 and 7 days. For $k = 1$, $a_1 = 4$, and
# $\ell_p = -2\log 4 - 2 = -4.77$. For $k = 2$, $a_2 = (1 + 49)/2 = 25$, so the best scale
# is now 5, and $\ell_p = 2\log 2 - 2\log 25 - 2 + \log 7 = -5.11$. These two strikes
# prefer $k = 1$ to $k = 2$.
#
# For the 62 strikes no formula gives the top, so we climb by Newton-Raphson. To spare
# ourselves the calculus, we measure each slope over a small step $\delta$ to either side,
# as $[\ell_p(k + \delta) - \ell_p(k - \delta)]/(2\delta)$. The same rule, applied to the
# slope, gives the curvature.


# %%
def profile(k, x):
    a = np.mean(x**k)  # aₖ = sᵏ, at the best scale for this shape
    return len(x) * (np.log(k) - np.log(a) - 1) + (k - 1) * np.sum(np.log(x))


def slope(k, x, step=1e-4):
    return (profile(k + step, x) - profile(k - step, x)) / (2 * step)  # ℓₚ′


def information(k, x, step=1e-4):
    return -(slope(k + step, x) - slope(k - step, x)) / (2 * step)  # −ℓₚ″


def best_shape(x):
    k = 1.0
    for _ in range(5):
        k += slope(k, x) / information(k, x)  # Newton-Raphson
    return k


two = np.array([1, 7])
assert np.allclose([profile(1, two), profile(2, two)], [-4.77, -5.11], atol=0.005)

shape = best_shape(x)
weibull, exponential = Weibull().fit(days), Exponential().fit(days)
assert np.isclose(shape, weibull.shape_) and round(shape, 2) == 0.92
assert np.isclose(information(shape, x) ** -0.5, weibull.result_.se[0])
print(weibull.summary())

# %% [markdown]
# The last check shows that the skyline's curvature gives the same standard error as the
# whole Hessian of lesson 2b. So we may treat $\ell_p$ as a log-likelihood with one
# parameter, and from here on we write it as $\ell$. (The table has no $z$ or p-value,
# since those test for 0, which a shape or a scale cannot be.)
#
# ## Three tests
#
# The estimate is 0.92, which hints at digging in. But it would never be exactly 1, even
# if the null hypothesis $k = 1$ were true. Is the null too far from the top of the hill
# to believe? The picture shows three ways to measure that.

# %%
mle.plot.three_tests(weibull, days, null={"shape": 1})
course.show("08_three_tests")

# %% [markdown]
# Each gives a *test statistic*: a number that is 0 if the null is at the top, and grows
# as the data disagrees with it. For any parameter $\theta$ with the null value
# $\theta_0$, write $J(\theta) = -\ell''(\theta)$ for the curvature at any point. At the top
# it is lesson 1b's observed information.
#
# | Test | Asks of the null | Statistic |
# |---|---|---|
# | Wald | How far away? | $(\hat\theta - \theta_0)^2\, J(\hat\theta)$ |
# | Likelihood ratio | How much lower? | $2[\ell(\hat\theta) - \ell(\theta_0)]$ |
# | Score | How steep? | $\ell'(\theta_0)^2 / J(\theta_0)$ |
#
# Wald's statistic is the square of lesson 1b's $z$, since the standard error is
# $1/\sqrt{J}$. The likelihood ratio has its name because a difference of logs is the log
# of a ratio.
#
# Why the 2, and why divide by $J$? Near the top, where the slope is zero, Taylor's
# formula says that the hill is a parabola:
#
# $$
# \ell(\theta) \approx \ell(\hat\theta) - \tfrac12 J\,(\theta - \hat\theta)^2
# $$
#
# On that parabola, the drop to $\theta_0$ is $\tfrac12 J\,(\hat\theta - \theta_0)^2$, and
# twice the drop is $z^2$. The slope at $\theta_0$ is $J\,(\hat\theta - \theta_0)$, and
# its square over $J$ is $z^2$ again. **On a parabola the three statistics are one
# number.** As $n$ grows, the part of the hill that matters is ever more like a parabola,
# so they come to agree.
#
# ### How large is too large?
#
# By lesson 2, $z$ is about standard normal if the null is true. The square of a standard
# normal has the *chi-squared distribution with one degree of freedom*, $\chi^2(1)$. Since
# $|z| > 1.96$ in 5% of samples, the statistic exceeds $1.96^2 = 3.84$ in 5% of samples.
# To *reject the null at the 5% level* is to find a statistic above 3.84, which is the
# same as a p-value below 0.05. The p-value is the chance, under the null, of a statistic
# larger than ours.
#
# **By hand.** A coin shows 8 heads in 10 tosses. Is it fair? Here $\hat p = 0.8$,
# $p_0 = 0.5$, and
#
# $$
# \begin{aligned}
# \ell(p) &= 8\log p + 2\log(1-p) \\
# \ell'(p) &= 8/p - 2/(1-p) \\
# J(p) &= 8/p^2 + 2/(1-p)^2
# \end{aligned}
# $$
#
# - Wald: $J(0.8) = 12.5 + 50 = 62.5$, and $0.3^2 \times 62.5 = 5.625$.
# - Likelihood ratio: $2\,[8\log(0.8/0.5) + 2\log(0.2/0.5)] = 3.855$.
# - Score: $\ell'(0.5) = 12$ and $J(0.5) = 40$, and $12^2/40 = 3.6$.
#
# Two reject, and one does not! Ten tosses are too few to make a parabola, and such a
# quarrel warns us that $\chi^2$ is a poor guide. Here we can count instead. Of the
# $2^{10} = 1024$ equally likely lists of tosses, $45 + 10 + 1$ have 8, 9 or 10 heads, and
# as many have 8, 9 or 10 tails. So the exact p-value is $112/1024 = 0.11$. The strikes are
# more numerous, and the tests agree on them.

# %%
tosses = [1] * 8 + [0] * 2
coin = Bernoulli().fit(tosses)
tests = [mle.wald_test, mle.lr_test, mle.score_test]
for test, by_hand in zip(tests, [5.625, 3.855, 3.6], strict=True):
    assert round(test(coin, tosses, null={"p": 0.5}).statistic, 3) == by_hand
assert 2 * sum(math.comb(10, heads) for heads in [8, 9, 10]) == 112


def chi2_tail(statistic):
    return chi2.sf(statistic, df=1)  # P(χ² > statistic): sf is the survival function


wald = (shape - 1) ** 2 * information(shape, x)  # how far
ratio = 2 * (profile(shape, x) - profile(1, x))  # how much lower
score = slope(1, x) ** 2 / information(1, x)  # how steep
for ours, theirs in [
    (wald, mle.wald_test(weibull, days, null={"shape": 1})),
    (ratio, mle.lr_test(weibull, days, null={"shape": 1})),
    (score, mle.score_test(weibull, days, null={"shape": 1}, cov="hessian")),
]:
    assert np.allclose([ours, chi2_tail(ours)], [theirs.statistic, theirs.pvalue], 1e-4)
    assert round(theirs.pvalue, 1) == 0.4
    print(theirs)

# %% [markdown]
# With a constant hazard, about four samples in ten would stray this far. **We have no
# evidence that the hazard changes.**
#
# In the picture of the three tests, the score statistic is a little larger than ours.
# Unless you pass `cov="hessian"`, `score_test` divides by the expected information of
# lesson 2b. Away from the top $-\ell''$ can be negative, and the expected information
# cannot.
#
# Why keep three tests? Wald's needs only the larger fit, so a summary can print one for
# every parameter. The score test needs only the smaller fit. The likelihood ratio needs
# both, but does not depend on how the parameter is written (question 1), and is usually
# the one to prefer.
#
# ### Are 62 strikes enough for χ²?
#
# We can find out. Simulate 2,000 samples in which the null is true, and compute the
# likelihood-ratio statistic of each.

# %%
rng = np.random.default_rng(8)
simulated = np.array(
    [
        2 * (profile(best_shape(sample), sample) - profile(1, sample))
        for sample in rng.exponential(x.mean(), (2000, n))
    ]
)
print(f"A true null is rejected in {np.mean(simulated > 3.84):.1%} of the samples.")
assert abs(np.mean(simulated > 3.84) - 0.059) < 0.001

grid = np.linspace(0, 7, 200)
larger = [np.mean(simulated > value) for value in grid]
ax = mle.plot.axes()
ax.plot(grid, larger, linewidth=3, label="simulated")
ax.plot(grid, chi2_tail(grid), "--", label="χ²(1)")
ax.plot(ratio, chi2_tail(ratio), "ko", label="our strikes, at their p-value")
ax.plot(3.84, 0.05, "ks", mfc="white", label="3.84, at 5%")
ax.set(xlabel="likelihood-ratio statistic", ylabel="share of samples with a larger one")
ax.legend(frameon=False)
course.show("08_null")

# %% [markdown]
# The two curves nearly coincide, and 5.9% is near the promised 5%, so 62 will do. Rejecting
# a true null is a *type I error*, and the test makes one about as often as it promises.
# Failing to reject a false null is a *type II error*, and the test promises nothing about
# those. The chance that it does reject a false null is its *power*, which you will measure
# in question 2.
#
# ### Several parameters at once
#
# A null may fix $d$ parameters, as when it says that $d$ slopes of a regression are
# all 0. The hill is then a parabola in each of $d$ directions, and twice the drop is a
# sum of $d$ independent squared normals. That sum has the distribution $\chi^2(d)$, with
# $d$ *degrees of freedom*. Its mean is $d$, and its 5% point is 5.99 for $d = 2$ and 7.81
# for $d = 3$. This is *Wilks's theorem*, and `mle.lr_test(small, large)` applies it to
# two fitted models.
#
# It explains three things that we have met. Lesson 2b's joint region lay 3.0 below the
# top, which is half of 5.99. The "LR test" in a regression's summary is this test, for
# the null that every slope is 0. And the deviance that some columns remove, in lesson 7b,
# is their likelihood-ratio statistic.
#
# The theorem has conditions. The models must be nested, and fitted to the same rows. And
# the null must lie inside the parameter's range, with hill on both sides. That holds for
# $k = 1$, but not for a variance or a probability of 0. (Lesson 11 treats such a null.)
#
# For an example with $d = 2$, take the claim that strikes are exponential *and* last 30
# days on average. It fixes both $k = 1$ and $s = 30$. The statistic is 9.3, well above
# 5.99, so this null is rejected.

# %%
at_null = np.sum(-np.log(30) - x / 30)  # ℓ(1, 30)
statistic = 2 * (profile(shape, x) - at_null)
both = mle.lr_test(weibull, days, null={"shape": 1, "scale": 30})
print(both)
assert np.allclose([both.statistic, both.pvalue], [statistic, chi2.sf(statistic, 2)])
assert round(statistic, 1) == 9.3
assert np.allclose(chi2.sf([3.84, 5.99, 7.81], df=[1, 2, 3]), 0.05, atol=0.0002)

# %% [markdown]
# ## From a test to an interval
#
# "Not rejected" does not mean "true". To see why, test every value of $k$, and keep all
# that the likelihood ratio does not reject:
#
# $$
# \ell(\hat k) - \ell(k) \le \frac{3.84}{2} = 1.92
# $$
#
# The true $k$ is rejected in 5% of samples, so it is kept in 95% of them. The values that
# we keep are thus a 95% confidence interval, the *profile-likelihood interval*. It is
# where the skyline lies within 1.92 of its top, and it can be lopsided if the hill is. This
# is lesson 1's likelihood interval, for one parameter among several. It differs a little
# from the summary's interval, which takes the hill for a parabola in $\log k$.

# %%
shapes = np.arange(0.5, 1.5, 0.0005)
drops = profile(shape, x) - np.array([profile(k, x) for k in shapes])
kept = shapes[drops <= 1.92]
interval = mle.profile_interval(weibull, days, name="shape")
assert np.allclose(kept[[0, -1]], np.ravel(interval), atol=0.001)
assert np.allclose(kept[[0, -1]], [0.75, 1.11], atol=0.01)
print(f"The shapes from {kept[0]:.2f} to {kept[-1]:.2f} are not rejected.")

ax = mle.plot.axes()
ax.plot(shapes, -drops, label="the profile")
ax.axhline(-1.92, color="black", linestyle=":", label="1.92 below the top")
ax.axvspan(kept[0], kept[-1], color="0.92", label="not rejected")
ax.set(xlabel="shape, k", ylabel="ℓ(k), less its top", xlim=(0.6, 1.3), ylim=(-6, 0.3))
ax.legend(loc="lower center", framealpha=1)
course.show("08_profile")

# %% [markdown]
# So there is room for a hazard that falls a good deal, and for one that rises a little.
#
# ## AIC and BIC
#
# Other families suit positive data too. In the *log-normal*, $\log X$ is normal. The
# gamma distribution was in lesson 2b. Neither is nested in the Weibull, so our tests
# cannot compare them with it. Nor can we just take the highest $\ell$, for a fit flatters
# the data that it saw.
#
# We can say by how much. Write $m$ for a model's number of parameters, since the shape has
# taken lesson 1b's letter $k$. Suppose that the model is right. By Wilks's theorem, twice
# the gap between $\ell(\hat\theta)$ and $\ell$ at the true $\theta$ averages $m$. So on its
# own data, the fit beats the truth by $m/2$. A fresh sample has, on average, the same hill
# with its top at the truth. The two points are as far apart as before, so now the fit loses
# by $m/2$. The flattery is $m$ in all, and $\ell(\hat\theta) - m$ is a fair forecast of the
# log-likelihood of new data. Multiplied by $-2$, that is *Akaike's information criterion*:
#
# $$
# \begin{aligned}
# \text{AIC} &= 2m - 2\ell(\hat\theta) \\
# \text{BIC} &= m \log n - 2\ell(\hat\theta)
# \end{aligned}
# $$
#
# Lower is better. The *Bayesian information criterion*, BIC, has another aim: to pick out
# the true model, if that is on the list. Its charge grows with $n$, so a useless
# parameter is ever less likely to get in. (Lesson 11c derives it.) For either, only
# differences matter, and one below 2 or so means little.
#
# **By hand.** The exponential has $\ell = -294.73$, so its AIC is $2 + 589.46 = 591.46$.
# The Weibull has $\ell = -294.40$, so its AIC is $4 + 588.80 = 592.80$. It gained 0.33
# with a parameter that costs 1. (The table calls the number of parameters `k`.)

# %%
ranking = mle.compare(exponential, weibull, Gamma().fit(days), LogNormal().fit(days))
print(ranking)
assert ranking.best is exponential and ranking.bic.argmin() == 0
assert np.allclose([profile(1, x), profile(shape, x)], [-294.73, -294.40], atol=0.005)
assert np.isclose(weibull.result_.aic, 2 * 2 - 2 * profile(shape, x))
assert np.isclose(weibull.result_.bic, 2 * np.log(n) - 2 * profile(shape, x))

# %% [markdown]
# ## Look at the fit
#
# The exponential wins on both. But the best of a list can still be bad, so look. A
# distribution's $q$ *quantile* is the value with the share $q$ below it, and the $i$-th
# shortest of $n$ strikes should be near the $(i - \tfrac12)/n$ quantile. A *Q-Q plot*
# sets each sorted value against that quantile of the model, so a good fit follows the
# diagonal. Both models do, and it is hard to tell them apart.

# %%
_, (top, bottom) = plt.subplots(2, figsize=(6.4, 7), layout="constrained")
mle.plot.density([exponential, weibull], days, ax=top)
mle.plot.qq([exponential, weibull], days, ax=bottom)
course.show("08_fits")

# %% [markdown]
# As far as 62 strikes can show, an old strike is as likely to end tomorrow as a new one.
# We were lucky to see every one of them end. Lesson 8b asks what to do when we cannot
# wait that long.
#
# ## Read next
#
# `scratchmle/inference/hypotheses.py` has the three tests, and
# `scratchmle/inference/profile.py` has the interval.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **One null, two answers.** $k = 1$ is the same claim as $\log k = 0$. The standard
#    error of $\log \hat k$ is that of $\hat k$, divided by $\hat k$. Compute Wald's
#    statistic on that scale, as `wald_log`. Why can the likelihood ratio not change like
#    this?
#
#        on_logs = mle.wald_test(weibull, null=lambda p: np.log(p["shape"]))
#        assert not np.isclose(wald_log, wald, 1e-3), "That is the statistic for k itself."
#        assert np.isclose(wald_log, on_logs.statistic), "Square log k̂ / (se / k̂)."
#
# 2. **Could we have told?** Draw 1,000 samples of 62 from
#    `Weibull(shape=0.85, scale=40)`, with its `sample(62, seed=i)` for `i` from 0 to 999.
#    In what share, `power`, does the likelihood-ratio test reject $k = 1$ at the 5% level?
#
#        assert power < 0.43, "Too many. Count the statistics above 3.84, not 1.92."
#        assert power > 0.28, "Too few. Is your statistic twice the drop in ℓ?"
#        assert abs(power - 0.357) < 0.01, "Use the likelihood ratio, and the given seeds."
#
# 3. **AIC as a test.** Suppose that strikes really are exponential. In what share of
#    large samples, `fooled`, will AIC prefer the Weibull? Find the likelihood-ratio
#    statistic at which the two AICs tie, and use `chi2_tail`. Do the same for BIC at
#    $n = 62$, as `fooled_bic`.
#
#        assert round(fooled, 3) == 0.157, "They tie where 2 × (the gain in ℓ) is 2."
#        assert round(fooled_bic, 3) == 0.042, "BIC charges log n for the one parameter."
