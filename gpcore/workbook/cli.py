"""The `gpcore` command. Each subcommand imports what it needs, so that none waits for the rest."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from gpcore.workbook import spelling


def seed(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 up")
    return int(text)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="gpcore", description="The Gaussian process workbook.")
    commands = top.add_subparsers(dest="command", required=True)

    start = commands.add_parser("start", help="lay out your own copy of the workbook, and open it")
    start.add_argument("folder", nargs="?", type=Path, default=Path("work"), help="default: work")
    start.add_argument("--no-launch", action="store_true", help="do not open JupyterLab")

    update = commands.add_parser(
        "update", help="bring your copies to this edition; your work stays"
    )
    update.add_argument("folder", nargs="?", type=Path, default=Path("work"), help="default: work")

    check = commands.add_parser("check", help="check your own answers")
    check.add_argument("path", type=Path, help="gp_assignment.py, a notebook, or your whole folder")

    assign = commands.add_parser("assign", help="write the hand-out for an assignment")
    assign.add_argument("file", type=Path, help="the assignment's TOML file")
    assign.add_argument("--out", type=Path, help="a new folder; default: hand-out, beside the file")
    for command in (start, assign):
        command.add_argument(
            "--install",
            metavar="ADDRESS",
            help="for Colab: each copy installs gpcore from this git URL or wheel",
        )

    mark = commands.add_parser("mark", help="mark a class")
    mark.add_argument("folder", type=Path, help="the download, as a folder or a zip")
    what = mark.add_mutually_exclusive_group()
    what.add_argument("--only", help="the exercises to mark, such as q1,q2")
    what.add_argument("--assignment", type=Path, help="the TOML file that was set")
    mark.add_argument(
        "--pattern", help="for other layouts: a regular expression with (?P<name>...)"
    )
    mark.add_argument("--out", type=Path, default=Path("marks.csv"), help="default: marks.csv")
    mark.add_argument("--seed", type=seed, help="for the inputs; default: a fresh one, printed")
    mark.add_argument("--overwrite", action="store_true", help="replace an earlier run's files")
    mark.add_argument(
        "--no-sandbox",
        action="store_true",
        help="without bubblewrap: student code can reach your files and the network",
    )
    return top


def run(arguments: argparse.Namespace) -> int:
    if arguments.command == "start":
        from gpcore.workbook import start

        start.lay_out(arguments.folder, arguments.install)
        return 0 if arguments.no_launch else start.launch(arguments.folder)

    if arguments.command == "update":
        from gpcore.workbook import start, updating

        is_whole = updating.update(arguments.folder)
        start.write_missing(arguments.folder, quietly=True)
        return 0 if is_whole else 1

    from gpcore.workbook.marking import assignments, batch

    if arguments.command == "check":
        batch.check(arguments.path)
    elif arguments.command == "assign":
        from gpcore.workbook.marking.assigning import write_hand_out

        folder = arguments.out or arguments.file.with_name("hand-out")
        write_hand_out(assignments.load(arguments.file), folder, arguments.install)
    else:
        file, only = arguments.assignment, arguments.only
        assignment = assignments.load(file) if file else assignments.part_of_workbook(only)
        options = {name: getattr(arguments, name) for name in ("seed", "overwrite", "pattern")}
        batch.mark(arguments.folder, arguments.out, assignment, not arguments.no_sandbox, **options)
    return 0


def skip_address_checker() -> None:
    """nbformat loads it, which takes over a second. It is optional, and no notebook needs it."""
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def main(argv: Sequence[str] | None = None) -> int:
    skip_address_checker()
    spelling.fit_to(sys.stdout, sys.stderr)
    try:
        return run(parser().parse_args(argv))
    except (OSError, ValueError) as error:
        print(f"gpcore: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
