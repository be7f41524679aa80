# %% [markdown]
# # 4. Logistic regression by gradient ascent
#
# **From the look of its cells, how likely is a tumour to be malignant?**
#
# We have 569 breast tumours from Wisconsin, each with its diagnosis. We will use two
# measurements of their cell nuclei: the radius, and the texture (how much the shade of
# grey varies). First the answer, and then we build it ourselves.

# %%
import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle

tumours = course.load("breast_cancer")
measured = tumours[["mean_radius", "mean_texture"]]
diagnosis = tumours["malignant"].map({0: "benign", 1: "malignant"})
assert len(tumours) == 569

model = mle.LogisticRegression().fit(measured, diagnosis)
print(model.summary())
print(f"\nThat fit ran on the {model.backend_} backend.")
print(f"It classifies {model.score(measured, diagnosis):.1%} of these tumours rightly.")
odds_factor = np.exp(model.coef_[0, 0])
print(f"One more unit of radius multiplies the odds of cancer by {odds_factor:.1f}.")

# %% [markdown]
# ## The likelihood
#
# A weighted sum η = xᵀβ can be any number, but a probability cannot. So let η be the
# log of the odds, log(p/(1 − p)). Solving for p gives the *sigmoid*:
#
#     p = P(y = 1 | x) = 1/(1 + e^−η)
#
# Each tumour is a toss of its own coin. The diagnosis that we saw had probability p if
# y = 1, and 1 − p if y = 0. Take logs and add up:
#
#     ℓ(β) = Σ y log p + (1 − y) log(1 − p) = Σ yη − log(1 + e^η)
#
# Machine learning calls −ℓ/n the *cross-entropy*, or log loss. To minimise that is to
# maximise the likelihood.
#
# The derivative of log(1 + e^η) is p, so a row's term has slope y − p in η. By the chain
# rule the gradient, which statisticians call the *score*, is
#
#     ∇ℓ(β) = Σ (yᵢ − pᵢ)xᵢ = Xᵀ(y − p)
#
# Each tumour pulls on β as hard as the model is wrong about it.

# %%
Z = (measured - measured.mean()) / measured.std()  # exercise 2 shows why
X = np.column_stack([np.ones(len(Z)), Z])  # the ones are for the intercept
y = tumours["malignant"].to_numpy()


def loglik(beta):
    eta = X @ beta
    return np.sum(y * eta - np.logaddexp(0, eta))  # Σ yη − log(1 + e^η)


def score(beta):
    p = 1 / (1 + np.exp(-X @ beta))
    return X.T @ (y - p)  # Xᵀ(y − p)


# %% [markdown]
# ## Climbing
#
# No formula solves ∇ℓ = 0. But the gradient points uphill, so we can take a small step
# along it, again and again:
#
#     β ← β + rate · ∇ℓ(β)
#
# ℓ is concave, a single hill, so there is no lesser peak to get stuck on.

# %%
print("\nOur own gradient ascent:\n step  log-likelihood  cross-entropy")
beta = np.zeros(3)
for step in range(301):
    if step in (0, 1, 3, 10, 30, 100, 300):
        print(f"{step:5} {loglik(beta):15.4f} {-loglik(beta) / len(y):14.4f}")
    beta = beta + 0.01 * score(beta)  # β ← β + rate · ∇ℓ

best = mle.LogisticRegression().fit(Z, y)
assert np.allclose(beta, best.result_.params)
assert np.isclose(loglik(beta), model.result_.loglik)  # units do not change the top
print(f"We reach {beta.round(4)}, and the library {best.result_.params.round(4)}.")

# %% [markdown]
# ## How large a step?
#
# Too small a rate crawls. Too large a rate jumps across the peak, lands as far away on
# the other side, and never settles. To see it, keep only the radius: with two
# parameters, the likelihood is a landscape that we can draw. `n_steps` makes the library
# take exactly that many steps, wherever they lead.

# %%
radius = Z[["mean_radius"]]
start = [-2.5, 6]
_, panels = plt.subplots(1, 3, figsize=(14, 4), layout="constrained")
top = mle.LogisticRegression().fit(radius, y).result_.loglik
print("\nAfter 30 steps on the radius alone:")
short = {}
for rate, verdict, ax in zip(
    [0.001, 0.02, 0.05], ["too small", "about right", "too large"], panels, strict=True
):
    climber = mle.LogisticRegression(
        solver="gradient", learning_rate=rate, start=start, n_steps=30
    ).fit(radius, y)
    short[rate] = top - climber.result_.loglik
    print(f"  rate {rate:<5} is {short[rate]:7.3f} below the top: {verdict}")
    mle.plot.paths(
        {f"rate {rate}": climber}, radius, y, limits=[(-3, 2), (2, 7)], ax=ax
    )
    ax.set_title(verdict)
assert short[0.02] < 0.1 and short[0.001] > 1 and short[0.05] > 1
course.show("04_step_size")

# %% [markdown]
# Gradient ascent always leaves a contour at a right angle, which is seldom the way to
# the top. Newton-Raphson, the library's default, also uses the curvature of ℓ, to choose
# both the direction and the length of a step. It is the subject of lesson 5.

# %%
climbers = [
    mle.LogisticRegression(solver="gradient", learning_rate=0.01, start=start),
    mle.LogisticRegression(solver="newton", start=start),
]
print()
for climber in climbers:
    trace = climber.fit(radius, y).result_.trace
    print(f"By {trace.stages[-1]}, the top is {climber.n_iter_} steps away.")

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4.4), layout="constrained")
mle.plot.paths(climbers, radius, y, limits=[(-3.5, 2.5), (1, 7)], ax=left)
mle.plot.convergence(climbers, ax=right)
course.show("04_paths")

# %% [markdown]
# ## Straight and curved boundaries
#
# The model says "malignant" where p > ½, which is where η > 0. As η is linear in x, that
# boundary is a straight line. But x can hold whatever we compute from the data. Give it
# squares and a product, and the same algorithm draws a curve.
#
# Extra columns can never lower the top of ℓ, so a rise alone proves nothing. AIC = 2k − 2ℓ
# charges for each of the k parameters, and the lower AIC wins.


# %%
def with_squares(table):
    r, t = table["mean_radius"], table["mean_texture"]
    return table.assign(radius_squared=r**2, texture_squared=t**2, product=r * t)


curved = mle.LogisticRegression().fit(with_squares(measured), diagnosis)


class Curved:
    """The curved model, as a classifier of the two measurements."""

    def predict(self, table):
        return curved.predict(with_squares(table))

    def predict_proba(self, table):
        return curved.predict_proba(with_squares(table))


print()
for name, r in [("Straight", model.result_), ("Curved", curved.result_)]:
    print(f"{name:8} boundary: log-likelihood {r.loglik:.1f}, AIC {r.aic:.1f}")
assert curved.result_.aic < model.result_.aic

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4.4), layout="constrained")
mle.plot.decision_boundary(model, measured, diagnosis, ax=left).set_title("straight")
mle.plot.decision_boundary(Curved(), measured, diagnosis, ax=right).set_title("curved")
course.show("04_boundaries")

# %% [markdown]
# The curve earns its extra parameters. Do not trust it where there are few tumours,
# though: a parabola has to keep bending, whether or not the biology does.
#
# ## Read next
#
# `scratchmle/models/logistic.py` has the whole algorithm, and
# `scratchmle/optimize/gradient_ascent.py` has the loop.
#
# ## Exercises
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Check the calculus.** At `point = np.array([0.5, 1.0, -1.0])`, estimate each entry
#    of the gradient as (ℓ(β + h) − ℓ(β − h))/2h, moving one coefficient at a time by
#    h = 0.00001. Call the result `numeric`.
#
#        assert np.allclose(numeric, score(point))
#
# 2. **Why we standardised.** Take 300 steps of gradient ascent on the raw `measured`, at
#    each of the rates 0.01, 0.001, 0.0001 and 0.00001. Put the final log-likelihoods in
#    `reached`. Why is none of them near the top? Draw the contours for the raw radius.
#
#        assert max(reached) < model.result_.loglik - 100
#
# 3. **Add a prior.** A Gaussian prior on the slopes adds −½α·Σβⱼ² to ℓ, leaving out the
#    intercept. Change `score` to match, and climb to `beta_map` with α = 10.
#
#        shrunk = mle.LogisticRegression(alpha=10).fit(Z, y)
#        assert np.allclose(beta_map, shrunk.result_.params)
