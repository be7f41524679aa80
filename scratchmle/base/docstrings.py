"""The options that many estimators share, described once for all their docstrings."""

import re
import textwrap

SHARED_OPTIONS = {
    "fit_intercept": """bool, default=True
    Whether η has an intercept, b₀.""",
    "alpha": """float, default=0.0
    The precision of a Normal(0, 1/alpha) prior on each slope, in your units. It
    subtracts ½·alpha·‖slopes‖² from ℓ. 0 is plain maximum likelihood.""",
    "bounds": """dict, optional
    Limits by name, such as {"p": (0.5, None)}. They include their ends.""",
    "cov": """str, default="hessian"
    Where the standard errors come from: "hessian" (the observed information),
    "expected", "opg", a sandwich ("HC0" to "HC3") or "cluster". Not every model
    has every kind.""",
    "weighting": """str, optional
    What `sample_weight` means: "frequency" (repeated rows), "sampling" (n is the
    number of rows, and the errors are a sandwich) or, in linear and gamma regression,
    "precision". By default whole numbers are frequencies, and others sampling weights.""",
    "solver": """str or generator function, default="newton"
    "newton", "fisher" (which is IRLS), "bfgs", "lbfgs", "gradient", "sgd" (minibatches,
    which stop short of the top), or your own function of (f, theta).""",
    "start": """array or dict, optional
    The parameters to climb from, in the order of `result_.names` or by name.""",
    "learning_rate": """float, optional
    With solver="gradient", the fixed rate in θ ← θ + rate·score. With "sgd", the
    first rate, which then decays. By default, rates are found on the way.""",
    "batch_size": """int, optional
    With solver="sgd", the most rows in a batch. By default 32, or a 50th of the rows
    if that is more.""",
    "seed": """int, numpy.random.Generator or None, default=0
    With solver="sgd", it settles the shuffling of the rows. None differs in each fit.""",
    "line_search": """bool, default=True
    Whether to halve a step of Newton-Raphson or Fisher scoring until it climbs.""",
    "tol": """float, default=1e-9
    Stop when the top is within tol·√n standard errors.""",
    "max_iter": """int, optional
    Give up after this many steps: by default 200 for Newton-Raphson, 2,000 for
    Fisher scoring and (L-)BFGS, and 20,000 for other solvers. "sgd" takes exactly this
    many: by default about 2,000, and at least 10 passes through the rows.""",
    "n_steps": """int, optional
    Take exactly this many steps, to watch the solver.""",
    "verbose": """bool, default=False
    Whether to print each step.""",
    "backend": """str, default="auto"
    What does the per-row work: "cython", "numpy" or, for some models, "python".
    "auto" is the compiled kernel where there is one that agrees with NumPy.""",
    "n_jobs": """int, optional
    The number of the kernels' threads. By default, one for each core.""",
}

DISTRIBUTION_OPTIONS = SHARED_OPTIONS | {
    "cov": """str, default="hessian"
    Where the standard errors come from: "hessian" (the observed information),
    "expected", "opg", the sandwich "HC0" or "cluster".""",
    "solver": """str or generator function, default="auto"
    "auto" is the closed form where there is one, and otherwise Newton-Raphson. Or
    "newton", "fisher", "bfgs", "lbfgs", "gradient", "sgd" (minibatches, which stop
    short of the top), or your own function of (f, theta).""",
    "backend": """str, default="auto"
    It changes nothing: a distribution always runs on NumPy.""",
}

MARKERS = {
    "{shared options}": SHARED_OPTIONS,
    "{distribution options}": DISTRIBUTION_OPTIONS,
}


def with_shared_options(docstring: str, options: list[str]) -> str:
    """Replace a line in MARKERS by each of its options that is not described yet."""
    described = re.findall(r"^ *(\w+) :", docstring, re.MULTILINE)
    lines = []
    for line in docstring.split("\n"):
        if line.strip() not in MARKERS:
            lines.append(line)
            continue
        indent = line[: line.index("{")]
        for name, text in MARKERS[line.strip()].items():
            if name in options and name not in described:
                lines.append(textwrap.indent(f"{name} : {text}", indent))
    return "\n".join(lines)
