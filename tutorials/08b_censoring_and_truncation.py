# %% [markdown]
# # 8b. Censoring and truncation
#
# **How long do patients live, if some are still alive when the study ends?**
#
# **Needs:** lessons 6 and 8.
#
# **Exercises:** the track has none for this lesson.
#
# A study followed 228 patients with advanced lung cancer. It saw 165 of them die. The
# other 63 were alive when last seen, so of their lifetimes we know only "longer than
# this". The same happens with machines that have not yet failed, and with customers who
# have not yet left.
#
# Start with five made-up patients. Each line begins at the patient's diagnosis. Three end
# in a death, at months 2, 5 and 7. Two end when we lost sight of the patient, at months 3
# and 8. What is the mean lifetime?

# %%
import course
import matplotlib.pyplot as plt
import numpy as np

import scratchmle as mle
from scratchmle.distributions import Exponential, Weibull

names = np.array(["A", "B", "C", "D", "E"])
months = np.array([2, 3, 5, 7, 8])
died = np.array([True, False, True, True, False])

_, ax = plt.subplots(figsize=(6.4, 3), layout="constrained")
mle.plot.axes(ax).hlines(names, 0, months, color="black")
ax.hlines(names[~died], months[~died], 11, color="grey", linestyle=":", label="unseen")
ax.plot(months[died], names[died], "X", markersize=10, label="died")
ax.plot(months[~died], names[~died], "o", mfc="white", ms=9, label="last seen alive")
ax.set(
    xlabel="months since diagnosis", ylabel="patient", xlim=(0, 11), ylim=(4.5, -0.5)
)
ax.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
course.show("08b_five_patients")

# %% [markdown]
# Two shortcuts are tempting. We could pretend that patients B and E died when last seen, which
# gives $25/5 = 5$ months. But both lived longer than that. Or we could drop them, which
# gives $14/3 = 4.7$ months. But the longer a life, the more likely it is to be
# unfinished, so we would be dropping the long lives. Both shortcuts make life look too
# short, and more patients would not cure them.
#
# ## Right censoring
#
# A lifetime that is known only to exceed some value is *right-censored*: the truth lies
# somewhere to the right. We need no new principle for it. **The likelihood is the
# probability of what we saw.** Recall from lesson 8 the survival function $S(y)$, the
# hazard $h(y)$, and the density $f(y) = h(y)S(y)$.
#
# - Of patient A we saw a death at month 2. That contributes $f(2) = h(2)S(2)$.
# - Of patient B we saw a life longer than 3 months. That contributes its probability, $S(3)$.
#
# Everyone contributes $S$ for the time that they lasted, and a death adds a factor $h$.
# Let $y_i$ be the last time that we know of, and let the *event indicator* $d_i$ be 1 for
# a death and 0 for a censored row. Then one formula serves both:
#
# $$
# \ell = \sum_{i=1}^n \big[ d_i \log h(y_i) + \log S(y_i) \big]
# $$
#
# This assumes *independent censoring*: those whom we lose at a given time have the same
# prospects as those whom we keep. The chance of losing them is then a factor without our
# parameters in it, which we may leave out. That is plausible when a study ends on a fixed
# date. It is false if patients leave because they are getting worse, and the times alone
# cannot tell us which happened.
#
# For the exponential, $h = \lambda$ and $\log S(y) = -\lambda y$. Write $D = \sum_i d_i$
# for the number of deaths, and $T = \sum_i y_i$ for the total *time at risk*. Then
#
# $$
# \begin{aligned}
# \ell(\lambda) &= D\log\lambda - \lambda T \\
# \ell'(\lambda) &= D/\lambda - T \\
# \hat\lambda &= D/T
# \end{aligned}
# $$
#
# The rate is the deaths per month watched. The censored patients add months, but no
# deaths. And since $-\ell'' = D/\lambda^2$, the standard error is $\hat\lambda/\sqrt{D}$.
# It is the number of deaths that sets the precision, not the number of patients.
#
# **By hand.** Our five have $D = 3$ and $T = 25$. So $\hat\lambda = 0.12$ a month, with
# the standard error $0.12/\sqrt3 = 0.069$. The mean lifetime is $1/\hat\lambda = 8.3$
# months, which is longer than any time that we recorded.

# %%
rate = died.sum() / months.sum()  # λ̂ = D/T
five = Exponential().fit(months, event=died)
assert np.allclose([rate, five.rate_], 0.12) and round(1 / rate, 1) == 8.3
assert np.isclose(five.result_.se[0], 0.12 / np.sqrt(3))
assert months.mean() == 5 and round(months[died].mean(), 1) == 4.7

# %% [markdown]
# Does it work? Try it where we know the answer. Every strike of lesson 8 was seen to end.
# Suppose that we had stopped watching each after 60 days.

# %%
days = course.load("strikes")["duration"]
watched, ended = days.clip(upper=60), days <= 60
means = {
    "all strikes, watched to the end": days.mean(),
    "censored, by the likelihood": watched.sum() / ended.sum(),  # T/D
    "pretending that they ended on day 60": watched.mean(),
    "dropping the unfinished": watched[ended].mean(),
}
print(f"{(~ended).sum()} strikes are censored. The mean length, in days:")
for method, mean in means.items():
    print(f"  {mean:5.1f}  {method}")
full, by_likelihood, pretending, dropping = means.values()
assert dropping < pretending < 0.75 * full and abs(by_likelihood / full - 1) < 0.1

# %% [markdown]
# The likelihood lands within 10% of the answer from the full data, and the shortcuts are
# far off. But it had help: it trusted the exponential to say what happens after day 60.
# We would like a way to check such a model, and a histogram will not do, because a
# censored row belongs in no bar.
#
# ## The Kaplan-Meier estimate
#
# So let the data choose the whole survival curve, with no family at all. Call the times
# at which deaths occurred $t_1 < t_2 < \dots$, and give each its own parameter $q_j$: the
# chance of dying at $t_j$, for someone who has got that far. Between those times we put
# no risk, since it would explain no death and make every survivor less probable.
#
# To outlast $t$, a patient must pass each of these hurdles up to $t$:
#
# $$
# S(t) = \prod_{j:\, t_j \le t} (1 - q_j)
# $$
#
# Patient C passed month 2 and died at month 5, with the probability $(1 - q_1)\,q_2$. B passed
# month 2 and was then lost: $(1 - q_1)$. Multiply over all patients, and collect the
# factors of each hurdle. Say that $r_j$ patients were *at risk* at $t_j$, meaning alive
# and watched just before it, and $D_j$ of them died. So $q_j$ appears $D_j$ times, and
# $1 - q_j$ once for each of the others. Taking logs,
#
# $$
# \begin{aligned}
# \ell = \sum_j \big[ &D_j \log q_j \\
# &+ (r_j - D_j)\log(1 - q_j) \big]
# \end{aligned}
# $$
#
# Each bracket is the log-likelihood of lesson 1's coin, with $D_j$ heads in $r_j$ tosses,
# and has a parameter to itself. So $\hat q_j = D_j/r_j$, and the MLE of the curve is the
# *Kaplan-Meier estimate*:
#
# $$
# \hat S(t) = \prod_{j:\, t_j \le t} \left(1 - \frac{D_j}{r_j}\right)
# $$
#
# **By hand.** Patient B counts at month 2, and then leaves without causing a step.
#
# | Month | At risk | Deaths | Survival |
# |---|---|---|---|
# | 2 | all 5 | 1 | 4/5 |
# | 5 | C, D, E | 1 | 4/5 × 2/3 = 8/15 |
# | 7 | D, E | 1 | 8/15 × 1/2 = 4/15 |
#
# This curve never reaches zero, since E may live on for any length of time. So it gives
# no mean, and we usually quote the *median*, the time at which it first falls to a half
# or below. (The code's `entry` is for later. For now everyone is watched from time 0.)


# %%
def kaplan_meier(y, event, entry=0):
    """The times of the deaths, and Ŝ at each. `event` holds True and False, not 1 and 0."""
    times, deaths = np.unique(y[event], return_counts=True)  # tⱼ and Dⱼ
    at_risk = np.array([np.sum((entry < t) & (t <= y)) for t in times])  # rⱼ
    return times, np.cumprod(1 - deaths / at_risk)  # Ŝ = Π(1 − Dⱼ/rⱼ)


assert np.allclose(kaplan_meier(months, died)[1], [4 / 5, 8 / 15, 4 / 15])

# %% [markdown]
# ## The patients
#
# Now for the real study. Put the Weibull's $h$ and $S$ into the censored log-likelihood.
# The library does so when we pass `event`. A fitted distribution's `cdf(t)` is
# $P(X \le t)$, so $S(t)$ is `1 - cdf(t)`.

# %%
lung = course.load("lung")
y, event = lung["time"].to_numpy(), lung["event"].to_numpy() == 1
assert (len(y), event.sum(), (~event).sum()) == (228, 165, 63)

weibull = Weibull().fit(y, event=event)
k, s = weibull.result_.params
log_hazard, log_survival = np.log(k / s) + (k - 1) * np.log(y / s), -((y / s) ** k)
assert np.isclose(np.sum(event * log_hazard + log_survival), weibull.result_.loglik)
test = mle.lr_test(weibull, y, event=event, null={"shape": 1})
print(f"The shape is {k:.2f}. {test}")

times, survival = kaplan_meier(y, event)
median = times[survival <= 0.5][0]
assert (median, round(weibull.ppf(0.5))) == (310, 316)  # ppf(q) is the q quantile
assert round(k, 2) == 1.32 and test.pvalue < 0.001

t = np.linspace(0, 1000, 200)
ax = mle.plot.axes()
ax.step([0, *times], [1, *survival], where="post", color="black", label="Kaplan-Meier")
ax.plot(t, 1 - weibull.cdf(t), linewidth=2, label="Weibull")
ax.plot(t, 1 - Exponential().fit(y, event=event).cdf(t), "--", label="exponential")
ax.set(xlabel="days", ylabel="share still alive, S", ylim=(0, 1.02))
ax.legend(frameon=False)
course.show("08b_survival")

# %% [markdown]
# The Weibull follows the steps, and the exponential does not: it expects too many early
# deaths and too few late ones. The test of lesson 8 agrees. The shape is 1.32, so the
# hazard rises with time. **The median lifetime is 310 days by Kaplan-Meier, and 316 by
# the Weibull.**
#
# To compare groups, let the scale depend on a vector $x$ of facts about the patient, the
# *predictors*. Put $s = e^{x^\top\beta}$, as lesson 6 did for the Poisson mean. This is
# *Weibull regression*. Since $S$ depends on $y$ only through $y/s$, one more unit of $x_j$
# stretches the whole time axis by $e^{\beta_j}$, the *time ratio*. In this study, women
# lived about 1.5 times as long as men.

# %%
by_sex = mle.WeibullRegression().fit(lung[["female"]], y, event=event)
low, high = np.exp(by_sex.result_.conf_int()[1])
time_ratio = np.exp(by_sex.coef_[0])
print(
    f"The time ratio is {time_ratio:.2f}, with the 95% interval {low:.2f} to {high:.2f}."
)
assert round(time_ratio, 1) == 1.5 and low > 1

# %% [markdown]
# ## Left and interval censoring
#
# Often nobody sees the moment itself. A bulb works at one inspection, at time $a$, and
# has failed by the next, at $b$. Its lifetime is *interval-censored*. Those that outlast
# $a$ either fail by $b$ or outlast $b$ too, so the probability of what we saw is
# $S(a) - S(b)$. If it had failed by the very first inspection, then $a = 0$ and
# $S(a) = 1$, and it is *left-censored*. With $b = \infty$ we have right censoring again.
#
# | What we saw | Likelihood | Pass to `fit` |
# |---|---|---|
# | It ended at $y$ | $f(y)$ | `y` |
# | It outlasted $y$ | $S(y)$ | `y`, `event=0` |
# | It had ended by $b$ | $1 - S(b)$ | `0`, `upper=b` |
# | It ended in $(a, b]$ | $S(a) - S(b)$ | `a`, `upper=b` |
#
# **By hand.** Ten bulbs are inspected after one year and after two. Four fail in the
# first year, two fail in the second, and four still work. Take an exponential lifetime,
# and write $u = e^{-\lambda}$, so that $S(1) = u$ and $S(2) = u^2$:
#
# $$
# \begin{aligned}
# L &= (1-u)^4\,(u - u^2)^2\,(u^2)^4 \\
# &= (1-u)^6\,u^{10}
# \end{aligned}
# $$
#
# That is a coin again, so $\hat u = 10/16$. By invariance,
# $\hat\lambda = -\log(10/16) = 0.47$ a year.
#
# How much do we lose by not knowing the moment? Let us blur the real data, as if the
# patients' deaths had been noticed only at a visit, once every 90 days.

# %%
counts = [4, 2, 4]  # how many bulbs each row stands for
bulbs = Exponential().fit([0, 1, 2], upper=[1, 2, np.inf], sample_weight=counts)
assert np.isclose(bulbs.rate_, -np.log(10 / 16)) and round(bulbs.rate_, 2) == 0.47

a = np.where(event, (y - 1) // 90 * 90, y)  # last known to be alive
b = np.where(event, a + 90, np.inf)  # first known to be dead
blurred = Weibull().fit(a, upper=b)
k, s = blurred.result_.params
chances = np.exp(-((a / s) ** k)) - np.exp(-((b / s) ** k))  # S(a) − S(b)
assert np.isclose(np.sum(np.log(chances)), blurred.result_.loglik)
careless = Weibull().fit(np.where(event, b, y), event=event)

print("                       shape  standard error  median")
fits = {"exact days": weibull, "intervals": blurred, "dated when found": careless}
for name, fit in fits.items():
    print(f"{name:20} {fit.shape_:7.2f} {fit.result_.se[0]:15.3f} {fit.ppf(0.5):7.0f}")
assert abs(blurred.ppf(0.5) - weibull.ppf(0.5)) < 3
assert round(careless.ppf(0.5) - weibull.ppf(0.5)) == 52
assert round(blurred.result_.se[0] / weibull.result_.se[0], 1) == 1.1

# %% [markdown]
# Very little is lost, if the likelihood tells the truth about what we know. The median
# moves by under 3 days, and the shape's standard error grows by about a tenth. But to
# date each death on the day that it was found adds 52 days to the median.
#
# Nothing here is special to time. A reading below an instrument's limit is left-censored,
# and an income recorded as "over 100,000" is right-censored. Linear regression with such
# a $y$ is called *tobit regression*, and is `mle.TobitRegression`.
#
# ## Truncation and late entry
#
# A censored patient is in our table, with a value that we know in part. A *truncated* one
# is not in the table at all, and we do not even know how many are missing.
#
# Suppose that a clinic takes in patient $i$ only at the time $e_i$ after diagnosis. This
# is *late entry*, or *left truncation*. Anyone who died sooner never arrived, so the
# clinic sees only survivors. What we saw must therefore be given its probability
# **conditional on being seen at all**. Here that is the chance $S(e_i)$ of lasting until
# entry, and we divide by it:
#
# $$
# \begin{aligned}
# L_i &= \frac{h(y_i)^{d_i}\, S(y_i)}{S(e_i)} \\
# \ell_i &= d_i \log h(y_i) - \int_{e_i}^{y_i} h(t)\,dt
# \end{aligned}
# $$
#
# The second line uses $\log S(y) = -\int_0^y h$, from lesson 8: the part from 0 to $e_i$
# cancels. It says that patients earn credit for surviving only while we watch them.
# Before that, we could not have seen them die. So the exponential still has
# $\hat\lambda = D/T$, but with $T = \sum_i (y_i - e_i)$. And Kaplan-Meier counts a
# patient as at risk only after entry.
#
# **By hand.** Say that patient D entered at month 1 and E at month 4. Then
# $T = 25 - 1 - 4 = 20$, and $\hat\lambda = 3/20 = 0.15$. At month 2 only four were at
# risk, so the Kaplan-Meier curve falls to 3/4, then to 1/2, and then to 1/4.
#
# To see the bias at full size, let us hide every real patient whose record ends by day
# 200, as if the clinic had taken in the rest on that day.

# %%
entry = np.array([0, 0, 0, 1, 4])
assert np.isclose(Exponential().fit(months, event=died, entry=entry).rate_, 3 / 20)
assert np.allclose(kaplan_meier(months, died, entry)[1], [3 / 4, 1 / 2, 1 / 4])

seen = y > 200
ignored = Weibull().fit(y[seen], event=event[seen])
allowed = Weibull().fit(y[seen], event=event[seen], entry=200)
assert seen.sum() == 144
assert (round(ignored.ppf(0.5)), round(allowed.ppf(0.5))) == (485, 327)

ax = mle.plot.axes()
ax.axvspan(0, 200, color="0.93", label="hidden from both fits")
ax.step(
    [0, *times], [1, *survival], where="post", color="black", label="all 228 patients"
)
ax.plot(t, 1 - allowed.cdf(t), linewidth=2, label="144, allowing for late entry")
ax.plot(t, 1 - ignored.cdf(t), "--", label="144, ignoring it")
ax.set(xlabel="days", ylabel="share still alive, S", xlim=(0, 1000), ylim=(0, 1.02))
ax.legend(frameon=False)
course.show("08b_late_entry")

# %% [markdown]
# If we ignore how the 144 were chosen, the median is 485 days, and the clinic seems to
# work wonders. This is *survivorship bias*. Dividing by $S(200)$ brings it back to 327,
# near the 316 of all the patients.
#
# The fit has even drawn the first 200 days, of which it saw nothing. That part rests
# wholly on the Weibull's formula. It is right here, but the clinic could not have checked
# it.
#
# The rule is general. For censoring, **add up** the probability of every value that the
# row might have had. For truncation, **divide** by the probability that a row is seen at
# all.
#
# ## Read next
#
# `scratchmle/likelihood/censoring.py` builds each kind of row from a density and its
# tails. `scratchmle/plot/kaplan_meier.py` has the estimate, which `mle.plot.qq` and
# `mle.plot.density` use when you pass `event`. The manual's page on lifetimes,
# `docs/lifetimes.md`, lists the models.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Fans.** Four fans are watched from new. Two fail, at 100 and 300 hours, and two
#    still run at 400. A fifth is bought second-hand at the age of 500 hours, and fails
#    at 800. On paper, find the exponential's mean lifetime, `fan_life`.
#
#        assert not np.isclose(fan_life, 2000 / 3), "The fifth was watched for 300 hours."
#        assert not np.isclose(fan_life, 300), "Divide by the failures, not by the fans."
#        assert np.isclose(fan_life, 500), "Divide all the hours at risk by the failures."
#
# 2. **A year on.** Draw the Kaplan-Meier curves of the women and of the men, by
#    `lung["female"]`. What share of the women outlive day 365? Call it `women_alive`.
#
#        assert women_alive > 0.5, "Find S for women alone, and keep the censored at risk."
#        assert women_alive < 0.55, "A woman lost before day 365 may not have outlived it."
#        assert round(women_alive, 3) == 0.526, "Take the last step at or before day 365."
#
# 3. **Unseen authors.** In `course.load("biochemists")`, `art` counts each student's
#    articles. An index of authors would list only those with `art > 0`. Keep those rows,
#    and fit a Poisson distribution that is truncated at zero, by trying a fine grid of
#    rates. Call the best `author_rate`. How many students does it say that the index
#    missed? How many did it really miss?
#
#        assert author_rate < 2.4, "That ignores the truncation. Divide by P(y > 0)."
#        assert abs(author_rate - 2.135) < 0.01, "Each row with y > 0 has f(y)/(1 − e^−λ)."
