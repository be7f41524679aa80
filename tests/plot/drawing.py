"""Simulated data to draw, and ways to read a figure back."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

rng = np.random.default_rng(0)
X = rng.normal(size=(80, 2)) @ [[1, 0.6], [0, 1]] + [1, 0]
response = X @ [1.0, -0.5] + rng.normal(size=80)
y = (response > 1).astype(int)


@pytest.fixture(autouse=True)
def figures_close_and_settings_stay():
    plt.switch_backend("Agg")
    before = dict(plt.rcParams)
    yield
    plt.close("all")
    assert dict(plt.rcParams) == before


def line(ax, label):
    return next(each for each in ax.lines if each.get_label().startswith(label))


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]
