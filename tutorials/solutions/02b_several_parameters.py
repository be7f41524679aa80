# %% [markdown]
# # Solutions to 2b. Several parameters at once

# %%
import course
import numpy as np

import scratchmle as mle

# %% [markdown]
# ## 1. A third weighing
#
# The new term is $-\tfrac12 (x_3 - b)^2$. Its only second derivative is −1, in $b$ twice, so
#
# $$
# J = \begin{pmatrix} 2 & 1 \\ 1 & 2 \end{pmatrix}, \quad
# J^{-1} = \frac13 \begin{pmatrix} 2 & -1 \\ -1 & 2 \end{pmatrix}.
# $$
#
# The flour's standard error falls to $\sqrt{2/3}$. The bowl's does too, though it was not on
# the scales. The readings vanish from the second derivatives, so in this model we can know
# how good an experiment will be before we do it.

# %%
J = np.array([[2, 1], [1, 2]])
flour_se = np.sqrt(np.linalg.inv(J)[1, 1])

assert not np.isclose(flour_se, 0.5**0.5), "Invert J first, then take the diagonal."
assert not np.isclose(flour_se, 2 / 3), "That is the variance. Take its root."
assert np.isclose(flour_se, 0.8165, atol=0.001), "The new term adds to J₂₂ alone."
print(f"1. The flour's standard error is {flour_se:.3f} grams.")

# %% [markdown]
# ## 2. The mean wage
#
# The product's slope in the shape is the scale, and its slope in the scale is the shape. The
# variance is $c^\top V c$. The negative covariance cancels most of it, so the mean is known
# to about 2%, though each factor is known only to about 6%. Lesson 9 calls this the delta
# method.

# %%
gamma = mle.distributions.Gamma().fit(course.load("cps1985")["wage"])
c = np.array([gamma.scale_, gamma.shape_])
mean_se = np.sqrt(c @ gamma.result_.cov @ c)

assert mean_se < 0.3, (
    "Too large. Did you leave out the covariance, or swap c's entries?"
)
assert not np.isclose(mean_se, 0.0411, atol=0.001), "That is cᵀVc. Take its root."
assert np.isclose(mean_se, 0.2027, atol=0.001), "c holds the slopes of shape × scale."

mean = gamma.shape_ * gamma.scale_
assert round(mean_se / mean, 2) == 0.02
assert np.allclose(gamma.result_.se / gamma.result_.params, 0.06, atol=0.005)
print(f"2. The mean wage is {mean:.2f}, with standard error {mean_se:.2f}.")

# %% [markdown]
# ## 3. Three different answers
#
# With $r = x_i - m$, whose derivative in $m$ is −1,
#
# $$
# \ell_i' = \frac{2r}{1+r^2}, \qquad -\ell_i'' = \frac{2(1-r^2)}{(1+r^2)^2}.
# $$
#
# At $r = \pm 0.5$ the scores are $\pm 0.8$, and each curvature is 0.96. So $J = 1.92$ and
# $B = 1.28$, while $I = 1$. The observed information knows that these two values happen to
# agree well. The picture shows a pair that agree less well, and have a flatter top. The
# expected information is the same for both.

# %%
r = np.array([-0.5, 0.5])
observed = np.sum(2 * (1 - r**2) / (1 + r**2) ** 2)
outer = np.sum((2 * r / (1 + r**2)) ** 2)

assert observed > 0, "The information is minus the second derivative."
assert np.isclose(observed, 1.92), "Use the quotient rule on ℓᵢ′, and add both rows."
assert not np.isclose(outer, 0), "Square each row's score first, and then add."
assert np.isclose(outer, 1.28), "Each score is 2r/(1 + r²), with r = xᵢ − m."
print(f"3. Observed {observed:.2f}, and outer-product {outer:.2f}.")

centres = np.linspace(-2, 2, 201)
ax = mle.plot.axes()
for x, style in [(0.5, "-"), (0.9, "--")]:
    heights = -np.log(1 + (x - centres) ** 2) - np.log(1 + (x + centres) ** 2)
    ax.plot(centres, heights - heights.max(), style, label=f"the values ±{x}")
ax.set(xlabel="centre m", ylabel="ℓ − ℓ(MLE)")
ax.legend(frameon=False)
course.show("02b_solution_cauchy")
