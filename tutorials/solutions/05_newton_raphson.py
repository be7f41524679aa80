# %% [markdown]
# # Solutions to 5. Newton-Raphson

# %%
import course
import numpy as np

import scratchmle as mle

tumours = course.load("breast_cancer")
raw_radius, y = tumours[["mean_radius"]], tumours["malignant"].to_numpy()
radius = ((raw_radius - raw_radius.mean()) / raw_radius.std()).to_numpy()
model = mle.LogisticRegression().fit(radius, y)


def derivatives(beta, X):
    p = 1 / (1 + np.exp(-X @ beta))
    return X.T @ (y - p), -(X.T * (p * (1 - p))) @ X  # g, H


# %% [markdown]
# ## 1. Standard errors for free
#
# The inverse of $-H$ estimates the covariance matrix. A sharp peak has a large $-H$, and so
# small standard errors.

# %%
_, H = derivatives(model.result_.params, np.column_stack([np.ones(len(y)), radius]))
se = np.sqrt(np.linalg.inv(-H).diagonal())

wanted = model.result_.se
assert not np.allclose(se, wanted**2), "Those are variances: take square roots."
assert np.allclose(se, wanted), "Invert all of −H at the top, then take its diagonal."
print("1. Standard errors:", se.round(4))

# %% [markdown]
# ## 2. Units do not matter
#
# New units replace $X$ by $XA$, for some invertible matrix $A$. Then $g$ becomes $A^\top g$
# and $H$ becomes $A^\top HA$, so the step $s$ becomes $A^{-1}s$. The change in the linear
# predictors is $XAA^{-1}s = Xs$, just as before.

# %%
X_raw = np.column_stack([np.ones(len(y)), raw_radius])
path = [np.zeros(2)]
for _ in range(7):
    g, H = derivatives(path[-1], X_raw)
    path.append(path[-1] - np.linalg.solve(H, g))
beta_raw = path[-1]
heights = [np.sum(y * (X_raw @ b) - np.logaddexp(0, X_raw @ b)) for b in path]

raw_slope = model.coef_[0, 0] / tumours["mean_radius"].std()
assert np.isclose(beta_raw[1], raw_slope), "Use the raw radius in both g and H."
assert np.allclose(heights, model.result_.trace.loglik), "Take whole steps from 0."
print("2. In either unit, the heights are", np.round(heights, 2))

# %% [markdown]
# ## 3. Which starts are safe?
#
# Those around the top, and those near zero, where every $p$ is near 1/2. There the
# curvature is as great as it can be, so a step errs on the short side.


# %%
def converges(start):
    climber = mle.LogisticRegression(start=start, line_search=False, max_iter=20)
    try:
        climber.fit(radius, y)
    except mle.ConvergenceError:
        return False
    return True


assert converges([0, 7]), "This start does arrive: allow 20 steps."
assert not converges([0, 8]), "This one runs away: turn the line search off."
assert not converges([3, 0]), "A bad intercept runs away too: use the whole start."

starts = np.array([(a, b) for a in np.linspace(-5, 4, 19) for b in range(-4, 11)])
is_safe = np.array([converges(start) for start in starts])
print(f"3. Whole steps reach the top from {is_safe.sum()} of {len(starts)} starts.")

ax = mle.plot.axes()
ax.plot(*starts[is_safe].T, "o", label="converges")
ax.plot(*starts[~is_safe].T, "x", markersize=4, label="runs away")
ax.plot(*model.result_.params, "k*", markersize=14, label="maximum")
ax.set(xlabel="starting intercept", ylabel="starting slope")
ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False)
course.show("05_solution_starts")

# %% [markdown]
# ## 4. The wrong way
#
# Here $f'(2) = -4/5$ and $f''(2) = 6/25$, so the step is $+10/3$. The parabola opens
# upward, and we jump to its bottom. Halving cannot help, as the direction is downhill. One
# cure is to divide by $-|f''|$ in place of $f''$, which turns the step round.

# %%
b = 2
slope, curvature = -2 * b / (1 + b**2), 2 * (b**2 - 1) / (1 + b**2) ** 2
landing = b - slope / curvature

assert landing > 2, "f″(2) is positive, so −f′/f″ leads away from the top."
assert np.isclose(landing, 16 / 3), "f′ = −2b/(1 + b²): use the quotient rule on it."
print(f"4. From {b}, the step lands at {landing:.2f}, further from the top.")
