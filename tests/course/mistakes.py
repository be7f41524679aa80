"""Wrong solutions: for each (exercise, function), pairs of (its slip, the function's body).

They are written as a learner might, and apart from the checker's own formulas.
"""

from functools import partial

from learners import edited

coin = partial(edited, "np.sum(tosses * np.log(p) + (1 - tosses) * np.log(1 - p))")
search = partial(
    edited,
    """
best, top = None, -np.inf
for candidate in candidates:
    if f(candidate) > top:
        best, top = candidate, f(candidate)
return best""",
)
logpdf = partial(
    edited, "-np.log(2 * np.pi) / 2 - np.log(sigma) - (x - mu)**2 / (2 * sigma**2)"
)
loglik = partial(
    edited, "eta = X @ beta; return np.sum(y * eta - np.logaddexp(0, eta))"
)
by_p = partial(
    edited,
    "p = sigmoid(X @ beta); return np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))",
)
score = partial(edited, "p = sigmoid(X @ beta); return X.T @ (y - p)")
differences = partial(
    edited,
    """
g = np.zeros(len(beta))
for j in range(len(beta)):
    up, down = beta.copy(), beta.copy()
    up[j] += h; down[j] -= h
    g[j] = (f(up) - f(down)) / (2 * h)
return g""",
)
ascent = partial(
    edited,
    """
beta, n = start.copy(), 0
while n < max_steps:
    g = gradient(beta)
    if np.abs(g).max() <= tol: break
    beta += rate * g
    n += 1
return beta, n""",
)
hessian = partial(
    edited, "p = sigmoid(X @ beta); w = p * (1 - p); return -X.T @ np.diag(w) @ X"
)
halving = partial(
    edited,
    """
s = step
while not f(beta + s) >= f(beta):
    s = s / 2
return beta + s""",
)
newton = partial(
    edited,
    """
beta = start
for _ in range(max_steps):
    g, H = gradient(beta), curvature(beta)
    s = newton_step(g, H)
    if np.dot(g, s) <= tol: return beta
    beta = line_search(f, beta, s)
return beta""",
)
fit = partial(
    edited,
    """
parts = [lambda b, f=f: f(b, X, y) for f in (loglik, score, hessian)]
return newton(*parts, np.zeros(X.shape[1]), 1e-10, 100)""",
)
sandwich = partial(
    edited,
    """
r = y - sigmoid(X @ beta)
B = np.linalg.inv(-hessian(beta, X, y))
M = X.T @ np.diag(r**2) @ X
return B @ M @ B""",
)
lr = partial(edited, "s = 2 * (loglik_large - loglik_small); return s, chi2.sf(s, df)")
posterior = partial(
    edited, "normal_loglik(X @ beta, sigma, y) + normal_loglik(0, tau, beta[1:])"
)
ridge = partial(
    edited,
    """
P = np.diag([0] + [1] * (X.shape[1] - 1))
return np.linalg.inv(X.T @ X + alpha * P) @ X.T @ y""",
)
stump = partial(edited, "j, t, s = stump; return np.where(X[:, j] > t, s, -s)")
best = partial(
    edited,
    """
least = np.inf
for j in range(X.shape[1]):
    for t in X[:, j]:
        for s in (1, -1):
            error = weighted_error((j, t, s), X, y, w)
            if error < least: least, best = error, (j, t, s)
return best""",
)
reweight = partial(
    edited, "new = np.where(is_wrong, w * np.exp(alpha), w); return new / new.sum()"
)
boost = partial(
    edited,
    """
w, stumps, votes = np.ones(len(y)) / len(y), [], []
for _ in range(n_rounds):
    stumps.append(best_stump(X, y, w))
    votes.append(vote(weighted_error(stumps[-1], X, y, w)))
    w = reweight(w, y != stump_predict(stumps[-1], X), votes[-1])
return stumps, votes""",
)
tally = partial(
    edited,
    """
F = 0
for stump, alpha in zip(stumps, votes): F += alpha * stump_predict(stump, X)
return np.where(F > 0, 1, -1)""",
)
joint = partial(edited, "np.log(weights) + normal_logpdf(x[:, None], means, sds)")
A = "a = log_joint(x, weights, means, sds); d = np.exp(a); return "
m_step = partial(
    edited,
    """
N = r.sum(axis=0)
mu = r.T @ x / N
var = np.array([r[:, k] @ (x - mu[k])**2 for k in range(len(N))]) / N
return N / len(x), mu, np.sqrt(var)""",
)
em = partial(
    edited,
    """
now = weights, means, sds
for _ in range(n_steps):
    now = m_step(x, e_step(x, *now))
return now""",
)
kernel = partial(
    edited,
    """
n, k = X.shape
total = eta = 0.0
for i in range(n):
    eta = 0
    for j in range(k):
        eta += X[i, j] * beta[j]
    total += y[i] * eta - max(eta, 0) - log1p(exp(-fabs(eta)))
return total""",
)
sums = partial(
    edited,
    """
n, k = X.shape
total, g, H = 0.0, np.zeros(k), np.zeros((k, k))
for i in range(n):
    eta = X[i] @ beta
    p = 1 / (1 + np.exp(-eta))
    total += y[i] * eta - np.logaddexp(0, eta)
    for j in range(k):
        g[j] += (y[i] - p) * X[i, j]
        for m in range(k):
            H[j, m] -= p * (1 - p) * X[i, j] * X[i, m]
return total, g, H""",
)
LARGEST = "np.abs(g).max()"

MISTAKES = {
    (1, "coin_loglik"): [
        ("first row only", "for t in tosses: return np.log(p if t else 1 - p)"),
        ("1 − h for tails", coin("np.sum", "").replace("tosses", "tosses.sum()")),
        ("list for array", "list(tosses) * p"),
        ("number for array", "sum(tosses[0])"),
        ("mean for sum", coin("sum", "mean")),
        ("loss for log-likelihood", "-" + coin()),
        ("likelihood for its log", "np.prod(np.where(tosses, p, 1 - p))"),
        ("heads and tails swapped", "np.log(np.where(tosses, 1 - p, p)).sum()"),
        ("tails left out", "np.sum(tosses * np.log(p))"),
        ("tosses for tails", coin("(1 - tosses) * ", "")),
        ("not the natural log", coin().replace("log", "log10")),
        ("not the natural log", coin().replace("log", "log2")),
        ("product underflows", "np.log(np.prod(np.where(tosses, p, 1 - p)))"),
        ("product underflows", "math.log(np.prod(np.where(tosses, p, 1 - p)))"),
        ("unwritten", "raise NotImplementedError"),
        ("no return", "pass"),
        ("prints for returns", f"print({coin()})"),
        ("not summed", coin("np.sum", "")),
        ("not numbers", f"str({coin()})"),
        ("not numbers", "np.log(np.where(tosses, p, 1 - p)).sum"),
        ("few digits", f"round({coin()}, 5)"),
        ("constant factor", "3 * " + coin()),
        ("constant term", "1 + " + coin()),
        ("ignores its input", "-1.0"),
        ("whole numbers", f"int({coin()})"),
        ("not finite", coin("1 - p", "p - 1")),
        ("wrong answer", "np.sin(p) * len(tosses)"),
        ("^ for **", "np.log(p ^ np.sum(tosses))"),
        ("unknown name", coin("np.log", "log")),
        ("not a function", "np.log(p(1 - p))"),
        ("function not called", "tosses.sum * np.log(p)"),
        ("None used", "tosses.copy().sort() * p"),
        ("index out of range", "tosses[len(tosses)]"),
        ("endless recursion", "coin_loglik(p, tosses)"),
        ("exits", "raise SystemExit(1)"),
        ("exception", "tosses.count(1)"),
        (
            "remembers earlier calls",
            f"global total; total = globals().get('total', 0) + {coin()}; return total",
        ),
    ],
    (1, "grid_search"): [
        ("all candidates at once", "candidates[np.argmax(f(candidates))]"),
        ("all candidates at once", "candidates[np.argmax(f(np.array(candidates)))]"),
        ("lowest for highest", search("-np.inf", "np.inf", ">", "<")),
        ("height for place", search("return best", "return top")),
        ("index for candidate", "np.argmax([f(c) for c in candidates])"),
        (
            "best so far not updated",
            search("candidate, f(candidate)", "candidate, top"),
        ),
        ("best starts at zero", search("-np.inf", "0")),
        ("input changed in place", "candidates.sort(key=f); return candidates[-1]"),
    ],
    (1, "coin_mle"): [
        ("count for share", "sum(tosses)"),
        ("odds for chance", "sum(tosses) / sum(1 - tosses)"),
        ("heads and tails swapped", "np.mean(tosses == 0)"),
        (
            "grid for calculus",
            "grid_search(lambda p: coin_loglik(p, tosses), np.arange(1, 100) / 100)",
        ),
    ],
    (2, "normal_logpdf"): [
        (
            "brackets left out",
            logpdf("(x - mu)**2 / (2 * sigma**2)", "(x - mu / sigma)**2 / 2"),
        ),
        ("square's sign", logpdf("- (x", "+ (x")),
        ("constant left out", logpdf("-np.log(2 * np.pi) / 2", "")),
        ("log σ left out", logpdf("- np.log(sigma)", "")),
        ("σ taken for the variance", logpdf("(sigma)", "(sigma) / 2", "a**2", "a")),
        ("σ not squared", logpdf("sigma**2", "sigma")),
        ("multiplied for divided", logpdf("(2 * sigma**2)", "2 * sigma**2")),
        ("half left out", logpdf("2 * sigma**2", "sigma**2")),
        ("π outside the log", logpdf("(2 * np.pi)", "(2) * np.pi")),
        ("density for its log", f"np.exp({logpdf()})"),
        ("density underflows", f"np.log(np.exp({logpdf()}))"),
        ("summed too far", f"np.sum({logpdf()})"),
        ("wrong sign", f"-({logpdf()})"),
        ("input changed in place", "x -= mu; mu = 0; return " + logpdf()),
    ],
    (2, "normal_loglik"): [
        ("mean for sum", "normal_logpdf(x, mu, sigma).mean()"),
        ("loss for log-likelihood", "-normal_logpdf(x, mu, sigma).sum()"),
        ("product of logs", "normal_logpdf(x, mu, sigma).prod()"),
        ("log taken twice", "np.log(normal_logpdf(x, mu, sigma)).sum()"),
        ("arguments out of order", "normal_logpdf(mu, sigma, x).sum()"),
        ("constant counted once", logpdf("(x - mu)**2", "np.sum((x - mu)**2)")),
    ],
    (2, "normal_mle"): [
        ("n − 1 for n", "x.mean(), np.sqrt(sum((x - x.mean())**2) / (len(x) - 1))"),
        ("variance for σ", "x.mean(), np.mean((x - x.mean())**2)"),
        ("root before dividing", "x.mean(), np.sqrt(sum((x - x.mean())**2)) / len(x)"),
        ("cancellation", "x.mean(), np.sqrt(np.mean(x**2) - x.mean()**2)"),
        ("wrong order", "x.std(), x.mean()"),
        ("not a tuple", "x.mean()"),
    ],
    (3, "sigmoid"): [
        ("sign in the sigmoid", "1 / (1 + np.exp(eta))"),
        ("brackets left out", "1 / 1 + np.exp(-eta)"),
        ("overflow in exp", "np.exp(eta) / (1 + np.exp(eta))"),
        ("overflow in exp", "[1 / (1 + math.exp(-e)) for e in eta]"),
        ("math for NumPy", "1 / (1 + math.exp(-eta))"),
        ("array in an if", "1 / (1 + np.exp(-eta)) if eta > -700 else 0 * eta"),
    ],
    (3, "loglik"): [
        ("* for @", loglik("@", "*")),
        ("mean for sum", by_p("sum", "mean")),
        ("loss for log-likelihood", by_p("np.sum", "-np.sum")),
        ("cross-entropy for log-likelihood", by_p("np.sum", "-np.mean")),
        ("labels swapped", by_p("X @ beta", "-X @ beta")),
        ("zeros left out", by_p(" + (1 - y) * np.log(1 - p)", "")),
        ("labels taken as ±1", "-np.log(1 + np.exp(-y * (X @ beta))).sum()"),
        ("sign inside the log", loglik("0, eta", "0, -eta")),
        ("log added", loglik("- np", "+ np")),
        ("p for η", loglik("X @ beta", "sigmoid(X @ beta)")),
        ("column broadcasts", by_p("beta", "beta.reshape(-1, 1)")),
        ("column broadcasts", loglik("y * eta", "y[:, None] * eta")),
        (
            "column broadcasts",
            loglik("beta", "beta[:, None]", "eta - np", "eta) - np.sum(np"),
        ),
        ("overflow in exp", by_p()),
        ("overflow in exp", loglik("np.logaddexp(0, eta)", "np.log(1 + np.exp(eta))")),
        (
            "clipped",
            by_p("sigmoid(X @ beta)", "sigmoid(X @ beta).clip(1e-15, 1 - 1e-15)"),
        ),
        ("clipped", loglik("X @ beta", "np.clip(X @ beta, -500, 500)")),
        ("shapes do not match", loglik("X @ beta", "beta @ X")),
    ],
    (4, "score"): [
        ("not summed", score("X.T @", "X.T *")),
        ("p − y", score("y - p", "p - y")),
        ("mean for sum", score() + " / len(y)"),
        ("gradient of the cross-entropy", score("y - p", "p - y") + " / len(y)"),
        ("η for p", score("sigmoid", "")),
        (
            "sign in the sigmoid",
            score("sigmoid(X @ beta)", "1 / (1 + np.exp(X @ beta))"),
        ),
        ("brackets left out", score("(y - p)", "y - p")),
        ("x left out", score("X.T @ ", "np.sum")),
        ("sigmoid's slope counted again", score("(y - p)", "((y - p) * p * (1 - p))")),
        ("column broadcasts", score("beta", "beta.reshape(-1, 1)")),
        ("column broadcasts", score("y - p", "y.reshape(-1, 1) - p")),
        ("column for vector", score("(y - p)", "(y - p).reshape(-1, 1)")),
        ("overflow in exp", "e = np.exp(X @ beta); return X.T @ (y - e / (1 + e))"),
        ("wrong shape", "np.zeros(7)"),
    ],
    (4, "numeric_gradient"): [
        ("entry for vector", differences("f(up)", "f(up[j])")),
        ("every entry moved", "(f(beta + h) - f(beta - h)) / (2 * h)"),
        ("one-sided difference", differences("f(down)) / (2 * h)", "f(beta)) / h")),
        ("one side not moved", differences("f(down)", "f(beta)")),
        ("h for 2h", differences("(2 * h)", "h")),
        ("multiplied for divided", differences("(2 * h)", "2 * h")),
        ("every entry moved", differences("up[j]", "up", "down[j]", "down")),
        (
            "move not undone",
            differences("    up, down =", "    if j == 0: up, down ="),
        ),
        ("np.empty for np.zeros", differences("zeros", "empty", "g[j] =", "g[j] +=")),
    ],
    (5, "gradient_ascent"): [
        ("descent for ascent", ascent("+= rate", "-= rate")),
        ("gradient found once", ascent("gradient(beta)", "gradient(start)")),
        ("rate left out", ascent("rate * ", "")),
        ("only one step", ascent("\nreturn", "\n    return")),
        ("one step too many", ascent("n < max", "n <= max")),
        ("one step too few", ascent("copy(), 0", "copy(), 1")),
        ("max_steps ignored", ascent("n < max_steps", "True")),
        ("start ignored", ascent("start.copy()", "np.zeros(len(start))")),
        ("stopping test reversed", ascent("<= tol", "> tol")),
        (
            "no return after the loop",
            ascent("\nreturn beta, n", "", "break", "return beta, n"),
        ),
        ("steps miscounted", ascent("return beta, n", "return beta, n - 1")),
        ("no absolute value", ascent(LARGEST, "g.max()")),
        ("absolute value too late", ascent(LARGEST, "abs(g.max())")),
        ("no stopping rule", ascent("break", "pass")),
        ("any for all", ascent(LARGEST + " <= tol", "np.any(abs(g) <= tol)")),
        ("stops on the step", ascent("abs(g)", "abs(rate * g)")),
        ("length for largest entry", ascent(LARGEST, "np.sqrt(g @ g)")),
        ("tests after the step", ascent("break", "return beta + rate * g, n + 1")),
        ("input changed in place", ascent(".copy()", "")),
    ],
    (6, "hessian"): [
        ("vector for diagonal matrix", hessian("np.diag(w)", "w")),
        ("shape without brackets", "np.zeros(len(beta), len(beta))"),
        ("information for Hessian", hessian("-X.T", "X.T")),
        ("mean for sum", hessian() + " / len(X)"),
        ("W left out", hessian("@ np.diag(w) ", "")),
        ("p for p(1 − p)", hessian("diag(w)", "diag(p)")),
        ("η for p", hessian("sigmoid", "")),
        ("W applied twice", hessian("X.T @ np.diag(w) @ X", "(X.T * w) @ (X.T * w).T")),
        ("one weight for all rows", hessian("p * (", "p @ (", "@ np.diag(w)", "* w")),
        ("columns weighted for rows", hessian("np.diag(w) @ X", "(w * X)")),
        ("diagonal alone", hessian("X.T @ np.diag(w) @ X", "np.diag(w @ X**2)")),
        ("triangle not mirrored", hessian("-X.T", "np.tril(-X.T") + ")"),
    ],
    (6, "newton_step"): [
        ("arguments out of order", "-np.linalg.solve(g, H)"),
        ("step's sign", "np.linalg.inv(H) @ g"),
        ("H for its inverse", "-np.dot(H, g)"),
        ("inverse entry by entry", "-g / H"),
        ("inverse entry by entry", "-H**-1 @ g"),
        ("* for @", "-g * np.linalg.inv(H)"),
    ],
    (7, "line_search"): [
        ("share for point", halving("return beta + s", "return s[0] / step[0]")),
        ("step for point", halving("return beta + s", "return s")),
        ("never shortened", halving("return beta + s", "return beta + step")),
        ("halved only once", halving("while", "if")),
        ("whole step not tried", halving("s = step", "s = step / 2")),
        ("halved once too often", halving() + " / 2"),
        ("search for a fall", halving(">=", "<=")),
        ("> for ≥", halving(">=", ">")),
        ("NaN accepted", halving("not ", "", ">=", "<")),
        ("input changed in place", halving("s = s / 2", "s /= 2")),
    ],
    (7, "newton"): [
        ("logistic for any function", newton("curvature", "hessian")),
        ("no line search", newton("line_search(f, beta, s)", "beta + s")),
        ("point taken for step", newton("= line_search", "= beta + line_search")),
        ("never moves", newton("<= tol", "> tol")),
        ("only one step", newton("\nreturn", "\n    return")),
        ("Hessian found once", newton("curvature(beta)", "curvature(start)")),
        ("max_steps ignored", newton("for _ in range(max_steps)", "while True")),
        ("one step too many", newton("max_steps", "max_steps + 1")),
        ("no return after the loop", newton("\nreturn beta", "")),
        ("no stopping rule", newton("tol: return beta", "tol: pass")),
    ],
    (7, "fit_logistic"): [
        ("values for functions", fit("lambda b, f=f: f(b", "f(np.zeros(X.shape[1])")),
        ("values for functions", fit("*parts", "loglik, score, hessian")),
        ("a β for each row", fit("X.shape[1]", "len(X)")),
    ],
    (8, "standard_errors"): [
        ("variances for standard errors", "np.linalg.inv(-H).diagonal()"),
        ("diagonal before inverse", "(-H.diagonal())**-0.5"),
        ("Hessian not negated", "np.linalg.inv(H).diagonal()**0.5"),
        ("Hessian not inverted", "(-H).diagonal()**0.5"),
        ("whole matrix for diagonal", "np.linalg.inv(-H)**0.5"),
    ],
    (8, "sandwich"): [
        (
            "inner for outer product",
            sandwich(
                "X.T @ np.diag(r**2) @ X",
                "sum((s @ s.T for s in X * r[:, None]), 0 * B)",
            ),
        ),
        ("bread alone", sandwich("B @ M @ B", "B")),
        ("one slice of bread", sandwich("M @ B", "M")),
        ("bread not inverted", sandwich("np.linalg.inv", "")),
        ("* for @", sandwich("B @ M @ B", "B * M * B")),
        ("scores summed first", sandwich("np.diag(r**2)", "np.outer(r, r)")),
        ("residual not squared", sandwich("r**2", "r")),
        (
            "standard errors for covariance",
            sandwich("B @ M @ B", "np.diag(B @ M @ B)**0.5"),
        ),
        ("mean for sum", sandwich("r**2", "r**2 / len(y)")),
        (
            "columns weighted for rows",
            sandwich("X.T @ np.diag(r**2) @ X", "(X * r).T @ (X * r)"),
        ),
    ],
    (8, "lr_test"): [
        (
            "brackets left out",
            lr("(loglik_large - loglik_small)", "loglik_large - loglik_small"),
        ),
        ("arguments out of order", lr("s, df", "df, s")),
        ("2 left out", lr("2 * ", "")),
        ("models swapped", lr("large - loglik_small", "small - loglik_large")),
        ("lower tail", lr("sf", "cdf")),
        ("density for tail", lr("sf", "pdf")),
        ("df ignored", lr("s, df", "s, 1")),
        ("p-value doubled", lr("chi2", "2 * chi2")),
        ("1 − cdf", lr("chi2.sf", "1 - chi2.cdf")),
    ],
    (9, "least_squares"): [
        ("X solved for XᵀX", "np.linalg.solve(X, y)"),
        ("Hessian's sign", "newton_step(X.T @ y, X.T @ X)"),
    ],
    (9, "log_posterior"): [
        ("penalised intercept", posterior("[1:]", "")),
        ("penalty's sign", posterior("+", "-")),
        ("prior left out", posterior("+", "+ 0 *")),
        (
            "prior's constant left out",
            "normal_loglik(X @ beta, sigma, y) - sum((beta[1:] / tau)**2) / 2",
        ),
        ("variance for σ", posterior("sigma", "sigma**2", "tau", "tau**2")),
        ("σ for τ", posterior("tau", "sigma")),
    ],
    (9, "ridge"): [
        ("penalised intercept", ridge("[0]", "[1]")),
        ("penalty's sign", ridge("+ alpha", "- alpha")),
        ("α added everywhere", ridge(" * P", "")),
        ("no penalty", ridge(" + alpha * P", "")),
        ("α times n", ridge("alpha", "len(y) * alpha")),
        ("α rounded", ridge("alpha * P", "(alpha * P).astype(int)")),
    ],
    (10, "stump_predict"): [
        (
            "tie gives 0",
            stump("np.where(X[:, j] > t, s, -s)", "s * np.sign(X[:, j] - t)"),
        ),
        ("< for ≤", stump("> t, s, -s", "< t, -s, s")),
        ("sides swapped", stump(">", "<=")),
        ("sign ignored", stump("s, -s", "1, -1")),
        ("0 for −1", stump("s, -s", "s, 0")),
        ("0 for −1", stump() + " == 1"),
        ("row for column", stump("X[:, j]", "X[j]")),
    ],
    (10, "weighted_error"): [
        ("right for wrong", "w @ (stump_predict(stump, X) == y)"),
        ("weights ignored", "(stump_predict(stump, X) != y).mean()"),
        ("weights ignored", "(stump_predict(stump, X) != y).sum()"),
        ("mean for sum", "np.mean(w * (stump_predict(stump, X) != y))"),
    ],
    (10, "best_stump"): [
        (
            "index for threshold",
            best(
                "t in X[:, j]",
                "i, t in enumerate(X[:, j])",
                "error, (j, t",
                "error, (j, i",
            ),
        ),
        ("column not an int", best("return best", "return np.array(best)")),
        ("worst for best", best("np.inf", "-1", "<", ">")),
        ("one sign only", best("(1, -1)", "[1]")),
        ("one column only", best("\nreturn", "\n    return")),
        (
            "best forgotten for each column",
            best("    for t", "    least = 9\n    for t"),
        ),
        ("weights ignored", best("y, w)", "y, np.ones(len(y)))")),
        ("best so far not updated", best("= error,", "= least,")),
        ("not the best stump", best("X[:, j]:", "[X[:, j].mean()]:")),
    ],
    (11, "vote"): [
        ("vote halved", "0.5 * math.log((1 - error) / error)"),
        ("odds upside down", "math.log(error / (1 - error))"),
        ("odds for log-odds", "1 / error - 1"),
        ("brackets left out", "np.log(1 - error / error)"),
        ("brackets left out", "np.log(1 - error) / error"),
    ],
    (11, "reweight"): [
        ("weights not renormalised", reweight(" / new.sum()", "")),
        ("right rows made heavier", reweight("(is_wrong", "(~is_wrong")),
        ("α counted twice", reweight(", w)", ", w * np.exp(-alpha))")),
        ("old weights forgotten", reweight("w * ", "", ", w)", ", 1)")),
        ("α for e^α", reweight("np.exp", "")),
        ("right rows zeroed", reweight(", w)", ", 0)")),
        ("input changed in place", "w[is_wrong] *= np.exp(alpha); return w / w.sum()"),
    ],
    (11, "adaboost"): [
        (
            "pairs for two lists",
            boost("return stumps, votes", "return list(zip(stumps, votes))"),
        ),
        (
            "one list for two",
            boost("return stumps, votes", "return stumps + votes, stumps + votes"),
        ),
        (
            "error for vote",
            boost("vote(weighted", "(weighted", "votes[-1]", "vote(votes[-1])"),
        ),
        ("error for vote", boost("votes[-1]", "weighted_error(stumps[-1], X, y, w)")),
        ("weights never updated", boost("w = reweight", "reweight")),
        ("right rows made heavier", boost("!=", "==")),
        ("weights start at 1", boost(" / len(y)", "")),
        ("rounds miscounted", boost("(n_rounds", "(1, n_rounds")),
    ],
    (11, "boosted_predict"): [
        ("votes ignored", tally("alpha * ", "")),
        ("F for its sign", tally("np.where(F > 0, 1, -1)", "F")),
        ("tie gives 0", tally("np.where(F > 0, 1, -1)", "np.sign(F)")),
        ("≥ for >", tally(">", ">=")),
        ("last stump only", tally("+=", "=")),
        ("0 for −1", tally("1, -1", "1, 0")),
    ],
    (12, "log_joint"): [
        ("weights left out", joint("np.log(weights) + ", "")),
        ("weight for its log", joint("np.log", "")),
        ("weight times a log", joint("np.log(weights) +", "weights *")),
        ("values paired with components", joint("[:, None]", "")),
        ("density underflows", f"np.log(np.exp({joint()}))"),
        ("transposed", f"({joint()}).T"),
    ],
    (12, "mixture_loglik"): [
        ("mean for sum", A + "np.log(d.sum(1)).mean()"),
        ("loss for log-likelihood", A + "-np.log(d.sum(1)).sum()"),
        ("sum of logs for log of sum", A + "np.log(d).sum()"),
        ("wrong axis", A + "np.logaddexp.reduce(a).sum()"),
        ("no axis", A + "np.log(d.sum())"),
        ("exp underflows", A + "np.log(d.sum(1)).sum()"),
    ],
    (12, "e_step"): [
        ("responsibilities not normalised", A + "d"),
        ("wrong axis", A + "d / d.sum(0)"),
        ("no axis", A + "d / d.sum()"),
        ("keepdims left out", A + "d / d.sum(1)"),
        ("logs for shares", A + "a - np.log(d.sum(1))[:, None]"),
        ("logs normalised", A + "a / a.sum(1, keepdims=True)"),
        ("exp underflows", A + "d / d.sum(1, keepdims=True)"),
    ],
    (12, "m_step"): [
        ("columns weighted for rows", m_step("r.T @ x", "(r * x).sum(0)")),
        ("counts for weights", m_step("N / len(x)", "N")),
        ("wrong axis", m_step("N / len(x)", "r.sum(axis=1) / len(x)")),
        ("n for nₖ", m_step("x / N", "x / len(x)")),
        ("n for nₖ", m_step("]) / N", "]) / len(x)")),
        ("variance for σ", m_step("np.sqrt", "")),
        ("spread about the overall mean", m_step("mu[k]", "x.mean()")),
    ],
    (12, "em"): [
        ("only one step", em("*now", "weights, means, sds")),
        ("one step too few", em("(n_steps", "(1, n_steps")),
    ],
    (13, "constant"): [
        ("constant has a slope", "Dual(c, 1)"),
        ("tuple for Dual", "c, 0"),
    ],
    (13, "add"): [("operator on Duals", "u + v")],
    (13, "multiply"): [
        ("slopes multiplied", "Dual(u[0] * v[0], u[1] * v[1])"),
        ("product rule mismatched", "Dual(u[0] * v[0], u[0] * u[1] + v[0] * v[1])"),
    ],
    (13, "exp"): [
        ("own function for NumPy's", "Dual(exp(u.value), exp(u.value) * u.slope)"),
        ("Dual changed in place", "u.value = np.exp(u.value); return u"),
        ("chain rule left out", "Dual(math.exp(u.value), math.exp(u.value))"),
        ("function applied to the slope", "Dual(math.exp(u.value), math.exp(u.slope))"),
        ("Dual for its value", "Dual(np.exp(u), np.exp(u) * u.slope)"),
        ("Dual for its value", "Dual(math.exp(u), math.exp(u) * u.slope)"),
    ],
    (13, "log"): [("chain rule left out", "Dual(math.log(u.value), 1 / u.value)")],
    (13, "derivative"): [
        ("variable has no slope", "f(constant(x)).slope"),
        ("value for slope", "f(Dual(x, 1)).value"),
        ("Dual for its slope", "f(Dual(x, 1))"),
        ("plain number for Dual", "f(x).slope"),
    ],
    (14, "loglik"): [
        ("accumulator not zeroed", kernel("    eta = 0\n", "")),
        ("last row only", kernel("total +=", "total =")),
        ("first row only", kernel("\nreturn", "\n    return")),
        ("last column only", kernel("eta +=", "eta =")),
        ("first row skipped", kernel("range(n)", "range(1, n)")),
        ("last row skipped", kernel("range(n)", "range(n - 1)")),
        ("first column skipped", kernel("range(k)", "range(1, k)")),
        ("added inside the inner loop", kernel("    total +=", "        total +=")),
        ("max left out", kernel("- max(eta, 0) ", "")),
        ("1 added twice", kernel("log1p(", "log1p(1 + ")),
        (
            "int for double",
            kernel("+= X[i, j] * beta[j]", "= int(eta + X[i, j] * beta[j])"),
        ),
        ("mean for sum", kernel() + " / n"),
        ("overflow in exp", kernel("max(eta, 0) - ", "", "-fabs(eta)", "eta")),
    ],
    (15, "sums"): [
        ("p for |η|", sums("exp(-eta)", "exp(-abs(eta))")),
        ("p − y", sums("y[i] - p", "p - y[i]")),
        ("last row only", sums("g[j] +=", "g[j] =")),
        ("last row only", sums("-= p", "= -p")),
        ("added inside the inner loop", sums("g[j] +=", "for m in range(k): g[j] +=")),
        ("information for Hessian", sums("-= p", "+= p")),
        ("same index twice", sums("X[i, m]", "X[i, j]")),
        ("triangle not mirrored", sums("m in range(k)", "m in range(j, k)")),
        (
            "overflow in exp",
            sums("1 / (1 + np.exp(-eta))", "np.exp(eta) / (1 + np.exp(eta))"),
        ),
        ("np.empty for np.zeros", sums("np.zeros((", "np.empty((")),
    ],
}
