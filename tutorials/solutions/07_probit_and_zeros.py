# %% [markdown]
# # Solutions to 7. Probit, and too many zeros

# %%
import course
import numpy as np
from scipy.special import expit
from scipy.stats import norm

import scratchmle as mle

students = course.load("biochemists")
table, articles = students.drop(columns="art"), students["art"]
inflated = mle.ZeroInflatedPoissonRegression().fit(table, articles)

# %% [markdown]
# ## 1. Far into the tail
#
# Both $\varphi$ and $\Phi$ are too small for a float, so their ratio is 0/0. Their logs are
# ordinary numbers. In the tail $\lambda \approx -m$: the more wrong a probit is about a
# row, the harder that row pulls, without limit. In logistic regression $|y - p|$ is never
# larger than 1.

# %%
assert norm.pdf(-40) == norm.cdf(-40) == 0
tail = np.exp(norm.logpdf(-40) - norm.logcdf(-40))
assert 40 < tail < 40.1
print(f"1. λ(−40) = {tail:.4f}")

m = np.linspace(-6, 4, 200)
ax = mle.plot.axes()
ax.plot(m, np.exp(norm.logpdf(m) - norm.logcdf(m)), label="probit")
ax.plot(m, expit(-m), "--", label="logistic")
ax.set(xlabel="margin (negative where the model is wrong)", ylabel="a row's pull")
ax.legend(frameon=False)
course.show("07_solution_pull")

# %% [markdown]
# ## 2. Who are the sure zeros?
#
# Mostly the students of mentors who publish little themselves. It is a real gain, but the
# negative binomial is still well ahead.

# %%
by_mentor = mle.ZeroInflatedPoissonRegression(inflate=["ment"]).fit(table, articles)
intercept, slope = by_mentor.result_.params[-2:]
share = expit(intercept + 10 * slope)
for ment in 0, 10, 25:
    print(
        f"2. For a mentor of {ment:2} articles, π = {expit(intercept + slope * ment):.1%}."
    )
assert abs(share - 0.121) < 0.002

spread = mle.NegativeBinomialRegression().fit(table, articles)
assert slope < 0 and by_mentor.result_.aic < inflated.result_.aic - 20
assert spread.result_.aic < by_mentor.result_.aic - 50

# %% [markdown]
# ## 3. Could we have told?
#
# Yes. On counts that are simulated with sure zeros, zero inflation wins.

# %%
simulated = inflated.sample(table, seed=0)
two_kinds = mle.ZeroInflatedPoissonRegression().fit(table, simulated)
every_kind = mle.NegativeBinomialRegression().fit(table, simulated)
gap = every_kind.result_.aic - two_kinds.result_.aic
print(f"3. On simulated counts, zero inflation has the lower AIC, by {gap:.1f}.")
assert 0 < gap < 100
