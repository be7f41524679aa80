# %% [markdown]
# # Solutions to 11. When there is no maximum

# %%
import course
import numpy as np
import pandas as pd
from scipy.stats import chi2

import scratchmle as mle

# %% [markdown]
# ## 1. The prior decides
#
# The data says roughly where the step is: in the gap between the species. How steep it is
# comes from the prior alone, and as that fades the slope grows without limit.

# %%
irises = course.load("iris")
petal, is_setosa = irises[["petal_length"]], irises["species"] == "setosa"
grid = pd.DataFrame({"petal_length": np.linspace(1, 5, 400)})
ax, found = mle.plot.axes(), []
for alpha, dashes in [(1, "-"), (0.01, "--"), (0.0001, "-.")]:
    model = mle.LogisticRegression(alpha=alpha).fit(petal, is_setosa)
    found.append(model.result_.params[1])
    ax.plot(grid, model.predict_proba(grid)[:, 1], dashes, label=f"alpha = {alpha}")
assert max(found) < 0, "Setosa has the short petals. Are these its slopes?"
assert found[0] > found[1] > found[2], "A weaker prior allows a steeper slope."
assert abs(found[2] + 13.2) < 0.1, "Use petal_length alone, in centimetres."
print("1. The slopes are", np.round(found, 1))

ax.plot(petal, is_setosa, "k|", label="flowers")
ax.set(xlabel="petal length, cm", ylabel="chance of setosa", xlim=(0.9, 5))
ax.legend(frameon=False)
course.show("11_solution_priors")

# %% [markdown]
# ## 2. Firth by hand
#
# In each of the two groups the leverages add up to 1, so each group gains half a patient
# with each outcome. The empty cell is then no longer empty.

# %%
patients = course.load("endometrial")
(a, b), (c, d) = pd.crosstab(patients["nv"], patients["hg"]).to_numpy() + 0.5
by_hand = np.log((d / c) / (b / a))
table, y = patients[["nv", "pi", "eh"]], patients["hg"]
alone = mle.LogisticRegression(firth=True).fit(table[["nv"]], y).result_
assert 0 < by_hand < 10, "Put the odds for nv = 1 on top, and take the log."
assert np.isclose(by_hand, alone.params[1]), "Add ½ to all four cells."
print(f"2. log(({d}/{c})/({b}/{a})) = {by_hand:.4f}")

# %% [markdown]
# ## 3. One row holds up the roof
#
# Only this worker's prediction changes along the ridge, so the fit slides along it until
# that one wage is matched exactly. The worker is 4 years younger than the rule says. To
# raise the prediction by log 2, the slope of age must therefore fall by (log 2)/4. Columns
# that are nearly collinear raise no exception: the large standard errors are the only sign.

# %%
workers = course.load("cps1985")
years, log_wage = workers[["education", "experience", "age"]], np.log(workers["wage"])
off = years["age"] - years["education"] - years["experience"] - 6
assert list(off[off != 0]) == [-4]

full = mle.LinearRegression().fit(years, log_wage)
doubled = mle.LinearRegression().fit(years, log_wage + np.log(2) * (off != 0))
change = full.coef_[2] - doubled.coef_[2]
assert np.isclose(change, np.log(2) / 4), "Double one wage, and not its log."
fits = {"as surveyed": full, "one wage doubled": doubled}
print(mle.side_by_side(fits, digits=3, title="3. Log wages"))

# %% [markdown]
# ## 4. Half a table
#
# The p-value is half of the usual one. To find the critical value, go the other way: half
# of the tail of $\chi^2(1)$ must be 1%, so the whole tail is 2%.

# %%
pvalue, critical = chi2.sf(5, 1) / 2, chi2.isf(0.02, 1)
assert abs(pvalue - 0.0127) < 1e-4, "Half of the null's samples have LR = 0."
assert abs(critical - 5.41) < 0.01, "Leave 2% of χ²(1) above it, which halves to 1%."
print(f"4. The p-value is {pvalue:.4f}, and the critical value is {critical:.2f}.")
