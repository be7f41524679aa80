"""Read what Cython says of a kernel: its errors, its warnings and its annotation."""

import re
from pathlib import Path

from .findings import Finding
from .mishaps import TYPED_ARRAY, quoted_line
from .trials import Slip

COMPILE_ERRORS = [
    Slip(
        "cdef inside a block",
        "A `cdef` cannot stand inside a loop or an `if`. Declare the name at the top of "
        "the function, and only give it its value here.",
        raises="cdef statement not allowed here",
    ),
    Slip(
        "cdef too late",
        "This name is used above its `cdef`. Move the `cdef` to the top of the function.",
        raises="declared after it is used",
    ),
    Slip(
        "input changed in place",
        "This line writes into an input. `const` forbids that, since the array is the "
        "caller's. Keep your result in a variable of your own.",
        raises="Assignment to const",
    ),
    Slip(
        "unknown name",
        "Cython knows no such name. Check its spelling. A function of the C library must "
        "be listed in the `cimport` line at the top.",
        raises="undeclared name not builtin",
    ),
    Slip(
        "^ for **",
        "`^` is not a power. Write `x**2`, and `exp(x)` for e^x.",
        raises=r"Invalid operand types for '\^'",
    ),
    Slip(
        "too few axes",
        "The array's type has fewer axes than this line has indices. A vector is "
        "`double[:]`, and a matrix `double[:, :]`.",
        raises="Too many indices",
    ),
    Slip(
        "arithmetic on a typed array",
        TYPED_ARRAY,
        raises=r"double\[:.*\]|[Mm]emoryview",
    ),
    Slip(
        "shape unpacked",
        "A typed array's `shape` is not a tuple, so it cannot be unpacked. Write "
        "`X.shape[0]` for the rows, and `X.shape[1]` for the columns.",
        raises="slice of wrong length, expected 8",
    ),
    Slip(
        "int for double",
        "This puts a fraction where only a whole number fits. Make sums `double`, and "
        "indices `Py_ssize_t`.",
        raises="Cannot assign type 'double' to|Invalid index type|Invalid index for",
    ),
]


def compile_finding(output: str, path: Path) -> Finding:
    """The first error in all that the compilers said."""
    pattern = rf"^{re.escape(path.name)}:(\d+):\d+: (.*)"
    if errors := re.findall(pattern, output, re.MULTILINE):
        line, text = min(errors, key=lambda error: int(error[0]))
        known = (slip for slip in COMPILE_ERRORS if re.search(slip.raises or "", text))
        other = "Cython cannot compile this line. If it looks right, look at the one before."
        slip = next(known, Slip("compile error", other))
        lines = [quoted_line(path, int(line))]
        if re.search(r":  (double|float|int|long|Py_ssize_t)\b[^(]", lines[0]):
            slip = Slip(
                "cdef left out", "A declaration begins with `cdef`, and then the type."
            )
        return Finding(slip.name, slip.message, error=text, lines=lines)

    said = output.strip().splitlines() or ["The compiler gave no reason."]
    first = next((line for line in said if "error" in line.lower()), said[-1])
    message = (
        "The C compiler failed, which usually means that it is not fully installed. On "
        "Windows, install Microsoft's C++ Build Tools; on macOS, run `xcode-select "
        "--install`; on Debian or Ubuntu, install gcc and python3-dev."
    )
    return Finding("C compiler", message, error=first.strip())


def never_zeroed(warnings: str, path: Path) -> Finding | None:
    """A C variable that is added to before it is set. It may happen to start at 0, so no
    trial is sure to reveal it."""
    pattern = r":(\d+):\d+: local variable '(\w+)' (?:might be )?referenced before"
    code = re.sub(r'(?s:""".*?""")|#.*', "", path.read_text("utf-8", errors="replace"))
    for line, name in re.findall(pattern, warnings):
        quoted = quoted_line(path, int(line))
        is_added_to = re.search(rf"\b{name}\s*([-+*]=|=\s*{name}\b)", quoted)
        is_ever_set = re.search(rf"\b{name}\s*=(?!=|\s*{name}\b)", code)
        if is_added_to and not is_ever_set:
            message = (
                f"`{name}` is added to before it has a value. C does not start a variable "
                f"at 0: it holds whatever was in that memory. Set `{name} = 0` just before "
                "the loop that adds it up."
            )
            return Finding("accumulator never set", message, lines=[quoted])
    return None


def python_in_loops(source: Path, function: str) -> list[str]:
    """The lines in a function's loops, or in a C helper, that `cython -a` paints yellow."""
    page = source.with_suffix(".html").read_text("utf-8")
    scores = re.findall(
        r'class="cython line score-(\d+)"[^>]*>.*?>0*(\d+)</span>:', page
    )
    yellow = {int(line) for score, line in scores if int(score)}
    repeated = repeated_lines(source.read_text("utf-8"), function)
    return [quoted_line(source, line) for line in repeated if line in yellow]


def repeated_lines(source: str, function: str) -> list[int]:
    """The lines that may run for each row: loops of `function`, and its helpers' bodies."""
    found, owner, loop_indent = [], "", None
    for number, line in enumerate(source.split("\n"), 1):
        code = line.strip()
        indent = len(line) - len(line.lstrip())
        if not code or code.startswith("#"):
            continue
        if loop_indent is not None and indent <= loop_indent:
            loop_indent = None
        if defined := re.match(r"c?p?def .*?(\w+)\(", line):
            owner = defined[1]
            if owner not in (function, "on_real_data"):
                loop_indent = 0
            continue
        is_loop = re.search(r"^while\b|\bfor\b.+\bin\b", code)
        if owner == function and loop_indent is None and is_loop:
            loop_indent = indent
        if loop_indent is not None:
            found.append(number)
    return found
