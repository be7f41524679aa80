"""Data as people hold it gives the clean fit, or a message with the cause and cure."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from numpy.testing import assert_allclose
from simulated import binary

import scratchmle as mle

X, Y = binary(n=60)
X = np.round(4 * X) + 20  # whole numbers, which every type holds exactly
X[:, 2] = X[:, 2] > 20
FRAME = pd.DataFrame(X, columns=["age", "dose", "smoker"])
CLEAN = mle.LogisticRegression(backend="numpy").fit(X, Y)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def unaligned(array):
    copy = np.zeros(array.nbytes + 1, np.uint8)[1:].view(float).reshape(array.shape)
    copy[:] = array
    return copy


FORMS_OF_X = {
    "list": X.tolist(),
    "float32": X.astype("f4"),
    "float16": X.astype("f2"),
    "int": X.astype(int),
    "uint8": X.astype("u1"),
    "object": X.astype(object),
    "decimal": [[Decimal(value) for value in row] for row in X],
    "big-endian": X.astype(">f8"),
    "fortran": np.asfortranarray(X),
    "slice": X.repeat(2, 0).repeat(2, 1)[::2, ::2],
    "read-only": read_only(X),
    "unaligned": unaligned(X),
    "masked": np.ma.masked_invalid(X),
    "pandas": FRAME,
    "pandas unnamed": pd.DataFrame(X),
    "pandas mixed": FRAME.astype({"age": int, "dose": object, "smoker": bool}),
    "pandas nullable": FRAME.astype(
        {"age": "Int64", "dose": "Float64", "smoker": "boolean"}
    ),
    "pandas all nullable": FRAME.astype("Float64"),
    "polars": pl.DataFrame(X),
    "polars mixed": pl.DataFrame(X).cast(
        {"column_0": pl.Int16, "column_2": pl.Boolean}
    ),
}
WORDS = np.array(["no", "yes"])[Y]
FORMS_OF_Y = {
    "list": Y.tolist(),
    "bool": Y == 1,
    "signs": 2.0 * Y - 1,
    "text": WORDS,
    "bytes": WORDS.astype("S"),
    "dates": np.datetime64("2020-01-01") + Y.astype("timedelta64[D]"),
    "object": Y.astype(object),
    "pandas text": pd.Series(WORDS),
    "pandas category": pd.Series(pd.Categorical(WORDS, ["unused", "yes", "no"])),
    "pandas boolean": pd.Series(Y == 1, dtype="boolean"),
    "polars text": pl.Series(WORDS),
    "polars category": pl.Series(WORDS, dtype=pl.Categorical),
}


@pytest.mark.parametrize("form", FORMS_OF_X)
def test_forms_of_x(form, backend):
    model = mle.LogisticRegression(backend=backend).fit(FORMS_OF_X[form], Y)
    assert_allclose(model.result_.params, CLEAN.result_.params, rtol=1e-9)
    assert_allclose(model.predict_proba(FORMS_OF_X[form]), CLEAN.predict_proba(X))


@pytest.mark.parametrize("form", FORMS_OF_Y)
def test_forms_of_labels(form):
    y = FORMS_OF_Y[form]
    model = mle.LogisticRegression().fit(X, y)
    assert_allclose(model.result_.params, CLEAN.result_.params, rtol=1e-9)
    assert model.score(X, y) == CLEAN.score(X, Y)


@pytest.mark.filterwarnings("ignore:A column-vector y")
@pytest.mark.parametrize("y", [Y[:, None], pd.DataFrame(Y), pl.DataFrame({"y": Y})])
def test_column_vector_y(y):
    assert_allclose(mle.LogisticRegression().fit(X, y).coef_, CLEAN.coef_)


def test_memory_mapped_x(tmp_path, backend):
    np.save(tmp_path / "x.npy", X)
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r")
    model = mle.LogisticRegression(backend=backend).fit(mapped, Y)
    assert_allclose(model.coef_, CLEAN.coef_)


ROW_7 = np.arange(60) == 7
BAD = {
    "NaN": (FRAME.assign(dose=FRAME.dose.mask(ROW_7)), Y, "'dose'.*NaN.*row 7.*Drop"),
    "NA": (
        FRAME.astype("Int64").mask(np.outer(ROW_7, [1, 0, 0]) > 0),
        Y,
        "'age'.*row 7",
    ),
    "null": (pl.DataFrame({"a": [True, None] * 30}), Y, "'a'.*NaN.*rows 1, 3"),
    "masked": (
        np.ma.array(X, mask=np.outer(ROW_7, [0, 1, 0])),
        Y,
        "'x1'.*masked.*row 7",
    ),
    "infinity": (np.where(ROW_7[:, None], np.inf, X), Y, "'x0'.*infinity in row 7"),
    "text": (FRAME.assign(town="Leeds"), Y, "'town'.*text.*Leeds.*get_dummies"),
    "polars text": (pl.DataFrame({"town": WORDS}), Y, "'town'.*text"),
    "text in a list": ([[1, "a"]] * 60, Y, "Column 1.*text"),
    "category": (FRAME.astype({"dose": "category"}), Y, "'dose'.*categories"),
    "date": (FRAME.assign(day=pd.Timestamp("2020-01-01")), Y, "'day'.*dates"),
    "one-dimensional": (X[:, 0], Y, r"reshape\(X, \(-1, 1\)\)"),
    "series": (FRAME.age, Y, "Reshape"),
    "ragged": ([[1, 2], [3]], [0, 1], "differ in length"),
    "sparse": (scipy.sparse.csr_array(X), Y, "toarray"),
    "empty": (FRAME[:0], Y[:0], "empty"),
    "empty list": ([], [], "empty"),
    "same name": (FRAME.set_axis(["a", "a", "b"], axis=1), Y, "more than one.*'a'"),
    "lengths": (X, Y[1:], "59 values for 60 rows"),
    "two columns of y": (X, np.c_[Y, Y], "shape"),
    "NaN label": (X, np.where(ROW_7, np.nan, Y), "NaN.*row 7"),
    "missing word": (X, [np.nan, *WORDS[1:]], "NaN.*row 0"),
    "mixed labels": (X, [1, *WORDS[1:]], "mixes"),
    "one class": (X, 0 * Y, "only one class"),
    "continuous": (X, np.linspace(0, 1, 60), "continuous"),
    "ID": (X, np.arange(60), "ID"),
    "index": (FRAME, pd.Series(Y)[::-1], r"index.*y\.loc\[X\.index\]"),
}


@pytest.mark.parametrize("fault", BAD)
def test_bad_input_is_named_and_leaves_the_earlier_fit(fault, backend):
    bad_x, bad_y, message = BAD[fault]
    model = mle.LogisticRegression(backend=backend).fit(X, Y)
    before = dict(vars(model))
    with pytest.raises(mle.InputError, match=message):
        model.fit(bad_x, bad_y)
    assert all(getattr(model, name) is value for name, value in before.items())


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (-1.0 * ROW_7, "0 or more.*row 7"),
        (0 * Y, "zero"),
        (Y, "one class"),
        ([1], "1 values"),
    ],
)
def test_bad_weights(weights, message):
    with pytest.raises(mle.InputError, match=message):
        mle.LogisticRegression().fit(X, Y, sample_weight=weights)


def test_new_rows_must_match_the_fit():
    model = mle.LogisticRegression().fit(FRAME, Y)
    for rows, message in [
        (FRAME[["dose", "age", "smoker"]], "order"),
        (FRAME.rename(columns={"age": "years"}), "lacks 'age' and has 'years'"),
        (X[:, :2], "2 features"),
        (FRAME.assign(dose=np.nan), "'dose'.*NaN"),
    ]:
        with pytest.raises(mle.InputError, match=message):
            model.predict(rows)
    assert not hasattr(model.fit(X, Y), "feature_names_in_")


def test_use_before_fit():
    with pytest.raises(mle.NotFittedError, match="Call fit"):
        mle.LinearRegression().predict(X)
    with pytest.raises(mle.NotFittedError):
        mle.LinearRegression().summary()


@pytest.mark.filterwarnings("ignore::scratchmle.BoundaryWarning")
@pytest.mark.parametrize(
    "model",
    [
        mle.LinearRegression,
        mle.RidgeRegression,
        mle.ProbitRegression,
        mle.PoissonRegression,
        mle.NegativeBinomialRegression,
        mle.ZeroInflatedPoissonRegression,
        mle.WeibullRegression,
        mle.AdaBoostClassifier,
        mle.GaussianClassifier,
        mle.MultinomialNaiveBayes,
    ],
)
def test_every_model_reads_every_form_of_x(model, backend):
    def predictions(rows):
        fitted = model(backend=backend).fit(rows, pd.Series(Y + 1, dtype="Int8"))
        return getattr(fitted, "predict_proba", fitted.predict)(rows)

    for form in FORMS_OF_X.values():
        assert_allclose(predictions(form), predictions(X), rtol=1e-8)
    for fault in "NaN", "NA", "masked", "text", "date", "one-dimensional", "empty":
        with pytest.raises(mle.InputError):
            model(backend=backend).fit(BAD[fault][0], BAD[fault][1] + 1)
