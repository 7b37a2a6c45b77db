"""`gpcore mark`: the batch, its limits, its files, and the sandbox."""

import csv
import os
import shutil
import socket
from pathlib import Path

import pytest
from answers import SET_UP, planted, verdict_on
from right_answers import RIGHT

from gpcore.workbook import cli, paths, start
from gpcore.workbook.exercises.catalogue import catalogue
from gpcore.workbook.exercises.examining import SEED, cases
from gpcore.workbook.exercises.running.jobs import Job
from gpcore.workbook.marking import gradebook, sandbox
from gpcore.workbook.marking.process import Worker

pytestmark = pytest.mark.skipif(os.name != "posix", reason="marking needs Linux or macOS")

HAND_INS = Path(__file__).parents[1] / "hand_ins"
[Q2] = catalogue()["q2"].functions
ODD_NAME = '=1+1;<img src=x>,"\x1b.py'


def before(exercise_id, line):
    """A right answer with a line put at the top of its body."""
    return RIGHT[exercise_id][0].replace("):\n", f"):\n    {line}\n", 1)


TROUBLE = [
    before("task2", "while True: pass"),
    before("q1", "import sys; sys.exit(3)"),
    before("q2", "np.ones((20_000, 20_000))"),
    before("task1", "import os; os._exit(0)"),
    before("q3", "raise ValueError('<script>alert(1)</script>')"),
    before("task4", "input('more?')"),
    before("q4", "print('x' * 10**7)"),
    *(RIGHT[task][0] for task in ("task3", "task5", "task6", "task7")),
]

LIBRARY_CALLS = """
import importlib
import gpcore as gp
from gpcore import mse
from gpcore.workbook.exercises import given, use
covMatrix = given("task2")
theirs = use("q2")
def covariance_matrix(*inputs): return theirs(*inputs)
def log_likelihood(x, t, *params):
    sheets = importlib.import_module("gpcore.workbook.sheets")
    return sheets.sheet1_model(*params).condition(x, t).log_marginal_likelihood
def predict(X, y, Xa, params):
    f = gp.GP(gp.kernels.SquaredExponential()).with_theta(params).condition(X, y).predict_f(Xa)
    return f.mean, f.covariance
K_of = use("task2")
"""


@pytest.fixture(scope="module")
def marked(tmp_path_factory, no_sandbox):
    """The rows of one class's marks, by submission, and the folder of its feedback."""
    root = tmp_path_factory.mktemp("class")
    folder = root / "hand-ins"
    shutil.copytree(HAND_INS, folder)
    start.lay_out(folder / "blank")
    shutil.copytree(paths.NOTEBOOKS, folder / "full")
    (folder / "empty").mkdir()
    (folder / "empty" / "link.py").symlink_to(folder / "release_0_1_gp_assignment.py")
    (folder / "trouble.py").write_text(SET_UP + "".join(TROUBLE))
    honest = planted(RIGHT["task4"][0], "covMatrix", "K_of")
    (folder / "library.py").write_text(SET_UP + LIBRARY_CALLS + honest)
    (folder / ODD_NAME).write_text("")
    (folder / "essay.pdf").write_text("")
    options = ["--no-sandbox"] if no_sandbox else []
    assert cli.main(["mark", str(folder), "--out", str(root / "marks.csv"), *options]) == 0
    with (root / "marks.csv").open(encoding="utf-8", newline="") as file:
        return {row["submission"]: row for row in csv.DictReader(file)}, root / "marks_feedback"


def earning(row):
    return {exercise_id for exercise_id in catalogue() if float(row[exercise_id])}


def page(marked, name):
    return (marked[1] / f"{name}.html").read_text(encoding="utf-8")


def test_worked_notebooks_get_full_marks(marked):
    row = marked[0]["full"]
    marks = {e.id: str(e.marks) for e in catalogue().values()}
    total = sum(e.marks for e in catalogue().values())
    expected = [("submission", "full"), *marks.items(), ("total", str(total))]
    assert list(row.items())[: len(expected) + 1] == [*expected, ("maximum", str(total))]
    assert row["flags"].startswith("is the worked solution: q1, q2")


def test_blank_copies_and_the_skeleton_get_nothing_despite_the_worked_folder(marked):
    assert marked[0]["blank"]["total"] == "0"
    assert page(marked, "blank").count(": not attempted (0 of") == len(catalogue())


def test_an_empty_folder_has_a_row_and_its_links_are_not_followed(marked):
    assert marked[0]["empty"]["total"] == "0"
    assert marked[0]["empty"]["flags"] == "not all read"
    assert "no .py file or notebook" in page(marked, "empty")


def test_hand_ins_of_the_first_release_stay_markable(marked):
    assert marked[0]["release_0_1_gp_assignment.py"]["total"] == "100"
    assert earning(marked[0]["release_0_1_prediction.ipynb"]) == {"q4", "task3"}


def test_loops_hogs_and_exits_cost_only_what_they_touch(marked):
    assert earning(marked[0]["trouble.py"]) == {"q4", "task3", "task5", "task6", "task7"}
    for words in ("Still running", "Out of memory", "SystemExit", "ended the process", "EOFError"):
        assert words in page(marked, "trouble.py")


def test_calling_gpcore_earns_nothing_and_is_flagged(marked):
    assert earning(marked[0]["library.py"]) == {"task4"}
    for exercise_id in ("q2", "task2", "q3", "task3", "task7"):
        assert f"{exercise_id}: calls gpcore" in page(marked, "library.py")


def test_names_and_student_text_stay_text(marked):
    assert "'" + ODD_NAME.replace("\x1b", "\\x1b") in marked[0]
    assert "<img" not in page(marked, ODD_NAME)
    assert "&lt;script&gt;alert(1)" in page(marked, "trouble.py")
    assert "<script" not in page(marked, "trouble.py")
    assert [gradebook.as_cell(name) for name in ("-a", " @a", "a-b")] == ["'-a", "' @a", "a-b"]


@pytest.fixture
def one_student(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    known = {c.inputs["x"].tobytes(): c.right["result"].tolist() for c in cases(Q2, SEED)}
    memorised = f"def covariance_matrix(x, *_): return {known}.get(x.tobytes(), 0)"
    assert verdict_on("q2", memorised).status == "right"  # so only fresh inputs can expose it
    (tmp_path / "a.py").write_text(memorised)
    return tmp_path


def test_a_run_is_fresh_repeatable_and_never_overwritten_unasked(one_student, capsys):
    def mark(*options):
        status = cli.main(["mark", ".", "--no-sandbox", *options])
        feedback = Path("marks_feedback/a.py.html").read_text(encoding="utf-8")
        return status, capsys.readouterr(), feedback

    _, printed, first = mark()
    seed = printed.out.split("--seed ")[1].split(".")[0]
    assert "[1/1] a.py: 0" in printed.out
    Path("marks.csv").write_text("edited by hand")
    status, printed, _ = mark()
    assert (status, Path("marks.csv").read_text()) == (1, "edited by hand")
    assert "--overwrite" in printed.err
    assert mark("--overwrite")[2].partition("seed")[0] != first.partition("seed")[0]
    assert mark("--overwrite", "--seed", seed)[2] == first


@pytest.mark.parametrize("script", [None, "#!/bin/sh\necho 'no namespaces' >&2; exit 1"])
def test_without_a_working_bubblewrap_marking_refuses(one_student, monkeypatch, capsys, script):
    if script:
        (one_student / "bwrap").write_text(script)
        (one_student / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(one_student))
    assert cli.main(["mark", "."]) == 1
    error = capsys.readouterr().err
    assert "--no-sandbox" in error
    assert "bwrap-userns-restrict" in error
    assert ("no namespaces" if script else "not installed") in error
    assert not list(one_student.glob("marks*"))


def outcome_of(worker, expression):
    source = f"def probe():\n    import os, socket\n    return {expression}"
    run = worker.perform(Job([(1, source)], "probe", False, [((), 1)], {}, []))
    return run.stopped or run.outcomes[0].error or run.outcomes[0].value


def test_a_worker_that_dies_is_replaced():
    with Worker(sandbox.bare_command()) as worker:
        assert outcome_of(worker, "os.fork()").startswith(("PermissionError", "BlockingIOError"))
        worker.kill()
        assert "broke the process" in outcome_of(worker, "1")
        assert outcome_of(worker, "1") == 1


def test_the_parts_of_scipy_that_an_answer_names_are_loaded_before_its_clock_starts():
    loaded = "[int('scipy.' + part in os.sys.modules) for part in ('spatial', 'optimize')]"
    with Worker(sandbox.bare_command()) as worker:
        for mention, expected in [
            ("", [0, 0]),
            ("sp.spatial.distance.cdist", [1, 0]),
            ("from scipy import linalg, optimize", [1, 1]),
        ]:
            assert outcome_of(worker, f"{loaded}  # {mention}") == expected


@pytest.mark.parametrize("forks", [True, False], ids=["forking", "as on macOS"])
def test_an_answer_can_start_a_thread_and_no_process(forks, monkeypatch):
    monkeypatch.setattr(sandbox, "FORKS", forks)
    pool = "__import__('concurrent.futures').futures.ThreadPoolExecutor()"
    with Worker(sandbox.bare_command()) as worker:
        assert outcome_of(worker, "__import__('ctypes').CDLL(None).fork()") == -1
        assert outcome_of(worker, f"{pool}.submit(abs, -2).result()") == 2
        assert (outcome_of(worker, "os.getppid()") == os.getpid()) is not forks


def test_the_sandbox_hides_files_and_the_network(no_sandbox, tmp_path, monkeypatch):
    if no_sandbox:
        pytest.skip(no_sandbox)
    packages = tmp_path / "home" / "venv" / "site-packages"
    hidden = [tmp_path / "home" / "marks.csv", packages / "hand-ins" / "other.py"]
    for path in [*hidden, packages / "library.py"]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("text")
    hidden += [paths.NOTEBOOKS / start.FIRST, Path(cli.__file__)]
    monkeypatch.syspath_prepend(packages)
    monkeypatch.setenv("INSTRUCTORS_SETTING", "1")
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        Worker(sandbox.bare_command()) as bare,
        Worker(sandbox.sandboxed_command([packages / "hand-ins"])) as boxed,
    ):
        probes = [f"len(open({str(path)!r}, 'rb').read())" for path in hidden]
        probes.append(f"socket.create_connection({server.getsockname()!r}, 5).send(b'x')")
        probes.append(f"open({str(packages / 'library.py')!r}, 'a').write('x')")
        for probe in probes:
            assert outcome_of(bare, probe) >= 1  # so the probe itself works
            assert "Error: [Errno" in outcome_of(boxed, probe)
        assert outcome_of(boxed, f"os.path.getsize({str(packages / 'library.py')!r})") == 5
        assert outcome_of(boxed, "os.environ['INSTRUCTORS_SETTING']").startswith("KeyError")
