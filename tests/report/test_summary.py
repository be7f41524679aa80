import pickle
from xml.etree import ElementTree

import pandas as pd
from simulated import binary, line

import scratchmle as mle

MARKUP = ["<script>alert(1)</script>", r"50% & $x_1$ \input{a}", "a|b\n*c*"]


def awkward_summary():
    X, y = binary()
    labels = pd.Series(y).map({0: "<b>no", 1: "<b>yes"})
    return (
        mle.LogisticRegression().fit(pd.DataFrame(X, columns=MARKUP), labels).summary()
    )


def test_html_keeps_users_text_as_text():
    page = ElementTree.fromstring(awkward_summary()._repr_html_().replace("<br>", "\n"))
    assert not {"script", "b", "i"} & {element.tag for element in page.iter()}
    text = "".join(page.itertext())
    assert MARKUP[0] in text
    assert "Positive class: '<b>yes'" in text


def test_latex_and_markdown_keep_users_text_as_text():
    summary = awkward_summary()
    assert r"50\% \& \$x\_1\$ \textbackslash{}input\{a\}" in summary.to_latex()
    assert r"a\|b \*c\*" in summary.to_markdown()
    assert "<script>" not in summary.to_markdown()


def test_summary_is_text_and_pickles():
    summary = mle.LinearRegression().fit(*line()).summary(level=0.9)
    for words in ("intercept", "x2", "sigma", "P>|t|", "90%", "R²", "F(3, 196)"):
        assert words in summary
    assert pickle.loads(pickle.dumps(summary)).to_html() == summary.to_html()


def test_column_named_like_a_parameter_stays_apart():
    X, y = line()
    frame = pd.DataFrame(X, columns=["sigma", "intercept", "c"])
    model = mle.LinearRegression().fit(frame, y)
    assert len(set(model.result_.names)) == 5
    assert model.likelihood(frame, y).names == model.result_.names
