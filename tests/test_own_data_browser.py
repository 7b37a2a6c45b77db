"""Chapter 8 in a real JupyterLab: whatever a reader uploads, no earlier file's result is shown."""

import json

import nbformat
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from gpcore.workbook import paths
from gpcore.workbook.copies import student_copy
from gpcore.workbook.tables.files import MAX_BYTES
from tools.lab import CHROMIUM, PANEL, PATIENCE, jupyterlab

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")
expect.set_options(timeout=1000 * PATIENCE)

CHAPTER, BUTTON = "08_your_own_data.ipynb", "Upload your data"
OUTPUTS = f"JSON.stringify([...{PANEL}.model.cells].map(cell => cell.outputs?.toJSON() ?? []))"


@pytest.fixture
def lab(tmp_path):
    """The student's copy, without the closing examples, and set to save its predictions."""
    notebook = student_copy(paths.NOTEBOOKS / CHAPTER)
    end = next(i for i, cell in enumerate(notebook.cells) if "## 8.8" in cell.source)
    del notebook.cells[end:]
    for cell in notebook.cells:
        cell.source = cell.source.replace("SAVE_AS = None", 'SAVE_AS = "out.csv"')
    nbformat.write(notebook, tmp_path / CHAPTER)
    with jupyterlab(tmp_path) as running:
        running.open(CHAPTER)
        running.run("open_page()")
        running.run(BUTTON)
        yield running


def measurements(path, target):
    x = np.random.default_rng(0).normal(size=(2, 14)).round(2)
    y = [*(3 * x[0] + 0.1 * x[1])[:-1], None]
    pd.DataFrame({"id": [f"{n:04}" for n in range(14)], "x": x[0], target: y}).to_csv(
        path, index=False
    )
    return path


def of_size(path, size):
    with path.open("wb") as file:
        file.truncate(size)
    return path


def shown(lab):
    """Every cell's outputs, whether or not they are scrolled into view."""
    cells = json.loads(lab.page.evaluate(f"() => {OUTPUTS}"))
    assert not any(output["output_type"] == "error" for cell in cells for output in cell)
    return str(cells)


def assert_wiped(lab, name):
    lab.page.wait_for_function(f"name => !{OUTPUTS}.includes(name)", arg=name)
    lab.page.wait_for_function(f"() => !{OUTPUTS}.includes('image/png')")


def test_two_files_a_refused_one_and_an_oversized_one(lab, tmp_path):
    def send(path, words):
        expect(lab.upload(BUTTON, path)).to_contain_text(words)

    def saved():
        return sorted(path.name for path in tmp_path.glob("out*.csv"))

    send(measurements(tmp_path / "first.csv", "alpha"), "Received first.csv")
    lab.run_all()
    expect(lab.cell("page.model.verdict()")).to_contain_text("alpha in first.csv: ")
    assert saved() == ["out.csv"]

    (tmp_path / "refused.csv").write_text("x,y\n1,2\n2,tbc\n3,5\n4,7\n", encoding="utf-8")
    send(tmp_path / "refused.csv", "Received refused.csv")
    assert_wiped(lab, "first.csv")
    expect(lab.run("SAVE_AS =")).to_contain_text("Run the cells from section 8.1")
    lab.run_all()
    expect(lab.cell("page.model.verdict()")).to_contain_text("refused.csv: 'tbc' (line 3")
    assert "first.csv" not in shown(lab)

    send(of_size(tmp_path / "large.csv", 12_000_000), "Received large.csv")
    send(of_size(tmp_path / "huge.csv", MAX_BYTES + 2_000_000), "huge.csv is 102 MB")
    lab.run_all()
    expect(lab.cell("page.model.verdict()")).to_contain_text("huge.csv is 102 MB")
    assert not any(name in shown(lab) for name in ("first.csv", "refused.csv", "large.csv"))
    assert saved() == ["out.csv"]

    send(measurements(tmp_path / "second.csv", "beta"), "Received second.csv")
    lab.run_all()
    expect(lab.cell("page.model.verdict()")).to_contain_text("beta in second.csv: ")
    assert not any(name in shown(lab) for name in ("first.csv", "alpha", "huge.csv"))
    header, row = (tmp_path / "out-2.csv").read_text(encoding="utf-8-sig").splitlines()
    assert header.startswith("id,x,beta,predicted beta,")
    assert row.startswith("0013,")

    lab.cell("TARGET =").get_by_label("Target").select_option("x")
    assert_wiped(lab, "beta in second.csv")
