"""The folded answers under chapter 5's explorer, on the real data."""

import numpy as np
import pytest

from gpcore.workbook import datasets
from gpcore.workbook.explorers.optimisation import Optimisation
from gpcore.workbook.explorers.panel import Panel


@pytest.fixture(scope="module")
def panel(real_file):
    real_file(datasets.YACHT_FILE)
    opened = Panel(Optimisation(datasets.load_yacht()))
    yield opened
    opened.close()


def test_the_test_error_dips_on_the_way_to_the_sheets_answer(panel):
    panel.buttons["The sheet's optimum"].click()
    final, visited = panel.frame.numbers["test MSE"], []
    for step in range(8):
        panel.controls["step"].value = step
        visited.append((panel.frame.numbers["test MSE"], panel.values["lengthscale"]))
    lowest, lengthscale = min(visited)
    assert lowest < final / 2
    assert lengthscale == pytest.approx(1.5, abs=0.1)


def test_too_little_noise_spoils_the_log_loss_but_not_the_means(panel):
    panel.buttons["Optimum from [0, 0, −2]"].click()
    before = panel.frame.numbers["test MSE"]
    panel.set({"noise": panel.values["noise"] / 10})
    assert np.isclose(panel.frame.numbers["test MSE"], before, rtol=0.1)
    assert panel.frame.numbers["MSLL, as on the sheet"] > 30


def test_moving_the_length_scale_alone_leaves_the_valley(panel):
    panel.buttons["The sheet's optimum"].click()
    before = panel.frame.numbers["NLML"]
    panel.set({"lengthscale": 1.5})
    assert panel.frame.numbers["NLML"] > before + 100
