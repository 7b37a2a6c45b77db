"""The `gpcore` command. Each subcommand imports what it needs, so that none waits for the rest."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path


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

    check = commands.add_parser("check", help="check your own answers")
    check.add_argument("path", type=Path, help="gp_assignment.py, a notebook, or your whole folder")

    mark = commands.add_parser("mark", help="mark a class")
    mark.add_argument("folder", type=Path, help="a .py file, notebook or subfolder per student")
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

        start.lay_out(arguments.folder)
        return 0 if arguments.no_launch else start.launch(arguments.folder)

    from gpcore.workbook.marking import batch

    if arguments.command == "check":
        batch.check(arguments.path)
    else:
        sandboxed = not arguments.no_sandbox
        batch.mark(arguments.folder, arguments.out, arguments.seed, sandboxed, arguments.overwrite)
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # on Windows a pipe could not otherwise carry σ
    try:
        return run(parser().parse_args(argv))
    except OSError as error:
        print(f"gpcore: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
