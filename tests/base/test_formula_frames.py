"""A formula reads every kind of frame alike, and holds new frames to the first."""

import datetime
import pickle
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scratchmle import InputError
from scratchmle.base.formulas import Formula

SIZES = ["small", "medium", "large"]
rng = np.random.default_rng(0)
D = pd.DataFrame(
    {
        "y": rng.normal(size=60),
        "price": rng.integers(1, 9, 60) / 4,
        "k": rng.integers(1, 4, 60),
        "size": pd.Categorical(rng.choice(SIZES, 60), SIZES),
        "town": rng.choice(["b", "a", "c"], 60),
        "flag": rng.random(60) < 0.5,
    }
)
TEXT = "y ~ price + C(k) + size + town + flag"
NAMES = ["price", "C(k)[T.2]", "C(k)[T.3]", "size[T.medium]", "size[T.large]"]
NAMES += ["town[T.b]", "town[T.c]", "flag"]
X = np.column_stack(
    [
        *(D.price, D.k == 2, D.k == 3, D["size"] == "medium", D["size"] == "large"),
        *(D.town == "b", D.town == "c", D.flag),
    ]
)


def read(text, frame, missing="raise", **more):
    formula = Formula(text, frame, missing, more)
    return formula, formula.read(frame, more)


def in_polars(frame):
    lists = frame.astype(object).where(frame.notna(), None).to_dict("list")
    types = {"size": pl.Enum(SIZES), "price": pl.Decimal(10, 2), "town": pl.Categorical}
    return pl.DataFrame(lists).cast(types)


def in_arrow(frame):
    arrow = pytest.importorskip("pyarrow")
    return arrow.Table.from_pandas(frame.convert_dtypes(), preserve_index=False)


def with_decimals(frame):
    return frame.assign(price=frame.price.map(Decimal))


KINDS = {
    "pandas": lambda d: d,
    "nullable": lambda d: d.convert_dtypes(),
    "objects": lambda d: d.astype(
        dict.fromkeys(["price", "k", "town", "flag"], object)
    ),
    "decimals": with_decimals,
    "repeated index": lambda d: d.set_axis(np.arange(len(d)) // 2),
    "unused level": lambda d: d.astype({"size": pd.CategoricalDtype(["no", *SIZES])}),
    "polars": in_polars,
    "arrow": in_arrow,
    "pandas on arrow": lambda d: in_arrow(d).to_pandas(types_mapper=pd.ArrowDtype),
    "dict of series": lambda d: dict(d.items()),
    "dict of lists": lambda d: d.to_dict("list") | {"size": d["size"].array},
    "dict of polars": lambda d: in_polars(d).to_dict(),
}


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_every_kind_of_frame_gives_the_same_design(kind):
    formula, rows = read(TEXT, kind(D))
    assert rows.X.columns == NAMES
    assert_array_equal(rows.X.values, X)
    assert_array_equal(rows.y, D.y)
    assert_array_equal(formula.new_rows(D[:1]).X.values, X[:1])
    assert_array_equal(read(TEXT, D)[0].new_rows(kind(D[:2])).X.values, X[:2])
    assert formula.variables == {
        "price": None,
        "k": [1, 2, 3],
        "size": SIZES,
        "town": ["a", "b", "c"],
        "flag": [False, True],
    }
    changed = formula.design_with(kind(D), rows.kept, {"size": "large"})
    assert_array_equal(changed[:, 3:5], np.tile([0, 1], (60, 1)))


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_every_kind_of_frame_drops_the_same_rows(kind):
    gappy = D.astype({"k": "Int64", "flag": "boolean"})
    for row, name in enumerate(D):
        gappy[name] = gappy[name].mask(D.index == row)
    formula, rows = read(TEXT, kind(gappy), "drop")
    assert (rows.n_dropped, rows.X.columns) == (6, NAMES)
    assert_array_equal(rows.X.values, X[6:])
    assert_array_equal(rows.kept, D.index >= 6)
    assert_array_equal(formula.new_rows(kind(gappy), drop=True).kept, rows.kept)
    assert formula.new_rows(gappy.drop(columns="y"), drop=True).kept[0]
    with pytest.raises(InputError, match="missing values"):
        formula.new_rows(kind(gappy))


def test_a_gap_in_a_vector_drops_its_row_however_it_is_given():
    frame = D.assign(w=np.where(D.index == 4, np.nan, 2.0))
    for weights in ("w", frame.w, frame.w.tolist()):
        formula, rows = read("y ~ price", frame, "drop", sample_weight=weights)
        assert_array_equal(rows.more["sample_weight"], np.full(59, 2.0))
        again = formula.new_rows(frame, True, {"sample_weight": weights})
        assert_array_equal(again.kept, D.index != 4)
        with pytest.raises(InputError, match=r"row 4 .*missing='drop'"):
            read("y ~ price", frame, sample_weight=weights)


def test_rows_of_weight_0_decide_nothing():
    text = "scale(y) ~ bs(price, df=4) + I(k - k.mean()) + town * flag + size"
    counts = (D.town != "a") & ~((D.town == "c") & D.flag) & (D["size"] != "small")
    frame = D.assign(
        w=counts * 2, price=D.price.where(counts, 1e9), y=D.y.where(counts)
    )
    formula, rows = read(text, frame, sample_weight="w")
    without, expected = read(text, frame[counts], sample_weight="w")
    assert formula.left_out == without.left_out == ["town[T.c]:flag"]
    assert formula.variables == without.variables
    assert (rows.X.columns, rows.n_dropped) == (expected.X.columns, 0)
    assert_array_equal(rows.X.values, expected.X.values)
    assert_array_equal(rows.y, expected.y)
    assert_array_equal(rows.kept, counts)
    assert_array_equal(formula.new_rows(frame, drop=True).kept, counts)


def test_new_frames_are_held_to_the_fitted_types():
    formula, _ = read("y ~ k + price + flag", D.astype({"k": "category"}))
    for k in ([3, 1], [3.0, 1.0], pd.Categorical([3, 1], [3, 2, 1])):
        new = {"k": k, "price": pd.Categorical([2, 5]), "flag": [1, 0]}
        assert_array_equal(formula.new_rows(new).X.values, [[0, 1, 2, 1], [0, 0, 5, 0]])
    for change, message in [
        ({"k": ["3", "1"]}, "'k'.*never saw"),
        ({"price": ["2", "5"]}, "'price' held numbers.*text"),
        ({"flag": [2, 0]}, "'flag' held True and False"),
        ({"price": pd.to_datetime(["2020", "2021"])}, "'price'.*dates"),
    ]:
        with pytest.raises(InputError, match=message):
            formula.new_rows(new | change)


@pytest.mark.parametrize(
    "term", ["town", "C(k)", "size", "C(k // 2)", "town.str.upper()"]
)
def test_unseen_levels_are_refused_in_every_thread(term):
    formula, _ = read(f"y ~ {{{term}}}", D)
    unseen = D[:3].assign(
        town=["a", "z", "b"], k=[1, 9, 2], size=["small", "z", "large"]
    )

    def message(_):
        with pytest.raises(InputError) as error:
            formula.new_rows(unseen)
        return str(error.value)

    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(4) as pool:
        assert all(
            "never saw" in m and "row 1 " in m for m in pool.map(message, range(8))
        )


@pytest.mark.parametrize("kind", [KINDS["unused level"], in_polars, in_arrow])
def test_a_response_keeps_its_declared_order(kind):
    formula, rows = read("size ~ price", kind(D))
    assert formula.classes.tolist() == SIZES
    assert rows.y.tolist() == D["size"].tolist()
    assert read("flag ~ price", kind(D))[0].classes is None
    assert read("town ~ price", kind(D))[0].classes is None
    assert read("C(k, levels=[3, 0, 2, 1]) ~ price", D)[0].classes.tolist() == [3, 2, 1]


def test_dates_are_refused_unless_they_are_labels():
    days = [datetime.date(2020, 1, k) for k in D.k]
    stamps = pd.to_datetime(days)
    for frame in [
        D.assign(day=days),
        D.assign(day=stamps),
        D.assign(day=stamps.tz_localize("UTC")),
        D.assign(day=stamps - stamps[0]),
        D.assign(day=stamps.to_period("D")),
        pl.DataFrame({"y": D.y.to_numpy(), "day": days}),
    ]:
        for text in ("y ~ day", "y ~ center(day)", "day ~ y"):
            with pytest.raises(InputError, match="'day' holds dates"):
                read(text, frame)
        assert read("y ~ C(day)", frame, groups="day")[1].X.values.shape == (60, 2)


def test_the_dot_leaves_out_columns_that_have_a_role():
    frame = D[["y", "price", "k", "town"]].assign(t=2.0)
    for text, more in [
        ("y ~ .", {"sample_weight": "k", "groups": "town", "exposure": "t"}),
        ("y ~ .", {"sample_weight": frame.k, "groups": frame.town, "offset": "t"}),
        ("scale(y) ~ . - town + offset(np.log(t))", {"event": "k"}),
        ("I(y / Q('t')) ~ .**2", {"trials": "k", "groups": "town"}),
    ]:
        assert read(text, frame, **more)[1].X.columns == ["price"]


def test_only_variables_are_columns():
    gaps = dict.fromkeys(["degree", "np", "log", "mean", "poly", "offset"], np.nan)
    text = "y ~ poly(price, degree=2) + np.log(k) + I(k - k.mean()) + offset(log(k))"
    assert read(text, D.assign(**gaps), "drop")[1].kept.all()
    frame = pd.DataFrame({"y": D.y, "C": D.town, "a b": D.k, "a_b": D.price, "in": D.k})
    formula, rows = read("y ~ C(C) + center(`a b`) + I(a_b * Q('in'))", frame)
    assert_allclose(rows.X.values[:, 2:].T, [D.k - D.k.mean(), D.price * D.k])
    assert_allclose(formula.new_rows(frame[:1]).X.values, rows.X.values[:1])


def test_too_many_columns_are_refused_before_they_are_built():
    rows = np.arange(24_000)
    frame = pd.DataFrame(
        {"y": rows, "a": rows % 101, "b": rows % 103, "c": rows % 6000}
    )
    tracemalloc.start()
    try:
        for right, count in [
            ("C(y)", "24,000"),
            ("C(a) * C(b)", "10,403"),
            ("C(c) * a", "12,000"),
            ("C(c):poly(a, 2)", "12,000"),
        ]:
            with pytest.raises(InputError, match=f"{count} parameters.*levels"):
                read(f"y ~ {right}", frame)
        assert tracemalloc.get_traced_memory()[1] < 5e7
    finally:
        tracemalloc.stop()
    with pytest.raises(InputError, match="fewer interactions"):
        read("y ~ .**6", {"y": [0]} | {f"x{j}": [0] for j in range(50)})


@pytest.mark.parametrize(
    "frame, message",
    [
        (D.to_numpy(), "needs a data frame"),
        (in_polars(D).lazy(), "Collect"),
        (D[:0], "empty"),
        (D.assign(price=np.nan), "empty"),
        (D[["y", "price", "price"]], "more than one column named 'price'"),
        ({"y": [1, 2], "price": [1, 2, 3]}, "price has 3 values for 2 rows"),
        ({"y": D.y, "price": D.price[::-1]}, "index"),
        ({"y": [1, 2, 3], "price": [None, 2, "n/a"]}, "'n/a', in row 2 "),
        ({"y": [1, 2, 3], "price": [None, 2, np.inf]}, "infinity in row 2 "),
        ({"y": [1, 2], "price": [1j, 2]}, "Complex"),
        (pd.DataFrame({"y": [1, 2], 1: [3, 4]}), "1 is the intercept"),
    ],
)
def test_bad_frames_are_named(frame, message):
    with pytest.raises(InputError, match=message):
        read("y ~ price" if "intercept" not in message else "y ~ .", frame, "drop")


def test_a_pickle_holds_no_rows_and_the_frame_is_unchanged():
    text = "y ~ bs(x, df=4) + I(x / x[x > 0].mean()) + I(x.cumsum()) + size * town"
    sizes = []
    for copies in (1, 50):
        frame = pd.concat([D] * copies).assign(x=lambda d: np.sin(np.arange(len(d))))
        before = frame.copy(deep=True)
        formula, rows = read(text, frame, sample_weight=frame.k)
        saved = pickle.dumps(formula)
        assert_array_equal(pickle.loads(saved).read(frame, {}).X.values, rows.X.values)
        pd.testing.assert_frame_equal(frame, before)
        sizes.append(len(saved))
    assert sizes[1] < sizes[0] + 100


def test_a_column_of_lists_can_be_measured_but_is_no_factor():
    frame = D.assign(tags=[["tag"] * k for k in D.k])
    assert_array_equal(read("y ~ I(tags.str.len())", frame)[1].X.values[:, 0], D.k)
    with pytest.raises(InputError, match=r"'tags'.*list"):
        read("y ~ tags", frame)
