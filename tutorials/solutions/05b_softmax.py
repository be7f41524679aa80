# %% [markdown]
# # Solutions to 5b. Softmax, validation and calibration

# %%
import course
import numpy as np

import scratchmle as mle

pixels = course.load("satellite")
bands = pixels[["green", "red", "nir1", "nir2"]]
_, y = np.unique(pixels["class"], return_inverse=True)
Y = np.eye(6)[y]
pool = np.random.default_rng(5).permutation(np.flatnonzero(pixels["train"] == 1))
train, valid, test = pool[:60], pool[-500:], np.flatnonzero(pixels["train"] == 0)
Z = ((bands - bands.iloc[train].mean()) / bands.iloc[train].std()).to_numpy()


def softmax(eta):
    powers = np.exp(eta - eta.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


# %% [markdown]
# ## 1. A log that cannot fail
#
# After the shift, the largest exponential is 1. So their total lies between 1 and $K$,
# where its log is safe.


# %%
def log_softmax(eta):
    shifted = eta - eta.max()
    return shifted - np.log(np.exp(shifted).sum())


mild, wild = np.log([1, 2, 5]), np.array([0.0, 1000.0])
assert np.allclose(np.exp(log_softmax(mild)).sum(), 1), "Subtract the total's log."
assert np.allclose(log_softmax(wild), [-1000, 0]), "Shift η; never take log p."
print("1. The logs are", log_softmax(wild))

# %% [markdown]
# ## 2. The curvature
#
# By the quotient rule, the derivative of $p_c$ in $\eta_j$ is $p_c(1 - p_c)$ if $j = c$,
# and $-p_cp_j$ if not. The Hessian has the opposite signs. Each of its rows adds up to
# zero, because $\ell_i$ is flat along the direction $(1, 1, 1)$: only differences matter.
# That is why Newton's method holds one class at zero.

# %%
p = np.array([1, 2, 5]) / 8
H = np.outer(p, p) - np.diag(p)

assert np.allclose(np.diag(H) * 64, [-7, -12, -15]), "The diagonal is −p(1 − p)."
assert np.allclose(H.sum(axis=1), 0), "Raising one η lowers the other classes' p."
assert np.isclose(H[0, 1] * 64, 2), "Off the diagonal, multiply the two p's."
print(f"2. 64 times H is\n{64 * H}")

# %% [markdown]
# ## 3. Mend an overconfident model
#
# $T$ is a choice, so it belongs to the validation rows. Dividing by it keeps the classes in
# the same order, so no verdict changes. Only the confidence does.

# %%
eta = mle.LogisticRegression(alpha=0.001).fit(Z[train], y[train]).decision_function(Z)


def cross_entropy(t, rows):
    return -np.mean(np.log(softmax(eta[rows] / t)[Y[rows] == 1]))


temperatures = np.arange(0.5, 5, 0.1)
losses = [cross_entropy(t, valid) for t in temperatures]
T = temperatures[np.argmin(losses)]


def loss_at(t):
    return -np.mean(np.log(softmax(eta[valid] / t)[Y[valid] == 1]))


assert T > 1, "Divide η by T, and do not use the training rows: they like boldness."
assert loss_at(T) < min(loss_at(T - 0.1), loss_at(T + 0.1)), "Choose by validation."
before, after = cross_entropy(1, test), cross_entropy(T, test)
assert after < before and (softmax(eta / T).argmax(axis=1) == eta.argmax(axis=1)).all()
print(f"3. T = {T:.1f} takes the test cross-entropy from {before:.2f} to {after:.2f}.")

ax = mle.plot.axes()
ax.plot(temperatures, losses)
ax.plot(T, min(losses), "ko")
ax.set(xlabel="temperature T", ylabel="validation cross-entropy", ylim=0)
course.show("05b_solution_temperature")
