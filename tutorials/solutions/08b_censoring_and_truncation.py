# %% [markdown]
# # Solutions to 8b. Censoring and truncation

# %%
import course
import numpy as np

import scratchmle as mle
from scratchmle.distributions import Exponential

# %% [markdown]
# ## 1. Fans
#
# There are three failures. The time at risk is $100 + 300 + 400 + 400$ hours for the new
# fans, and $800 - 500$ for the fifth: had it failed before 500 hours, nobody would have
# sold it to us. So the mean is $1500/3$.

# %%
fan_life = (100 + 300 + 400 + 400 + (800 - 500)) / 3  # T/D
assert not np.isclose(fan_life, 2000 / 3), "The fifth was watched for 300 hours."
assert not np.isclose(fan_life, 300), "Divide by the failures, not by the fans."
assert np.isclose(fan_life, 500), "Divide all the hours at risk by the failures."

hours, failed = [100, 300, 400, 400, 800], [1, 1, 0, 0, 1]
fans = Exponential().fit(hours, event=failed, entry=[0, 0, 0, 0, 500])
assert np.isclose(1 / fans.rate_, fan_life)
print(f"1. The mean lifetime is {fan_life:.0f} hours.")

# %% [markdown]
# ## 2. A year on
#
# About half of the women outlive the year, and a third of the men. Simply counting the
# records longer than 365 days would treat each woman who was censored sooner as dead.


# %%
def kaplan_meier(y, event):
    times, deaths = np.unique(y[event], return_counts=True)
    at_risk = np.array([np.sum(t <= y) for t in times])
    return times, np.cumprod(1 - deaths / at_risk)


lung, alive = course.load("lung"), {}
ax = mle.plot.axes()
for name, female, dashes in [("women", 1, "-"), ("men", 0, "--")]:
    group = lung[lung["female"] == female]
    times, survival = kaplan_meier(group["time"], group["event"] == 1)
    alive[name] = survival[times <= 365][-1]
    ax.step([0, *times], [1, *survival], dashes, where="post", label=name)
ax.axvline(365, color="grey", linestyle=":", label="one year")
ax.set(xlabel="days", ylabel="share still alive, S", ylim=(0, 1.02))
ax.legend(frameon=False)
course.show("08b_solution_by_sex")

women_alive = alive["women"]
assert women_alive > 0.5, "Find S for women alone, and keep the censored at risk."
assert women_alive < 0.55, "A woman lost before day 365 may not have outlived it."
assert round(women_alive, 3) == 0.526, "Take the last step at or before day 365."
assert abs(alive["men"] - 1 / 3) < 0.01
print(f"2. {women_alive:.1%} of the women, and {alive['men']:.1%} of the men.")

# %% [markdown]
# ## 3. Unseen authors
#
# A student is seen with the probability $1 - e^{-\lambda}$, so, leaving out the constant
# $\log y_i!$,
#
# $$
# \ell = \sum_{i=1}^n \big[ y_i \log\lambda - \lambda - \log(1 - e^{-\lambda}) \big]
# $$
#
# For each student seen, the model expects $e^{-\lambda}/(1 - e^{-\lambda})$ unseen. That
# makes 86, and the truth is 275. The correction for truncation is only as good as the
# model, and these counts have far more zeros than a Poisson's.

# %%
articles = course.load("biochemists")["art"].to_numpy()
y = articles[articles > 0]
rates = np.arange(1, 3, 0.001)
loglik = y.sum() * np.log(rates) - len(y) * (rates + np.log(1 - np.exp(-rates)))
author_rate = rates[loglik.argmax()]
assert author_rate < 2.4, "That ignores the truncation. Divide by P(y > 0)."
assert abs(author_rate - 2.135) < 0.01, "Each row with y > 0 has f(y)/(1 − e^−λ)."

missed = len(y) * np.exp(-author_rate) / (1 - np.exp(-author_rate))
assert round(missed) == 86 and np.sum(articles == 0) == 275
print(f"3. The rate is {author_rate:.3f}, by which the index missed {missed:.0f}.")
