"""The API reference: a page for each public name, and a link from it to its source."""

import inspect
import pkgutil
import re
from pathlib import Path
from typing import Any

from links import Links

PACKAGES = {
    "scratchmle": "Models, inference and errors",
    "scratchmle.distributions": "Distributions",
    "scratchmle.optimize": "Optimisers",
    "scratchmle.plot": "Plots",
    "scratchmle.course": "The course",
}


def heading(text: str, rule: str) -> str:
    return f"{text}\n{rule * len(text)}\n\n"


def place_of(thing: Any) -> tuple[Path, int] | None:
    """The project's file that defines something, and the line."""
    thing = inspect.unwrap(getattr(thing, "fget", thing))  # a property's own function
    try:
        file = Path(inspect.getfile(thing)).resolve()
        line = inspect.getsourcelines(thing)[1]
    except (TypeError, OSError):  # plain data, or a method that a dataclass wrote
        return None
    package = Path(inspect.getfile(pkgutil.resolve_name("scratchmle"))).resolve().parent
    if not file.is_relative_to(package):
        return None
    return file.relative_to(package.parent), line


def source_address(domain: str, info: dict[str, str]) -> str | None:
    """For sphinx.ext.linkcode."""
    try:
        place = place_of(pkgutil.resolve_name(f"{info['module']}:{info['fullname']}"))
    except (AttributeError, ValueError):  # only an instance has it
        return None
    return place and f"../{place[0].as_posix()}.html#line-{place[1]}"


def escape_underscores(*arguments: Any) -> None:
    """To reStructuredText, a bare coef_ in a docstring's prose would be a link."""
    lines, in_example = arguments[-1], False
    for place, line in enumerate(lines):
        in_example = bool(line.strip()) and (in_example or ">>>" in line)
        if not in_example:
            pieces = re.split(r"(`+[^`]*`+)", line)  # the odd ones are code
            pieces[::2] = [
                re.sub(r"(?<=[a-z])_\b", r"\\_", text) for text in pieces[::2]
            ]
            lines[place] = "".join(pieces)


def api_pages(links: Links) -> dict[Path, str | bytes]:
    pages: dict[Path, str | bytes] = {}
    index = heading("API reference", "=")
    for package, title in PACKAGES.items():
        module = pkgutil.resolve_name(package)
        names = [name for name in module.__all__ if callable(getattr(module, name))]
        index += heading(title, "-") + f"In ``{package}``.\n\n"
        index += (
            f".. currentmodule:: {package}\n\n.. autosummary::\n   :nosignatures:\n\n"
        )
        index += "".join(f"   {name}\n" for name in names) + "\n"
        for name in names:
            thing, page = getattr(module, name), Path("api", f"{package}.{name}.rst")
            members = [thing]
            if not inspect.isclass(thing):
                body = f".. autofunction:: {name}\n"
            elif issubclass(thing, Exception):
                body = f".. autoexception:: {name}\n   :show-inheritance:\n"
            else:
                body = f".. autoclass:: {name}\n   :members:\n   :inherited-members: tuple\n"
                members += [member for _, member in inspect.getmembers(thing)]
            current = f".. currentmodule:: {package}\n\n"
            pages[page] = ":orphan:\n\n" + heading(name, "=") + current + body
            for place in filter(None, map(place_of, members)):
                links.to(place[0], page)
    return pages | {Path("api/index.rst"): index}
