"""The compiled and plain-Python stumps against NumPy, and NumPy against fractions."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_equal

from scratchmle.kernels.backend import compiled
from scratchmle.kernels.splits import TIE, whole_weights
from scratchmle.kernels.stump_loops import python_search, python_votes
from scratchmle.kernels.stump_passes import compiled_search, compiled_votes
from scratchmle.models.stumps import Stump, numpy_search, numpy_votes

CRITERIA = ["gini", "error"]
DTYPES = ["f8", "f4", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "bool"]
LAYOUTS = [
    np.ascontiguousarray,
    np.asfortranarray,
    lambda X: np.repeat(np.repeat(X, 2, axis=0), 3, axis=1)[::2, ::3],
    lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
]


def random_problem(rng, n):
    """Smooth, rounded, sparse, constant and twin columns, of any type and layout."""
    p, K = rng.integers(1, 8), int(rng.choice([2, 2, 3, 7]))
    X = np.abs(rng.normal(size=(n, p))) * 20
    y = (X[:, -1] * rng.choice([0, 0.05]) + rng.uniform(0, K, n)).astype(int) % K
    for j, x in enumerate(X.T):
        kinds = [x, x, x.round(), x > 15, x * (x > 30), 0 * x, X[:, 0]]
        X[:, j] = kinds[rng.integers(len(kinds))]
    X = X.astype(rng.choice(DTYPES) if rng.random() < 0.5 else "f8")
    X = LAYOUTS[rng.integers(len(LAYOUTS))](X)
    X.flags.writeable = False
    return X, y, K


def random_weights(rng, n):
    yield whole_weights(np.ones(n))
    yield whole_weights(rng.integers(1, 4, n) / 3)
    for spread in (1, 5, 50):
        yield whole_weights(np.exp(spread * rng.normal(size=n)))


@pytest.mark.parametrize("criterion", CRITERIA)
def test_reference_finds_the_first_best_cut_in_exact_arithmetic(criterion):
    def purity(side):
        if criterion == "error":
            return max(side)
        return Fraction(sum(w * w for w in side), sum(side) or 1)

    rng = np.random.default_rng(0)
    for _ in range(150):
        X, y = rng.integers(0, 5, (12, 3)), rng.integers(0, 3, 12)
        counts = rng.integers(1, 4, 12)

        def score(cut, X=X, y=y, counts=counts):
            left = X[:, cut[0]] <= cut[1]
            sides = (np.bincount(y, counts * side, 3) for side in (left, ~left))
            return sum(purity(side.astype(int).tolist()) for side in sides)

        cuts = [(j, value) for j in range(3) for value in np.unique(X[:, j])]
        split, _ = numpy_search(X, y, 3, criterion)(whole_weights(counts / 7))
        assert split[:2] == max([(0, np.inf), *cuts], key=score)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_compiled_search_equals_reference(instruction_set, criterion):
    rng = np.random.default_rng(1)
    for n in [*range(1, 40), *rng.integers(40, 3000, 80)]:
        X, y, K = random_problem(rng, n)
        reference = numpy_search(X, y, K, criterion)
        search = compiled_search(X, y, K, criterion, threads=1)
        for weights in random_weights(rng, n):
            assert_equal(search(weights), reference(weights))


@pytest.mark.parametrize("criterion", CRITERIA)
def test_python_search_equals_reference(criterion):
    rng = np.random.default_rng(2)
    for n in [1, 2, 3, *rng.integers(4, 150, 30)]:
        X, y, K = random_problem(rng, n)
        reference = numpy_search(X, y, K, criterion)
        search = python_search(X, y, K, criterion)
        for weights in random_weights(rng, n):
            assert_equal(search(weights), reference(weights))


@pytest.mark.parametrize("criterion", CRITERIA)
def test_any_thread_count_finds_the_same_cut(instruction_set, criterion):
    rng = np.random.default_rng(3)
    X, y = rng.normal(size=(40_001, 31)), rng.integers(0, 2, 40_001)
    X[:, 16:] = -X[:, :15]  # each cut ties with one that another thread looks at
    weights = whole_weights(rng.random(len(y)))
    expected = numpy_search(X, y, 2, criterion)(weights)
    assert expected[0].feature < 16
    for threads in (1, 2, 3):
        assert_equal(compiled_search(X, y, 2, criterion, threads)(weights), expected)


def test_search_with_so_many_classes_that_bins_must_grow(instruction_set):
    rng = np.random.default_rng(4)
    y = np.repeat(np.arange(1000), 300)  # 4 rows a class in each bin: 75,000 cells
    weights = whole_weights(rng.random(len(y)) * np.where(y == 990, 1000, 1))
    X = np.arange(len(y))[:, None]
    split, _ = compiled_search(X, y, 1000, "gini", 1)(weights)
    assert (split.below, split.above) == (990 * 300 - 1, 990 * 300)
    assert sum(split.left) == weights[y < 990].sum()


def test_whole_weights_keep_the_shares():
    weights = np.exp(30 * np.random.default_rng(5).normal(size=10_000))
    whole = whole_weights(weights)
    assert whole.min() >= 1
    assert np.abs(whole / whole.sum() - weights / weights.sum()).sum() < TIE / 100


def random_stumps(rng, X, K, count):
    stumps = []
    for _ in range(count):
        j = int(rng.integers(X.shape[1]))
        value = float(rng.choice(X[:, j]))
        threshold = rng.choice([value, np.nextafter(value, -1), value + 0.5, np.inf])
        left, right = rng.integers(0, K, 2).tolist()
        stumps.append(Stump(j, float(threshold), left, right, 0.1, rng.random()))
    return stumps


def test_compiled_votes_have_the_bits_of_the_reference(instruction_set):
    rng = np.random.default_rng(6)
    for n in [1, 127, 128, 129, 256, 60_001, *rng.integers(1, 700, 150)]:
        X, _, K = random_problem(rng, n)
        stumps = random_stumps(rng, X, K, 60 if n > 700 else rng.integers(1, 15))
        expected = numpy_votes(X, stumps, K)
        for threads in (1, 3):
            assert np.array_equal(compiled_votes(X, stumps, K, threads), expected)


def test_python_votes_have_the_bits_of_the_reference():
    rng = np.random.default_rng(7)
    for n in rng.integers(1, 100, 40):
        X, _, K = random_problem(rng, n)
        stumps = random_stumps(rng, X, K, 10)
        assert np.array_equal(python_votes(X, stumps, K), numpy_votes(X, stumps, K))


def test_search_refuses_sizes_that_do_not_fit(instruction_set):
    Search, y = compiled().StumpSearch, np.array([0, 1, 1])
    kernel = Search(y, 2, 2, True)
    x, order, weights = np.arange(3.0), np.arange(3), np.ones(3, np.int64)
    for function, *arguments in [
        (Search, y[:0], 2, 1, True),
        (Search, y, 1, 1, True),
        (Search, -y, 2, 1, True),
        (Search, y, 2, 0, True),
        (Search, y, 70_000, 1, True),
        (kernel.set_column, 2, x, order),
        (kernel.set_column, -1, x, order),
        (kernel.set_column, 0, x[:2], order),
        (kernel.set_column, 0, x, order[:2]),
        (kernel.set_column, 0, x, order + 1),
        (kernel.set_column, 0, x, order - 1),
        (kernel.set_column, 0, None, order),
        (kernel.tally, weights[:2], 0, 2),
        (kernel.tally, weights, 0, 3),
        (kernel.tally, weights, -1, 2),
        (kernel.tally, None, 0, 2),
        (kernel.rows_at, 0, 0),
        (kernel.rows_at, 0, 3),
        (kernel.rows_at, 2, 1),
        (kernel.best_cut, weights[:2], 0, TIE),
    ]:
        with pytest.raises((ValueError, IndexError, TypeError)):
            function(*arguments)


def test_ballot_refuses_sizes_that_do_not_fit(instruction_set):
    good, X = Stump(1, 0.5, 0, 1, 0.1), np.zeros((3, 2))
    for stump, shape in [
        (good._replace(feature=2), (3, 2)),
        (good._replace(feature=-1), (3, 2)),
        (good._replace(left=2), (3, 2)),
        (good._replace(right=-1), (3, 2)),
        (good, (2, 2)),
        (good, (3, 1)),
    ]:
        with pytest.raises(ValueError, match=r"must be|need shape"):
            compiled().Ballot([stump], 2).count(X, np.zeros(shape))
