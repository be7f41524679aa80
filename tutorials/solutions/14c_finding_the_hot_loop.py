# %% [markdown]
# # Solutions to 14c. Finding the hot loop
#
# ## 1. Which is worth more?
#
# Let the old time be 1. Mending the Hessian leaves $0.2 + 0.3 + 0.1$. Mending the score
# leaves $0.6 + 0.003 + 0.1$. So a small gain on the large part beats a huge gain on the
# smaller. Doing both gains more than the product of the two, since each raises the other's
# share.

# %%
import cProfile
import pstats

import course
import matplotlib.pyplot as plt
import numpy as np

by_hessian = 1 / (0.6 / 3 + 0.3 + 0.1)
by_score = 1 / (0.6 + 0.3 / 100 + 0.1)
by_both = 1 / (0.6 / 3 + 0.3 / 100 + 0.1)
assert np.allclose([1 / by_hessian, 1 / by_score], [0.6, 0.703]), (
    "Old time over new, with the untouched 10%. Do not round."
)
assert not np.isclose(by_both, by_hessian * by_score), "Speed-ups do not multiply."
assert np.isclose(1 / by_both, 0.303), "Add three times, with the untouched 10%."
print(f"1. The speed-ups are {by_hessian:.2f}, {by_score:.2f} and {by_both:.2f}.")

# %% [markdown]
# ## 2. Do less
#
# Row $j$ of the triangle has $j$ entries, counting from 1, so there are $k(k + 1)/2$ in
# all: 66 in place of 121. We also move the factors that do not depend on $m$ out of its
# loop. The answer holds for any probabilities, so here they are random.


# %%
def half_hessian(p, X):
    H = np.zeros((X.shape[1], X.shape[1]))
    for i in range(X.shape[0]):
        curvature = -p[i] * (1 - p[i])
        for j in range(X.shape[1]):
            factor = curvature * X[i, j]
            for m in range(j + 1):
                H[j, m] += factor * X[i, m]
    return H + np.tril(H, -1).T  # the part below the diagonal, mirrored


measured = course.load("breast_cancer").filter(like="mean_").to_numpy()
X = np.column_stack([np.ones(len(measured)), measured])
n, k = X.shape
p = np.random.default_rng(0).uniform(size=n)
inner_runs = n * k * (k + 1) // 2
assert (inner_runs / n, k**2) == (66, 121)

H, whole = half_hessian(p, X), -(X.T * (p * (1 - p))) @ X
assert np.allclose(H.diagonal(), whole.diagonal()), "Check the sign; add H[j, j] once."
assert np.allclose(H, whole), "Copy the lower triangle into the upper."
assert inner_runs == n * len(np.tril_indices(k)[0]), (
    "Count the diagonal, and all n rows."
)
print(f"2. The innermost line runs {inner_runs:,} times, and not {n * k**2:,}.")

# %% [markdown]
# ## 3. Own or cumulative?
#
# `inner` is called $2 \times 3 + 1 = 7$ times, for 14 ticks. `outer` has 2 ticks of its
# own, and 12 more in `inner`. They tie in cumulative time, and `top` beats both. Only own
# time shows that `inner` is the one to mend.

# %%
own, cumulative = [5, 2, 14], [21, 14, 14]
assert sum(own) == cumulative[0] == 21, "Count the ticks of every call, each just once."
assert own == [5, 2, 14], "Total over all calls, and inner is called 7 times."
assert cumulative[1:] == [14, 14], (
    "Total both calls of outer, with the calls they make."
)
ticks = 0


def inner():
    global ticks
    ticks += 2


def outer():
    global ticks
    ticks += 1
    for _ in range(3):
        inner()


def top():
    global ticks
    ticks += 5
    outer()
    outer()
    inner()


profile = cProfile.Profile(timer=lambda: ticks, timeunit=1)
profile.runcall(top)
rows = pstats.Stats(profile).get_stats_profile().func_profiles
names = ["top", "outer", "inner"]
assert [rows[name].tottime for name in names] == own
assert [rows[name].cumtime for name in names] == cumulative
print(f"3. The profiler agrees: own times {own}, and cumulative times {cumulative}.")

_, ax = plt.subplots(figsize=(6, 2.6), layout="constrained")
ax.barh(names, cumulative, color="lightgrey", label="cumulative")
ax.barh(names, own, height=0.4, color="#0072B2", label="own")
ax.set(xlabel="ticks")
ax.legend(frameon=False)
course.show("14c_solution_ticks")
