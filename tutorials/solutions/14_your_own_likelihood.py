# %% [markdown]
# # Solutions to 14. Write your own likelihood

# %%
import course
import numpy as np
import pandas as pd
from scipy import stats

import scratchmle as mle

returns = course.load("stock_returns")["dax"].to_numpy()
yesterday, today = returns[:-1], returns[1:]
start = {"mu": 0.0, "omega": 1.0, "alpha": 0.1}
bounds = {"omega": (0, None), "alpha": (0, None)}


def arch(x, y, mu, omega, alpha):
    return mle.distributions.Normal(mu, np.sqrt(omega + alpha * x**2)).logpdf(y)


def arch_t(x, y, mu, omega, alpha, df):
    scale = np.sqrt(omega + alpha * x**2)
    return mle.distributions.StudentT(df=df, loc=mu, scale=scale).logpdf(y)


def fit_t(x):
    model = mle.CustomModel(
        arch_t, start | {"df": 5}, bounds=bounds | {"df": (0, None)}
    )
    return model.fit(x, today)


heavy = fit_t(yesterday)

# %% [markdown]
# ## 1. Do the calculus after all
#
# Differentiate $\ell_i$ in $\mu$, and in $v$:
#
# $$
# \begin{aligned}
# \frac{\partial\ell_i}{\partial\mu} &= \frac{y - \mu}{v} \\
# \frac{\partial\ell_i}{\partial v} &= -\frac{1}{2v} + \frac{(y - \mu)^2}{2v^2}
# \end{aligned}
# $$
#
# The other two parameters act only through $v$, with $\partial v/\partial\omega = 1$ and
# $\partial v/\partial\alpha = x^2$. The chain rule does the rest.


# %%
def arch_score(x, y, mu, omega, alpha):
    v = omega + alpha * x**2
    by_v = ((y - mu) ** 2 / v - 1) / (2 * v)  # ∂ℓᵢ/∂v
    return np.column_stack([(y - mu) / v, by_v, by_v * x**2])


def spoiled_score(x, y, mu, omega, alpha):
    return arch_score(x, y, mu, omega, alpha) * [1, 1, -1]


exact = mle.CustomModel(arch, start, bounds=bounds, score=arch_score)
spoiled = mle.CustomModel(arch, start, bounds=bounds, score=spoiled_score)
assert mle.check_derivatives(exact, yesterday, today).ok
check = mle.check_derivatives(spoiled, yesterday, today)
assert not check.ok
print(f"1. {check}")

# %% [markdown]
# ## 2. Is bad news worse?
#
# The estimates lean that way, but the test does not reject at the 5% level. The smaller
# model is the larger with `fall` equal to `rise`: one restriction, so one degree of
# freedom. Their difference is free to fall on either side of 0, so the p-value is not
# halved.


# %%
def two_sided(x, y, mu, omega, fall, rise, df):
    return arch_t(x, y, mu, omega, np.where(x < 0, fall, rise), df)


uneven = mle.CustomModel(
    two_sided,
    {"mu": 0.0, "omega": 1.0, "fall": 0.1, "rise": 0.1, "df": 5.0},
    bounds=dict.fromkeys(["omega", "fall", "rise", "df"], (0, None)),
).fit(yesterday, today)
assert uneven.params_["fall"] > uneven.params_["rise"]
print(
    "2. α is {fall:.3f} after a fall, {rise:.3f} after a rise.".format(**uneven.params_)
)
test = mle.lr_test(heavy, uneven)
p = test.pvalue
assert np.isclose(p, stats.chi2.sf(test.statistic, 1)) and p > 0.05
print(f"   {test}")

# %% [markdown]
# ## 3. A longer memory
#
# The window ends on yesterday. With today inside it, the model would be shown the very
# return that it has to predict, and its likelihood would mean nothing. Calm and stormy
# spells last for weeks, so the gain is large. GARCH, the usual model in finance, goes one
# step further, and lets the weights of past days fade.

# %%
recent = np.sqrt(pd.Series(yesterday**2).rolling(20, min_periods=1).mean().to_numpy())
monthly = fit_t(recent)
gain = heavy.result_.aic - monthly.result_.aic
assert 50 < gain < 200
print(f"3. With no more parameters, the AIC falls by {gain:.0f}.")

mu, omega, alpha, df = monthly.result_.params
band = stats.t.ppf(0.975, df) * np.sqrt(omega + alpha * recent**2)
days, ax = np.arange(len(today)), mle.plot.axes()
ax.fill_between(days, mu - band, mu + band, alpha=0.3, label="95% of days, by the fit")
ax.plot(days, today, "k.", markersize=2)
ax.set(xlabel="trading day", ylabel="return, %")
ax.legend(frameon=False, loc="lower center")
course.show("14_solution_memory")
