# %% [markdown]
# # 3. Linear regression as MLE, ridge as MAP
#
# **What is a house worth, and how well can we tell from only a few sales?**
#
# We have 546 sales from Windsor, Canada, in 1987, with 11 facts about each house.

# %%
import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle

houses = course.load("houses")
facts = houses.drop(columns="price")
price = houses["price"] / 1000  # in thousands of dollars
assert facts.shape == (546, 11)

# %% [markdown]
# ## Least squares is maximum likelihood
#
# Say that a price is a weighted sum of the facts, plus normal noise:
#
#     y = xᵀβ + ε,    ε ~ Normal(0, σ²)
#
# Here x starts with a 1, so the first entry of β is the intercept. Take the log of each
# sale's normal density, and add them up:
#
#     ℓ(β, σ) = −n log σ − RSS/(2σ²) − (n/2) log 2π,    RSS = Σ(yᵢ − xᵢᵀβ)²
#
# β appears only in the residual sum of squares, so whatever σ is, the most likely β has
# the least RSS. We did not choose to square the errors: the square came with the normal
# density. Now set both derivatives to zero:
#
#     ∂ℓ/∂β = Xᵀ(y − Xβ)/σ² = 0     gives   XᵀXβ = Xᵀy
#     ∂ℓ/∂σ = −n/σ + RSS/σ³ = 0     gives   σ² = RSS/n

# %%
X = np.column_stack([np.ones(len(facts)), facts])
y = price.to_numpy()

beta = np.linalg.solve(X.T @ X, X.T @ y)  # XᵀXβ = Xᵀy
sigma = np.sqrt(np.mean((y - X @ beta) ** 2))  # σ² = RSS/n

model = mle.LinearRegression().fit(facts, price)
assert np.allclose(model.result_.params, [*beta, sigma])
print("Our two lines of NumPy agree with the library:\n")
print(model.summary())

bathroom = model.result_.names.index("bathrooms")
print(f"\nOther things equal, one more bathroom adds ${1000 * beta[bathroom]:,.0f}.")
print(f"A price typically misses the line by ${1000 * sigma:,.0f}.")

# %% [markdown]
# The likelihood also says how sure we can be. On the left, it falls away as the value of
# a bathroom leaves the estimate, even though the other parameters adjust as best they
# can. On the right, the contours tilt: houses with more bedrooms tend to have more
# stories, so the data lets us trade some of one slope for some of the other.

# %%
assert facts["bedrooms"].corr(facts["stories"]) > 0
_, (left, right) = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
mle.plot.likelihood(model, facts, price, params="bathrooms", ax=left)
mle.plot.likelihood(model, facts, price, params=["bedrooms", "stories"], ax=right)
course.show("03_likelihood")

# %% [markdown]
# ## With few sales, the most likely line fits the noise
#
# Suppose that we had seen only 30 sales, and must price the rest. To make the slopes
# comparable, measure each fact in standard deviations. (That uses no prices, so it
# gives nothing away.)

# %%
Z = (facts - facts.mean()) / facts.std()
shuffled = np.random.default_rng(3).permutation(len(Z))
seen, unseen = shuffled[:30], shuffled[30:]
Z_seen, y_seen = Z.iloc[seen], y[seen]


def miss(fitted, rows):
    """The root mean squared error on some rows, in thousands of dollars."""
    return np.sqrt(np.mean((y[rows] - fitted.predict(Z.iloc[rows])) ** 2))


few = mle.LinearRegression().fit(Z_seen, y_seen)
print(f"\nFitted to {len(seen)} sales, the MLE misses those by {miss(few, seen):.1f},")
print(f"but the other {len(unseen)} by {miss(few, unseen):.1f} thousand dollars.")
print("It thinks that these lower a price:", ", ".join(Z.columns[few.coef_ < 0]))
assert miss(few, unseen) > miss(few, seen)

# %% [markdown]
# ## A prior pulls it back
#
# Before seeing any sale, we know that no single fact is likely to move the price
# enormously. Write that as a prior on each slope, βⱼ ~ Normal(0, τ²). By Bayes' rule the
# posterior is proportional to likelihood × prior, so up to terms without β,
#
#     log-posterior = −RSS/(2σ²) − Σβⱼ²/(2τ²) = −(RSS + αΣβⱼ²)/(2σ²),    α = σ²/τ²
#
# Its top is the *maximum a posteriori* (MAP) estimate, known here as ridge regression.
# Noisy data or a confident prior makes α large. A zero derivative now gives
#
#     (XᵀX + αI)β = Xᵀy
#
# where I has a 0 for the intercept: we have no reason to pull the price level to zero.

# %%
X_seen = np.column_stack([np.ones(len(seen)), Z_seen])
slopes_only = np.diag([0] + [1] * Z.shape[1])


def ridge(alpha):
    return np.linalg.solve(X_seen.T @ X_seen + alpha * slopes_only, X_seen.T @ y_seen)


tau = 5  # we expect a standard deviation of any fact to be worth about ±$5,000
shrunk = mle.RidgeRegression(prior_sd=tau).fit(Z_seen, y_seen)
assert np.isclose(shrunk.alpha_, (shrunk.result_.params[-1] / tau) ** 2)  # α = σ²/τ²
assert np.allclose(ridge(shrunk.alpha_), [shrunk.intercept_, *shrunk.coef_])

print(f"\nA prior with tau = {tau} means alpha = {shrunk.alpha_:.1f}. The MAP estimate")
print(f"misses the sales that it saw by more: {miss(shrunk, seen):.1f},")
print(f"and the others by less: {miss(shrunk, unseen):.1f}.")
assert miss(shrunk, seen) > miss(few, seen) and miss(shrunk, unseen) < miss(few, unseen)

everything = mle.LinearRegression().fit(Z, y)
ax = mle.plot.coefficients(
    {"MLE, 30 sales": few, "MAP, 30 sales": shrunk, "MLE, all sales": everything}
)
ax.set_xlabel("thousands of dollars per standard deviation, with 95% intervals")
course.show("03_coefficients")

# %% [markdown]
# The prior drags the slopes, taken together, toward zero. That biases them, but also
# steadies them, and they end closer to those that all the sales give. Was this a lucky
# draw of 30 sales? Try many more.

# %%
off_by = [np.linalg.norm(fit.coef_ - everything.coef_) for fit in (shrunk, few)]
assert off_by[0] < off_by[1]

rng, wins = np.random.default_rng(0), []
while len(wins) < 50:
    some, rest = np.split(rng.permutation(len(Z)), [30])
    try:
        plain = mle.LinearRegression().fit(Z.iloc[some], y[some])
    except mle.CollinearityError:  # say, no gas heating: there is no unique MLE at all
        continue
    with_prior = mle.RidgeRegression(prior_sd=tau).fit(Z.iloc[some], y[some])
    wins.append(miss(with_prior, rest) < miss(plain, rest))
print(f"\nThe MAP estimate beats the MLE in {sum(wins)} of {len(wins)} fresh draws.")
assert np.mean(wins) > 0.8

# %% [markdown]
# ## Let the data choose α
#
# With no opinion on τ, predict each sale from the others, and take the α that does that
# best. This is *leave-one-out* cross-validation. It never looks at the unseen sales,
# yet here it lands near the α that would have been best for them.

# %%
chosen = mle.RidgeRegression(alpha="loo").fit(Z_seen, y_seen)
alphas = np.geomspace(0.01, 1e4, 31)
fits = [mle.RidgeRegression(alpha).fit(Z_seen, y_seen) for alpha in alphas]
unseen_misses = [miss(fit, unseen) for fit in fits]
print(f"\nLeave-one-out picks alpha = {chosen.alpha_:.1f}, which misses the unseen")
print(f"sales by {miss(chosen, unseen):.1f}. The best is {min(unseen_misses):.1f}.")
assert miss(chosen, unseen) < 1.02 * min(unseen_misses)

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
mle.plot.ridge_path(chosen, Z_seen, y_seen, ax=left)
mle.plot.axes(right)
right.semilogx(alphas, [miss(fit, seen) for fit in fits], label="sales that it saw")
right.semilogx(alphas, unseen_misses, "--", label="the other sales")
right.axvline(chosen.alpha_, color="grey", ls=":", label="leave-one-out's choice")
right.set(xlabel="α", ylabel="typical miss, thousands of dollars")
right.legend()
course.show("03_ridge_path")

# %% [markdown]
# ## Read next
#
# `scratchmle/models/linear.py`, and then `ridge.py` beside it. `ridge_path.py` shows
# how leave-one-out needs no refits.
#
# ## Exercises
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Standard errors.** The covariance of β is s²(XᵀX)⁻¹, where s² = RSS/(n − p) and p
#    counts the columns of `X`. Compute the standard errors `se` for all the sales.
#
#        assert np.allclose(se, model.result_.se[:-1])
#
# 2. **A prior is made-up data.** Add one row for each slope to `X_seen` and `y_seen`, so
#    that plain least squares gives `beta_padded`, the ridge estimate for α = 10. What
#    does each new "sale" claim?
#
#        assert np.allclose(beta_padded, ridge(10))
#
# 3. **Data outweighs the prior.** For the first n of `shuffled`, with n = 30, 100 and
#    546, fit with and without `prior_sd=5`. Put the distances between the two sets of
#    slopes in `gaps`, and plot them. Why do they shrink? Look at XᵀX + αI.
#
#        assert gaps[0] > gaps[1] > gaps[2]
