"""Real data, and independent answers for it. reference/README.md describes the files."""

import json
import os
from fnmatch import fnmatch
from pathlib import Path

import pandas as pd
import pytest

REFERENCE = Path(__file__).parent / "reference"
TUTORIAL_DATA = Path(__file__).parents[1] / "tutorials" / "data"

# These may not be copied into the repository.
OUTSIDE = [
    "billionaires.csv",
    "fp.dta",
    "heart.csv",
    "landsat_chip.npz",
    "nist_*.csv",
    "sms_spam.csv",
    "spector.csv",
    "toy_*.csv",
]


def is_kept_outside(name):
    return any(fnmatch(name, pattern) for pattern in OUTSIDE)


def data_path(name):
    """Where a data file is. Only an unset SCRATCHMLE_DATA excuses a missing one."""
    if not is_kept_outside(name):
        folders = [REFERENCE / "data", TUTORIAL_DATA]
    elif outside := os.environ.get("SCRATCHMLE_DATA"):
        folders = [Path(outside)]
    else:
        pytest.skip(f"{name} is not in the repository, and SCRATCHMLE_DATA is not set")
    for folder in folders:
        if (folder / name).is_file():
            return folder / name
    pytest.fail(f"{name} is missing from {' and '.join(map(str, folders))}")


def read_reference(path):
    return json.loads((REFERENCE / path).read_text("utf-8"))


def expected_case(name):
    """A case's reference values, and the rows that they were computed from."""
    case = read_reference(f"expected/{name}.json")
    frame = pd.read_csv(data_path(case["data"]))
    for column, expression in (case.get("derived") or {}).items():
        frame[column] = frame.eval(expression)
    if "complete" in case.get("rows", ""):
        frame = frame.dropna(subset=[case["response"], *case["predictors"]])
    return case, frame


def analysis(name):
    """A textbook analysis, with R's answers, and its frame."""
    case = read_reference(f"analyses/{name}.json")
    return case, pd.read_csv(data_path(case["data"]))


def hard_case(name):
    cases = read_reference("hard-cases/cases.json")
    return {case["name"]: case for case in cases}[name]


def tutorial_data(name):
    return pd.read_csv(TUTORIAL_DATA / f"{name}.csv")
