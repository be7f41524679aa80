# %% [markdown]
# # Solutions to 7b. Generalised linear models
#
# Questions 1 and 3 both use the log link, so here is the lesson's `irls` for that link
# alone.

# %%
import course
import numpy as np
from scipy.special import logit
from scipy.stats import norm

import scratchmle as mle


def irls(X, y, variance):
    mu = np.full(len(y), y.mean())
    for _ in range(12):
        z, w = np.log(mu) + (y - mu) / mu, mu**2 / variance(mu)  # d = μ
        information = (X.T * w) @ X
        beta = np.linalg.solve(information, X.T @ (w * z))
        mu = np.exp(X @ beta)
    return beta, mu, information


# %% [markdown]
# ## 1. A family of your own
#
# The variance is $c\mu^2$. The constant divides every weight alike, so it cancels between
# $(X^\top W X)^{-1}$ and $X^\top W z$. With the log link $d = \mu$, so all the weights are
# equal, and each step is plain least squares.

# %%
blood = course.load("clotting")
columns = np.column_stack([np.log(blood["plasma"]), blood["lot"]])
X, seconds = (
    np.column_stack([np.ones(len(blood)), columns]),
    blood["seconds"].to_numpy(),
)
beta_gamma, _, _ = irls(X, seconds, lambda mu: mu**2)
assert np.allclose(
    beta_gamma, mle.GammaRegression().fit(columns, seconds).result_.params[:3]
)
print(f"1. Twice the plasma multiplies the time by {2 ** beta_gamma[1]:.2f}.")

# %% [markdown]
# ## 2. Nine in ten
#
# Solve $\beta_0 + \beta_1 x = g(0.9)$ for $x$. At 90% the two links agree to within a tenth
# of a year. At 99.99% they are more than a year apart, though the deviance could not choose
# between them. So far into a tail, the answer comes from the link and not from the data.

# %%
survey = course.load("menarche")
shares = np.array([0.5, 0.9, 0.99, 0.999, 0.9999])
ax, ages = mle.plot.axes(), {}
for link, g in [("probit", norm.ppf), ("logit", logit)]:
    model = mle.BinomialRegression(link=link)
    model.fit(survey[["age"]], survey["reached"], trials=survey["girls"])
    intercept, slope = model.result_.params
    ages[link] = (g(shares) - intercept) / slope
    assert np.allclose(
        model.predict(survey[["age"]][:5].assign(age=ages[link])), shares
    )
    print(
        f"2. {link}: 90% by {ages[link][1]:.2f} years, 99.99% by {ages[link][-1]:.2f}."
    )
    ax.plot([f"{100 * share:g}%" for share in shares], ages[link], "o-", label=link)
ed90 = ages["probit"][1]
assert abs(ages["logit"][1] - ed90) < 0.1 and ages["logit"][-1] - ages["probit"][-1] > 1
ax.set(xlabel="share who have reached menarche", ylabel="age, years")
ax.legend(frameon=False)
course.show("07b_solution_tails")

# %% [markdown]
# ## 3. Overdispersion, again
#
# As in question 1, $c$ cancels from the step, so $\hat\beta$ does not move. But it divides
# the information, so it multiplies the covariance, and the standard errors grow by
# $\sqrt{c} = 1.35$. Lesson 6's robust ones assumed less, and grew by a different factor for
# each column.

# %%
students = course.load("biochemists")
table, articles = students.drop(columns="art"), students["art"].to_numpy()
X = np.column_stack([np.ones(len(table)), table])
beta, mu, _ = irls(X, articles, lambda mu: mu)
c = np.sum((articles - mu) ** 2 / mu) / (len(X) - len(beta))
same_beta, _, information = irls(X, articles, lambda mu: c * mu)
quasi_se = np.sqrt(np.diag(np.linalg.inv(information)))

plain = mle.PoissonRegression().fit(table, articles).result_
assert np.allclose(same_beta, plain.params) and round(np.sqrt(c), 2) == 1.35
assert np.allclose((quasi_se / plain.se) ** 2, plain.pearson_chi2 / (915 - 6))
print(f"3. c = {c:.2f}, and the standard errors are {quasi_se.round(3)}.")
