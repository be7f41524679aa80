# %% [markdown]
# # Solutions to 12b. Markov chains, by counting

# %%
import re

import course
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

austen = course.load("austen")
sequences = [
    np.array([int(letter in "aeiou") for letter in re.findall("[a-z]", text)])
    for text in austen.loc[austen["novel"] == "Emma", "text"].str.lower()
]


def shares(N):
    return N / N.sum(axis=-1, keepdims=True)


# %% [markdown]
# ## 1. Three states, by hand
#
# Five steps leave a sunny day: three to sun, and two to cloud. Six days were sunny, but the
# last has no tomorrow. Three steps leave a cloudy day, one to each state. Two leave a wet
# day: one to sun, and one to rain.

# %%
weather = np.array([[3 / 5, 2 / 5, 0], [1 / 3, 1 / 3, 1 / 3], [1 / 2, 0, 1 / 2]])
assert np.allclose(weather.sum(axis=1), 1), "Divide by the steps that leave a state."
assert weather[0, 2] == 0, "Rows are today and columns tomorrow. Do not smooth."
assert np.allclose(weather @ [0, 1, 2], [2 / 5, 1, 1]), "Recount the 10 steps."
assert np.allclose(np.diag(weather), [3 / 5, 1 / 3, 1 / 2]), "Staying is a step too."

days, counts = [0, 0, 0, 1, 2, 2, 0, 0, 1, 1, 0], np.zeros((3, 3))
np.add.at(counts, (days[:-1], days[1:]), 1)
assert np.allclose(weather, shares(counts))
print(f"1. The transition matrix is\n{weather.round(2)}")

# %% [markdown]
# ## 2. How long is a run?
#
# A run of length $r$ stays $r - 1$ times and then leaves, which has the probability
# $p_{00}^{r-1}\, p_{01}$. For its mean, note that a run is one letter and then, with the
# probability $p_{00}$, what amounts to a fresh run. So the mean $R$ obeys
# $R = 1 + p_{00} R$, and $R = 1/p_{01}$.
#
# The text has about that mean, but not that shape. It has more runs of two than the chain
# allows, and fewer long ones, which nobody could pronounce.

# %%
N = np.zeros((2, 2))
for states in sequences:
    np.add.at(N, (states[:-1], states[1:]), 1)
P = shares(N)
run = 1 / P[0, 1]
assert run > 1, "The run includes its first letter."
assert np.isclose(run, 1 + P[0, 0] * run), "It goes on with the chance p₀₀."

digits = " ".join("".join(map(str, states)) for states in sequences)
lengths = np.array([len(each) for each in re.findall("0+", digits)])
print(f"2. The chain expects {run:.2f} letters, and the text has {lengths.mean():.2f}.")

r = np.arange(1, 9)
seen, expected = np.mean(lengths[:, None] == r, axis=0), P[0, 0] ** (r - 1) * P[0, 1]
assert seen[1] > expected[1] and (seen[5:] < expected[5:]).all()
_, ax = plt.subplots(figsize=(6, 3.4), layout="constrained")
ax.bar(r, seen, color="#D55E00", alpha=0.5, label="in Emma")
ax.plot(r, expected, "o-", color="#0072B2", label="by the chain")
ax.set(xlabel="consonants in a run", ylabel="share of runs")
ax.legend(frameon=False)
course.show("12b_solution_runs")

# %% [markdown]
# ## 3. Test for a longer memory
#
# Order 2 has four contexts and order 1 has two, each with one free probability, so there are
# $4 - 2 = 2$ degrees of freedom. Two likelihoods can be compared only on the same data. So
# order 1 is fitted to the triples too, by adding up over their oldest letter.

# %%
triples = np.zeros((2, 2, 2))
for states in sequences:
    np.add.at(triples, (states[:-2], states[1:-1], states[2:]), 1)
pairs = triples.sum(axis=0)
gain = np.sum(triples * np.log(shares(triples))) - np.sum(pairs * np.log(shares(pairs)))
statistic, df = 2 * gain, 4 - 2
assert df == 2, (
    "Each context has one free probability. Subtract the two counts of them."
)
print(
    f"3. The statistic is {statistic:.1f}; 5% asks for {stats.chi2.ppf(0.95, df):.2f}."
)
assert abs(statistic - 3148) < 1, "Double the gain in ℓ, on the same steps for both."
