"""What the stages of `read_table` share: the caller's choices, the rows, the notes, the error."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

# A gap, as people, statistics packages and spreadsheets in several languages write it.
GAP = re.compile(
    r"(?i)[-–—−?.*]*|na|n/a|n\.a\.|<na>|-?nan|nat|null|none|missing"
    r"|#(n/[adb]|nv|name\?|(div/0|value|ref|num|null|wert|valeur)!)"
)
# A row or a column is kept as one string, since a string per cell takes seven times the memory.
JOINT = "\0"
STORED = "\x1e"  # starts a workbook's true number, whose decimal mark is ours; strip() removes it
SAMPLE, TOP_ROWS, MOST_LISTED = 200, 500, 50


class TableError(ValueError):
    """A file cannot be read as it stands. The message says where, why, and what settles it."""


class Row(NamedTuple):
    line: int  # counting from 1, as an editor or a spreadsheet does
    cells: list[str]

    def distinct(self) -> int:
        """How many different names it offers. The first column often has none."""
        return len(set(self.cells[1:]) - {""})

    def __str__(self) -> str:
        return f"line {self.line} ({quoted(' | '.join(filter(None, self.cells)))})"


@dataclass
class Reading:
    """One call of `read_table`."""

    header: bool | None
    delimiter: str | None  # once known; it stays None for a workbook
    decimal: str | None
    dayfirst: bool | None
    compass: bool | None
    skip_lines: set[int]
    missing: list[str]
    text: list[str]
    as_written: bool
    records: list[str] = field(default_factory=list)  # the joined cells that start on each line
    quoted_lines: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        for name in ("header", "dayfirst", "compass"):  # pandas's header=0 means the opposite
            if not isinstance(flag := getattr(self, name), bool | None):
                raise ValueError(f"{name} must be True or False, not {flag!r}.")
        if self.decimal not in (None, ".", ","):
            raise ValueError(f'decimal must be "." or ",", not {self.decimal!r}.')
        if self.delimiter is not None and len(str(self.delimiter)) != 1:
            raise ValueError(f"delimiter must be one character, not {self.delimiter!r}.")

    def row(self, line: int) -> Row:
        return Row(line, [cell.strip() for cell in self.records[line - 1].split(JOINT)])

    def is_gap(self, cell: str) -> bool:
        return bool(GAP.fullmatch(cell)) or cell.lower() in self.missing

    def left_out(self, lines: Iterable[int], reason: str) -> None:
        if rows := [self.row(line) for line in sorted(lines)]:
            self.notes.append(f"Left out as {reason}: {some(rows)}.")

    def skipping(self, lines: Iterable[int]) -> str:
        """The argument that leaves these lines out, beside those that are left out already."""
        every = sorted({*self.skip_lines, *lines})
        if len(every) > 5 and every[-1] - every[0] == len(every) - 1:
            return f"skip_lines={range(every[0], every[-1] + 1)}"
        return argument("skip_lines", every)


def argument(name: str, items: Sequence[object]) -> str:
    """Code that can be pasted, so anything said about a long list stays outside its brackets."""
    rest = f" (the first {MOST_LISTED} of {len(items):,})" if len(items) > MOST_LISTED else ""
    return f"{name}={list(items[:MOST_LISTED])}{rest}"


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:59] + "…")


def some(items: Sequence[object], most: int = 5) -> str:
    """The first few, and how many more there are."""
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + rest
