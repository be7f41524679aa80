"""Print each `name>=version` of a pyproject.toml as `name==version`, for pip."""

import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

settings = tomllib.loads(Path(sys.argv[1]).read_text("utf-8"))
lines = settings["build-system"]["requires"] + settings["project"]["dependencies"]
for extra in settings["project"]["optional-dependencies"].values():
    lines += extra

pins = set()
for requirement in map(Requirement, lines):
    for bound in requirement.specifier:
        if bound.operator == ">=":
            pins.add(f"{requirement.name}=={bound.version}")
print(*sorted(pins), sep="\n")
