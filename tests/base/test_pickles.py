import copy
import pickle
from importlib.metadata import version

import pytest
from simulated import binary

import scratchmle as mle
from scratchmle.base.estimator import Estimator


def things():
    X, y = binary()
    fitted = mle.LogisticRegression().fit(X, y)
    return [
        fitted,
        fitted.result_,
        mle.LogisticRegression(),
        mle.AdaBoostClassifier(n_estimators=3).fit(X, y),
        mle.distributions.Normal().fit(X[:, 0]),
    ]


def test_the_version_is_the_installed_one():
    assert mle.__version__ == version("scratchmle")


@pytest.mark.parametrize("thing", things(), ids=lambda thing: type(thing).__name__)
def test_only_the_same_version_loads_a_pickle(thing):
    written = pickle.dumps(thing)
    for twin in pickle.loads(written), copy.deepcopy(thing):
        assert repr(twin) == repr(thing)
        assert vars(twin).keys() == vars(thing).keys()
    # The other version may have had other files, too.
    other = written.replace(mle.__version__.encode(), b"9.9.9")
    with pytest.raises(mle.InputError, match=r"written by scratchmle 9\.9\.9"):
        pickle.loads(other.replace(b"inference.fingerprint", b"inference.xxxxxxxxxxx"))


def test_a_pickle_that_records_no_version_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Estimator, "__getstate__", lambda self: vars(self))
        written = pickle.dumps(mle.LogisticRegression())
    with pytest.raises(mle.InputError, match=r"written by scratchmle 0\.1"):
        pickle.loads(written)
