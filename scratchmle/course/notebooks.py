"""A lesson's script as a Jupyter notebook. `# %%` lines divide it into cells."""

import json
import re
from typing import Any

DIVIDER = re.compile(r"^# %%(.*)$", re.MULTILINE)
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def cell(number: int, heading: str, text: str) -> dict[str, Any]:
    made: dict[str, Any] = {"id": f"cell-{number}", "metadata": {}}
    if "[markdown]" in heading:
        text = re.sub(r"^# ?", "", text, flags=re.MULTILINE)
        made |= {"cell_type": "markdown"}
    else:
        made |= {"cell_type": "code", "execution_count": None, "outputs": []}
    return made | {"source": text.strip("\n").splitlines(keepends=True)}


def notebook_of(script: str) -> str:
    """The text of the .ipynb file. The same script always gives the same text."""
    _, *pieces = DIVIDER.split(script)
    pairs = zip(pieces[::2], pieces[1::2], strict=True)
    cells = [cell(number, *pair) for number, pair in enumerate(pairs, 1)]
    notebook = {
        "cells": cells,
        "metadata": METADATA,
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, ensure_ascii=False, indent=1, sort_keys=True) + "\n"
