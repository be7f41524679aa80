# %% [markdown]
# # 12b. Markov chains, by counting
#
# **Does one letter of a novel tell you anything about the next?**
#
# **Needs:** lessons 1b, 3, 8 and 12.
#
# **Exercises:** the track has none for this lesson.
#
# So far our observations have been independent, and the likelihood was a product for that
# reason. Text is not like that, and nor is weather. In 1913 Andrei Markov sorted the letters
# of Pushkin's *Eugene Onegin* into vowels and consonants, and counted what followed what. We
# will do the same to 200 paragraphs of Jane Austen's *Emma*, taking a, e, i, o and u as the
# vowels. First compare the start of the novel with the same letters shuffled.

# %%
import re
from collections import Counter

import course
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import scratchmle as mle

austen = course.load("austen")
emma = austen.loc[austen["novel"] == "Emma", "text"].str.lower().tolist()
assert len(emma) == 200


def vowels(text):
    """1 for each vowel and 0 for each consonant. Spaces and marks are skipped."""
    return np.array([int(letter in "aeiou") for letter in re.findall("[a-z]", text)])


rng = np.random.default_rng(12)
opening = vowels(emma[0])[:70]
_, panels = plt.subplots(2, figsize=(6.5, 2.4), sharex=True, layout="constrained")
for ax, states, title in zip(
    panels, [opening, rng.permutation(opening)], ["as written", "shuffled"], strict=True
):
    ax.imshow([states], cmap="Blues", vmax=1.3, aspect="auto")
    ax.set(title=title, yticks=[])
panels[1].set_xlabel("position of the letter (vowels are dark)")
course.show("12b_letters")

# %% [markdown]
# Both strips hold the same number of vowels, but the real one alternates more. A coin
# cannot tell them apart. We need a model with a memory.
#
# ## The likelihood of a sequence
#
# Call the observations $x_0, x_1, \dots, x_n$. Each is one of $K$ *states*: for us 0, a
# consonant, or 1, a vowel. The rule $P(A \text{ and } B) = P(A)\,P(B \mid A)$, used again
# and again, writes the probability of any sequence as a product:
#
# $$
# P(x_0)\, P(x_1 \mid x_0)\, P(x_2 \mid x_0, x_1) \cdots
# $$
#
# This assumes nothing, and it is no use yet, since every factor is a new unknown. A *Markov
# chain* makes two assumptions. The next state depends on the past only through the present
# state; and it does so in the same way at every step. Then each factor after the first is
# one of the *transition probabilities*
#
# $$
# p_{ab} = P(x_t = b \mid x_{t-1} = a).
# $$
#
# They form the *transition matrix* $\mathbf P$, with a row for where we are and a column
# for where we go. Each row adds up to 1, as the chain must go somewhere.
#
# We take the first state as given, and drop $P(x_0)$. (One observation could say little
# about it.) The logarithm of what remains is a sum over the $n$ steps. Every step from $a$
# to $b$ adds the same amount, $\log p_{ab}$. So if there are $N_{ab}$ such steps,
#
# $$
# \begin{aligned}
# \ell &= \sum_{t=1}^n \big[\log P(x_t \mid x_{t-1})\big] \\
# &= \sum_a \sum_b \big[N_{ab} \log p_{ab}\big].
# \end{aligned}
# $$
#
# The data enters only through the table of counts. A summary with that property is called
# a *sufficient statistic*: once we have it, we can throw the text away.
#
# ## The maximum
#
# Each row of the matrix has its own terms in $\ell$, and nothing ties it to another row. So
# we can maximise a row at a time. With two states, row $a$ has one free number, $p = p_{a1}$,
# and its terms are those of a coin:
#
# $$
# N_{a1} \log p + N_{a0} \log(1 - p)
# $$
#
# Set the derivative to zero, and multiply by $p(1 - p)$:
#
# $$
# \begin{aligned}
# \frac{N_{a1}}{p} - \frac{N_{a0}}{1 - p} &= 0 \\
# N_{a1}(1 - p) &= N_{a0}\, p \\
# p &= \frac{N_{a1}}{N_{a0} + N_{a1}}
# \end{aligned}
# $$
#
# That suggests the answer for any number of states. With $N_a = \sum_b [N_{ab}]$ for the
# number of steps that leave $a$,
#
# $$
# \hat p_{ab} = \frac{N_{ab}}{N_a}.
# $$
#
# To prove it, we show that no other row $p_{a1}, p_{a2}, \dots$ does better. As in lesson
# 9, the logarithm lies below its tangent at 1, so $\log u \le u - 1$, with equality only at
# $u = 1$. The gain in $\ell$ from using the other row is, summing over the steps $a \to b$
# that occurred,
#
# $$
# \begin{aligned}
# & \sum_b \Big[N_{ab} \log\frac{p_{ab}}{\hat p_{ab}}\Big] \\
# & \le \sum_b \Big[N_{ab} \Big(\frac{p_{ab}}{\hat p_{ab}} - 1\Big)\Big] \\
# & = \sum_b \big[N_a\, p_{ab} - N_{ab}\big] \\
# & \le N_a - N_a = 0.
# \end{aligned}
# $$
#
# The third line uses $N_{ab}/\hat p_{ab} = N_a$. The last uses that probabilities add up to
# at most 1. So the MLE is: *count the steps, and divide each row by its total*. If the chain
# never left some state, that row is 0/0, and the data says nothing about it.
#
# **By hand.** The novel begins "Emma Woodhouse". With V for a vowel and C for a consonant,
# that is V C C V C V V C C V V C V. Its 13 letters make 12 steps:
#
# | | to C | to V | total |
# |---|---|---|---|
# | from C | 2 | 4 | 6 |
# | from V | 4 | 2 | 6 |
#
# So a vowel follows a consonant with the estimated probability 4/6, and a vowel with 2/6.
# At the maximum, $\ell = 8 \log\frac23 + 4 \log\frac13 = -7.64$.


# %%
def count_steps(sequences, n_states):
    """No step is counted from the end of one sequence to the start of the next."""
    N = np.zeros((n_states, n_states), int)
    for states in sequences:
        np.add.at(N, (states[:-1], states[1:]), 1)  # N[a, b] += 1 for each step a → b
    return N


def transition_matrix(N):
    return N / N.sum(axis=1, keepdims=True)  # p̂[a, b] = N[a, b]/Nₐ


def loglik(P, N):
    return np.sum(N * np.log(P))  # ℓ = Σ [N log p]


small = count_steps([vowels("emma woodhouse")], 2)
assert small.tolist() == [[2, 4], [4, 2]]
assert np.allclose(transition_matrix(small)[:, 1], [4 / 6, 2 / 6])
assert round(loglik(transition_matrix(small), small), 2) == -7.64

sequences = [vowels(paragraph) for paragraph in emma]
N = count_steps(sequences, 2)
P = transition_matrix(N)
assert P[:, 1].round(2).tolist() == [0.52, 0.15]
print(f"The counts of {N.sum():,} steps:\n{N}\nThe transition matrix:\n{P.round(3)}")

# %% [markdown]
# After a consonant, 52% of letters are vowels. After a vowel, only 15% are.
#
# ## How sure are we?
#
# The letters are dependent, but $\ell$ has the very form of two separate coins, tossed
# $N_0$ and $N_1$ times. Differentiate row $a$'s terms a second time, change the sign, and
# put in $N_{a1} = N_a \hat p$ and $N_{a0} = N_a(1 - \hat p)$. The observed information is
#
# $$
# \begin{aligned}
# \frac{N_{a1}}{\hat p^2} + \frac{N_{a0}}{(1 - \hat p)^2}
# &= \frac{N_a}{\hat p} + \frac{N_a}{1 - \hat p} \\
# &= \frac{N_a}{\hat p(1 - \hat p)}.
# \end{aligned}
# $$
#
# So the standard error is $\sqrt{\hat p(1 - \hat p)/N_a}$. It is a coin's, because in a
# Markov chain each visit to $a$ really is a fresh toss of coin $a$. A state that is seldom
# visited has a poorly known row, however long the sequence.
#
# Could the difference between the rows be chance? The null hypothesis is independence: both
# rows are the same, so that one coin serves for every step. Its MLE is the share of all
# steps that end on a vowel. It has one free parameter and the chain has two, so lesson 8's
# likelihood-ratio statistic, twice the gain in $\ell$, has one degree of freedom.
#
# In "Emma Woodhouse" that coin is 6/12, with $\ell = 12 \log\frac12 = -8.32$. The statistic
# is $2(8.32 - 7.64) = 1.36$, well short of the 3.84 that the 5% level asks for. Two words
# prove nothing. Two hundred paragraphs do.


# %%
def likelihood_ratio(N):
    one_coin = N.sum(axis=0) / N.sum()
    return 2 * (loglik(transition_matrix(N), N) - loglik(one_coin, N))


assert round(loglik(0.5, small), 2) == -8.32
assert round(likelihood_ratio(small), 2) == 1.36
assert round(stats.chi2.ppf(0.95, 1), 2) == 3.84

se = np.sqrt(P[:, 1] * (1 - P[:, 1]) / N.sum(axis=1))  # √(p̂(1 − p̂)/Nₐ)
print(f"P(vowel) after a consonant: {P[0, 1]:.4f}, standard error {se[0]:.4f}")
print(f"P(vowel) after a vowel:     {P[1, 1]:.4f}, standard error {se[1]:.4f}")
print(f"The likelihood-ratio statistic is {likelihood_ratio(N):,.0f}.")
assert likelihood_ratio(N) > 1000

# %% [markdown]
# We can check all this by another road. Make each step a row of data, with the present state
# as $x$ and the next as $y$. Logistic regression gives $x = 0$ and $x = 1$ a probability
# each, so it is the same model in other parameters. By invariance, Newton-Raphson must
# climb to the probabilities that we counted.

# %%
present = np.concatenate([states[:-1] for states in sequences])
following = np.concatenate([states[1:] for states in sequences])
climbed = mle.LogisticRegression().fit(present[:, None], following)
assert np.allclose(climbed.predict_proba([[0], [1]]), P)
assert np.isclose(climbed.result_.loglik, loglik(P, N))
print(f"By counting ℓ = {loglik(P, N):.2f}; by climbing, {climbed.result_.loglik:.2f}.")

# %% [markdown]
# ## Looking further ahead
#
# To get from $a$ to $c$ in two steps, the chain passes through some $b$. So the probability
# is $\sum_b [p_{ab}\, p_{bc}]$, which is an entry of the matrix product $\mathbf P^2$. In
# the same way, $\mathbf P^k$ looks $k$ steps ahead.
#
# Far ahead, our chain forgets where it began, and the chance of a vowel settles at some $v$.
# One more step must leave that chance unchanged. A vowel comes after a consonant or after a
# vowel, so
#
# $$
# \begin{aligned}
# v &= (1 - v)\, p_{01} + v\, p_{11} \\
# v &= \frac{p_{01}}{p_{01} + p_{10}},
# \end{aligned}
# $$
#
# where we gathered the terms in $v$, and used $1 - p_{11} = p_{10}$. The pair $(1 - v, v)$ is
# the *stationary distribution*. For *Emma*, $v = 0.38$, which is indeed the share of vowels.
#
# We fitted single steps only, so the longer ones test the model. The picture sets its
# forecasts beside what really comes $k$ letters after a vowel.

# %%
v = P[0, 1] / (P[0, 1] + P[1, 0])
assert round(v, 2) == round(np.concatenate(sequences).mean(), 2) == 0.38

ahead = np.arange(1, 9)
forecast = [np.linalg.matrix_power(P, k)[1, 1] for k in ahead]
seen = [np.concatenate([s[k:][s[:-k] == 1] for s in sequences]).mean() for k in ahead]
assert np.isclose(forecast[0], seen[0])
assert forecast[1] > seen[1] + 0.02

_, ax = plt.subplots(figsize=(6, 3.4), layout="constrained")
ax.axhline(v, color="grey", linestyle=":", label="stationary")
ax.plot(ahead, forecast, "o-", color="#0072B2", label="the chain's forecast")
ax.plot(ahead, seen, "s", color="#D55E00", label="in Emma")
ax.set(xlabel="letters after a vowel", ylabel="probability of a vowel")
ax.legend(frameon=False)
course.show("12b_ahead")

# %% [markdown]
# The first point agrees because we fitted it. The second does not: English remembers more
# than one letter. So our chain is only an approximation, and the standard errors above,
# which trust it, are approximate too.
#
# ## A longer memory
#
# A chain of *order* $m$ lets the next symbol depend on the last $m$, which are its *context*.
# That needs no new theory. Give each context a row of the table, and count as before. Order
# 0 has one row, and is independence.
#
# Let us also use all 26 letters and the space, so that $K = 27$. There are $27^m$ rows with
# 26 free probabilities each: over half a million parameters at order 3. Most counts will be
# zero, and the MLE calls any step that it has not seen impossible. Lesson 12 had that trouble
# with words, and its cure works here. Add $\alpha$ to each count, for the MAP estimate
#
# $$
# \hat p_{ab} = \frac{N_{ab} + \alpha}{N_a + \alpha K}.
# $$
#
# Which order is best? A longer context can imitate a shorter, so the maximum of $\ell$ can
# only rise with $m$. We must judge on held-out paragraphs, as in lesson 3. We report the mean
# log-likelihood of a symbol. Blind guessing gets $\log(1/27) = -3.30$, and higher is better.

# %%
ALPHABET = " abcdefghijklmnopqrstuvwxyz"
texts = [" ".join(re.findall("[a-z]+", paragraph)) for paragraph in emma]
held_out, training = texts[::4], [text for i, text in enumerate(texts) if i % 4]
assert 27**3 * 26 > 500_000 and round(np.log(1 / len(ALPHABET)), 2) == -3.30


def steps(texts, order):
    """Each (context, next symbol). Spaces in front give the first letter a context."""
    for text in texts:
        padded = " " * order + text
        for t, symbol in enumerate(text):
            yield padded[t : t + order], symbol


def fit_chain(texts, order, alpha):
    """The function that gives p̂(symbol | context). A Counter stores no zeros."""
    N_ab = Counter(steps(texts, order))
    N_a = Counter(context for context, _ in steps(texts, order))
    return lambda a, b: (N_ab[a, b] + alpha) / (N_a[a] + alpha * len(ALPHABET))


def mean_loglik(chain, texts, order):
    return np.mean(np.log([chain(a, b) for a, b in steps(texts, order)]))


orders = range(7)
chains = [fit_chain(training, order, alpha=0.03) for order in orders]
on_training = [mean_loglik(chains[m], training, m) for m in orders]
on_held_out = [mean_loglik(chains[m], held_out, m) for m in orders]
assert np.argmax(on_held_out) == 3 < np.argmax(on_training)

_, ax = plt.subplots(figsize=(6, 3.4), layout="constrained")
ax.plot(orders, on_training, "o-", color="#0072B2", label="training paragraphs")
ax.plot(orders, on_held_out, "s-", color="#D55E00", label="held-out paragraphs")
ax.set(xlabel="order: symbols remembered", ylabel="mean log-likelihood of a symbol")
ax.legend(frameon=False)
course.show("12b_orders")

# %% [markdown]
# Order 3 is best for this much text. Beyond it, the chain learns the training paragraphs by
# heart, and meets more and more contexts in the others that it has never seen.
#
# A fitted chain can also write. Draw a symbol from the row of the present context, move the
# context along, and repeat. We use a tiny $\alpha$, so that it keeps to steps that it has
# seen.

# %%
for order in 0, 1, 2, 3, 5:
    chain, text = fit_chain(training, order, alpha=1e-9), " " * order
    for t in range(56):
        row = [chain(text[t : t + order], symbol) for symbol in ALPHABET]
        text += rng.choice(list(ALPHABET), p=row)
    print(f"order {order}: {text.strip()}")

# %% [markdown]
# Order 5 looks the most like English, though it predicts new text worse than order 3. It is
# largely quoting. To look good is not to predict well.
#
# A large language model is first trained on this same likelihood: the sum of the
# log-probabilities of each symbol, given those before it. In place of a table it has a
# function that lets similar contexts share what they learn, so it must climb where we could
# count.
#
# ## Read next
#
# The library has no class for a chain, since the fit is the two short functions above.
# `scratchmle/models/naive_bayes.py` does the same counting and smoothing, with a row for each
# class. Lesson 14 uses the same product of conditional probabilities for stock returns.
#
# ## Questions
#
# Add a cell for each, and end it with the check. Answers are in `solutions/`.
#
# 1. **Three states, by hand.** Eleven invented days were sunny (0), cloudy (1) or wet (2):
#    0 0 0 1 2 2 0 0 1 1 0. Write down the MLE of the transition matrix, as the array
#    `weather`.
#
#    ```python
#    assert np.allclose(weather.sum(axis=1), 1), "Divide by the steps that leave a state."
#    assert weather[0, 2] == 0, "Rows are today and columns tomorrow. Do not smooth."
#    assert np.allclose(weather @ [0, 1, 2], [2 / 5, 1, 1]), "Recount the 10 steps."
#    assert np.allclose(np.diag(weather), [3 / 5, 1 / 3, 1 / 2]), "Staying is a step too."
#    ```
#
# 2. **How long is a run?** A run of consonants has just begun. By the chain `P`, what is the
#    chance that it is exactly $r$ letters long? Find its expected length, `run`, and compare
#    that with the text.
#
#    ```python
#    assert run > 1, "The run includes its first letter."
#    assert np.isclose(run, 1 + P[0, 0] * run), "It goes on with the chance p₀₀."
#    ```
#
# 3. **Test for a longer memory.** For vowels and consonants, test order 1 against order 2.
#    Count the triples in `sequences`, and fit both models to those. Find the likelihood-ratio
#    `statistic` and its degrees of freedom, `df`.
#
#    ```python
#    assert df == 2, "Each context has one free probability. Subtract the two counts of them."
#    assert abs(statistic - 3148) < 1, "Double the gain in ℓ, on the same steps for both."
#    ```
