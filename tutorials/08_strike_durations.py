# %% [markdown]
# # 8. Strike durations: exponential or Weibull?
#
# **Does a strike become harder to end, the longer it has run?**
#
# The *hazard* h(x) is the rate at which strikes end, among those that have lasted x
# days. The exponential of lesson 2 says that it is constant. The Weibull lets it change:
#
#     h(x) = (k/s)(x/s)ᵏ⁻¹        S(x) = P(it outlasts x) = exp(−(x/s)ᵏ)
#
# With shape k < 1 the hazard falls, as if both sides dig in. With k > 1 it rises, as if
# they tire. And k = 1 is the exponential. We have 62 strikes in US manufacturing.

# %%
import math
from functools import partial

import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle
from scratchmle.distributions import Exponential, Gamma, LogNormal, Weibull

days = course.load("strikes")["duration"]
x, n = days.to_numpy(), len(days)
assert n == 62

# %% [markdown]
# ## The likelihood
#
# To end on day x, a strike must last until then and then stop: the density is h(x)S(x).
#
#     ℓ(k, s) = Σ log(k/s) + (k − 1) log(x/s) − (x/s)ᵏ
#
# Our question is about k, and the scale s is a nuisance. For a given k, ∂ℓ/∂s = 0 gives
# sᵏ = mean(xᵏ). Putting that best s back leaves a curve in k, the *profile likelihood*.


# %%
def profile(k):
    s = np.mean(x**k) ** (1 / k)  # the best scale for this shape
    return np.sum(np.log(k / s) + (k - 1) * np.log(x / s) - (x / s) ** k)


def slope(k, h=1e-4):
    return (profile(k + h) - profile(k - h)) / (2 * h)


def information(k, h=1e-4):
    return -(slope(k + h) - slope(k - h)) / (2 * h)  # −ℓ″


shape = 1.0
for _ in range(5):
    shape += slope(shape) / information(shape)  # Newton-Raphson, from lesson 5

weibull, exponential = Weibull().fit(days), Exponential().fit(days)
assert np.isclose(shape, weibull.shape_) and shape < 1
print(weibull.summary())

# %% [markdown]
# ## Three tests
#
# The estimate is below 1, but it would never be exactly 1, even if the *null hypothesis*
# k = 1 were true. Is the null too far from the top of the hill to believe? There are
# three ways to measure that, with I = −ℓ″:
#
#     Wald               how far away it is       (k̂ − 1)²·I(k̂)
#     likelihood ratio   how much lower it is     2(ℓ(k̂) − ℓ(1))
#     score              how steep it is there    ℓ′(1)²/I(1)
#
# If the hill is a parabola, ℓ(k) = ℓ(k̂) − ½I(k − k̂)², all three are the same number. By
# lesson 2, (k̂ − 1)√I is about standard normal under the null, so that number is a squared
# normal: a χ² with one degree of freedom. It exceeds 3.84 in only 5% of samples. Half of
# that is the drop of 1.92 that marks the ends of a 95% likelihood interval.

# %%
assert np.isclose(math.erfc(np.sqrt(3.84 / 2)), 0.05, atol=1e-4)
print()
for test, statistic in [
    (mle.wald_test, (shape - 1) ** 2 * information(shape)),
    (mle.lr_test, 2 * (profile(shape) - profile(1))),
    (partial(mle.score_test, cov="hessian"), slope(1) ** 2 / information(1)),
]:
    pvalue = math.erfc(np.sqrt(statistic / 2))  # P(χ² > statistic)
    theirs = test(weibull, days, null={"shape": 1})
    assert np.allclose([statistic, pvalue], [theirs.statistic, theirs.pvalue], 1e-4)
    assert round(pvalue, 1) == 0.4
    print(theirs)

mle.plot.three_tests(weibull, days, null={"shape": 1})
course.show("08_three_tests")

# %% [markdown]
# With a constant hazard, about four samples in ten would stray this far. So there is no
# evidence that the hazard changes. That is not proof that it is constant: the interval
# for the shape, in the table above, has room for a fall and for a rise.
#
# The picture's score statistic is a little larger than ours. Unless you pass
# `cov="hessian"`, `score_test` divides by the *expected* information: the average of −ℓ″
# over all the samples that the null could give. Unlike −ℓ″, that is never negative.
#
# Why keep three tests? Wald's needs only the larger fit, and the score test only the
# smaller. The likelihood ratio needs both, but does not depend on how the parameter is
# written (exercise 1), and is usually the one to trust when they differ.
#
# ## AIC and BIC
#
# The tests need one model to be a special case of the other. To rank any models of the
# same data, charge each for its m parameters, since a fit flatters the data that it saw:
#
#     AIC = 2m − 2ℓ        BIC = m log n − 2ℓ        lower is better
#
# AIC aims at the model that will predict new data best. BIC charges more, and aims at
# the true model, if that is on the list. A gap of less than 2 or so means little. (The
# table calls the number of parameters k.)

# %%
ranking = mle.compare(exponential, weibull, Gamma().fit(days), LogNormal().fit(days))
print(f"\n{ranking}")
assert ranking.best is exponential and ranking.bic.argmin() == 0
assert np.isclose(weibull.result_.aic, 2 * 2 - 2 * profile(shape))
assert np.isclose(weibull.result_.bic, 2 * np.log(n) - 2 * profile(shape))

# %% [markdown]
# The exponential wins on both. But the best of a list can still be bad, so look. A Q-Q
# plot sets each sorted value against where the model would put it, so a good fit
# follows the line. Both models do, and it is hard to tell them apart.

# %%
_, (left, right) = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
mle.plot.density([exponential, weibull], days, ax=left)
mle.plot.qq([exponential, weibull], days, ax=right)
course.show("08_fits")

# %% [markdown]
# ## Censoring
#
# Suppose that we had stopped watching each strike after 60 days. Of the longer ones we
# would know only that they outlasted that: they are *censored*. The likelihood is the
# probability of what we saw, so such a strike contributes S(x) and no hazard. With
# event = 1 for a strike that ended and 0 for one that did not,
#
#     ℓ = Σ event·log h(x) + log S(x)
#
# For the exponential, that is Σ event·log λ − λx. So λ̂ = (endings)/(days watched).

# %%
watched, ended = days.clip(upper=60), days <= 60
rate = ended.sum() / watched.sum()
censored = Exponential().fit(watched, event=ended)
assert np.isclose(rate, censored.rate_)

means = {
    "all strikes, watched to the end": days.mean(),
    "censored, by the likelihood": 1 / rate,
    "pretending that they ended on day 60": watched.mean(),
    "dropping the unfinished": watched[ended].mean(),
}
print(f"\n{(~ended).sum()} strikes are censored. The mean length, in days:")
for method, mean in means.items():
    print(f"  {mean:5.1f}  {method}")
full, right_way, pretending, dropping = means.values()
assert dropping < pretending < right_way and abs(right_way / full - 1) < 0.1
assert censored.result_.se[0] > exponential.result_.se[0]

# %% [markdown]
# Both shortcuts make strikes look shorter than they are. The likelihood lands near the
# answer from the full data, and pays for what it did not see with a larger error.
#
# ## Read next
#
# `scratchmle/inference/hypotheses.py` has the tests, and
# `scratchmle/likelihood/censoring.py` has the censored likelihood.
#
# ## Exercises
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **One null, two answers.** k = 1 is the same claim as log k = 0. The standard error
#    of log k̂ is se(k̂)/k̂. Compute Wald's statistic on that scale, as `wald_log`. Why can
#    the likelihood ratio not change like this?
#
#        on_logs = mle.wald_test(weibull, null=lambda p: np.log(p["shape"]))
#        assert np.isclose(wald_log, on_logs.statistic)
#
# 2. **Could we have told?** Draw 400 samples of 62 from `Weibull(shape=0.85, scale=40)`.
#    In what share, `power`, does the likelihood-ratio test reject k = 1 at 5%?
#
#        assert 0.25 < power < 0.45
#
# 3. **A hazard that does change.** In `course.load("lung")`, `time` is a patient's
#    survival, censored where `event` is 0. Fit a Weibull as `patients`, test k = 1 as
#    `test`, and draw the Q-Q plot. Does the risk of death rise or fall?
#
#        assert round(patients.shape_, 2) == 1.32 and test.pvalue < 0.001
