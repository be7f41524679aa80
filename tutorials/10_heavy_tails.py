# %% [markdown]
# # 10. Heavy tails: Student's t by EM
#
# **How often does the stock market fall by more than 4% in a day?**
#
# **Needs:** lessons 1, 3, 5 and 8.
#
# **Exercises:** the track has none for this lesson. Its exercise on EM follows lesson 10b.
#
# A day's *return* is the change in a price, in per cent. (Strictly, it is 100 times the
# change in the log of the price, which is nearly the same.) We have 1,859 daily returns
# of Germany's DAX index, from 1991 to 1998. Fit a normal distribution to them, and draw
# the band of three standard deviations about its mean. About five of the days should lie
# outside it, and only just outside. In fact 24 do.

# %%
import math

import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle
from scratchmle.distributions import Gamma, Normal, StudentT

returns = course.load("stock_returns")["dax"].rename("daily return, %")
x, n = returns.to_numpy(), len(returns)
normal = Normal().fit(returns)
low, high = x.mean() - 3 * x.std(), x.mean() + 3 * x.std()
outside = np.flatnonzero((x < low) | (x > high))

ax = mle.plot.axes()
ax.axhspan(low, high, color="0.92", label="the mean ± 3 standard deviations")
ax.plot(x, ".", markersize=2)
ax.plot(outside, x[outside], "o", markersize=4, label=f"{len(outside)} days outside it")
ax.set(xlabel="trading day", ylabel=returns.name)
ax.legend(frameon=False, loc="lower right")
course.show("10_returns")

crashes = np.sum(x < -4)
assert n == 1859 and len(outside) == 24 and round(2 * n * normal.cdf(low)) == 5
assert crashes == 3 and round(n * normal.cdf(-4), 2) == 0.07
assert round(x.min(), 1) == -9.6 and normal.cdf(x.min()) < 1e-20

# %% [markdown]
# The normal expects 0.07 falls of over 4% in these years, and there were 3. It expects
# the worst day, a fall of 9.6%, less than once in $10^{20}$ days, which is far longer
# than the age of the universe. The returns have *heavy tails*: extreme values are much
# commoner than a normal allows. Better standard errors cannot help, because our question
# is about the tail itself. We need a better model.
#
# ## Calm days and wild days
#
# The normal's mistake is to give every day the same variance. So let each day first draw
# a positive number $w$, and then draw its return from a normal with the variance
# $\sigma^2/w$. A small $w$ makes a wild day. One over a variance is called a *precision*,
# so $w$ is the day's precision, relative to $1/\sigma^2$. We never see it: it is a
# *hidden*, or *latent*, variable.
#
# For $w$ we take the gamma distribution, as lesson 7 did for a hidden talent. It has a
# *shape* $a$ and a *rate* $b$, which is one over its scale:
#
# $$
# p(w) = \frac{b^a}{\Gamma(a)}\, w^{a-1} e^{-bw}
# $$
#
# Lesson 7's gamma function, $\Gamma(a) = \int_0^\infty u^{a-1}e^{-u}\,du$, is there to make
# the area 1. Integrating by parts shows that $\Gamma(a+1) = a\,\Gamma(a)$, so it extends
# the factorial. Substituting $u = bw$ gives the one integral that this lesson needs:
#
# $$
# \int_0^\infty w^{a-1}e^{-bw}\,dw = \frac{\Gamma(a)}{b^a}
# $$
#
# For the mean, multiply the density by $w$, and use that integral with $a + 1$ in the
# place of $a$:
#
# $$
# E[w] = \frac{b^a}{\Gamma(a)} \cdot \frac{\Gamma(a+1)}{b^{a+1}} = \frac{a}{b}
# $$
#
# In the same way $E[w^2] = a(a+1)/b^2$, so the variance is $a/b^2$. We choose
# $a = b = \nu/2$, so that $w$ has the mean 1 and the variance $2/\nu$. The number $\nu$
# ("nu") is called the *degrees of freedom*. Unlike those of lesson 8, it counts nothing
# here, and need not be whole. If it is large, $w$ stays near 1 and all days are alike. If
# it is small, they differ greatly.
#
# ## The likelihood
#
# **Step 1: the density of $x$ and $w$ together.** Write $z = (x - \mu)/\sigma$. The first
# stage of a day is our gamma. The second is a normal density, with $\sigma/\sqrt{w}$ for
# its standard deviation:
#
# $$
# \begin{aligned}
# p(w) &= \frac{(\nu/2)^{\nu/2}}{\Gamma(\nu/2)}\, w^{\nu/2-1} e^{-\nu w/2} \\
# p(x \mid w) &= \frac{1}{\sigma\sqrt{2\pi}}\, w^{1/2} e^{-z^2 w/2}
# \end{aligned}
# $$
#
# Their product is the joint density, $p(x, w) = p(w)\,p(x \mid w)$. The powers of $w$
# add, and so do the exponents of $e$. Gather the two fractions, which have neither $w$
# nor $x$ in them, into a constant $C$:
#
# $$
# \begin{aligned}
# p(x, w) &= C\, w^{a'-1} e^{-b'w} \\
# a' &= (\nu + 1)/2 \\
# b' &= (\nu + z^2)/2
# \end{aligned}
# $$
#
# (The primes mark a new shape and rate. They are not derivatives.)
#
# **Step 2: the density of $x$ alone.** We see only $x$, so we add up over every $w$ that
# the day might have had. That is our one integral:
#
# $$
# p(x) = \int_0^\infty p(x, w)\,dw = C\,\frac{\Gamma(a')}{(b')^{a'}}
# $$
#
# Now write $b' = (\nu/2)(1 + z^2/\nu)$. Its factor $(\nu/2)^{(\nu+1)/2}$ cancels the
# $(\nu/2)^{\nu/2}$ in $C$, and leaves $\sqrt{\nu/2}$ below the line, which turns
# $\sqrt{2\pi}$ into $\sqrt{\nu\pi}$:
#
# $$
# \begin{aligned}
# p(x) &= \frac{c}{\sigma}\left(1 + \frac{z^2}{\nu}\right)^{-(\nu+1)/2} \\
# c &= \frac{\Gamma\big((\nu+1)/2\big)}{\Gamma(\nu/2)\,\sqrt{\nu\pi}}
# \end{aligned}
# $$
#
# This is *Student's t distribution*, with the *location* $\mu$ and the *scale* $\sigma$.
# (The scale is not its standard deviation, which is larger.) Its log-likelihood is
#
# $$
# \begin{aligned}
# \ell = \sum_{i=1}^n \Big[ &\log c - \log\sigma \\
# &- \frac{\nu+1}{2}\log\Big(1 + \frac{z_i^2}{\nu}\Big) \Big]
# \end{aligned}
# $$
#
# A day with $z = 10$ costs the normal's log-likelihood $z^2/2 = 50$. With $\nu = 4$, it
# costs the t only $2.5\log 26 = 8.1$. Let us check the algebra by simulating a million
# days in the two stages.


# %%
def log_density(x, mu, sigma, nu):
    log_c = math.lgamma((nu + 1) / 2) - math.lgamma(nu / 2) - np.log(nu * np.pi) / 2
    z = (x - mu) / sigma
    # log1p(u) is log(1 + u)
    return log_c - np.log(sigma) - (nu + 1) / 2 * np.log1p(z**2 / nu)


def loglik(x, mu, sigma, nu):
    return np.sum(log_density(x, mu, sigma, nu))


assert round(log_density(0, 0, 1, 4) - log_density(10, 0, 1, 4), 1) == 8.1

rng, nu = np.random.default_rng(10), 4
hidden = rng.gamma(nu / 2, 2 / nu, 1_000_000)  # NumPy takes the shape and 1/rate
simulated = rng.normal(0, 1 / np.sqrt(hidden))  # μ = 0 and σ = 1, so x = z
for z in [0, 1, 3]:
    found = np.mean(np.abs(simulated - z) < 0.05) / 0.1  # a histogram's bar at z
    formula = np.exp(log_density(z, 0, 1, nu))
    print(f"The density at {z}: {found:.3f} simulated, {formula:.3f} by the formula.")
    assert np.isclose(found, formula, rtol=0.05)

# %% [markdown]
# ## What a day tells us about its precision
#
# We cannot see $w$, but the return is a clue: a crash probably came on a wild day. The
# gamma density $p(w)$ is a prior, in the words of lesson 3, and we want the posterior.
#
# **Step 3: Bayes' rule.** Divide the result of step 1 by that of step 2. The constant $C$
# cancels:
#
# $$
# \begin{aligned}
# p(w \mid x) &= \frac{p(x, w)}{p(x)} \\
# &= \frac{C\, w^{a'-1} e^{-b'w}}{C\,\Gamma(a')/(b')^{a'}} \\
# &= \frac{(b')^{a'}}{\Gamma(a')}\, w^{a'-1} e^{-b'w}
# \end{aligned}
# $$
#
# **Step 4: recognise it.** That is the gamma density again, with the shape $a'$ and the
# rate $b'$. Seeing the day has added $1/2$ to the shape, and $z^2/2$ to the rate.
#
# **Step 5: take its mean**, which is the shape over the rate:
#
# $$
# E[w \mid x] = \frac{a'}{b'} = \frac{\nu + 1}{\nu + z^2}
# $$
#
# **By hand.** Take $\nu = 4$. Before we look, we expect $w = 1$. After a day with $z = 0$
# we expect $5/4$. After $z = 1$ it is still 1. After $z = 4$ it is $5/20$: we judge that
# the day's standard deviation was about twice the usual. The simulation knows each day's
# true $w$, so it can check us.

# %%
grid = np.linspace(0.001, 3.5, 400)
ax = mle.plot.axes()
prior = Gamma(shape=nu / 2, scale=2 / nu)  # the library, too, takes 1/rate
ax.plot(grid, prior.pdf(grid), ":", color="black", label="prior: mean 1")
for z, by_hand, dashes in [(0, 5 / 4, "-"), (4, 5 / 20, "--")]:
    such_days = hidden[np.abs(np.abs(simulated) - z) < 0.1]
    assert np.isclose(such_days.mean(), by_hand, rtol=0.03)
    posterior = Gamma(shape=(nu + 1) / 2, scale=2 / (nu + z**2))  # a′ and 1/b′
    ax.plot(grid, posterior.pdf(grid), dashes, label=f"after z = {z}: mean {by_hand}")
    ax.hist(such_days, np.arange(0, 3.55, 0.07), density=True, color="grey", alpha=0.25)
ax.set(xlabel="the day's precision, w", ylabel="density (grey bars are simulated)")
ax.legend(frameon=False)
course.show("10_posterior")

# %% [markdown]
# ## EM
#
# No formula gives the top of $\ell$. But suppose that we could see every $w_i$, and hold
# $\nu$ fixed for now. The log-likelihood of this *complete data* comes from step 1.
# Leaving out the terms that have no $\mu$ or $\sigma$, it is
#
# $$
# Q = \sum_{i=1}^n \left[ -\log\sigma - \frac{w_i (x_i - \mu)^2}{2\sigma^2} \right]
# $$
#
# That is a normal log-likelihood with a *weight* $w_i$ on each row, and it is easy to
# maximise. Set each derivative to zero:
#
# $$
# \begin{aligned}
# \frac{\partial Q}{\partial\mu} &= \frac{1}{\sigma^2}
# \sum_{i=1}^n \big[ w_i (x_i - \mu) \big] \\
# \frac{\partial Q}{\partial\sigma} &= -\frac{n}{\sigma} + \frac{1}{\sigma^3}
# \sum_{i=1}^n \big[ w_i (x_i - \mu)^2 \big]
# \end{aligned}
# $$
#
# The first makes $\mu$ a weighted mean, and the second makes $\sigma^2$ a weighted mean
# square. So if we knew the weights, we could find $\mu$ and $\sigma$. And if we knew
# $\mu$ and $\sigma$, step 5 would tell us what weights to expect. The *EM algorithm*
# starts from a guess, and takes turns.
#
# **The E step** takes the *expectation* of the complete log-likelihood, given the data
# and the current $\mu$ and $\sigma$. Here that is linear in each $w_i$, so we just put the
# posterior mean in its place. From here on, $w_i$ stands for that mean, and $Q$ for the sum
# with those means in it:
#
# $$
# w_i = \frac{\nu + 1}{\nu + z_i^2}
# $$
#
# **The M step** *maximises* the result, with those weights held still. Find the new $\mu$
# first, and use it in $\sigma^2$:
#
# $$
# \begin{aligned}
# \mu &= \frac{\sum_i (w_i x_i)}{\sum_i w_i} \\
# \sigma^2 &= \frac{1}{n}\sum_{i=1}^n \big[ w_i (x_i - \mu)^2 \big]
# \end{aligned}
# $$
#
# **By hand.** Take the returns −1, 1 and 3, with $\nu = 3$. Start at $\mu = 0$ and
# $\sigma = 1$, so that $z = x$.
#
# - E: the weights $4/(3 + z^2)$ are 1, 1 and 1/3. They add up to 7/3.
# - M: $\mu = (-1 + 1 + 1)/(7/3) = 3/7$. The plain mean is 1, but the far-off day has had
#   only a third of a vote.
# - M: the values of $x - \mu$ are −10/7, 4/7 and 18/7. So
#   $\sigma^2 = (100 + 16 + 324/3)/(49 \times 3) = 32/21$.
#
# That one round raises $\ell$ from −6.93 to −6.30.


# %%
def expected_precision(x, mu, sigma, nu):
    return (nu + 1) / (nu + ((x - mu) / sigma) ** 2)  # E[w | x] = (ν + 1)/(ν + z²)


def em_step(x, mu, sigma, nu):
    w = expected_precision(x, mu, sigma, nu)  # E
    mu = np.sum(w * x) / np.sum(w)  # M: μ = Σ(wx)/Σw
    return mu, np.sqrt(np.mean(w * (x - mu) ** 2))  # M: σ² = Σ[w(x − μ)²]/n


three = np.array([-1, 1, 3])
mu, sigma = em_step(three, 0, 1, nu=3)
assert np.allclose([mu, sigma**2], [3 / 7, 32 / 21])
before, after = loglik(three, 0, 1, 3), loglik(three, mu, sigma, 3)
assert np.allclose([before, after], [-6.93, -6.30], atol=0.005)

# %% [markdown]
# ## Why it climbs
#
# We maximised $Q$, so why should $\ell$ rise? The awkward part of $\ell$ is a row's
# $\log(1 + z^2/\nu)$. As a function of $z^2$ it bends downward, so it lies below any of
# its tangents. Take the tangent at the row's current value $z_0^2$, where the slope is
# $1/(\nu + z_0^2)$:
#
# $$
# \begin{aligned}
# \log\Big(1 + \frac{z^2}{\nu}\Big) \le{}& \log\Big(1 + \frac{z_0^2}{\nu}\Big) \\
# &+ \frac{z^2 - z_0^2}{\nu + z_0^2}
# \end{aligned}
# $$
#
# Multiply by $-(\nu+1)/2$, which reverses the inequality. On the right, $z^2$ now has the
# factor $-w/2$, with exactly the E step's weight. Add $-\log\sigma$ to both sides, and
# sum over the rows:
#
# $$
# \ell(\mu, \sigma) \ge Q(\mu, \sigma) + \text{constant}
# $$
#
# A tangent touches its curve, so the two sides are equal where we now stand. The right
# side is thus a *lower bound*: a floor under $\ell$ that touches it at our feet. The M
# step walks to the highest point of the floor, and $\ell$ there is at least as high. **So
# $\ell$ never falls**, and there is no step size to choose.
#
# Here are two rounds on the real returns, with $\nu = 4$. To fit the picture on a page,
# only $\sigma$ moves.

# %%
mu, sigma, nu = x.mean(), 1.4, 4
sigmas = np.linspace(0.6, 1.6, 200)
hill = np.array([loglik(x, mu, s, nu) for s in sigmas])
ax = mle.plot.axes()
ax.plot(sigmas, hill, color="black", linewidth=2, label="ℓ")
for label, color in zip(["first floor", "second floor"], mle.plot.COLORS, strict=False):
    squares = np.sum(expected_precision(x, mu, sigma, nu) * (x - mu) ** 2)  # E
    best = np.sqrt(squares / n)  # M
    places = np.array([sigma, best, *sigmas])
    q = -n * np.log(places) - squares / (2 * places**2)
    floor = q - q[0] + loglik(x, mu, sigma, nu)  # Q + constant
    assert np.all(floor[2:] <= hill + 1e-9)
    ax.plot(sigmas, floor[2:], "--", color=color, label=label)
    ax.plot(sigma, floor[0], "o", color=color)
    ax.plot([best, best], [floor[1], loglik(x, mu, best, nu)], color=color)
    ax.plot(best, floor[1], "^", color=color)
    sigma = best
ax.set(
    xlabel="scale, σ", ylabel="log-likelihood", ylim=(hill.min() - 20, hill.max() + 30)
)
ax.legend(frameon=False, title="● touches ℓ    ▲ its top")
course.show("10_floors")

# %% [markdown]
# Each floor's top is where the next floor touches $\ell$. Now let both parameters move,
# starting from the normal's fit.


# %%
def em(nu, steps=50):
    path = [(x.mean(), x.std())]
    for _ in range(steps):
        path.append(em_step(x, *path[-1], nu))
    return path


path = em(nu=4)
heights = [loglik(x, mu, sigma, 4) for mu, sigma in path]
print(" step      mu   sigma  log-likelihood")
for step in [0, 1, 2, 3, 5, 10, 50]:
    print(f"{step:5} {path[step][0]:7.4f} {path[step][1]:7.4f} {heights[step]:15.4f}")
assert np.diff(heights).min() > -1e-9  # it never falls, but for rounding
assert np.allclose(path[-1], StudentT(df=4).fit(x).result_.params)

# %% [markdown]
# ## How heavy?
#
# We still have to choose $\nu$. Run EM for each value on a grid, and keep the highest:
# this is the profile likelihood of lesson 8. The library updates $\nu$ within each M step
# instead. It also hands over to Newton-Raphson near the top, unless we ask for
# `solver="em"`. Its summary calls $\mu$ `loc`, $\sigma$ `scale` and $\nu$ `df`.

# %%
grid = np.arange(3, 6, 0.05)
nu = grid[np.argmax([loglik(x, *em(nu)[-1], nu) for nu in grid])]
student, em_only = StudentT().fit(returns), StudentT(solver="em").fit(returns)
assert abs(nu - student.df_) < 0.05 and round(nu, 1) == 4.2
assert np.isclose(loglik(x, *student.result_.params), student.result_.loglik)
print(f"Our grid gives {nu:.2f} degrees of freedom.\n\n{student.summary()}")
print(
    f"\nEM alone takes {em_only.n_iter_} steps; with Newton's help, {student.n_iter_}."
)
assert em_only.n_iter_ > 10 * student.n_iter_

weights = expected_precision(x, *student.result_.params)
assert round(weights.min(), 2) == 0.03
_, (top, bottom) = plt.subplots(2, figsize=(6.4, 6.6), layout="constrained")
mle.plot.axes(top).plot(x, weights, "o", markersize=3)
top.set(xlabel=returns.name, ylabel="weight w", title="A wild day hardly counts")
fits = {"EM alone": em_only, "EM, then Newton-Raphson": student}
mle.plot.convergence(fits, ax=bottom).set_title("EM is sure, but slow")
course.show("10_em")

# %% [markdown]
# With $\nu = 4.2$, the tails are heavy indeed. The worst day has a weight of only 0.03,
# so it can hardly drag the centre about. An estimate that a few wild values cannot spoil
# is called *robust to outliers*.
#
# The lower panel shows the price of EM's safety. Its floor is more sharply curved than
# $\ell$, so each step stops short, and closes only a fixed share of the gap that is left.
# Newton-Raphson doubles its correct digits at each step, once it is near. So the library
# starts with a few steps of EM, and lets Newton-Raphson finish. The standard errors come
# from the Hessian of $\ell$. That of $Q$ would make them too small, by pretending that we
# had seen the weights.
#
# ## The answer
#
# A log scale shows the tails, where the normal's parabola dives and the t does not. The
# normal misses the middle too: the wild days have made it too wide for the calm ones. In
# the Q-Q plot, the t keeps near the diagonal for all but the most extreme days.

# %%
_, (top, bottom) = plt.subplots(2, figsize=(6.4, 7.4), layout="constrained")
mle.plot.density([student, normal], returns, log=True, ax=top)
mle.plot.qq([student, normal], returns, ax=bottom)
course.show("10_tails")

print("Days with a fall of over   seen   normal       t")
for fall in [2, 3, 4, 5]:
    by_normal, by_t = n * normal.cdf(-fall), n * student.cdf(-fall)
    print(f"{fall:23}% {np.sum(x < -fall):6} {by_normal:8.3f} {by_t:7.1f}")
assert round(normal.result_.aic - student.result_.aic) == 227
assert round(1 / student.cdf(-4), -2) == 400
assert n * normal.cdf(-4) < crashes / 10 and 0.5 < n * student.cdf(-4) / crashes < 2

# %% [markdown]
# The t's AIC is lower by 227, and its counts are all of the right size. Beyond 4%, the
# normal's are out by more than a factor of ten. **By the t, a fall of over 4% comes about
# once in 400 trading days.** It still treats the days as independent, though, and question
# 3 shows that they are not.
#
# The recipe will serve again: find a hidden variable that would make the problem easy,
# work out its posterior, and take turns. Lesson 10b shows that this climbs for any such
# model.
#
# ## Read next
#
# `scratchmle/distributions/student_t.py` has the two steps, and
# `scratchmle/optimize/em.py` has the loop.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **One slip of the keyboard.** In a copy of `x`, make the first return 1000. Refit
#    both models, and record how far each centre moves, as `normal_shift` and `t_shift`.
#    Explain the difference from the pull $w\,(x - \mu)$ that one day has on the M step.
#
#        assert round(abs(normal_shift), 2) == 0.54, "Subtract the old mean from the new."
#        assert round(abs(t_shift), 4) == 0.0007, "Refit the t, ν too, and compare loc_."
#
# 2. **A faster EM.** At the top, the weights average exactly 1. So dividing by
#    $\sum_i w_i$ in place of $n$, in the update of $\sigma^2$, has the same destination.
#    With $\nu = 4$ and the normal's fit as the start, count the steps until $\sigma$
#    moves by less than $10^{-10}$. Call the counts `plain` and `faster`.
#
#        assert abs(plain - 26) <= 1, "Stop on the change in σ, and update μ first."
#        assert abs(faster - 19) <= 1, "Divide by the sum of this step's weights."
#
# 3. **Storms come together.** If days were independent, today's weight would say nothing
#    of tomorrow's. Find their correlation, `memory`, with `np.corrcoef(a, b)[0, 1]`, and
#    plot `weights` by day. Chance alone would keep it within about $2/\sqrt{n} = 0.046$ of
#    zero.
#
#        assert memory < 0.99, "That pairs each day with itself. Shift one copy by a day."
#        assert round(memory, 3) == 0.096, "Correlate the weights, not the returns."
#
# 4. **Two returns, one precision.** Suppose that a single $w$ held for two days, which
#    had $z = 1$ and $z = 3$. Repeat steps 1 and 3 to 5 on paper, with $\nu = 4$, and call
#    the posterior mean `shared`.
#
#        assert not np.isclose(shared, 5 / 14), "Each day adds 1/2 to the shape."
#        assert np.isclose(shared, 3 / 7), "Multiply one prior by both normal densities."
