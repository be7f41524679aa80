# %% [markdown]
# # Solutions to 9. When the model is wrong

# %%
import course
import numpy as np

import scratchmle as mle
from scratchmle.distributions import Poisson

students = course.load("biochemists")
table, y = students.drop(columns="art"), students["art"].to_numpy()
n, usual = len(y), mle.PoissonRegression().fit(table, y)
usual_se = usual.result_.se

# %% [markdown]
# ## 1. An old friend
#
# At $\hat\lambda = \bar y$, a row's curvature is $y_i/\bar y^2$ and its score is
# $(y_i - \bar y)/\bar y$. So
#
# $$
# \begin{aligned}
# J &= n/\bar y \\
# B &= \frac{1}{\bar y^2}\sum_{i=1}^n (y_i - \bar y)^2 \\
# \frac{B}{J^2} &= \frac{1}{n^2}\sum_{i=1}^n (y_i - \bar y)^2
# \end{aligned}
# $$
#
# That is the variance of the data over $n$. Its root is the familiar standard error of a
# mean, and no trace of Poisson is left in it.

# %%
by_hand = y.std() / np.sqrt(n)
assert not np.isclose(by_hand, np.sqrt(y.mean() / n)), "That is √(1/J), with no B."
expected = Poisson(cov="HC0").fit(y).result_.se[0]
assert np.isclose(by_hand, expected), "Take the root of B/J², with no n − 1."
print(
    f"1. The sandwich gives {by_hand:.4f}, and √(1/J) is {np.sqrt(y.mean() / n):.4f}."
)

# %% [markdown]
# ## 2. A bootstrap that believes the model
#
# It agrees with the usual standard errors, and so is just as wrong. Its simulated counts
# really are Poisson. Only drawing whole rows carries the real scatter into the
# replicates.

# %%
believer = mle.bootstrap(usual, table, y, kind="parametric", n_boot=300, progress=False)
assert np.allclose(believer.se, usual_se, rtol=0.15), "Did you resample whole rows?"
print("2. Its standard errors over the usual ones:", (believer.se / usual_se).round(2))

# %% [markdown]
# ## 3. Dollars or cents?
#
# In cents, $y$ and $\mu$ are 100 times as large. So $J$ grows by 100, and the usual
# standard errors shrink by 10, as though a change of unit had taught us something. But
# $B$ grows by $100^2$, which cancels in $J^{-1}BJ^{-1}$.

# %%
workers = course.load("cps1985")
education, wage = workers[["education"]], workers["wage"]
ratio, fits = {}, {}
for cov in ("hessian", "HC0"):
    dollars = mle.PoissonRegression(cov=cov).fit(education, wage)
    cents = mle.PoissonRegression(cov=cov).fit(education, 100 * wage)
    ratio[cov] = dollars.result_.se[1] / cents.result_.se[1]
    fits |= {f"{cov}, dollars": dollars, f"{cov}, cents": cents}
    print(f"3. With cov={cov!r}, the ratio is {ratio[cov]:.2f}.")
assert np.isclose(ratio["hessian"], 10), "Standard errors, dollars over cents."
assert np.isclose(ratio["HC0"], 1), "Pass cov='HC0' to both of these fits."

ax = mle.plot.axes()
for label, fitted in fits.items():
    low, high = fitted.result_.conf_int()[1]
    ax.plot([low, fitted.coef_[0], high], [label] * 3, "o-", markevery=[1], ms=4)
ax.set(xlabel="the slope of education, with a 95% interval", ylim=(3.5, -0.5))
ax.figure.set_figheight(2.8)
course.show("09_solution_units")

# %% [markdown]
# ## 4. A factor
#
# The derivative of $e^\beta$ is $e^\beta$, so the factor's standard error is the factor
# times the slope's standard error.

# %%
robust = mle.PoissonRegression(cov="HC0").fit(table, y)
KID5 = robust.result_.names.index("kid5")
factor = np.exp(robust.result_.params[KID5])
factor_se = factor * robust.result_.se[KID5]
expected = mle.delta_method(robust, lambda kid5: np.exp(kid5)).se
assert np.isclose(factor_se, expected), "Multiply the sandwich's by h′ = e^β."
print(f"4. The factor is {factor:.3f}, with the standard error {factor_se:.3f}.")
