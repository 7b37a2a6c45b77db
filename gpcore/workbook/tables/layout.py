"""Tell a table's rows from the words around them: in a column of numbers, a word is not data."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import compress, filterfalse

from gpcore.workbook.tables import dates, numbers
from gpcore.workbook.tables.reading import JOINT, SAMPLE, Reading, Row, TableError, some

MAX_COLUMNS = 20_000
PLAIN = re.compile(r"-?[0-9]+([.,][0-9]+)?")  # most cells; `numbers.parse` is twenty times slower
COMMENT = re.compile(r"\s*(#|//|%(?:[\s\0]|%|$))")
BLANK_OR_RULE = re.compile(r"[\s\0]*+(?:(?:---|===|___|:-)[-=_:+\s\0]*+)?$")
# The look-ahead dismisses most rows at their first characters.
CLUTTER = re.compile(rf"(?!-?\d)(?:{BLANK_OR_RULE.pattern}|{COMMENT.pattern})")


def is_value(cell: str) -> bool:
    return bool(PLAIN.fullmatch(cell) or numbers.parse(cell) or dates.SPELLING.fullmatch(cell))


def is_caption(row: Row) -> bool:
    """Such as `Source: our own logs`."""
    return ": " in f"{row.cells[0]} "


@dataclass(frozen=True)
class Shape:
    """What a typical row of data looks like."""

    width: int
    used: list[int]  # the columns that hold anything
    numeric: list[int]  # those that hold mostly numbers or dates
    reading: Reading

    @classmethod
    def of(cls, lines: list[int], reading: Reading) -> "Shape":
        spread = lines[:: len(lines) // SAMPLE + 1]
        if any(reading.records[line - 1].count(JOINT) >= MAX_COLUMNS for line in spread):
            raise TableError(f"the limit is {MAX_COLUMNS:,} columns. Save only those you need.")
        sample = [reading.row(line).cells for line in spread]
        data = [cells for cells in sample if any(map(is_value, cells))] or sample
        votes, lengths = Counter(map(len, data)), Counter(map(len, sample))  # a header breaks a tie
        width = max(votes, key=lambda length: (votes[length], lengths[length], length))
        used, numeric = [], []
        for index, column in enumerate(zip(*(c for c in data if len(c) == width), strict=True)):
            if filled := [cell for cell in column if not reading.is_gap(cell)]:
                used.append(index)
                if 2 * sum(map(is_value, filled)) >= len(filled):
                    numeric.append(index)
        while width > 1 and not any(any(reading.row(n).cells[width - 1 : width]) for n in lines):
            width -= 1  # separators at the ends of the lines
        return cls(width, used or [0], numeric, reading)

    def fits(self, row: Row) -> bool:
        return len(row.cells) >= self.width and not any(row.cells[self.width :])

    def count(self, row: Row) -> tuple[int, int]:
        """How many values, and how many words, the row has in the numeric columns."""
        cells = [row.cells[index] for index in self.numeric if index < len(row.cells)]
        filled = [cell for cell in cells if not self.reading.is_gap(cell)]
        values = sum(map(is_value, filled))
        return values, len(filled) - values

    def is_lone_text(self, row: Row) -> bool:
        """One cell, at the left of a wider table."""
        filled = [index for index, cell in enumerate(row.cells) if cell]
        alone = len(self.used) > 1 and len(filled) == 1 and filled[0] <= self.used[0]
        return alone and not is_value(row.cells[filled[0]])

    def is_data(self, row: Row) -> bool:
        values, words = self.count(row)
        return self.fits(row) and values > words and not row.cells[0].endswith(":")

    def could_name(self, row: Row) -> bool:
        values, words = self.count(row)
        if self.is_lone_text(row) or not self.fits(row) or values:
            return False
        return (words > 0 or not self.numeric) and 2 * sum(map(bool, row.cells)) >= len(self.used)

    def is_remark(self, row: Row, set_apart: bool) -> bool:
        """A title or a footnote, rather than a damaged row of data. A blank line sets it apart."""
        values, words = self.count(row)
        if not self.fits(row):
            return not any(map(is_value, row.cells)) or 0 < words >= values
        if self.is_lone_text(row):
            return set_apart or is_caption(row) or self.used[0] in self.numeric
        aside = set_apart and words > values and sum(map(bool, row.cells)) < max(3, len(self.used))
        return words > 0 and (is_caption(row) or aside)


def filled_lines(reading: Reading) -> tuple[list[int], list[int]]:
    """The lines that may be the table's, and the comments. `#N/A` and the label `#12` are cells."""
    every = range(1, len(reading.records) + 1)
    clutter = set(compress(every, map(CLUTTER.match, reading.records)))
    lines = list(filterfalse(clutter.__contains__, every))
    marked = [reading.row(n) for n in clutter if not BLANK_OR_RULE.match(reading.records[n - 1])]
    plain = [reading.row(line) for line in lines[-SAMPLE:]]
    labelled = not any(is_value(row.cells[0]) for row in plain)

    def is_cell(first: str, *rest: str) -> bool:
        label = labelled and re.match(r"#\w", first) and (any(rest) or " " not in first)
        fits = len(rest) + 1 == len(max(plain or marked).cells)
        valued = any(is_value(cell) or reading.is_gap(cell) for cell in rest)
        return reading.is_gap(first) or bool(label and fits and valued)

    kept = {row.line for row in marked if is_cell(*row.cells)}
    return sorted([*lines, *kept]), [row.line for row in marked if row.line not in kept]


def data_lines(lines: list[int], shape: Shape) -> list[int]:
    """The lines below the header, less the footer. Each has the table's width."""
    reading, end = shape.reading, len(lines)

    def is_footer(index: int) -> bool:
        row = reading.row(lines[index])
        label = next(cell for cell in row.cells if cell)
        earlier = (reading.row(n) for n in lines[:index] if label in reading.records[n - 1])
        if numbers.SUMMARY.fullmatch(label) and not any(label in other.cells for other in earlier):
            return True
        return shape.is_remark(row, row.line > lines[index - 1] + 1)

    while end > 1 and shape.numeric and is_footer(end - 1):
        end -= 1
    reading.left_out(lines[end:], "totals or footnotes")
    records, joints = reading.records, shape.width - 1
    odd = [reading.row(line) for line in lines[:end] if records[line - 1].count(JOINT) != joints]
    if ragged := [row for row in odd if not shape.fits(row)]:
        cause = f"{ragged[0]} has {len(ragged[0].cells)} cell(s) where the table has {shape.width}"
        cure = "Write NA in each gap, quote text that holds a separator, or pass"
        raise TableError(f"{cause}. {cure} {reading.skipping(row.line for row in ragged)}.")
    if 0 < 2 * len(odd) <= end:
        reading.notes.append(f"Check that no cell was split: a spare separator ends {some(odd)}.")
    for line, _ in odd:
        records[line - 1] = JOINT.join(records[line - 1].split(JOINT)[: shape.width])
    return lines[:end]
