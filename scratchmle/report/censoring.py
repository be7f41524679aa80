"""What a summary says of the rows that were not seen in full."""

import numpy as np

from ..base.data import Data


def censoring_notes(data: Data) -> tuple[str, ...]:
    notes = []
    if data.is_censored:
        note = f"Censored: {data.total(~data.is_exact):,.10g}"
        counts = [
            f"{data.total(rows):,.10g} {kind}"
            for kind, rows in _kinds(data).items()
            if rows.any()
        ]
        notes.append(f"{note} ({', '.join(counts)})" if counts else note)
    if data.entry is not None:
        notes.append(f"Entered late: {data.total(data.entry > 0):,.10g}")
    return tuple(notes)


def _kinds(data: Data) -> dict[str, np.ndarray]:
    """The rows of each kind, unless all are the usual one: lifetimes still going on."""
    if "at_limit" in data.per_row:
        side = data.per_row["at_limit"]
        return {"at low": side < 0, "at high": side > 0}
    if not data.has_intervals:
        return {}
    is_bounded = ~data.is_exact & (data.upper < np.inf)
    return {
        "on the left": is_bounded & (data.y == 0),
        "in an interval": is_bounded & (data.y > 0),
        "on the right": data.upper == np.inf,
    }
