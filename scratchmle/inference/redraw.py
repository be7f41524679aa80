"""New data for the bootstrap: drawn from the sample itself, or from the fitted model."""

from collections.abc import Callable
from inspect import signature
from typing import Any, TypeAlias

import numpy as np

from ..base.arrays import Features, OrderedLabels, as_column
from ..base.data import are_whole, read_weights
from ..base.errors import InputError
from ..base.labels import coded_classes, encode
from ..base.lifetimes import COLUMNS
from ..base.types import Matrix, Vector

# From a generator to the arguments of `fit`, by position and by name.
Draw: TypeAlias = Callable[[np.random.Generator], tuple[tuple, dict]]

MOST_ROWS = 10**7  # that frequencies may be spread out into
FEW_ROWS = 10**5  # these are always spread out


def resampler(model: Any, data: tuple, more: dict[str, Any]) -> Draw:
    more, weights, groups = _split(data, more)
    if groups is not None:
        codes = encode(as_column(groups, "groups", len(weights)), "groups")[1]
        share = np.bincount(codes, weights) > 0
    else:
        codes = np.arange(len(weights))
        share = weights if model.weighting == "frequency" else weights > 0
        if model.weighting == "frequency":
            _check_whole(weights)
    size = int(np.rint(share.sum()))

    def draw(rng: np.random.Generator) -> tuple[tuple, dict]:
        counts = rng.multinomial(size, share / share.sum())[codes]
        if model.weighting != "frequency":  # a row that is drawn twice is two rows
            rows = np.repeat(np.arange(len(weights)), counts)
            return _rows_of(data, {**more, "sample_weight": weights}, rows)
        # Otherwise drawing with replacement only changes how often each row counts.
        return data, {
            **more,
            "sample_weight": counts if groups is None else counts * weights,
        }

    return draw


def simulator(model: Any, data: tuple, more: dict[str, Any]) -> Draw:
    more, weights, groups = _split(data, more)
    is_censored = bool(set(COLUMNS) & set(model.result_.fingerprint.vectors))
    # A custom model may have an `upper` or `entry` of its own meaning.
    for name in {"event", *signature(model.fit).parameters} & set(COLUMNS):
        more.pop(name, None)
    if groups is not None or is_censored:
        raise InputError(
            "The model does not say how rows are censored or clustered, or when they "
            "enter, so it cannot simulate this data. Use kind='resample'."
        )
    if model.weighting == "frequency":
        _check_whole(weights)
        is_many = weights.sum() > max(FEW_ROWS, len(weights))
        if is_many and (draw := _tallied(model, data[:-1], more, weights)) is not None:
            return draw
        if weights.sum() > max(MOST_ROWS, len(weights)):
            raise InputError(
                f"These frequencies stand for {weights.sum():,.0f} rows, and each would "
                f"have to be simulated. The limit is {MOST_ROWS:,}. Use kind='resample'."
            )
        rows, kept = (
            np.repeat(np.arange(len(weights)), np.rint(weights).astype(int)),
            {},
        )
    else:
        rows = np.flatnonzero(weights)
        kept = {"sample_weight": weights[rows]}
    given, more = _rows_of(data[:-1], more, rows)
    precision = kept if draws_with_precision(model) else {}

    def simulate(rng: np.random.Generator) -> tuple[tuple, dict]:
        y = model.sample(*given or [len(rows)], seed=rng, **more, **precision)
        if model.weighting == "precision" and not precision:  # Var y = σ²/w
            mean, w = model.predict(*given, **more), weights[rows]
            y = mean + (y - mean) / np.sqrt(w / w.mean())
        return (*given, y), more | kept

    return simulate


def draws_with_precision(model: Any) -> bool:
    """Whether the model has precision weights, and its own `sample` takes them."""
    takes_them = "sample_weight" in signature(model.sample).parameters
    return takes_them and model.weighting == "precision"


def _tallied(
    model: Any, given: tuple, more: dict[str, Any], weights: Vector
) -> Draw | None:
    """Of w discrete draws, only how often each value comes up matters: a multinomial."""
    frequencies = np.rint(weights if given else [weights.sum()]).astype(np.int64)
    values, chances = _chances(model, given, more, len(frequencies))
    if values is None:
        return None

    def draw(rng: np.random.Generator) -> tuple[tuple, dict]:
        tallies = rng.multinomial(
            frequencies, chances / chances.sum(axis=1, keepdims=True)
        )
        rows, places = np.nonzero(tallies)
        X, vectors = _rows_of(given, more, rows)
        return (*X, values[places]), vectors | {"sample_weight": tallies[rows, places]}

    return draw


def _chances(
    model: Any, given: tuple, more: dict[str, Any], n_rows: int
) -> tuple[Vector | None, Matrix]:
    """The values that y can take, and each row's probabilities of them."""
    if hasattr(model, "classes_"):
        return model.classes_, model.predict_proba(*given, **more)
    most = 64
    is_count = hasattr(model, "count_probabilities" if given else "pdf")
    while is_count and model.result_.is_discrete and n_rows * most <= MOST_ROWS:
        counts = np.arange(float(most))
        if given:
            chances = model.count_probabilities(*given, counts, **more)
        else:
            chances = model.pdf(counts)[None]
        if chances.sum(axis=1).min() > 1 - 1e-9 and chances[:, -1].max() < 1e-20:
            return counts, chances
        most *= 2
    return None, np.empty((0, 0))


def with_classes_of(model: Any, draw: Draw) -> Draw:
    """Each refit must model the same class as the fit, whatever their sorted order."""
    classes = coded_classes(model)
    if classes is None or (
        classes.dtype.kind in "biuf" and (np.sort(classes) == classes).all()
    ):
        return draw

    def ordered(rng: np.random.Generator) -> tuple[tuple, dict]:
        (*given, y), more = draw(rng)
        return (*given, OrderedLabels.of(y, classes)), more

    return ordered


def _split(data: tuple, more: dict[str, Any]) -> tuple[dict[str, Any], Vector, Any]:
    more, n_rows = dict(more), len(data[-1])
    weights = read_weights(more.pop("sample_weight", None), n_rows)
    groups = more.pop("groups", None)
    return more, np.ones(n_rows) if weights is None else weights, groups


def _check_whole(weights: Vector) -> None:
    if not are_whole(weights):
        raise InputError(
            "The bootstrap draws whole rows, so each frequency in sample_weight must be "
            "a whole number. For sampling weights, fit with weighting='sampling'."
        )


def _rows_of(data: tuple, more: dict[str, Any], rows: Vector) -> tuple[tuple, dict]:
    taken = {name: _take(values, rows) for name, values in more.items()}
    return tuple(_take(values, rows) for values in data), taken


def _take(values: Any, rows: Vector) -> Any:
    """Some rows of the user's data. A table keeps its columns' names."""
    if isinstance(values, Features):
        return values._replace(values=values.values[rows])
    if hasattr(values, "iloc"):
        return values.iloc[rows].reset_index(drop=True)
    if hasattr(values, "columns"):
        import narwhals as nw

        return nw.from_native(values, eager_only=True)[rows].to_native()
    return values if np.ndim(values) == 0 else np.asarray(values)[rows]
