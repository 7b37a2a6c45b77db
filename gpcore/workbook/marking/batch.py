"""`gpcore mark` and `gpcore check`."""

import os
import secrets
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from gpcore.workbook.exercises.judging import SEED
from gpcore.workbook.exercises.running.jobs import perform
from gpcore.workbook.marking import pages, sandbox
from gpcore.workbook.marking.grading import Report, grade
from gpcore.workbook.marking.process import Worker
from gpcore.workbook.marking.submissions import Submission, code_files, is_clutter, is_code, read

FEEDBACK = "_feedback"  # marks.csv has its pages in marks_feedback/
MAX_WORKERS = 8  # each may take 2 GB


def hand_ins(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise NotADirectoryError(f"{folder} is not a folder. Give the folder of submissions.")
    found = []
    for path in sorted(folder.iterdir()):
        if is_clutter(path) or (path.name.endswith(FEEDBACK) and not any(code_files(path))):
            continue
        if path.is_symlink() or not (path.is_dir() or is_code(path)):
            kind = "a link" if path.is_symlink() else "not a .py file, a notebook or a folder"
            print(pages.printable(f"Not marked: {path.name} is {kind}."))
        else:
            found.append(path)
    if not found:
        raise FileNotFoundError(f"{folder} holds no .py file, notebook or subfolder to mark.")
    return found


def worker_command(sandboxed: bool, private: Sequence[Path]) -> list[str]:
    """A command that has been seen to work."""
    if os.name != "posix":
        raise OSError("Marking needs Linux or macOS. On Windows, run it under WSL.")
    if not sandboxed:
        return sandbox.bare_command()
    command = sandbox.sandboxed_command(private)
    try:
        with Worker(command) as worker:
            worker.start()
    except ChildProcessError as error:
        raise sandbox.SandboxError(str(error)) from error
    return command


def reports(paths: Sequence[Path], seed: int, command: Sequence[str]) -> Iterator[Report]:
    """Each submission's report, as soon as it is ready."""

    def report_on(submission: Submission) -> Report:
        with Worker(command) as worker:
            return grade(submission, seed, worker.perform)

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool = ThreadPoolExecutor(min(cores or 1, MAX_WORKERS))
    try:
        # Files are read in this thread, since Python's parser is not safe in several at once.
        for future in as_completed([pool.submit(report_on, read(path)) for path in paths]):
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def mark(
    folder: Path,
    out: Path,
    seed: int | None = None,
    sandboxed: bool = True,
    overwrite: bool = False,
) -> None:
    feedback = out.with_name(out.stem + FEEDBACK)
    if out.is_dir():
        raise IsADirectoryError(f"{out} is a folder. Give --out a file name, such as marks.csv.")
    for path in (out, feedback):
        if path.exists() and not overwrite:
            raise FileExistsError(f"{path} exists. Choose another --out, or pass --overwrite.")
    paths = hand_ins(folder)
    command = worker_command(sandboxed, [folder, out.parent, Path.cwd(), Path.home()])
    seed = secrets.randbelow(10**9) if seed is None else seed
    print(f"Marking {len(paths)} submissions. To repeat this run, pass --seed {seed}.", flush=True)
    feedback.mkdir(parents=True, exist_ok=True)
    done = []
    for report in reports(paths, seed, command):
        done.append(report)
        pages.write_feedback(report, seed, feedback)
        lines = [f"[{len(done)}/{len(paths)}] {report.name}: {report.total:g}", *report.notes]
        if report.flagged:
            lines.append(f"Flagged for calling gpcore: {', '.join(report.flagged)}")
        print(pages.printable("\n    ".join(lines)), flush=True)
    pages.write_marks(sorted(done, key=lambda report: report.name), out)
    print(f"Wrote {out}, and a page for each student in {feedback}. {pages.NOT_MARKED}")


def check(path: Path) -> None:
    """A student's own work, run in this process so that it works on any system."""
    if not (path.is_dir() or is_code(path)):
        raise FileNotFoundError(f"{path} is not a .py file, a notebook or a folder.")
    submission = read(path)
    if not path.is_dir():
        submission.beside = [s for file in path.parent.glob("*.py") for s in read(file).scripts]
    print(pages.feedback_text(grade(submission, SEED, perform)))
