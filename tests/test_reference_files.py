"""The reference files are complete and credited, and a missing one cannot go unseen."""

import pytest
from shared_files import (
    REFERENCE,
    TUTORIAL_DATA,
    data_path,
    is_kept_outside,
    read_reference,
)


@pytest.mark.parametrize("folder", ["expected", "analyses"])
def test_each_answer_has_its_data(folder):
    names = {read_reference(path)["data"] for path in (REFERENCE / folder).iterdir()}
    committed = [name for name in names if not is_kept_outside(name)]
    assert committed
    assert all(data_path(name).stat().st_size for name in committed)


def test_each_data_file_is_credited_and_may_be_here():
    credits = (REFERENCE / "README.md").read_text("utf-8")
    own = {path.name for path in (REFERENCE / "data").iterdir()}
    lessons = {path.name for path in TUTORIAL_DATA.glob("*.csv")}
    assert own
    assert not own & lessons
    assert not [name for name in own if f"| `{name}` |" not in credits]
    assert not [name for name in own | lessons if is_kept_outside(name)]


@pytest.mark.parametrize(
    ("name", "is_set", "outcome"),
    [
        ("heart.csv", False, pytest.skip.Exception),
        ("heart.csv", True, pytest.fail.Exception),
        ("mislaid.csv", False, pytest.fail.Exception),
        ("mislaid.csv", True, pytest.fail.Exception),
    ],
)
def test_a_missing_file(name, is_set, outcome, monkeypatch, tmp_path):
    monkeypatch.setenv("SCRATCHMLE_DATA", str(tmp_path) if is_set else "")
    # Catch both: a skip that escaped would skip this test, rather than fail it.
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception)) as caught:
        data_path(name)
    assert caught.type is outcome
    assert name in caught.value.msg
