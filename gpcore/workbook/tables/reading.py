"""What the stages of `read_table` share: the caller's choices, the notes, and the error."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

# A gap, as people, statistics packages and spreadsheets in several languages write it.
MISSING = frozenset(
    {"", "-", "--", "---", "–", "—", "−", "?", ".", "..", "na", "n/a", "n.a.", "<na>", "nan"}
    | {"-nan", "nat", "null", "none", "missing", "#n/a", "#div/0!", "#value!", "#ref!", "#num!"}
    | {"#name?", "#null!", "#nv", "#wert!", "#n/d", "#n/b", "#valeur!"}
)


class TableError(ValueError):
    """A file cannot be read as it stands. The message says where, why, and what settles it."""


class Stored(str):
    """A workbook's true number, as text. Its decimal mark is ours, not the author's."""


class Row(NamedTuple):
    line: int  # counting from 1, as an editor or a spreadsheet does
    cells: list[str]

    def __str__(self) -> str:
        return f"line {self.line} ({quoted(' | '.join(filter(None, self.cells)))})"


@dataclass
class Reading:
    """One call of `read_table`."""

    header: bool | None
    delimiter: str | None  # once known; it stays None for a workbook
    decimal: str | None
    dayfirst: bool | None
    skip_lines: set[int]
    missing: frozenset[str]
    text: list[str]
    notes: list[str] = field(default_factory=list)

    def is_gap(self, cell: str) -> bool:
        return cell.lower() in self.missing

    def left_out(self, rows: Sequence[Row], reason: str) -> None:
        if rows:
            self.notes.append(f"Left out as {reason}: {some(rows)}.")


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:59] + "…")


def some(items: Sequence[object], most: int = 5) -> str:
    """The first few, and how many more there are."""
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + rest
