# %% [markdown]
# # 5. Newton-Raphson
#
# **How few steps can it take to find the most likely model, and what can go wrong?**
#
# **Needs:** lessons 2b and 4.
#
# **Exercises:** [ex06_hessian.py](exercises/ex06_hessian.py) and
# [ex07_newton.py](exercises/ex07_newton.py).
#
# Gradient ascent knows only the slope of the hill, so we had to guess how far to go. The
# curvature tells us how soon the slope will run out. Slope and curvature together describe
# a parabola, and the top of a parabola has a formula. So jump there, fit a new parabola,
# and jump again.
#
# Here are two such jumps for lesson 4's eight made-up tumours. Their intercept is 0, so
# there is one parameter, the coefficient $\beta$ of their size. (In this lesson, "slope"
# means that of the hill, $\ell'$.) Six diagnoses have probability $p$, the sigmoid of
# $\beta$, and two have $1 - p$. We know that the top is at $\log 3$.

# %%
from textwrap import fill  # it breaks a long message into lines

import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle


def sigmoid(eta):
    return np.exp(-np.logaddexp(0, -eta))  # 1/(1 + e^−η), safe from overflow


def small(beta):
    """ℓ, ℓ′ and ℓ″ for the eight tumours. The text below derives ℓ″."""
    p = sigmoid(beta)
    return 6 * np.log(p) + 2 * np.log(1 - p), 6 - 8 * p, -8 * p * (1 - p)


grid, beta = np.linspace(-1.6, 3.2, 200), -1.2
ax = mle.plot.axes()
ax.plot(grid, small(grid)[0], color="black", linewidth=2, label="log-likelihood")
for name, colour in zip(["first", "second"], mle.plot.COLORS, strict=False):
    height, slope, curvature = small(beta)
    parabola = height + slope * (grid - beta) + curvature * (grid - beta) ** 2 / 2
    ax.plot(grid, parabola, "--", color=colour, label=f"{name} parabola")
    ax.plot(beta, height, "o", color=colour)
    beta = beta - slope / curvature
    ax.plot(beta, parabola.max(), "^", color=colour)
    ax.vlines(beta, small(beta)[0], parabola.max(), color=colour, linestyle=":")
ax.set(xlabel="β", ylabel="log-likelihood", ylim=(-10, -2.5))
ax.set_title("Each parabola touches at ● and has its top at ▲")
ax.legend(frameon=False, loc="lower right")
course.show("05_parabolas")

# %% [markdown]
# ## Jump to the top of a parabola
#
# By Taylor's formula, after a step $s$ the log-likelihood is about
#
# $$
# \ell(\beta) + \ell'(\beta)\,s + \tfrac12\ell''(\beta)\,s^2.
# $$
#
# This parabola has the same height, slope and curvature as $\ell$ where we stand. Its
# derivative in $s$ is $\ell' + \ell''s$, which is zero at $s = -\ell'/\ell''$. The
# *Newton-Raphson* method takes that step, and repeats:
#
# $$
# \beta \leftarrow \beta - \frac{\ell'(\beta)}{\ell''(\beta)}.
# $$
#
# On a hill $\ell''$ is negative, so this is gradient ascent with the learning rate
# $1/|\ell''|$. It takes short steps on a sharp peak, and long ones on a gentle slope.
#
# For logistic regression we need one new derivative, that of the sigmoid
# $p = (1 + e^{-\eta})^{-1}$. Use the chain rule, and then split the fraction in two:
#
# $$
# \begin{aligned}
# \frac{dp}{d\eta} &= \frac{e^{-\eta}}{(1 + e^{-\eta})^2} \\
# &= \frac{1}{1 + e^{-\eta}}\cdot\frac{e^{-\eta}}{1 + e^{-\eta}} \\
# &= p\,(1 - p).
# \end{aligned}
# $$
#
# ### By hand
#
# Lesson 4 found $\ell' = 6 - 8p$ for the eight tumours. So $\ell'' = -8p(1 - p)$. Starting
# from zero this time:
#
# | $\beta$ | $p$ | $\ell'$ | $\ell''$ | next $\beta$ |
# |--:|--:|--:|--:|--:|
# | 0 | 0.5 | 2 | −2 | 1 |
# | 1 | 0.7311 | 0.1515 | −1.573 | 1.0963 |
# | 1.0963 | 0.7496 | 0.0034 | −1.502 | 1.098611 |
#
# The answer is $\log 3 = 1.098612$. After three steps, gradient ascent had only reached
# 0.895.

# %%
beta = 0.0
for row in [(0.5, 2, -2), (0.7311, 0.1515, -1.573), (0.7496, 0.0034, -1.502)]:
    _, slope, curvature = small(beta)
    assert (round(sigmoid(beta), 4), round(slope, 4), round(curvature, 3)) == row
    beta = beta - slope / curvature  # β ← β − ℓ′/ℓ″
assert (round(beta, 6), round(np.log(3), 6)) == (1.098611, 1.098612)

# %% [markdown]
# ## Several parameters
#
# The slope becomes the gradient $g = \nabla\ell$, and the curvature becomes the Hessian
# $H$, the matrix of second derivatives from lesson 2b. The parabola becomes a dome:
#
# $$
# \ell(\beta + s) \approx \ell(\beta) + g^\top s + \tfrac12 s^\top Hs.
# $$
#
# Differentiate in $s_j$. The term $g^\top s$ gives $g_j$. In $s^\top Hs$, $s_j$ meets both
# row $j$ and column $j$ of the symmetric $H$, which gives $2(Hs)_j$. So the dome's gradient
# is $g + Hs$, the twin of $\ell' + \ell''s$. The top is where that is zero, so we solve the
# linear equations $Hs = -g$:
#
# $$
# \beta \leftarrow \beta - H^{-1}g.
# $$
#
# In logistic regression, entry $j$ of the gradient is $g_j = \sum_i [(y_i - p_i)\,x_{ij}]$.
# Differentiate it in another coefficient, $\beta_m$. Only $p_i$ changes, at the rate
# $p_i(1 - p_i)$ per unit of $\eta_i$, and $\eta_i$ changes at the rate $x_{im}$. So
#
# $$
# H_{jm} = -\sum_{i=1}^n \bigl[p_i(1 - p_i)\,x_{ij}x_{im}\bigr].
# $$
#
# Put the weights $w_i = p_i(1 - p_i)$ down the diagonal of a matrix $W$, and this is
#
# $$
# H = -X^\top WX.
# $$
#
# A weight is largest at $p_i = 1/2$, so the curvature comes mostly from the tumours that
# the model is unsure about. And for any direction $v$,
#
# $$
# v^\top(-H)\,v = \sum_{i=1}^n \bigl[w_i\,(x_i^\top v)^2\bigr],
# $$
#
# which is positive unless the columns are collinear. So $-H$ is positive definite: the dome
# curves down in every direction, and does have a top.
#
# Now climb lesson 4's real hill, the chance that a tumour is malignant given its
# standardised radius. In the library's table, "distance" is how far the step to the dome's
# top would go, measured in standard errors. For one parameter, the step is $\ell'/|\ell''|$
# and the standard error is $1/\sqrt{|\ell''|}$. Their ratio, written for several, is
# $\sqrt{g^\top(-H)^{-1}g}$. The climb stops when that is negligible.

# %%
tumours = course.load("breast_cancer")
radius = tumours[["mean_radius"]]
radius = (radius - radius.mean()) / radius.std()
X = np.column_stack([np.ones(len(radius)), radius])
y = tumours["malignant"].to_numpy()


def loglik(beta):
    eta = X @ beta
    return np.sum(y * eta - np.logaddexp(0, eta))


def derivatives(beta):
    p = sigmoid(X @ beta)
    return X.T @ (y - p), -(X.T * (p * (1 - p))) @ X  # g = Xᵀ(y − p), H = −XᵀWX


def newton_step(beta):
    g, H = derivatives(beta)
    return -np.linalg.solve(H, g)  # solving is quicker and more accurate than inverting


path = [np.zeros(2)]
for _ in range(7):
    path.append(path[-1] + newton_step(path[-1]))

print("The library's steps, which are the same as ours:")
model = mle.LogisticRegression(verbose=True).fit(radius, y)
assert np.allclose(path, model.result_.trace.params)

# %% [markdown]
# ## The number of right digits doubles
#
# The last steps are astonishingly good. To see why, return to one parameter, and let
# $d = \beta - \hat\beta$ be the gap between us and the maximum. The slope is zero at the
# maximum, which is a step of $-d$ away. Apply Taylor's formula to that slope, with every
# derivative taken where we stand. Then divide by $\ell''$, and rearrange:
#
# $$
# \begin{aligned}
# 0 &\approx \ell' - \ell''d + \tfrac12\ell'''d^2, \\
# d - \frac{\ell'}{\ell''} &\approx \frac{\ell'''}{2\ell''}\,d^2.
# \end{aligned}
# $$
#
# The left side is the old gap plus Newton's step, which is the new gap. So each step
# *squares* the gap, apart from a constant factor $C$. If $C$ is near 1, a gap of $10^{-2}$
# becomes $10^{-4}$, and then $10^{-8}$. This is *quadratic convergence*.
#
# Compare gradient ascent. Near the top $\ell' \approx \ell''d$, so a step of $r\ell'$
# leaves a gap of $(1 - r|\ell''|)\,d$. Each step multiplies the gap by a fixed factor, and
# so adds a fixed number of digits. That is *linear convergence*. The factor also explains
# lesson 4's bouncing: once $r > 2/|\ell''|$, it is below $-1$, and the gap grows. With
# several parameters, the most curved direction limits $r$, and the least curved one then
# crawls.
#
# Watch the last column settle on $C$. On the plot's log scale, linear convergence is a
# straight line, and quadratic convergence is a cliff.

# %%
maximum = path[-1] + newton_step(path[-1])  # one more step leaves only rounding
gaps = np.linalg.norm(path - maximum, axis=1)
ratios = gaps[1:] / gaps[:-1] ** 2
print(" step       gap   gap / previous gap^2")
for step, ratio in enumerate(ratios, 1):
    print(f"{step:5} {gaps[step]:9.1e} {ratio:10.2f}")
assert np.isclose(ratios[-2], ratios[-3], rtol=0.05)

fixed = mle.LogisticRegression(solver="gradient", learning_rate=0.02).fit(radius, y)
print(f"\nNewton-Raphson took {model.n_iter_} steps; gradient ascent, {fixed.n_iter_}.")
mle.plot.convergence({"gradient ascent, rate 0.02": fixed, "Newton-Raphson": model})
course.show("05_convergence")

# %% [markdown]
# ## Far from the top, the parabola lies
#
# That argument needs a small gap. Start instead with the radius's coefficient at
# $\beta_1 = 8$, about twice the right value. The model is then so sure of most tumours that
# their weights $p_i(1 - p_i)$ are almost zero. So $H$ is small, the parabola is wide, and
# its top is far past the true one. Each step lands somewhere flatter still, until $H$ is
# *singular*: it has no inverse.

# %%
start = np.array([0.0, 8.0])
assert round(start[1] / maximum[1]) == 2

print(" step  log-likelihood      beta[1]")
beta = start
for step in range(4):
    print(f"{step:5} {loglik(beta):15.1f} {beta[1]:12.1f}")
    beta = beta + newton_step(beta)

try:
    mle.LogisticRegression(start=start, line_search=False).fit(radius, y)
except mle.ConvergenceError as error:
    print(f"\nThe library, with line_search=False, says:\n{fill(str(error))}")
    runaway = error.trace
assert (np.diff(runaway.loglik) < 0).all()  # every step went downhill

# %% [markdown]
# ## The cure: look before you leap
#
# The direction was fine. A small share $t$ of the step $s$ changes $\ell$ by about
# $t\,g^\top s$. Since $g = -Hs$, that is $t\,s^\top(-H)s$, which is positive because $-H$
# is positive definite. So the step sets off uphill, and only its length was wrong. Halve it
# until $\ell$ really rises. This is a backtracking *line search*. Near the top the whole
# step passes, and we keep the quadratic convergence.
#
# **By hand.** Start the eight tumours at $\beta = 4$, where $\ell = -8.1$. There
# $\ell' = -1.856$ and $\ell'' = -0.1413$, so Newton's step is $-13.14$.
#
# | share of the step | new $\beta$ | new $\ell$ | verdict |
# |--:|--:|--:|---|
# | 1 | −9.14 | −54.8 | lower: halve |
# | 1/2 | −2.57 | −16.0 | lower: halve |
# | 1/4 | 0.72 | −4.6 | higher: accept |

# %%
height, slope, curvature = small(4.0)
assert (round(height, 1), round(slope, 3), round(curvature, 4)) == (
    -8.1,
    -1.856,
    -0.1413,
)
trials = 4 - np.array([1, 1 / 2, 1 / 4]) * slope / curvature
assert np.allclose(trials.round(2), [-9.14, -2.57, 0.72])
assert np.allclose(small(trials)[0].round(1), [-54.8, -16.0, -4.6])


def safe_step(beta):
    step = newton_step(beta)
    while loglik(beta + step) < loglik(beta):
        step = step / 2
    return step


safe = mle.LogisticRegression(start=start).fit(radius, y)  # it searches by default
beta = start
for theirs in safe.result_.trace.params[1:]:
    beta = beta + safe_step(beta)
    assert np.allclose(beta, theirs)
assert np.allclose(beta, maximum)
print(f"With a line search, the bad start reaches the top in {safe.n_iter_} steps.")

# %% [markdown]
# The upper panel walks along the first step from the bad start, on the real tumours. The
# parabola promises a small rise, where $\ell$ in fact falls off a cliff. The lower panel
# shows both climbs from above.

# %%
(g, H), s = derivatives(start), newton_step(start)
shares = np.linspace(-0.2, 1.2, 141)
parabola = loglik(start) + shares * (g @ s) + shares**2 * (s @ H @ s) / 2
kept = safe_step(start)[1] / s[1]

_, (upper, lower) = plt.subplots(2, figsize=(6.4, 7.5), layout="constrained")
mle.plot.axes(upper)
upper.plot(shares, [loglik(start + t * s) for t in shares], label="log-likelihood")
upper.plot(shares, parabola, "--", label="Newton's parabola")
for t, name in [(0, "start"), (kept, "shortened"), (1, "whole step")]:
    spot = t, loglik(start + t * s)
    upper.plot(*spot, "ko")
    upper.annotate(name, spot, (0, -16), textcoords="offset points", ha="right")
upper.set(xlabel="share of the first step", ylabel="log-likelihood")
upper.legend(loc="lower left")
fits = {"line search": safe, "whole steps": runaway}
mle.plot.paths(fits, radius, y, limits=[(-4, 4), (-5.5, 11)], ax=lower)
course.show("05_line_search")

# %% [markdown]
# Two limits remain. Where $\ell$ is not concave, the parabola may open upward, and the step
# then heads for its *bottom* (question 4). And with $k$ parameters, $H$ takes about $nk^2$
# multiplications to form, against $nk$ for the gradient. Lesson 5c is for when that is too
# many.
#
# ## Read next
#
# `scratchmle/optimize/newton_raphson.py`, which also copes with an $\ell$ that curves up.
# Beside it, `line_search.py` asks for a little more than any rise, and `stopping.py`
# decides when the distance is small enough.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Standard errors for free.** At the maximum, $-H$ is the observed information of
#    lesson 2b. Compute the standard errors `se` from it.
#
#        wanted = model.result_.se
#        assert not np.allclose(se, wanted**2), "Those are variances: take square roots."
#        assert np.allclose(se, wanted), "Invert all of −H at the top, then take its diagonal."
#
# 2. **Units do not matter.** Take seven Newton steps from zero on the raw
#    `tumours["mean_radius"]`, with an intercept. Call the end `beta_raw`, and put the eight
#    values of $\ell$ in `heights`. Gradient ascent stalled on raw columns, in lesson 4's
#    second question. Why does Newton-Raphson climb through the very same heights?
#
#        raw_slope = model.coef_[0, 0] / tumours["mean_radius"].std()
#        assert np.isclose(beta_raw[1], raw_slope), "Use the raw radius in both g and H."
#        assert np.allclose(heights, model.result_.trace.loglik), "Take whole steps from 0."
#
# 3. **Which starts are safe?** Write `converges(start)`, which says whether whole steps
#    reach the top. Try it on a grid of starts, and draw the safe ones.
#
#        assert converges([0, 7]), "This start does arrive: allow 20 steps."
#        assert not converges([0, 8]), "This one runs away: turn the line search off."
#        assert not converges([3, 0]), "A bad intercept runs away too: use the whole start."
#
# 4. **The wrong way.** The function $f(b) = -\log(1 + b^2)$ is a single hill with its top
#    at 0, but it is not concave. By hand, find where one whole Newton step from $b = 2$
#    lands, and call it `landing`. Would halving the step help?
#
#        assert landing > 2, "f″(2) is positive, so −f′/f″ leads away from the top."
#        assert np.isclose(landing, 16 / 3), "f′ = −2b/(1 + b²): use the quotient rule on it."
