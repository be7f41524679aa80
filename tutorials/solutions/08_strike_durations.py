# %% [markdown]
# # Solutions to 8. Strike durations: three tests of a hypothesis

# %%
import course
import numpy as np
from scipy.stats import chi2

import scratchmle as mle
from scratchmle.distributions import Weibull

weibull = Weibull().fit(course.load("strikes")["duration"])

# %% [markdown]
# ## 1. One null, two answers
#
# Wald's test measures along the horizontal axis, and a change of scale stretches that
# axis unevenly. The likelihood ratio compares two heights, which no relabelling of the
# axis can move.

# %%
shape, se = weibull.shape_, weibull.result_.se[0]
wald = ((shape - 1) / se) ** 2
wald_log = (np.log(shape) / (se / shape)) ** 2
on_logs = mle.wald_test(weibull, null=lambda p: np.log(p["shape"]))
assert not np.isclose(wald_log, wald, 1e-3), "That is the statistic for k itself."
assert np.isclose(wald_log, on_logs.statistic), "Square log k̂ / (se / k̂)."
print(f"1. Wald gives {wald:.3f} for k, but {wald_log:.3f} for log k.")

# %% [markdown]
# ## 2. Could we have told?
#
# Usually not. With so few strikes the test misses this falling hazard more often than it
# finds it, which is why "not rejected" must never be read as "true".

# %%
truth, statistics = Weibull(shape=0.85, scale=40), np.empty(1000)
for seed in range(1000):
    sample = truth.sample(62, seed=seed)
    at_null = -62 * np.log(sample.mean()) - 62  # ℓₚ(1)
    statistics[seed] = 2 * (Weibull().fit(sample).result_.loglik - at_null)
power = np.mean(statistics > 3.84)
assert power < 0.43, "Too many. Count the statistics above 3.84, not 1.92."
assert power > 0.28, "Too few. Is your statistic twice the drop in ℓ?"
assert abs(power - 0.357) < 0.01, "Use the likelihood ratio, and the given seeds."
print(f"2. The test rejects in {power:.0%} of the samples.")

ax = mle.plot.axes()
groups = [statistics[statistics <= 3.84], statistics[statistics > 3.84]]
edges = np.arange(0, statistics.max() + 0.96, 0.96)
ax.hist(groups, edges, stacked=True, label=["missed", "rejected"])
ax.set(xlabel="likelihood-ratio statistic, when k = 0.85", ylabel="samples")
ax.legend(frameon=False)
course.show("08_solution_power")

# %% [markdown]
# ## 3. AIC as a test
#
# The Weibull has one more parameter, so its AIC is the lower when
# $2(\ell_\text{Weibull} - \ell_\text{exponential}) > 2$. That is a likelihood-ratio test
# with 2 in the place of 3.84, and it takes the needless parameter about one time in six,
# however large the sample. BIC's threshold is $\log n$, so its share falls to zero as $n$
# grows.

# %%
fooled, fooled_bic = chi2.sf(2, df=1), chi2.sf(np.log(62), df=1)
assert round(fooled, 3) == 0.157, "They tie where 2 × (the gain in ℓ) is 2."
assert round(fooled_bic, 3) == 0.042, "BIC charges log n for the one parameter."
print(f"3. AIC is fooled in {fooled:.1%} of samples, and BIC in {fooled_bic:.1%}.")
