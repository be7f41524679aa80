"""What the terms of a formula mean, in the fit and for new rows."""

from itertools import product

import formulaic
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scratchmle import InputError
from scratchmle.base.formulas import Formula

rng = np.random.default_rng(1)
N = 240
D = pd.DataFrame(
    {
        "y": rng.normal(size=N),
        "x": rng.uniform(1, 5, N),
        "z": rng.normal(size=N),
        "k": rng.integers(1, 5, N),
        "v": rng.integers(10**9, 9 * 10**9, N),
        "a": rng.choice(list("pqr"), N),
        "b": rng.choice(list("uv"), N),
        "c": rng.choice(list("fgh"), N),
        "flag": rng.random(N) < 0.5,
    }
)
ALL = np.ones(N, bool)


def read(text, frame=D, **more):
    formula = Formula(text, frame, "raise", more)
    return formula, formula.read(frame, more)


@pytest.mark.parametrize(
    "right",
    [
        "1",
        "a:b + x",
        "0 + a * x",
        "a / x + flag",
        "(a + b + x)**2",
        "a**2 + flag^2",
        "2:x + z",
        "C(k) + C(k > 2):x + C(k + 1):z",
        "C(a, contr.sum) * C(k, contr.poly) + C(c, Treatment('g'))",
        "C(a, levels=['r', 'p', 'q']) + C(b, [[1], [-1]])",
        "bs(x, df=5):b + cr(z, df=3) + poly(k, 2) + poly(x, 2, raw=True)",
        "bs(x, df=5, include_intercept=True)",
        "center(x) + scale(z) + standardize(k)",
        "I(k & 1) + I(k % 2) + I(k.astype(str) == '1') + I(flag ^ (x > 2))",
        "I(x.apply(lambda z: z**2)) + I([t + 1 for t in k]) + I(~flag)",
        "np.maximum(z, np.zeros(len(z))) + I(np.vstack([x, z]).max(axis=0))",
        "np.column_stack([x, z]) + I(a.map({'p': 1, 'q': 5, 'r': 2}))",
    ],
)
def test_plain_formulas_mean_what_they_do_in_formulaic(right):
    formula, rows = read(f"y ~ {right}")
    expected = formulaic.model_matrix(right, D.astype({"a": object}), context={})
    expected = expected.drop(columns="Intercept", errors="ignore")
    assert rows.X.columns == list(expected.columns)
    assert_allclose(rows.X.values, expected.to_numpy(float), atol=1e-14)
    assert_allclose(formula.new_rows(D[7:8]).X.values, rows.X.values[7:8], atol=1e-14)


V = D.v.astype(float)


@pytest.mark.parametrize(
    "term, expected",
    [
        ("I(v**3)", V**3),
        ("I(v * v / 2)", V * V / 2),
        ("v:I(v + 1)", V * (V + 1)),
        ("np.square(v)", V**2),
        ("I(v.pow(3))", V**3),
        ("I(v * v.max()**2)", V * V.max() ** 2),
        ("poly(v, 3, raw=True)", V**3),
        ("I(v.pipe(lambda s: s**3 / 2))", V**3 / 2),
        ("I(v / np.power(v.max(), 3))", V / V.max() ** 3),
        ("np.mod(v * 10**9 + k, 10)", D.k),
        ("I(k.map(lambda t: len(str(t))))", 1),
        ("exp10(k + 20)", 10.0 ** (D.k + 20)),
        ("I(k**-1)", 1 / D.k),
        ("np.reciprocal(k)", 1 / D.k),
        ("I(10**(k + 20))", 10.0 ** (D.k + 20)),
        ("I(flag + (x > 2))", 1.0 * D.flag + (D.x > 2)),
    ],
)
def test_whole_numbers_do_not_overflow(term, expected):
    assert_allclose(read(f"y ~ {term}")[1].X.values[:, -1], expected, rtol=1e-14)


@pytest.mark.parametrize(
    "text, message",
    [
        ("y ~ I(k^2)", r"XOR.*\*\*"),
        ("y ~ np.log(1 + x^0.5)", "XOR"),
        ("y ~ I(k^v)", "XOR"),
        ("y ~ I(k.map(lambda t: t^2))", "XOR"),
        ("y ~ x + x**2", r"I\(x\*\*2\)"),
        ("y ~ a * x^3", r"I\(x\*\*3\)"),
        ("y ~ np.log(x)**2", r"I\(np.log\(x\)\*\*2\)"),
        ("y ~ x + x*x", r"I\(x\*\*2\)"),
        ("y**2 ~ x", r"I\(y\*\*2\)"),
        ("y ~ x**0.5", r"I\(x\*\*0.5\)"),
        ("y ~ a * offset(x)", "term of its own"),
        ("y ~ z - offset(x)", "term of its own"),
        ("y ~ offset(a)", "one number for each row"),
        ("y ~ np.log(height)", "no column 'height'"),
        ("y ~ sqrt(x)", "sqrt.*np"),
        ("y ~ np.log(z)", "NaN in rows"),
        ("y ~ I(x.mean())", "one value for each"),
        ("y ~ I(a.map({'p': 'one'}))", "NaN"),
        ("y ~ C(a, Treatment('none'))", "cannot be used"),
        ("y + z ~ x", "one response"),
        ("y ~ x | z", "one response"),
        ("y | z ~ x", "one response"),
        ("~ x", "one response"),
        ("", "one response"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "term, expected",
    [
        ("I(x - x.mean())", D.x - D.x.mean()),
        ("I((x - np.mean(x)) / np.std(x))", (D.x - D.x.mean()) / np.std(D.x)),
        ("I(x > x.median())", D.x > D.x.median()),
        ("I(x / len(x) + x / x.size)", 2 * D.x / N),
        ("I(x - x[a == 'p'].max())", D.x - D.x[D.a == "p"].max()),
        ("I(x / x.iloc[0])", D.x / D.x[0]),
        ("I(center(x) * center(x))", (D.x - D.x.mean()) ** 2),
        ("np.digitize(x, np.quantile(x, [0.25, 0.75]))", (D.x.rank() + 59) // 120),
        ("I(a.map(x.groupby(a).mean()))", D.groupby("a").x.transform("mean")),
    ],
)
def test_new_rows_use_the_summaries_of_the_fit(term, expected):
    formula, _ = read(f"y ~ {term}")
    for rows in (slice(None), slice(5, 6), slice(10, 20)):
        assert_allclose(formula.new_rows(D[rows]).X.values[:, 0], expected[rows])


@pytest.mark.parametrize(
    "term",
    [
        "x.rank()",
        "x.cumsum()",
        "x.cummax()",
        "np.sort(x)",
        "np.gradient(x)",
        "np.arange(len(x))",
        "x.rank(pct=True) > 0.99",
        "C(x.rank() > 120)",
        "x - x.groupby(a).transform('mean')",
        "x.pipe(lambda s: s - s.mean())",
        "a.astype('category').cat.codes",
    ],
)
def test_what_cannot_be_remembered_fits_but_refuses_other_rows(term):
    formula, rows = read(f"y ~ z + I({term})")
    assert_array_equal(formula.read(D, {}).X.values, rows.X.values)
    assert_array_equal(formula.new_rows(D).X.values, rows.X.values)
    assert_array_equal(formula.design_with(D, ALL, {"z": 0})[:, 1], rows.X.values[:, 1])
    with pytest.raises(InputError, match=r"other rows.*center\(\) or scale\(\)"):
        formula.new_rows(D[:9])


def test_a_later_read_transforms_the_response_as_the_fit_did():
    formula, rows = read("scale(y) ~ x")
    assert_allclose(formula.read(D[:5], {}).y, rows.y[:5])
    assert read("I(y > 0) ~ x")[1].y.tolist() == (D.y > 0).astype(int).tolist()


def test_offsets_are_summed_and_are_not_columns():
    text = "y ~ z + offset(np.log(x)) + offset(-2 * k)"
    offset = np.log(D.x) - 2 * D.k
    for given in ("v", D.v):
        formula, rows = read(text, offset=given)
        assert rows.X.columns == list(formula.variables) == ["z"]
        assert_allclose(rows.more["offset"], offset + D.v, rtol=1e-15)
        assert_allclose(formula.new_rows(D[:3]).offset, offset[:3])
    formula, rows = read("y ~ z")
    assert (rows.more, formula.new_rows(D).offset) == ({}, None)
    assert read("y ~ 0 + offset(x)")[1].X.values.shape == (N, 0)


@pytest.mark.parametrize(
    "right",
    [
        "a * b",
        "0 + a:b",
        "a / b",
        "a * b * c",
        "a:c + a:b",
        "a * b * x + z",
        "a * b * poly(x, 2)",
        "C(a, contr.sum) * C(b, contr.helmert)",
        "a * I(b == 'v')",
        "I(1 * (a == 'p')) * I(1 * (b == 'v'))",
    ],
)
def test_an_empty_cell_costs_only_its_own_columns(right):
    complete = read(f"y ~ {right}")[1].X
    for a, b in product("p" if "'p'" in right else "pqr", "uv"):
        empty = (D.a == a) & (D.b == b)
        formula, rows = read(f"y ~ {right}", D[~empty])
        ones = np.ones((len(rows.y), int(formula.has_intercept)))
        X = np.hstack([ones, rows.X.values])
        every_column = np.hstack([ones, complete.values[~empty]])
        rank = np.linalg.matrix_rank
        assert rank(X) == X.shape[1] == rank(np.hstack([X, every_column]))
        assert sorted(rows.X.columns + formula.left_out) == sorted(complete.columns)
        with pytest.raises(InputError, match=f"no rows in the cell.*a = '{a}'"):
            formula.new_rows(D[empty][:1])


def test_the_last_aliased_column_is_left_out():
    for a, b in [("r", "v"), ("p", "u")]:
        frame = D[(D.a != a) | (D.b != b)]
        formula, rows = read("y ~ a * b", frame)
        assert formula.left_out == ["a[T.r]:b[T.v]"]
        changed = formula.design_with(frame, rows.kept, {"a": a})
        assert_array_equal(np.isnan(changed).all(axis=1), frame.b == b)


def test_a_level_without_a_dose_has_no_slope():
    for level in "pr":
        formula, _ = read("y ~ a * x", D.assign(x=D.x * (D.a != level)))
        assert formula.left_out == ["a[T.r]:x"]
        with pytest.raises(InputError, match="no rows in the cell"):
            formula.new_rows(D)
    formula, _ = read("y ~ x:z", D.assign(x=D.x * D.flag, z=D.z * ~D.flag))
    assert formula.left_out == ["x:z"]
    assert read("y ~ C(b, levels=['u', 'v', 'w'])")[0].left_out == [
        "C(b, levels=['u', 'v', 'w'])[T.w]"
    ]


@pytest.mark.parametrize("more", ["x + I(2 * x)", "I(0 * x)", "c + I(c + '!')"])
def test_real_collinearity_is_left_for_the_model(more):
    formula, rows = read(f"y ~ a * b + {more}", D[(D.a != "p") | (D.b != "u")])
    assert formula.left_out == ["a[T.r]:b[T.v]"]
    assert np.linalg.matrix_rank(rows.X.values) < rows.X.values.shape[1]


def test_variables_have_their_base_first():
    text = "y ~ x:C(a, Treatment('q')) + C(k, levels=[4, 3, 2, 1]) + C(c, contr.SAS)"
    assert list(
        read(f"{text} + I(z > 0) + np.log(v) + C(v > 5e9)")[0].variables.items()
    ) == [
        ("x", None),
        ("a", ["q", "p", "r"]),
        ("k", [4, 3, 2, 1]),
        ("c", ["h", "f", "g"]),
        ("z", [D.z.min(), D.z[D.z > 0].min()]),
        ("v", None),
    ]


def test_a_changed_column_goes_through_the_fitted_transforms():
    formula, rows = read("y ~ I(k**2) + center(k):flag + bs(x, degree=2)")
    h = 1e-5

    def slope(name):
        up, down = (formula.design_with(D, ALL, {name: D[name] + s}) for s in (h, -h))
        return (up - down) / (2 * h)

    assert_allclose(slope("k")[:, [0, 3]].T, [2 * D.k, D.flag], atol=1e-8)
    # With no inner knot the basis is Bernstein's, 2t(1 − t) and t², even at the ends.
    t = (D.x - D.x.min()) / np.ptp(D.x)
    assert_allclose(slope("x")[:, 1:3].T * np.ptp(D.x), [2 - 4 * t, 2 * t], atol=1e-8)
    some = formula.design_with(D, D.flag.to_numpy(), {"flag": True})
    assert_array_equal(some, rows.X.values[D.flag])
    with pytest.raises(InputError, match="extrapolation='extend'"):
        formula.new_rows(D.assign(x=9))


def test_a_derivative_does_not_cross_a_jump():
    formula, rows = read("y ~ k + I(k >= 3) + C(k):z")
    changed = formula.design_with(D, ALL, {"k": D.k - 0.25}, jumps=False)
    assert_array_equal(changed[:, 0], D.k - 0.25)
    assert_array_equal(changed[:, 1:], rows.X.values[:, 1:])
    assert formula.design_with(D, ALL, {"k": 3})[:, 1].all()


def test_a_sparse_table_gets_one_column_for_each_cell_that_it_has():
    grid = pd.DataFrame(product(range(14), range(13)), columns=["a", "b"]).assign(y=0.0)
    seen = np.random.default_rng(2).random(len(grid)) < 0.6
    formula, rows = read("y ~ C(a) * C(b)", grid[seen])
    X = np.column_stack([np.ones(seen.sum()), rows.X.values])
    assert np.linalg.matrix_rank(X) == X.shape[1] == seen.sum()
    everywhere = formula.design_with(grid, np.ones(len(grid), bool), {"a": grid.a})
    assert_array_equal(np.isnan(everywhere).any(axis=1), ~seen)
