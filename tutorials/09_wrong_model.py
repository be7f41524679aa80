# %% [markdown]
# # 9. When the model is wrong
#
# **How much does a mentor matter, and can a wrong model tell us?**
#
# In lesson 7 we fitted Poisson regression to the articles of 915 PhD students, and saw
# that the counts are not Poisson. No model of real data is exactly right. So what does
# maximum likelihood estimate then, and what becomes of its standard errors?

# %%
import course
import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import norm, poisson

import scratchmle as mle

students = course.load("biochemists")
table, y = students.drop(columns="art"), students["art"].to_numpy()
n = len(y)
assert n == 915
print(f"The counts have the mean {y.mean():.2f}, but the variance {y.var():.2f}.")

# %% [markdown]
# ## The nearest wrong model
#
# Say that the data comes from g, and our model is f(y; θ). The *Kullback-Leibler
# divergence* measures how far f is from g. It is never negative, and zero only if f = g:
#
#     KL = Σ g(y) log(g(y)/f(y; θ)) = Σ g log g − Σ g log f
#
# The first sum does not involve θ. The second is the mean of log f under g, which is just
# what ℓ(θ)/n estimates. So to maximise ℓ is to minimise KL: **the MLE aims at the member
# of our family that is nearest to the truth.** We can watch that happen, with no
# predictors for now, and the observed share of each count as g.

# %%
values, times = np.unique(y, return_counts=True)
g = times / n
rates = np.linspace(0.8, 3, 2201)
kl = (np.log(g) - poisson.logpmf(values, rates[:, None])) @ g  # Σ g log(g/f)

fit = mle.distributions.Poisson().fit(y).result_
nearest = rates[kl.argmin()]
assert abs(nearest - fit.params[0]) < 0.001
assert np.isclose(kl.min(), g @ np.log(g) - fit.loglik / n)
print(f"KL is least at the rate {nearest:.3f}, and the MLE is {fit.params[0]:.3f}.")

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
mle.plot.axes(left).plot(rates, kl)
left.plot(nearest, kl.min(), "ko", label="the MLE")
left.set(xlabel="Poisson rate", ylabel="KL divergence", ylim=(0, None))
left.set_title("as near as we can get, but not zero")
mle.plot.axes(right).bar(values, g, color="lightgrey", label="the data, g")
right.plot(values, poisson.pmf(values, nearest), "o-", label="the nearest Poisson, f")
right.set(xlabel="articles", ylabel="share of students", xlim=(-0.6, 10.6))
right.set_title("the right mean, and the wrong shape")
for ax in (left, right):
    ax.legend(frameon=False)
course.show("09_nearest")

# %% [markdown]
# ## The sandwich
#
# Call that nearest parameter θ*. How far does the estimate stray from it? One Newton step
# from θ* lands almost on θ̂, so with sᵢ the score of row i,
#
#     θ̂ − θ* ≈ A⁻¹ Σ sᵢ        where A = −H is the curvature of ℓ
#
# The rows are independent, so the variance of Σ sᵢ is about B = Σ sᵢsᵢᵀ. Therefore
#
#     Var θ̂ ≈ A⁻¹ B A⁻¹
#
# This is the *sandwich*, and nothing in it assumed that the model is right. If it is
# right, differentiate Σ f = 1 twice to get E[ssᵀ] + E[ℓ″] = 0. That is the *information
# equality*, A = B in expectation, and the sandwich shrinks to the usual A⁻¹.
#
# In Poisson regression sᵢ = (yᵢ − μᵢ)xᵢ. So A weighs each row by μ, the variance that the
# model claims, and B by (y − μ)², the variance that we see.

# %%
usual = mle.PoissonRegression().fit(table, y)
X = np.column_stack([np.ones(n), table])


def bread_and_meat(counts):
    mu = mle.PoissonRegression().fit(table, counts).predict(table)
    scores = (counts - mu)[:, None] * X
    return X.T @ (mu[:, None] * X), scores.T @ scores  # A and B


print("\nThe diagonal of B over that of A, which is near 1 if the model is right:")
for name, counts in [("simulated Poisson", usual.sample(table, seed=0)), ("real", y)]:
    A, B = bread_and_meat(counts)
    print(f"{name:>19} counts: {(np.diag(B) / np.diag(A)).round(1)}")

sandwich = np.linalg.inv(A) @ B @ np.linalg.inv(A)
robust = mle.PoissonRegression(cov="HC0").fit(table, y)
assert np.allclose(np.linalg.inv(A), usual.result_.cov)
assert np.allclose(sandwich, robust.result_.cov)
print(f"\n{mle.side_by_side({'usual': usual, 'sandwich': robust}, digits=3)}")

# %% [markdown]
# The estimates are the same, but the errors have grown: the mentor's (`ment`) has nearly
# doubled. Which should we believe?
#
# ## The bootstrap
#
# A standard error says how much the estimate would vary from one sample to the next. We
# have no second sample. But we can let our students stand in for the population, draw n
# of them with replacement, and fit again. That needs no formula for the variance at all.

# %%
rng, rows = np.random.default_rng(0), table.to_numpy()
replicates = []
for _ in range(500):
    drawn = rng.integers(n, size=n)
    replicates.append(mle.PoissonRegression().fit(rows[drawn], y[drawn]).result_.params)
replicates = np.array(replicates)

ours = replicates.std(axis=0, ddof=1)
theirs = mle.bootstrap(usual, table, y, n_boot=500, progress=False).se
assert np.allclose(ours, theirs, rtol=0.15)  # two different sets of random draws
assert np.allclose(ours, robust.result_.se, rtol=0.15)

KID5, MENT = (usual.result_.names.index(name) for name in ("kid5", "ment"))
errors = {"usual": usual.result_.se[MENT], "sandwich": robust.result_.se[MENT]}
assert 1.8 < errors["sandwich"] / errors["usual"] < 2
print(f"\nBy the bootstrap, the mentor's slope has the error {ours[MENT]:.4f}.")
beta = usual.result_.params
for name, error in errors.items():
    covered = np.mean(np.abs(replicates[:, MENT] - beta[MENT]) < 1.96 * error)
    print(f"  ±1.96 {name} errors hold {covered:.0%} of the replicates.")

# %% [markdown]
# The bootstrap sides with the sandwich.
#
# ## The delta method
#
# A slope on a log scale is hard to feel. Here is a plainer question: how many more articles
# must the mentor write to offset one young child (`kid5`)? The answer is a ratio,
# h(β) = −β_kid5/β_ment. Near the estimate any smooth h is almost linear, so
#
#     Var h(β̂) ≈ ∇hᵀ V ∇h
#
# This *delta method* is only as good as the V that we give it, so we give it the sandwich.

# %%
offset = -beta[KID5] / beta[MENT]
gradient = np.zeros(len(beta))
gradient[[KID5, MENT]] = -1 / beta[MENT], beta[KID5] / beta[MENT] ** 2  # ∇h
offset_se = np.sqrt(gradient @ sandwich @ gradient)

derived = mle.delta_method(robust, lambda kid5, ment: -kid5 / ment)
assert np.allclose([offset, offset_se], [derived.estimate, derived.se])
low, high = 100 * np.expm1(robust.result_.conf_int()[MENT])
print(
    f"\nEach of the mentor's articles goes with {low:.1f}% to {high:.1f}% more articles."
)
print(f"A young child offsets {offset:.1f} of them, with the error {offset_se:.1f}.")

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
offsets = -replicates[:, KID5] / replicates[:, MENT]
for ax, draws, h, label in [
    (left, replicates[:, MENT], lambda ment: ment, "the mentor's slope"),
    (
        right,
        offsets,
        lambda kid5, ment: -kid5 / ment,
        "articles that offset a child",
    ),
]:
    mle.plot.axes(ax).hist(draws, 25, density=True, fc="lightgrey", label="bootstrap")
    ax.set_prop_cycle(color=mle.plot.COLORS)  # the histogram used up the first
    grid = np.linspace(draws.min(), draws.max(), 200)
    for name, model, dashes in [("sandwich", robust, "-"), ("usual", usual, "--")]:
        d = mle.delta_method(model, h)
        ax.plot(grid, norm.pdf(grid, d.estimate, d.se), dashes, label=name)
    ax.set(xlabel=label, ylabel="density")
    ax.legend(frameon=False)
course.show("09_sandwich")

# %% [markdown]
# ## What the sandwich cannot do
#
# It gives honest errors around θ*. Whether θ* is worth knowing is another matter. Here the
# score Xᵀ(y − μ) has mean zero whenever the formula for μ is right, whatever the shape of
# the counts, so the slopes keep their meaning. The model's chance of a zero is still
# wrong. And if able students seek out productive mentors, no standard error will turn
# this association into a cause.
#
# Likelihood-ratio tests and profile intervals also lean on the information equality, and
# `cov="HC0"` does not change them. When in doubt of the model, use `mle.wald_test`.
#
# ## Read next
#
# `scratchmle/inference/sandwich.py` has the covariances. `delta.py` and `bootstrap.py`
# stand beside it.
#
# ## Exercises
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **A sandwich by hand.** With no predictors, the Poisson rate is estimated by ȳ, and a
#    row's score is y/ȳ − 1. Work out A and B on paper, and put √(A⁻¹BA⁻¹) in `by_hand`.
#    You have met this formula before.
#
#        assert np.isclose(by_hand, mle.distributions.Poisson(cov="HC0").fit(y).result_.se[0])
#
# 2. **A bootstrap that believes the model.** Run `mle.bootstrap` with `kind="parametric"`
#    and `n_boot=300`, as `believer`. It draws new counts from the fitted Poisson model.
#    Before you look: which errors will it agree with?
#
#        assert np.allclose(believer.se, usual.result_.se, rtol=0.15)
#
# 3. **Dollars or cents?** Wages are not counts at all, but Poisson regression will fit
#    their mean. With `course.load("cps1985")`, regress `wage` on `education`, in dollars
#    and then in cents. Put the slope's error in dollars over its error in cents in
#    `ratio["hessian"]` and `ratio["HC0"]`, one for each `cov`. Which makes sense?
#
#        assert np.isclose(ratio["hessian"], 10) and np.isclose(ratio["HC0"], 1)
