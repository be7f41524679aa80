# %% [markdown]
# # Solutions to 10b. Mixtures, and EM in general

# %%
import course
import numpy as np
from scipy.stats import norm

from scratchmle.distributions import GaussianMixture

geyser = course.load("faithful")

# %% [markdown]
# ## 1. Which kind?
#
# This is the E step for one row. 67 minutes is a little nearer to the short mean than to
# the long one, but long waits are more common, and that tips the balance.

# %%
two = GaussianMixture(2).fit(geyser["waiting"])
means, sds = two.means_.ravel(), np.sqrt(two.covariances_.ravel())
terms = two.weights_ * norm.pdf(67, means, sds)  # πₖfₖ(67)
short = terms[0] / terms.sum()
right = two.predict_proba([67])[0, 0]
assert short > 0.1, "That is a density. Divide by the sum over both components."
assert np.isclose(short, right), "Use the weights, and σ = √variance."
assert means.mean() > 67 and short < 0.5
print(f"1. The wait was of the short kind with probability {short:.2f}.")

# %% [markdown]
# ## 2. One spread for both
#
# The one $\sigma$ now appears in every term of $Q$, so its derivative is the sum of the
# lesson's derivatives over $k$. As the $n_k$ add up to $n$, setting it to zero gives
#
# $$
# \sigma^2 = \frac{1}{n} \sum_i \sum_k \big(r_{ik}(x_i - \mu_k)^2\big)
# $$
#
# A collapse needs one narrow component, and a wide one to look after the other rows. If
# both shrink together, every row that is not exactly at a mean pays like $1/\sigma^2$,
# which outweighs a gain like $\log(1/\sigma)$.

# %%
lengths = geyser["eruptions"].to_numpy()
weights, means, shared_sd = np.array([0.5, 0.5]), np.array([2.0, 4.0]), 1.0
for _ in range(100):
    terms = weights * norm.pdf(lengths[:, None], means, shared_sd)
    r = terms / terms.sum(axis=1, keepdims=True)
    weights, means = r.mean(axis=0), lengths @ r / r.sum(axis=0)
    shared_sd = np.sqrt(np.sum(r * (lengths[:, None] - means) ** 2) / len(lengths))
assert np.ndim(shared_sd) == 0, "There is one σ, and so one number."
assert abs(shared_sd - 0.3639) < 5e-4, "Weigh each variance by nₖ/n; take the root."
print(f"2. The shared standard deviation is {shared_sd:.4f} minutes.")

# %% [markdown]
# ## 3. Another hidden variable
#
# If we saw all 200 genes, $p$ would be a coin's MLE: the number of A genes over 200. That
# log-likelihood is linear in the number, so the E step needs only its expectation. A person
# of group A has one A gene for sure, and a second with probability
#
# $$
# r = \frac{p^2}{p^2 + 2p(1 - p)} = \frac{p}{2 - p}
# $$
#
# So the M step is $p = 64(1 + r)/200$. From $p = 1/2$, we get $r = 1/3$ and then
# $p = 32/75$. Here we can check the limit directly: the MLE makes the probability of group
# O, $(1 - p)^2$, equal to the 0.36 that we saw, so $\hat p = 0.4$.

# %%
path = [0.5]
for _ in range(30):
    r = path[-1] / (2 - path[-1])  # E
    path.append(64 * (1 + r) / 200)  # M
first, last = path[1], path[-1]
assert np.isclose(first, 32 / 75), "Given group A, P(AA) = p²/(p² + 2p(1 − p))."
assert np.isclose((1 - last) ** 2, 0.36), "Go on until p stops moving."
print("3. p goes", np.round(path[:6], 4))
