# %% [markdown]
# # Solutions to 4. Logistic regression by gradient ascent

# %%
import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle

tumours = course.load("breast_cancer")
measured, y = tumours[["mean_radius", "mean_texture"]], tumours["malignant"].to_numpy()
Z = (measured - measured.mean()) / measured.std()
X = np.column_stack([np.ones(len(Z)), Z])


def loglik(beta, X, y):
    return np.sum(y * (X @ beta) - np.logaddexp(0, X @ beta))


def score(beta, X, y):
    return X.T @ (y - np.exp(-np.logaddexp(0, -X @ beta)))


# %% [markdown]
# ## 1. Check the calculus
#
# Each row of $h$ times the identity matrix moves one coefficient. Use this check whenever
# you derive a gradient.

# %%
point, h = np.array([0.5, 1.0, -1.0]), 1e-5
rises = [loglik(point + e, X, y) - loglik(point - e, X, y) for e in h * np.eye(3)]
numeric = np.array(rises) / (2 * h)

exact = score(point, X, y)
assert not np.allclose(numeric, 2 * exact), "The two points are 2h apart."
assert np.allclose(numeric, exact), "Move one coefficient at a time: up minus down."
print("1. By differences:", numeric.round(4), "By calculus:", exact.round(4))

# %% [markdown]
# ## 2. Why we standardised
#
# The raw radius is never near zero, so a rise in its slope is almost undone by a fall in
# the intercept. The hill is a long, thin ridge. A rate small enough not to bounce from side
# to side makes next to no progress along it. Centring and scaling make it rounder.

# %%
X_raw, reached = np.column_stack([np.ones(len(y)), measured]), []
top = mle.LogisticRegression().fit(measured, y).result_.loglik
print(f"2. The top is at {top:.1f}.")
for rate in [0.01, 0.001, 0.0001, 0.00001]:
    beta = np.zeros(3)
    for _ in range(300):
        beta = beta + rate * score(beta, X_raw, y)
    reached.append(loglik(beta, X_raw, y))
    print(f"   Rate {rate:g} reaches {reached[-1]:.1f}.")

slow = mle.LogisticRegression(solver="gradient", learning_rate=1e-5, n_steps=300)
wanted = slow.fit(measured, y).result_.loglik
assert reached[3] > -569 * np.log(2), "Below the start: add the step to go uphill."
assert np.isclose(reached[3], wanted), "Use ones and the raw columns, for 300 steps."
assert reached[0] < reached[3], "Use each rate: the largest should overshoot."
assert max(reached) < top - 100

_, panels = plt.subplots(2, figsize=(6.4, 7), layout="constrained")
for title, table, ax in zip(
    ["raw", "standardised"], [measured, Z], panels, strict=True
):
    radius = table[["mean_radius"]]
    fitted = mle.LogisticRegression().fit(radius, y)
    mle.plot.likelihood(fitted, radius, y, ax=ax).set_title(title)
course.show("04_solution_ridge")

# %% [markdown]
# ## 3. Add a prior
#
# The derivative of $-\alpha\beta_j^2/2$ is $-\alpha\beta_j$: a spring that pulls each slope
# toward zero.

# %%
alpha, is_slope = 10, np.array([0, 1, 1])
beta_map = np.zeros(3)
for _ in range(300):
    beta_map = beta_map + 0.01 * (score(beta_map, X, y) - alpha * is_slope * beta_map)

wanted = mle.LogisticRegression(alpha=10).fit(Z, y).result_.params
assert abs(score(beta_map, X, y)[0]) < 0.01, "Climb on, with no prior on β₀."
assert np.allclose(beta_map, wanted), "The prior adds −αβⱼ to a slope's score."
print("3. The MAP estimate is", beta_map.round(4))
