# %% [markdown]
# # Solutions to 6. Poisson regression

# %%
import course
import numpy as np

import scratchmle as mle

students = course.load("biochemists")
table, articles = students.drop(columns="art"), students["art"].to_numpy()
X = np.column_stack([np.ones(len(table)), table])
model = mle.PoissonRegression().fit(table, articles)
careful = mle.PoissonRegression(cov="HC0").fit(table, articles)
mu = model.predict(table)

# %% [markdown]
# ## 1. The books balance
#
# The column `fem` is 1 for a woman and 0 for a man, so its entry of $X^\top(y - \mu) = 0$
# says that the women's residuals add up to 0. Their fitted means therefore add up to their
# articles, 619. The column of ones says the same of the whole sample, which is why one
# country's excess of billionaires is always paid for by the others' shortfalls.

# %%
total = articles[table["fem"] == 1].sum()
assert total == 619 and np.isclose(total, mu @ table["fem"])
print(f"1. The women published {total}, and the fit expects {mu @ table['fem']:.2f}.")

# %% [markdown]
# ## 2. Unequal times
#
# Leave out the terms that have no $\lambda$, and differentiate:
#
# $$
# \begin{aligned}
# \ell(\lambda) &= \sum_{i=1}^3 (y_i \log\lambda - t_i \lambda) \\
# \ell'(\lambda) &= 15/\lambda - 10
# \end{aligned}
# $$
#
# So $\hat\lambda = 1.5$: all the articles over all the years. The mean of the three
# students' own rates, $14/9$, would trust one year of watching as much as six.

# %%
counts, years = np.array([2, 3, 10]), np.array([1, 3, 6])
rate = counts.sum() / years.sum()
assert rate == 1.5 and np.isclose(np.mean(counts / years), 14 / 9)

ones = np.ones((3, 1))  # the only column, so its coefficient is log λ
timed = mle.PoissonRegression(fit_intercept=False).fit(ones, counts, exposure=years)
assert np.isclose(np.exp(timed.result_.params[0]), rate)
print(f"2. The rate is {rate} articles a year.")

# %% [markdown]
# ## 3. How firm is an expectation?
#
# The estimate of $\eta$ is close to normal, so we make the interval there. Exponentiating
# its ends keeps it above zero.
#
# No, 19 need not lie inside. The interval is for the *mean* of all students like this one.
# It shrinks to a point as the sample grows, while single students go on scattering around
# it.

# %%
x, ax = X[-1], mle.plot.axes()
for label, fitted in [("usual", model), ("robust", careful)]:
    eta, se = x @ fitted.result_.params, np.sqrt(x @ fitted.result_.cov @ x)
    low, high = np.exp([eta - 1.96 * se, eta + 1.96 * se])
    interval = fitted.predict_interval(table.tail(1))
    assert np.allclose([low, high], np.r_[interval.lower, interval.upper], rtol=1e-3)
    print(f"3. By the {label} covariance, μ is between {low:.2f} and {high:.2f}.")
    ax.plot([low, np.exp(eta), high], [label] * 3, "o-", markevery=[1])
assert np.isclose(low * high, mu[-1] ** 2) and high < articles[-1] == 19

ax.axvline(articles[-1], color="grey", linestyle="--", label="observed")
ax.set(xlabel="expected articles, with a 95% interval", ylabel="covariance")
ax.set(xlim=(0, 20), ylim=(1.6, -0.6), xticks=range(0, 21, 5))
ax.legend(frameon=False, loc="center")
ax.figure.set_figheight(2.4)
course.show("06_solution_interval")
