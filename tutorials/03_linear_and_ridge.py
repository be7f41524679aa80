# %% [markdown]
# # 3. Linear regression as MLE, ridge as MAP
#
# **What is a house worth, and how well can we tell from only a few sales?**
#
# **Needs:** lessons 1, 1b, 2 and 2b.
#
# **Exercises:** [ex09_ridge.py](exercises/ex09_ridge.py).
#
# We have 546 sales from Windsor, Canada, in 1987, with 11 facts about each house. Start
# with one fact, the size of the lot. So far, every row of a sample has had the same
# distribution. In a *regression*, each row has its own: the picture shows a bell curve of
# prices that slides up a line as the lot grows. (The library fits the line here, and
# `predict` gives its height. We shall derive both.)

# %%
import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle

houses = course.load("houses")
facts = houses.drop(columns="price")
y = houses["price"].to_numpy() / 1000  # in thousands of dollars
lot = facts[["lotsize"]].to_numpy() / 1000  # in thousands of square feet
assert facts.shape == (546, 11)
LOT, PRICE = "lot, thousands of square feet", "price, thousands of dollars"

line = mle.LinearRegression().fit(lot, y)
ends, gaps = np.array([[1.0], [17.0]]), np.linspace(-65, 65, 101)
bell = np.exp(-((gaps / line.result_.params[-1]) ** 2) / 2)

ax = mle.plot.axes()
ax.plot(lot, y, ".", color="silver", label="sales")
ax.plot(ends, line.predict(ends), linewidth=2, label="mean price")
for size in [4, 8, 12]:
    prices = line.predict([[size]]) + gaps
    shape = ax.fill_betweenx(prices, size, size + 1.5 * bell, color="C1", alpha=0.4)
shape.set_label("density of the price, on its side")
ax.set(xlabel=LOT, ylabel=PRICE, ylim=(-5, 235))
ax.legend(frameon=False, loc="upper left")
course.show("03_model")

# %% [markdown]
# ## Least squares is maximum likelihood
#
# Put the facts about house $i$ in a vector $x_i$, after a leading 1. The model says that
# its price is a weighted sum of them, plus *noise* $\varepsilon_i$, which stands for all
# that we did not record:
#
# $$
# y_i = x_i^\top\beta + \varepsilon_i.
# $$
#
# The entries of $\beta$ are the *coefficients*. The first, $\beta_0$, multiplies the 1 and
# is the *intercept*. The others are *slopes*. The noise is normal with mean 0 and standard
# deviation $\sigma$, independently for each house. So $y_i$ is normal with mean
# $x_i^\top\beta$, and the log of its density is
#
# $$
# \ell_i = -\log(\sigma\sqrt{2\pi}) - \frac{(y_i - x_i^\top\beta)^2}{2\sigma^2}.
# $$
#
# The prediction is $\hat y_i = x_i^\top\beta$, and what it leaves over, $y_i - \hat y_i$,
# is the *residual*. Add up the $n$ rows, and write RSS for the *residual sum of squares*:
#
# $$
# \begin{aligned}
# \ell(\beta, \sigma) &= -n\log(\sigma\sqrt{2\pi}) - \frac{\text{RSS}}{2\sigma^2}, \\
# \text{RSS} &= \sum_{i=1}^n (y_i - x_i^\top\beta)^2.
# \end{aligned}
# $$
#
# Only the RSS holds $\beta$, and it has a minus sign. So whatever $\sigma$ is, the most
# likely $\beta$ has the least RSS. This is the method of *least squares*. We did not choose
# to square the residuals: the square came with the normal density.
#
# To find the least RSS, differentiate. Write $x_{ij}$ for fact $j$ of house $i$. Raising
# $\beta_j$ by 1 lowers residual $i$ by $x_{ij}$, so by the chain rule
#
# $$
# \frac{\partial\,\text{RSS}}{\partial\beta_j} = -2\sum_{i=1}^n \bigl[x_{ij}(y_i -
# x_i^\top\beta)\bigr].
# $$
#
# Stack the $x_i^\top$ as the rows of a matrix $X$, the *design matrix*, with $k$ columns.
# The sum is then column $j$ of $X$ times the vector of residuals $y - X\beta$. All $k$
# derivatives together make the gradient $-2X^\top(y - X\beta)$, and setting it to zero
# gives the *normal equations*:
#
# $$
# X^\top X\hat\beta = X^\top y.
# $$
#
# These are $k$ linear equations in $k$ unknowns. They have one solution, unless some column
# is a weighted sum of the others (the columns are then *collinear*). Last, set the
# derivative in $\sigma$ to zero, as in lesson 1:
#
# $$
# -\frac{n}{\sigma} + \frac{\text{RSS}}{\sigma^3} = 0, \quad \hat\sigma^2 =
# \frac{\text{RSS}}{n}.
# $$
#
# ### By hand
#
# Take three points, with $x = -1, 0, 1$ and $y = 1, 2, 6$. The columns of $X$ are
# $(1, 1, 1)$ and $(-1, 0, 1)$. Multiplying them by each other and by $y$ gives
#
# $$
# \begin{pmatrix} 3 & 0 \\ 0 & 2 \end{pmatrix}\hat\beta = \begin{pmatrix} 9 \\ 5
# \end{pmatrix}.
# $$
#
# So the line is $\hat y = 3 + 2.5x$. The residuals are $0.5, -1, 0.5$, the RSS is 1.5, and
# $\hat\sigma^2 = 0.5$.


# %%
def least_squares(X, y):
    beta = np.linalg.solve(X.T @ X, X.T @ y)  # XᵀXβ = Xᵀy
    return beta, np.mean((y - X @ beta) ** 2)  # σ² = RSS/n


def design(columns):
    return np.column_stack([np.ones(len(columns)), columns])


X_small, y_small = design([-1, 0, 1]), np.array([1, 2, 6])
beta, variance = least_squares(X_small, y_small)
assert np.allclose(beta, [3, 2.5]) and np.isclose(variance, 0.5)
assert np.allclose(y_small - X_small @ beta, [0.5, -1, 0.5])

# %% [markdown]
# ## All eleven facts
#
# The same two lines fit any number of columns. How sure are the coefficients? The gradient
# of $\ell$ in $\beta$ is $X^\top(y - X\beta)/\sigma^2$. Differentiating again gives the
# Hessian in $\beta$, $-X^\top X/\sigma^2$. Lesson 2b says to invert the whole information,
# and that includes $\sigma$. But the gradient's derivative in $\sigma$ is $-2/\sigma$ times
# the gradient itself, which is zero at the top. So $\hat\beta$ and $\hat\sigma$ are
# uncorrelated, and we may invert the part for $\beta$ alone. The covariance matrix of
# $\hat\beta$ is $\sigma^2(X^\top X)^{-1}$.
#
# In the library's summary, `lotsize` is in square feet. From `driveway` on, each fact but
# the count `garage` is 1 for yes and 0 for no: `fullbase` is a full basement, and `prefer` a
# preferred neighbourhood. There are a few new words, too:
#
# - **df**, the *degrees of freedom*, is $n - k$. The fit bends toward the data in $k$ ways,
#   so the residuals are a little smaller than the noise, and the RSS averages
#   $(n - k)\sigma^2$. So $s^2 = \text{RSS}/(n - k)$ is unbiased, and the standard errors
#   use it. By custom $s$ is called the **residual standard error**, though it estimates the
#   noise's standard deviation. The row `sigma` is the MLE, $\hat\sigma$.
# - **t** is the estimate over its standard error, like lesson 1b's $z$. Its p-value allows
#   for $s$ being an estimate too, which matters only when df is small.
# - **R²** is the share of the variance of $y$ that the fit accounts for. **Adjusted R²**
#   marks that down for the number of columns.
# - The **F test** gives a p-value for the null hypothesis that every slope is zero.

# %%
X = design(facts)
beta, variance = least_squares(X, y)

model = mle.LinearRegression().fit(facts, y)
assert np.allclose(model.result_.params, [*beta, np.sqrt(variance)])
assert round(beta[model.result_.names.index("bathrooms")], 1) == 14.3
assert round(np.sqrt(variance)) == 15
print(model.summary())

# %% [markdown]
# Of two houses alike in the other ten facts, the one with an extra bathroom sells for 14.3
# thousand dollars more, on average. That compares houses. It does not promise that building
# a bathroom would earn as much. A price typically misses its prediction by about 15
# thousand.
#
# ## With few sales, add what you already know
#
# A line through five sales can point almost anywhere. Yet before seeing any sale, we know
# that one fact is unlikely to move the price enormously. The likelihood has no place for
# that knowledge, so we describe it by a density for the parameter, the *prior* $p(\beta)$.
# Here each slope gets an independent normal prior, with mean 0 and standard deviation
# $\tau$.
#
# What should we believe after seeing the data? A joint density splits in two ways,
# $p(\beta \mid y)\,p(y) = p(y \mid \beta)\,p(\beta)$, where the bar means "given". Dividing
# by $p(y)$ gives *Bayes' rule*:
#
# $$
# p(\beta \mid y) = \frac{p(y \mid \beta)\,p(\beta)}{p(y)}.
# $$
#
# The left side is the *posterior*. On the right, $p(y \mid \beta)$ is the likelihood, and
# $p(y)$ does not depend on $\beta$. The top of the posterior is the *maximum a posteriori*
# (MAP) estimate. To find it, treat $\sigma$ as known, and take logs. The log of a slope's
# normal prior is $-\beta_j^2/(2\tau^2)$ plus a constant. Writing "const" for all the terms
# without $\beta$, the log of the posterior is
#
# $$
# \begin{aligned}
# &\ell(\beta) + \log p(\beta) + \text{const} \\
# &= -\frac{\text{RSS}}{2\sigma^2} - \frac{1}{2\tau^2}\sum_{j \ge 1}\beta_j^2 + \text{const} \\
# &= -\frac{1}{2\sigma^2}\Bigl(\text{RSS} + \alpha\sum_{j \ge 1}\beta_j^2\Bigr) + \text{const}.
# \end{aligned}
# $$
#
# The last step takes out a common factor, and defines
#
# $$
# \alpha = \sigma^2/\tau^2.
# $$
#
# So the MAP estimate minimises the RSS plus a *penalty* on large slopes. This is *ridge
# regression*. Noisy data or a confident prior makes $\alpha$ large. The intercept has no
# penalty, as we have no reason to pull the level of prices to zero.
#
# The penalty's derivative in a slope is $2\alpha\beta_j$. Its gradient is thus
# $2\alpha D\beta$, where $D$ is the identity matrix with its first 1 changed to 0. Add the
# gradient of the RSS, set the total to zero, and collect the terms in $\beta$:
#
# $$
# \begin{gathered}
# -2X^\top(y - X\beta) + 2\alpha D\beta = 0, \\
# (X^\top X + \alpha D)\beta = X^\top y.
# \end{gathered}
# $$
#
# **By hand.** For our three points take $\sigma^2 = 0.5$ and $\tau = 0.5$, so that
# $\alpha = 2$. The slope's equation changes from $2\beta_1 = 5$ to $(2 + 2)\beta_1 = 5$.
# The slope *shrinks* from 2.5 to 1.25, and the intercept stays at 3.


# %%
def ridge(X, y, alpha):
    D = np.eye(X.shape[1])
    D[0, 0] = 0  # no prior on the intercept
    return np.linalg.solve(X.T @ X + alpha * D, X.T @ y)  # (XᵀX + αD)β = Xᵀy


assert np.allclose(ridge(X_small, y_small, alpha=0.5 / 0.5**2), [3, 1.25])

# %% [markdown]
# Now draw five of the sales at random, several times over. With the lot as the only fact,
# $\sigma$ is about 23 thousand dollars. Take $\tau = 5$: a thousand square feet should be
# worth a few thousand dollars, and hardly more than ten. Then
# $\alpha = 23^2/5^2 \approx 21$.

# %%
assert round(line.result_.params[-1]) == 23 and round(23**2 / 5**2) == 21
rng = np.random.default_rng(1)
draws = [rng.choice(len(y), 5, replace=False) for _ in range(1000)]
by_mle = np.array([least_squares(design(lot[d]), y[d])[0] for d in draws])
by_map = np.array([ridge(design(lot[d]), y[d], 23**2 / 5**2) for d in draws])

_, (upper, lower) = plt.subplots(2, figsize=(6.4, 7), sharex=True, layout="constrained")
for ax, shown, width in [(upper, [1], 2), (lower, range(25), 0.8)]:
    mle.plot.axes(ax).plot(lot, y, ".", color="gainsboro")
    for fits, style, name in [(by_mle, "C0-", "MLE"), (by_map, "C1--", "MAP")]:
        drawn = ax.plot(ends, design(ends) @ fits[shown].T, style, linewidth=width)
        drawn[0].set_label(name)
    ax.plot(ends, line.predict(ends), "k:", linewidth=2, label="MLE, all sales")
    ax.set(ylabel=PRICE, xlim=(1, 13), ylim=(0, 200))
upper.plot(lot[draws[1]], y[draws[1]], "ko", label="the five sales")
upper.legend(frameon=False, loc="upper left")
upper.set(title="one draw of five sales")
lower.set(title="25 draws", xlabel=LOT)
course.show("03_lines")

# The library keeps the slopes as coef_, and the intercept as intercept_.
print(f"All the sales give a slope of {line.coef_[0]:.1f}. In 1,000 draws of five:")
for name, slopes in [("MLE", by_mle[:, 1]), ("MAP", by_map[:, 1])]:
    print(f"  {name}: mean {slopes.mean():.1f}, standard error {slopes.std():.1f}")
off_by = [np.mean((fits[:, 1] - line.coef_[0]) ** 2) for fits in (by_map, by_mle)]
assert by_map[:, 1].mean() < line.coef_[0] and off_by[0] < off_by[1]
large = lot[:, 0] >= 8
below, above = (least_squares(design(lot[d]), y[d])[0][1] for d in (~large, large))
assert above < line.coef_[0] < by_mle[:, 1].mean() < below  # prices level off
assert np.mean([not large[d].any() for d in draws]) > 0.5

# %% [markdown]
# The MAP line is always the flatter one. It is biased, and in many draws it is the worse of
# the two. But it swings far less from draw to draw, and is never wild. So its mean squared
# error (lesson 2) is smaller, if we take the slope from all the sales as the truth. To
# accept some bias for less variance is the *bias-variance trade-off*. (The MLE's mean is off
# too, because real prices follow no exact line. They level off for the largest lots, which
# most draws of five leave out.)
#
# ## Judge a fit on data that it has not seen
#
# The trade pays most when there are many slopes. Suppose that we had seen only 30 sales,
# with all 11 facts. These are the *training data*. The other 516 are *held-out data*, used
# only to judge the fit, by its *root mean squared residual*: its typical miss.
#
# One $\tau$ cannot suit both square feet and bathrooms. So we *standardise* each fact:
# subtract its mean, and divide by its standard deviation. (That uses no prices, so it gives
# nothing away.) Say that a standard deviation of any fact is worth about $\tau = 5$
# thousand dollars, and take $\sigma = 15$ as known from above. Then
# $\alpha = 15^2/5^2 = 9$.

# %%
Z = (facts - facts.mean()) / facts.std()
shuffled = np.random.default_rng(3).permutation(len(Z))
seen, unseen = shuffled[:30], shuffled[30:]
Z_seen, y_seen = Z.iloc[seen], y[seen]
X_seen = design(Z_seen)


def miss(fitted, rows):
    """The root mean squared residual on some rows, in thousands of dollars."""
    return np.sqrt(np.mean((y[rows] - fitted.predict(Z.iloc[rows])) ** 2))


few = mle.LinearRegression().fit(Z_seen, y_seen)
shrunk = mle.RidgeRegression(alpha=15**2 / 5**2).fit(Z_seen, y_seen)
assert np.allclose(ridge(X_seen, y_seen, 9), [shrunk.intercept_, *shrunk.coef_])

print("Typical miss   training   held out")
for name, fitted in [("MLE", few), ("MAP", shrunk)]:
    print(f"{name:12} {miss(fitted, seen):10.1f} {miss(fitted, unseen):10.1f}")
assert round(miss(few, unseen) / miss(few, seen)) == 2
assert miss(shrunk, seen) > miss(few, seen) and miss(shrunk, unseen) < miss(few, unseen)
assert set(Z.columns[few.coef_ < 0]) == {"bedrooms", "driveway", "gasheat"}

everything = mle.LinearRegression().fit(Z, y)
ax = mle.plot.coefficients(
    {"MLE, 30 sales": few, "MAP, 30 sales": shrunk, "MLE, all sales": everything}
)
ax.set_xlabel("thousands of dollars per standard deviation, with 95% intervals")
course.show("03_coefficients")

# %% [markdown]
# The MLE misses new sales by about twice as much as those that it saw, and believes that
# bedrooms, a driveway and gas heating all lower a price. It has fitted the noise, which is
# called *overfitting*. The MAP estimate does worse on the training data, as it must, and
# better where it counts. (Its intervals come from the width of the posterior's peak.) Was
# this a lucky draw of 30 sales? Try more.

# %%
rng, wins = np.random.default_rng(0), []
while len(wins) < 50:
    some, rest = np.split(rng.permutation(len(Z)), [30])
    try:
        plain = mle.LinearRegression().fit(Z.iloc[some], y[some])
    except mle.CollinearityError:  # say, no gas heating: there is no unique MLE at all
        continue
    with_prior = mle.RidgeRegression(alpha=9).fit(Z.iloc[some], y[some])
    wins.append(miss(with_prior, rest) < miss(plain, rest))
print(f"The MAP estimate beats the MLE in {sum(wins)} of {len(wins)} fresh draws.")
assert np.mean(wins) > 0.8

# %% [markdown]
# ## Let the data choose α
#
# With only 30 sales we would not really know $\sigma$, and we may have no opinion on
# $\tau$. Instead, leave one sale out, fit the other 29, and predict it. Do so for each sale
# in turn, and take the $\alpha$ with the least sum of squared misses. This is
# *leave-one-out cross-validation*. It never looks at the held-out sales, yet here it does
# within 2% of the best $\alpha$ for them. (Question 4 takes a middle way: keep $\tau$, and
# estimate $\sigma$.)

# %%
chosen = mle.RidgeRegression(alpha="loo").fit(Z_seen, y_seen)
alphas = np.geomspace(0.01, 1e4, 31)
fits = [mle.RidgeRegression(alpha).fit(Z_seen, y_seen) for alpha in alphas]
unseen_misses = [miss(fit, unseen) for fit in fits]
print(f"Leave-one-out picks alpha = {chosen.alpha_:.1f}.")
assert miss(chosen, unseen) < 1.02 * min(unseen_misses)

_, (upper, lower) = plt.subplots(2, figsize=(6.4, 7), layout="constrained")
mle.plot.ridge_path(chosen, Z_seen, y_seen, ax=upper)
mle.plot.axes(lower)
lower.semilogx(alphas, [miss(fit, seen) for fit in fits], label="training")
lower.semilogx(alphas, unseen_misses, "--", label="held out")
lower.axvline(chosen.alpha_, color="grey", ls=":", label="leave-one-out's choice")
lower.set(xlabel="α", ylabel="typical miss, thousands of dollars")
lower.legend(frameon=False)
course.show("03_ridge_path")

# %% [markdown]
# The upper panel follows each slope as $\alpha$ grows, from the MLE on the left to zero on
# the right. (One slope may grow for a while, as it takes over the work of a similar fact.)
# In the lower panel the training curve only rises, so it could never choose $\alpha$. The
# held-out curve is a valley, between fitting the noise and ignoring the facts.
#
# ## Read next
#
# `scratchmle/models/linear.py`, and then `ridge.py` beside it. `ridge_path.py` shows how
# leave-one-out needs no refits.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Standard errors.** From $s^2(X^\top X)^{-1}$, compute the standard errors `se` of the
#    coefficients for all the sales.
#
#        ratio = se / model.result_.se[:-1]
#        assert np.allclose(ratio, ratio[0]), "Invert XᵀX, then take the diagonal's roots."
#        assert np.allclose(ratio, 1), "s² is RSS/(n − k), and k counts the ones too."
#
# 2. **A prior is made-up data.** Add one row for each slope to `X_seen` and `y_seen`, so
#    that plain least squares gives `beta_padded`, the ridge estimate for $\alpha = 10$.
#    What does each new "sale" claim?
#
#        too_strong, wanted = ridge(X_seen, y_seen, 100), ridge(X_seen, y_seen, 10)
#        assert not np.allclose(beta_padded, too_strong), "The RSS squares your entries."
#        assert np.allclose(beta_padded, wanted), "New rows need 0 for the ones and for y."
#
# 3. **Data outweighs the prior.** For the first $n$ of `shuffled`, with $n$ = 30, 100 and
#    546, fit `Z` with $\alpha = 0$ and $\alpha = 9$. Put the Euclidean distances between
#    the two sets of slopes in `distances`. Why do they shrink? Look at
#    $X^\top X + \alpha D$.
#
#        first = np.linalg.norm(few.coef_ - shrunk.coef_)
#        assert np.isclose(distances[0], first), "Compare slopes only, without intercepts."
#        assert first > distances[1] > distances[2] > 0, "Refit both models at each n."
#
# 4. **When σ is unknown.** `RidgeRegression(prior_sd=5)` estimates $\sigma^2$ by
#    $\text{RSS}/(n - m)$. A shrunken slope bends less than a free one, so $k$ has given way
#    to the *effective number of parameters* $m$: the sum of the diagonal of
#    $(X^\top X + \alpha D)^{-1}X^\top X$. (What is that at $\alpha = 0$?) Start from
#    $\alpha = 9$ on the 30 sales, and repeat: fit, estimate $\sigma^2$, and set `alpha` to
#    $\sigma^2/\tau^2$.
#
#        theirs = mle.RidgeRegression(prior_sd=5).fit(Z_seen, y_seen).alpha_
#        assert alpha > 0.9 * theirs, "Too small: divide the RSS by n − m, not by n."
#        assert np.isclose(alpha, theirs), "Use m, not k, and repeat until α settles."
