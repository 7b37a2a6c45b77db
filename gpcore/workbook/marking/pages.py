"""What marking writes. Names and student text stay text: never markup, never a formula."""

import csv
from collections.abc import Iterable
from html import escape
from pathlib import Path

from gpcore.workbook.exercises.catalogue import catalogue
from gpcore.workbook.exercises.verdicts import BLUE, Status, Verbatim, as_html, as_text, progress
from gpcore.workbook.marking.grading import Report
from gpcore.workbook.spreadsheets import inert

NOT_MARKED = "These marks are for code alone. Written answers are not marked here."
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>Feedback: {name}</title>
<body style="font:16px/1.45 system-ui,sans-serif;max-width:52em;margin:2em auto;padding:0 1em">
<h1>Feedback: {name}</h1>
{boxes}
<p>The inputs were made from the seed {seed}.</p>
</html>
"""


def printable(text: str) -> str:
    """With control characters spelt out, so that they cannot drive a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def overview(report: Report) -> tuple[str, list[str]]:
    total, table = progress(report.verdicts)
    return total, [table, NOT_MARKED, *map(Verbatim, report.notes)]


def feedback_text(report: Report) -> str:
    told = [v.text for v in report.verdicts if v.status is not Status.BLANK and v.paragraphs]
    return printable("\n\n".join([*told, as_text(*overview(report))]))


def write_feedback(report: Report, seed: int, folder: Path) -> None:
    boxes = [as_html(*overview(report), BLUE), *(verdict.html for verdict in report.verdicts)]
    page = PAGE.format(name=escape(report.name), boxes="\n".join(boxes), seed=seed)
    room = 250 - len(report.name.encode(errors="replace"))  # a file name has at most 255 bytes
    name = report.name if room >= 0 else report.name[:room]
    (folder / f"{name}.html").write_text(printable(page), encoding="utf-8")


def as_cell(name: str) -> str:
    return inert(printable(name).replace("\n", "\\n"))


def write_marks(reports: Iterable[Report], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerow(["submission", *catalogue(), "total"])
        # Names are quoted, since some spreadsheets would split one at a semicolon.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        for report in reports:
            marks = [*(verdict.marks for verdict in report.verdicts), report.total]
            tidy = [int(mark) if mark == int(mark) else round(mark, 2) for mark in marks]
            writer.writerow([as_cell(report.name), *tidy])
