# %% [markdown]
# # Solutions to 5c. Stochastic gradients and BFGS

# %%
import course
import numpy as np

import scratchmle as mle

tumours = course.load("breast_cancer")
radius, y = tumours[["mean_radius"]], tumours["malignant"].to_numpy()
radius = (radius - radius.mean()) / radius.std()
X, n = np.column_stack([np.ones(len(y)), radius]), len(y)
model = mle.LogisticRegression().fit(radius, y)
rng = np.random.default_rng(0)


def score(beta, X, y):
    return X.T @ (y - np.exp(-np.logaddexp(0, -X @ beta)))


# %% [markdown]
# ## 1. The price of a poll
#
# The standard deviation is $n\sqrt{v/b}$, so four times the rows halves it.

# %%
spreads = []
for b in [8, 32]:
    batches = rng.integers(n, size=(4000, b))
    polls = [n / b * score(np.zeros(2), X[rows], y[rows])[1] for rows in batches]
    spreads.append(np.std(polls))

theory = len(y) * np.std(X[:, 1] * (y - 0.5)) / np.sqrt([8, 32])
assert spreads[1] < spreads[0], "Scale each batch's sum by n/b."
assert np.allclose(spreads, theory, rtol=0.1), "Take the std of (n/b) × the sum."
print("1. Simulated:", np.round(spreads, 1), "In theory:", theory.round(1))

# %% [markdown]
# ## 2. Why shuffle?
#
# A batch is an unbiased poll only if it is drawn at random. In sorted order, a long run of
# benign tumours drags the intercept down, and then the malignant ones drag it up. The model
# remembers best what it saw last.

# %%
path = [model.result_.params]
for i in np.argsort(y, kind="stable"):
    path.append(path[-1] + 0.001 * n * score(path[-1], X[[i]], y[[i]]))
drifted = path[-1]

rise = drifted[0] - model.intercept_[0]
assert rise > 0, "Put the malignant tumours last, and add each step."
assert rise > 3, "Do not shuffle, and scale each row's score by n/b = 569."
print(f"2. The intercept ends {rise:.1f} above the MLE.")

ax = mle.plot.axes()
ax.plot(np.array(path)[:, 0], label="sorted rows")
ax.axhline(model.intercept_[0], color="black", linestyle=":", label="the MLE")
ax.set(xlabel="step", ylabel="intercept")
ax.legend(frameon=False)
course.show("05c_solution_sorted")

# %% [markdown]
# ## 3. BFGS learns the covariance
#
# It has become $(-H)^{-1}$, the covariance matrix of the estimates. A real climb may stop
# before it has explored every direction, and $H$ changes along the way. So for standard
# errors, the library computes the true Hessian once, at the top.


# %%
def update(A, s, q):
    M = np.eye(len(s)) - np.outer(q, s) / (s @ q)
    return M.T @ A @ M + np.outer(s, s) / (s @ q)


H, A = model.likelihood(radius, y).hessian(model.result_.params), np.eye(2)
for s in rng.normal(size=(30, 2)):
    A = update(A, s, -H @ s)

learned = np.diag(A)
assert (learned > 0).all(), "q is the drop in the gradient, −Hs, and not its rise."
assert np.allclose(learned**0.5, model.result_.se, rtol=0.01), "Keep each new A."
print("3. The roots of A's diagonal:", np.sqrt(learned).round(4))
