# %% [markdown]
# # Solutions to 7c. Ordinal regression

# %%
import course
import numpy as np
import pandas as pd
from scipy.special import expit

import scratchmle as mle

tenants = course.load("housing")
level, households = tenants["satisfaction"].to_numpy(), tenants["households"].to_numpy()
dummies = pd.get_dummies(tenants["influence"], dtype=float)[["medium", "high"]]
model = mle.OrdinalRegression().fit(dummies, level, sample_weight=households)
theta = model.result_.params

# %% [markdown]
# ## 1. From the parameters to a chance
#
# High influence has $\eta = 1.25$. Medium satisfaction is the area between the cuts,
# $F(0.95 - 1.25) - F(-0.20 - 1.25)$, which is about 0.24.

# %%
middle = expit(theta[3] - theta[1]) - expit(theta[2] - theta[1])
high_influence = pd.DataFrame({"medium": [0], "high": [1]})
assert np.isclose(middle, model.predict_proba(high_influence)[0, 1])
assert np.allclose([*theta[1:], middle], [1.25, -0.20, 0.95, 0.24], atol=0.005)
print(f"1. The chance is {middle:.3f}.")

# %% [markdown]
# ## 2. Upside down
#
# The hidden number is now discontent, $-\eta - \varepsilon$. The noise is symmetric, so
# $-\varepsilon$ has the same distribution as $\varepsilon$. The slopes and cuts therefore
# change sign, and the cuts also change places. It is the same model, with the same $\ell$.

# %%
flipped = -theta[[0, 1, 3, 2]]
upside_down = mle.OrdinalRegression().fit(dummies, 4 - level, households)
assert np.allclose(flipped, upside_down.result_.params)
assert np.isclose(upside_down.result_.loglik, model.result_.loglik)
print(f"2. {theta.round(2)} becomes {flipped.round(2)}.")

# %% [markdown]
# ## 3. A divisive change
#
# The bar sends as many households up as down, so by symmetry its slope is 0. The model then
# gives both groups the pooled chances, 0.3, 0.4 and 0.3. The slope says that the bar does
# nothing, when it has doubled both ends of the scale. The deviance sees it: 34.52, where 4
# free shares less 3 parameters would have us expect about 1.

# %%
counts = np.array([[20, 60, 20], [40, 20, 40]])
bar, answer = np.repeat([0, 1], 3)[:, None], np.tile([1, 2, 3], 2)
town = mle.OrdinalRegression().fit(bar, answer, sample_weight=counts.ravel())
fitted = town.predict_proba([[0], [1]])
D_bar = 2 * np.sum(counts * np.log(counts / 100 / fitted))
assert abs(town.result_.params[0]) < 1e-8 and np.allclose(fitted, [0.3, 0.4, 0.3])
assert abs(D_bar - 34.52) < 0.01
print(f"3. The slope is 0, and D = {D_bar:.2f} on 1 df.")

ax, levels = mle.plot.axes(), ["low", "medium", "high"]
ax.plot(levels, counts[0] / 100, "o-", label="no bar")
ax.plot(levels, counts[1] / 100, "s-", label="bar")
ax.plot(levels, fitted[0], "k--", label="fitted, for both")
ax.set(xlabel="satisfaction", ylabel="share of households", ylim=(0, 0.7))
ax.legend(frameon=False)
course.show("07c_solution_divisive")
