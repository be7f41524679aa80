# %% [markdown]
# # Solutions to 3. Linear regression as MLE, ridge as MAP

# %%
import course
import numpy as np

import scratchmle as mle

houses = course.load("houses")
facts, y = houses.drop(columns="price"), houses["price"].to_numpy() / 1000
model = mle.LinearRegression().fit(facts, y)

Z = (facts - facts.mean()) / facts.std()
shuffled = np.random.default_rng(3).permutation(len(Z))
Z_seen, y_seen = Z.iloc[shuffled[:30]], y[shuffled[:30]]
X_seen = np.column_stack([np.ones(30), Z_seen])
few = mle.LinearRegression().fit(Z_seen, y_seen)
shrunk = mle.RidgeRegression(alpha=9).fit(Z_seen, y_seen)
D = np.eye(X_seen.shape[1])
D[0, 0] = 0


def ridge(X, y, alpha):
    return np.linalg.solve(X.T @ X + alpha * D, X.T @ y)


# %% [markdown]
# ## 1. Standard errors
#
# The variances are on the diagonal of the covariance matrix. Dividing the RSS by $n$ would
# make every standard error a little too small.

# %%
X = np.column_stack([np.ones(len(facts)), facts])
n, k = X.shape
s_squared = np.sum((y - X @ ridge(X, y, 0)) ** 2) / (n - k)
se = np.sqrt(s_squared * np.linalg.inv(X.T @ X).diagonal())

ratio = se / model.result_.se[:-1]
assert np.allclose(ratio, ratio[0]), "Invert XᵀX, then take the diagonal's roots."
assert np.allclose(ratio, 1), "s² is RSS/(n − k), and k counts the ones too."
print("1. Standard errors:", ", ".join(f"{value:.3g}" for value in se))

# %% [markdown]
# ## 2. A prior is made-up data
#
# A row with $\sqrt\alpha$ in column $j$, zeros elsewhere and a price of 0 adds
# $(0 - \sqrt\alpha\,\beta_j)^2 = \alpha\beta_j^2$ to the RSS. It claims that fact $j$, on
# its own, was seen to be worth nothing.

# %%
made_up = np.sqrt(10) * D[1:]  # none for the intercept
X_padded, y_padded = np.vstack([X_seen, made_up]), np.append(y_seen, np.zeros(k - 1))
beta_padded = np.linalg.solve(X_padded.T @ X_padded, X_padded.T @ y_padded)

too_strong, wanted = ridge(X_seen, y_seen, 100), ridge(X_seen, y_seen, 10)
assert not np.allclose(beta_padded, too_strong), "The RSS squares your entries."
assert np.allclose(beta_padded, wanted), "New rows need 0 for the ones and for y."
print(f"2. Least squares with {len(made_up)} made-up sales is ridge regression.")

# %% [markdown]
# ## 3. Data outweighs the prior
#
# $X^\top X$ is a sum over the sales, so it grows with $n$. $\alpha D$ does not.

# %%
sizes, distances = [30, 100, 546], []
for size in sizes:
    rows = shuffled[:size]
    X_rows = np.column_stack([np.ones(size), Z.iloc[rows]])
    difference = ridge(X_rows, y[rows], 0) - ridge(X_rows, y[rows], 9)
    distances.append(np.linalg.norm(difference[1:]))
    print(f"3. With {size} sales, the MLE and the MAP are {distances[-1]:.2f} apart.")

first = np.linalg.norm(few.coef_ - shrunk.coef_)
assert np.isclose(distances[0], first), "Compare slopes only, without intercepts."
assert first > distances[1] > distances[2] > 0, "Refit both models at each n."

ax = mle.plot.axes()
ax.plot(sizes, distances, "o-")
ax.set(xlabel="sales", ylabel="distance between MLE and MAP slopes", ylim=(0, None))
course.show("03_solution_gaps")

# %% [markdown]
# ## 4. When σ is unknown
#
# At $\alpha = 0$ the matrix is the identity, so $m = k$ and the estimate is $s^2$. Here the
# 30 sales suggest $\sigma = 13.5$, a little under the 15 that we assumed, and so
# $\alpha = 13.5^2/5^2 = 7.3$.

# %%
alpha, tau, gram = 9, 5, X_seen.T @ X_seen
for _ in range(30):
    rss = np.sum((y_seen - X_seen @ ridge(X_seen, y_seen, alpha)) ** 2)
    m = np.trace(np.linalg.solve(gram + alpha * D, gram))
    variance = rss / (len(y_seen) - m)  # σ² = RSS/(n − m)
    alpha = variance / tau**2  # α = σ²/τ²

theirs = mle.RidgeRegression(prior_sd=5).fit(Z_seen, y_seen).alpha_
assert alpha > 0.9 * theirs, "Too small: divide the RSS by n − m, not by n."
assert np.isclose(alpha, theirs), "Use m, not k, and repeat until α settles."
assert (round(np.sqrt(variance), 1), round(alpha, 1)) == (13.5, 7.3)
print(f"4. m = {m:.1f}, sigma = {np.sqrt(variance):.1f} and alpha = {alpha:.1f}.")
