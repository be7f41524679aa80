"""Explain code that gave no answer: an exception, an endless loop or a crash."""

import re
import traceback
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from .findings import UNWRITTEN, Finding
from .trials import Slip

MOST_LINES = 4
TYPED_ARRAY = (
    "A typed array such as `double[:]` has no arithmetic of its own. Loop over it, and "
    "work on one entry at a time, as in `X[i, j] * beta[j]`."
)
COMMON_ERRORS = [
    Slip(
        "indentation",
        "Python cannot follow this line's indentation. Indent each level by 4 spaces, "
        "with no tabs.",
        raises="^(Indentation|Tab)Error",
    ),
    Slip(
        "maths sign in code",
        "This line has a sign that Python does not know, perhaps copied from the formula. "
        "Type -, *, <= and .T for −, ·, ≤ and ᵀ.",
        raises="^SyntaxError: invalid character",
    ),
    Slip(
        "not UTF-8",
        "The file is not saved as UTF-8, which its maths signs need. Choose that encoding "
        "in your editor, and save it again.",
        raises="utf-8|UTF-8|null bytes",
    ),
    Slip(
        "syntax",
        "Python cannot read this line. If it looks right, look at the one before.",
        raises="^SyntaxError",
    ),
    Slip(
        "^ for **",
        "In Python, `^` is not a power. Write `x**2`, and `np.exp(x)` for e^x.",
        raises=r"bitwise_xor|for \^",
    ),
    Slip(
        "math for NumPy",
        "Something here takes one number, and was given an array. For a whole array use "
        "`np.exp`, `np.log` and `np.sqrt`, not those of `math`.",
        raises="arrays can be converted to Python scalars|array with ndim > 0 to a scalar",
    ),
    Slip(
        "array in an if",
        "`if`, `while`, `and`, `or`, `max` and `min` need one True or False, and got an "
        "array. To choose for each entry, use `np.where` or `np.maximum`. To ask about "
        "all the entries at once, use `np.all`, `np.any` or `np.max`.",
        raises="truth value of an array",
    ),
    Slip(
        "arithmetic on a typed array",
        TYPED_ARRAY,
        raises="^(Type|Attribute)Error.*_memoryviewslice",
    ),
    Slip(
        "shape without brackets",
        "A shape is one argument, so it has brackets of its own: `np.zeros((k, k))`.",
        raises="Cannot interpret '\\d+' as a data type",
    ),
    Slip(
        "array does not match its type",
        "The array is not what its `cdef` says. `double[:]` holds floats along one axis, "
        "and `double[:, :]` along two. `np.zeros` makes floats unless told otherwise.",
        raises="Buffer (dtype mismatch|has wrong number of dimensions)",
    ),
    Slip(
        "list for array",
        "This does arithmetic on a Python list, which has none. Loop over its items, or "
        "make it an array with `np.array`.",
        raises="unsupported operand.*'list'|can't multiply sequence|only concatenate list",
    ),
    Slip(
        "number for array",
        "One number has turned up where an array is needed. `a[1]` is one entry, and "
        "`a[1:]` an array. The first line below is where to look.",
        raises="index to scalar variable|'(numpy.)?(float|int)(64)?' object is not (iter|subs)"
        "|'(numpy.)?(float|int)(64)?' has no len|does not have enough dimensions",
    ),
    Slip(
        "shapes do not match",
        "Two arrays here have shapes that do not fit together. `@` is the matrix product, "
        "for which (n, k) @ (k,) is (n,). `*` goes entry by entry, and lines up the last "
        "axes. Look for a missing `.T` or `[:, None]`, or for n in place of k.",
        raises="could not be broadcast|could not broadcast|core dimension|not aligned"
        "|matmul: Input operand|must be square|at least two-dimensional",
    ),
    Slip(
        "index out of range",
        "An index is past the end of its array. Indices run from 0 to the length less 1, "
        "and in `X[i, j]`, i is the row and j the column.",
        raises="^IndexError.*(out of bounds|Out of bounds|out of range)",
    ),
    Slip(
        "unknown name",
        "This line uses a name that has no value yet. Check its spelling, and that it is "
        "set or imported first. NumPy's functions begin with `np.`.",
        raises="^(Name|UnboundLocal)Error",
    ),
    Slip(
        "not a function",
        "Brackets after a name call it, and this is not a function. A product needs its "
        "`*`, as in `p * (1 - p)`, and an index needs square brackets. Or has a variable "
        "taken a function's name?",
        raises="object is not callable",
    ),
    Slip(
        "function not called",
        "This line treats a function as if it were its value. Call it, with its arguments "
        "in brackets.",
        raises="^TypeError.*'(function|method|builtin_function_or_method|Formula)'",
    ),
    Slip(
        "None used",
        "Something on this line is None, which is what a function gives if it ends "
        "without a `return`.",
        raises="NoneType",
    ),
    Slip(
        "endless recursion",
        "A function calls itself, and never stops.",
        raises="^RecursionError",
    ),
    Slip(
        "waits for the keyboard",
        "The checker has no keyboard, so `input()` and `breakpoint()` cannot work. Use "
        "`print`: what you print is shown here.",
        raises="^(EOFError|BdbQuit)",
    ),
    Slip("exits", "It ends the whole program. Use `return`.", raises="^SystemExit"),
]


def error_text(error: BaseException) -> str:
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {text}".removesuffix(": ")[:400]


def error_finding(error: BaseException, path: Path, setting: Finding) -> Finding:
    """`path` is the learner's file, and `setting` says what was being called."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.filename, frame.lineno or 0) for frame in frames]
    if isinstance(error, SyntaxError):
        places.append((error.filename or str(path), error.lineno or 1))
    lines = own_lines(places, path.parent)
    if isinstance(error, NotImplementedError):
        message = "It is not written yet: put your code in place of this line."
        return Finding(UNWRITTEN, message, setting.function, lines=lines[-1:])

    text = error_text(error)
    known = (slip for slip in COMMON_ERRORS if re.search(slip.raises or "", text))
    slip = next(known, Slip("exception", "It raised an exception."))
    return replace(
        setting, slip=slip.name, message=slip.message, error=text, lines=lines
    )


def death_finding(log: str, path: Path, setting: Finding, seconds: float) -> Finding:
    """Why the child process ended, from what `faulthandler` wrote as it did."""
    stack = re.findall(r'^  File "(.*)", line (\d+)', log, re.MULTILINE)
    places = [(unescaped(file), int(line)) for file, line in reversed(stack)]
    if re.search(r"^Timeout \(", log, re.MULTILINE):
        slip = "endless loop"
        message = (
            f"It was stopped after {seconds:g} s, so it probably has an endless loop. Does "
            "each turn change what the loop tests, and can that test ever end it? If it is "
            "only slow, allow longer with --seconds."
        )
    else:
        slip = "crash"
        cause = re.search(
            r"^(?:Fatal Python error|Windows fatal exception): (.*)", log, re.M
        )
        message = f"It crashed Python ({cause[1] if cause else 'no reason was given'})."
        if path.suffix == ".pyx":
            message += (
                " In a kernel, that means memory that is not its own: look at each pointer "
                "and each index into a C array."
            )
    return replace(
        setting, slip=slip, message=message, lines=own_lines(places, path.parent)
    )


def unescaped(file: str) -> str:
    r"""`faulthandler` writes ASCII alone, with \xe9 for é."""
    escape = r"\\(x[89a-f][0-9a-f]|u[0-9a-f]{4}|U[0-9a-f]{8})"
    return re.sub(escape, lambda found: chr(int(found[1][1:], 16)), file)


def own_lines(places: Iterable[tuple[str, int]], folder: Path) -> list[str]:
    """Those of these (file, line) that are the learner's, each with its text."""
    lines = []
    for file, number in places:
        path = folder / file  # a kernel names its file without the folder
        if path.parent == folder and path.is_file():
            lines.append(quoted_line(path, number))
    return list(dict.fromkeys(lines))[-MOST_LINES:]


def quoted_line(path: Path, number: int) -> str:
    source = path.read_text("utf-8", errors="replace").split("\n")
    text = source[number - 1].strip() if 0 < number <= len(source) else ""
    return f"{path.name}, line {number}:  {text}"
