# %% [markdown]
# # 10. Heavy tails: Student-t by EM
#
# **How often does the stock market fall by more than 4% in a day?**
#
# We have 1,859 daily returns of Germany's DAX index, from 1991 to 1998, in percent. Fit
# a bell curve, and ask it.

# %%
import math

import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle
from scratchmle.distributions import Normal, StudentT

returns = course.load("stock_returns")["dax"].rename("daily return, %")
x, n = returns.to_numpy(), len(returns)
assert n == 1859

normal = Normal().fit(returns)
crashes = np.sum(x < -4)
print(
    f"Falls of over 4%: the normal expects {n * normal.cdf(-4):.2f}; we saw {crashes}."
)
print(
    f"The worst was {x.min():.1f}%, which the normal expects once in "
    f"{1 / normal.cdf(x.min()):.0e} days."
)

# %% [markdown]
# ## Calm days and wild days
#
# The normal is not a little wrong, but absurd. Its mistake is to give every day the same
# variance. So let each day draw a hidden *precision* w, which is small on a wild day:
#
#     w ~ Gamma(shape ν/2, rate ν/2)        x given w ~ Normal(μ, σ²/w)
#
# Averaging over w gives Student's t with ν degrees of freedom. With z = (x − μ)/σ,
#
#     ℓ = Σ log Γ((ν + 1)/2) − log Γ(ν/2) − ½ log νπ − log σ − ½(ν + 1) log(1 + z²/ν)
#
# A far-off day costs the normal z²/2, but the t only a multiple of log z. As ν grows, w
# settles at 1 and the t becomes the normal.


# %%
def loglik(mu, sigma, nu):
    constant = math.lgamma((nu + 1) / 2) - math.lgamma(nu / 2) - np.log(nu * np.pi) / 2
    z = (x - mu) / sigma
    return np.sum(constant - np.log(sigma) - (nu + 1) / 2 * np.log1p(z**2 / nu))


# %% [markdown]
# ## EM
#
# No formula gives the top of ℓ. But if we knew each w, the likelihood would be normal,
# Σ −log σ − w(x − μ)²/2σ², with a weighted mean and variance for its top. And if we knew
# μ and σ, Bayes' rule would make each w a Gamma((ν + 1)/2, (ν + z²)/2). So take turns:
#
#     E step   w = (ν + 1)/(ν + z²)                  the Expected precision of each day
#     M step   μ = Σwx/Σw,   σ² = Σw(x − μ)²/n       Maximise, with those in place
#
# Why does that climb? −log(1 + z²/ν) is convex in z², so it lies above its tangent at
# the current z². Swap each row's term for that tangent, and you have the weighted normal
# likelihood, plus a constant: a floor under ℓ that touches it where we stand. The M step
# goes to the top of the floor, and ℓ is at least as high. **So ℓ never falls**, and there
# is no step size to choose. Hold ν at 4 for now.


# %%
def em_step(mu, sigma, nu):
    w = (nu + 1) / (nu + ((x - mu) / sigma) ** 2)  # E
    mu = np.sum(w * x) / np.sum(w)  # M
    return mu, np.sqrt(np.mean(w * (x - mu) ** 2))


def em(nu, steps=50):
    path = [(x.mean(), x.std())]  # start from the normal's fit
    for _ in range(steps):
        path.append(em_step(*path[-1], nu))
    return path


path = em(nu=4)
heights = [loglik(mu, sigma, 4) for mu, sigma in path]
print("\n step      mu   sigma  log-likelihood")
for step in [0, 1, 2, 3, 5, 10, 50]:
    print(f"{step:5} {path[step][0]:7.4f} {path[step][1]:7.4f} {heights[step]:15.4f}")
assert np.diff(heights).min() > -1e-9  # it never falls, but for rounding
assert np.allclose(path[-1], StudentT(df=4).fit(x).result_.params)

# %% [markdown]
# ## How heavy?
#
# Run EM for each ν on a grid, and keep the highest: the profile likelihood of lesson 8.
# The library instead updates ν within each M step, and lets Newton-Raphson finish,
# because EM is sure but slow.

# %%
grid = np.arange(3, 6, 0.05)
nu = grid[np.argmax([loglik(*em(nu)[-1], nu) for nu in grid])]
student, em_only = StudentT().fit(returns), StudentT(solver="em").fit(returns)
assert abs(nu - student.df_) < 0.05
assert np.isclose(loglik(*student.result_.params), student.result_.loglik)
print(f"\nOur grid gives {nu:.2f} degrees of freedom.\n\n{student.summary()}")
print(
    f"\nEM alone takes {em_only.n_iter_} steps; with Newton's help, {student.n_iter_}."
)
assert em_only.n_iter_ > 10 * student.n_iter_

mu, sigma, nu = student.result_.params
weights = (nu + 1) / (nu + ((x - mu) / sigma) ** 2)
_, (left, right) = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
left = mle.plot.axes(left)
left.plot(x, weights, "o", markersize=3)
left.set(xlabel=returns.name, ylabel="weight w", title="a wild day hardly counts")
fits = {"EM alone": em_only, "EM, then Newton-Raphson": student}
mle.plot.convergence(fits, ax=right).set_title("EM is sure, but slow")
course.show("10_em")

# %% [markdown]
# ## The answer
#
# A log scale shows the tails, where the normal's parabola dives and the t does not. The
# normal misses the middle too: the wild days have made it too wide for the calm ones.

# %%
_, (left, right) = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
mle.plot.density([student, normal], returns, log=True, ax=left)
mle.plot.qq([student, normal], returns, ax=right)
course.show("10_tails")

print(f"\n{mle.compare(normal, student)}")
print("\nDays with a fall of over   seen   normal       t")
for fall in [2, 3, 4, 5]:
    by_normal, by_t = n * normal.cdf(-fall), n * student.cdf(-fall)
    print(f"{fall:23}% {np.sum(x < -fall):6} {by_normal:8.3f} {by_t:7.1f}")
print(
    f"By the t, a fall of over 4% comes once in {1 / student.cdf(-4):.0f} trading days."
)
assert n * normal.cdf(-4) < crashes / 10 and 0.5 < n * student.cdf(-4) / crashes < 2

# %% [markdown]
# The t is of the right size where the normal is out by more than a factor of ten. It
# still treats the days as independent, though, and exercise 3 shows that they are not.
#
# ## Read next
#
# `scratchmle/distributions/student_t.py` has the two steps, and
# `scratchmle/optimize/em.py` has the loop.
#
# ## Exercises
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **One typing error.** In a copy of x, make the first return 1000. Refit both models,
#    and record how far each centre moves, as `normal_shift` and `t_shift`. Explain the
#    difference from the pull w·(x − μ) that one day has on the M step.
#
#        assert abs(normal_shift) > 0.5 and abs(t_shift) < 0.01
#
# 2. **A faster EM.** At the top, the weights average exactly 1. So dividing by Σw instead
#    of n in the update of σ² has the same destination. With ν = 4, count the steps until
#    σ moves by less than 1e-10 each way, as `plain` and `faster`.
#
#        assert faster < plain
#
# 3. **Storms come together.** If days were independent, today's weight would say nothing
#    of tomorrow's. Find their correlation, `memory`, and plot the weights by day. Chance
#    alone would keep it within about 2/√n of zero.
#
#        assert memory > 2 / np.sqrt(n)
