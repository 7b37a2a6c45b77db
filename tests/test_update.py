"""`gpcore update`, on the copies that release 0.1 gave students."""

import os
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from right_answers import RIGHT

from gpcore.workbook import cli, paths, updating
from gpcore.workbook.copies import student_copy
from gpcore.workbook.exercises.running.jobs import perform
from gpcore.workbook.marking.grading import grade
from gpcore.workbook.marking.submissions import read
from tools.execute import execute

RELEASE = Path(__file__).parent / "release_0_1"
CHAPTER = "03_grid_search.ipynb"


@pytest.fixture
def work(tmp_path):
    return shutil.copytree(
        RELEASE, tmp_path / "work", ignore=shutil.ignore_patterns("*.md", "*.pickle")
    )


def sources(path):
    return [cell.source for cell in nbformat.read(path, 4).cells]


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def fill_in(path, keeps_ids=True):
    notebook = nbformat.read(path, 4)
    cells = notebook.cells
    for cell in list(cells):
        tags = cell.metadata.get("tags", ())
        if "exercise" in tags:
            cell.source = RIGHT["q3"][0].replace("np.pi", "PI")
            cells.insert(cells.index(cell), new_code_cell("PI = math.pi"))
        elif "written-answer" in tags:
            cell.source = "My argument."
        elif cell.source.startswith(("import itertools", "summit = ")):
            cell.source += "\nimport math"
        if not keeps_ids:
            cell.id = f"x{cell.id}"
    nbformat.write(notebook, path)


def test_blank_copies_become_this_editions_and_a_second_run_changes_nothing(work, capsys):
    assert cli.main(["start", str(work), "--no-launch"]) == 0
    assert "gpcore update" in capsys.readouterr().out
    assert cli.main(["update", str(work)]) == 0
    for worked in paths.NOTEBOOKS.glob("*.ipynb"):
        assert sources(work / worked.name) == [cell.source for cell in student_copy(worked).cells]
    before = files(work)
    assert cli.main(["update", str(work)]) == cli.main(["start", str(work), "--no-launch"]) == 0
    assert files(work) == before
    assert "waiting" not in capsys.readouterr().out


@pytest.mark.parametrize("keeps_ids", [True, False])
def test_a_filled_in_copy_keeps_its_work_and_its_marks_and_runs(work, keeps_ids):
    fill_in(work / CHAPTER, keeps_ids)
    old, theirs = (
        (work / CHAPTER).read_bytes(),
        set(sources(work / CHAPTER)) - set(sources(RELEASE / CHAPTER)),
    )
    assert grade(read(work), 0, perform).total == 25
    assert cli.main(["update", str(work)]) == 0
    assert len(theirs) == 5
    assert theirs <= set(sources(work / CHAPTER))
    assert any("gpcore.optimize" in source for source in sources(work / CHAPTER))
    assert (work / ".backups" / "03_grid_search.1.ipynb").read_bytes() == old
    assert grade(read(work), 0, perform).total == 25
    assert "This chapter: 25 of 25" in str(execute(work / CHAPTER).cells)


@pytest.mark.parametrize("failing", [0, 1, 4])
def test_an_interrupted_update_loses_nothing_and_can_be_run_again(work, monkeypatch, failing):
    fill_in(work / CHAPTER)
    whole, real, calls = shutil.copytree(work, work.with_name("whole")), os.replace, iter(range(99))

    def replace(source, target):
        if next(calls) == failing:
            raise KeyboardInterrupt
        real(source, target)

    monkeypatch.setattr(updating.os, "replace", replace)
    assert cli.main(["update", str(work)]) == 130
    assert "My argument." in sources(work / CHAPTER)
    assert cli.main(["update", str(work)]) == cli.main(["update", str(whole)]) == 0
    assert list(map(sources, sorted(work.glob("*.ipynb")))) == list(
        map(sources, sorted(whole.glob("*.ipynb")))
    )


def test_a_damaged_notebook_is_named_and_left_alone(work, capsys):
    (work / CHAPTER).write_text("{")
    assert cli.main(["update", str(work)]) == 1
    assert (work / CHAPTER).read_text() == "{"
    assert f"{CHAPTER} is not a notebook that can be read" in capsys.readouterr().out
    assert cli.main(["update", str(work / "typo")]) == 1
