# %% [markdown]
# # Solutions to 11b. Identification and regularity

# %%
import numpy as np
from scipy.stats import norm

rng = np.random.default_rng(0)

# %% [markdown]
# ## 1. Identified or not?
#
# A normal distribution is fixed by its mean and variance, so ask whether we can solve those
# for $a$ and $b$. In (2), $b$ is the variance and $a$ is the mean less $b$. In (4), $b$ is
# the difference between the two groups' means, and $a$ follows. For each of the others, the
# code gives two different pairs with the same density. In (5) the twins are far apart, so
# each is a rounded peak: an invertible information matrix does not prove that a model is
# identified.

# %%
y = np.linspace(-3, 15, 50)
twins = {
    1: (lambda a, b: norm.pdf(y, a + b), (1, 2), (2, 1)),
    3: (lambda a, b: norm.pdf(y, a + 5 * b), (1, 2), (6, 1)),
    5: (lambda a, b: norm.pdf(y, a, np.sqrt(b**2)), (1, 2), (1, -2)),
}
for density, one, other in twins.values():
    assert np.allclose(density(*one), density(*other))
identified = {1, 2, 3, 4, 5} - set(twins)
assert 2 in identified, "In (2), the variance gives b. What does the mean give?"
assert 4 in identified, "In (4), two points determine a line."
assert not {1, 3} & identified, "In (1) and (3), a can make up for a change in b."
assert 5 not in identified, "In (5), compare b with −b."
print("1. The identified models are", identified)

# %% [markdown]
# ## 2. Mend Neyman-Scott
#
# Each $d_i$ is normal with mean 0 and variance $2\sigma^2$. This model has one parameter,
# however many objects we weigh, so it is regular. The MLE of a variance about a known mean
# of 0 is the mean square, and by invariance $\hat\sigma^2$ is half of that.

# %%
readings = rng.uniform(0, 100, size=(100_000, 1)) + rng.normal(size=(100_000, 2))
variance = np.mean((readings - readings.mean(axis=1, keepdims=True)) ** 2)
mended = np.mean((readings[:, 0] - readings[:, 1]) ** 2) / 2
assert mended < 1.5, "That estimates the variance of d, which is 2σ²."
assert np.isclose(mended, 2 * variance), "Each d is normal, with a known mean of 0."
print(f"2. The MLE was {variance:.3f}, and from the differences it is {mended:.3f}.")

# %% [markdown]
# ## 3. Barely identified
#
# Only the birds that are seen twice tell $\lambda$ from $p$. There were 3.6 of them in a
# field, and now there are 0.3. So the estimate is about five times less precise. As $p$
# falls, the peak stretches back into the ridge. This is called *weak identification*: the
# parameters can be told apart, but only with a great deal of data.


# %%
def relative_spread(rate, p):
    a = rng.poisson(2 * rate * p * (1 - p), size=(2000, 200)).mean(axis=1)
    b = rng.poisson(rate * p**2, size=(2000, 200)).mean(axis=1)
    p_hat = 2 * b / (a + 2 * b)
    return np.std(b / p_hat**2) / rate


relative, before = relative_spread(120, 0.05), relative_spread(10, 0.6)
assert relative < 1, "Divide the standard deviation by the true λ."
assert 0.11 < relative < 0.15, "Give solve the means of 200 fields: once, twice."
assert before < 0.03 and round(relative / before) == 5
print(f"3. The relative standard error goes from {before:.3f} to {relative:.3f}.")
