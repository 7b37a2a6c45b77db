"""Find the table among a file's rows: its header, its data, and the words around them.

Everything rests on one observation: in a column of numbers or dates, a word is not data.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from gpcore.workbook.tables import dates, numbers
from gpcore.workbook.tables.reading import Reading, Row, TableError, some

SAMPLE_ROWS = 200
COMMENT = re.compile(r"\s*(#|//|%(?:\s|%|$))")
RULE = re.compile(r"[-=_:+ ]*")
UNIT = re.compile(
    r"[(\[].*[)\]]|.*[°µ].*|[%$€£-]?|(?:[kcmMG]?(?:m|g|s|l|L|N|J|W|Wh|V|A|Pa|Hz|mol)|h|min|K|bar"
    r"|ppm|deg ?[CF]?|units?|pcs|USD|EUR|GBP)(?:[/^].*|[23²³])?"
)
SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|mean|average|summe|gesamt|mittelwert|totaal|totale|moyenne):?",
    re.IGNORECASE,
)


def is_value(cell: str) -> bool:
    return numbers.is_number(cell) or dates.parse(cell) is not None


@dataclass(frozen=True)
class Shape:
    """What a typical row of data looks like."""

    width: int
    used: list[int]  # the columns that hold anything
    numeric: list[int]  # those that hold mostly numbers or dates
    reading: Reading

    @classmethod
    def of(cls, rows: list[Row], reading: Reading) -> "Shape":
        sample = [row.cells for row in rows[:: len(rows) // SAMPLE_ROWS + 1]]
        data = [cells for cells in sample if any(map(is_value, cells))] or sample
        lengths = Counter(map(len, data))
        votes = Counter(map(len, sample))  # a header breaks a tie
        width = max(lengths, key=lambda length: (lengths[length], votes[length], length))
        full = [cells for cells in data if len(cells) == width]
        used, numeric = [], []
        for index, column in enumerate(zip(*full, strict=True)):
            if filled := [cell for cell in column if not reading.is_gap(cell)]:
                used.append(index)
                if 2 * sum(map(is_value, filled)) >= len(filled):
                    numeric.append(index)
        while width > 1 and not any(any(row.cells[width - 1 : width]) for row in rows):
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
            return set_apart or _is_caption(row) or self.used[0] in self.numeric
        return words > 0 and (_is_caption(row) or (set_apart and words > values))


def find_table(rows: list[Row], reading: Reading) -> tuple[list[str], list[Row]]:
    """The names ("" where there is none) and the rows of data, all of the same width."""
    rows = [row for row in rows if any(row.cells) and not _is_rule(row)]
    rows, comments = _split_comments(rows, reading)
    if not rows:
        raise TableError("there is no table in it.")
    shape = Shape.of(rows, reading)
    header, start = _find_header(rows, shape)
    if header is None and reading.header is not False:
        header = _commented_header(comments, rows[start], shape)
    if header is None:
        reading.notes.append("There is no header, so the columns are numbered.")
    above = [row for row in [*comments, *rows[:start]] if not header or row.line != header.line]
    reading.left_out(sorted(above), "titles, units or comments")
    data = _without_footer(rows[start:], shape)
    if not data:
        raise TableError(f"there are no rows of data below {header}.")
    if ragged := [row for row in data if not shape.fits(row)]:
        cure = "Write NA in each gap, quote text that holds a separator"
        raise TableError(
            f"{ragged[0]} has {len(ragged[0].cells)} cell(s) where the table has {shape.width}. "
            f"{cure}, or pass skip_lines=[{some([row.line for row in ragged], 20)}]."
        )
    usual = max(shape.width, len(data[len(data) // 2].cells))
    if longer := [row for row in data if len(row.cells) > usual]:
        reading.notes.append(
            f"Check that no cell was split: a spare separator ends {some(longer)}."
        )
    return header.cells[: shape.width] if header else [""] * shape.width, data


def _is_caption(row: Row) -> bool:
    """Such as `Source: our own logs`."""
    return ": " in f"{row.cells[0]} "


def _is_rule(row: Row) -> bool:
    first = row.cells[0] or row.cells[min(1, len(row.cells) - 1)]
    return first.startswith(("---", "===", "___", ":-")) and all(map(RULE.fullmatch, row.cells))


def _split_comments(rows: list[Row], reading: Reading) -> tuple[list[Row], list[Row]]:
    """`#N/A` is a gap, and `#12` in a column of labels is a label. Other such rows are comments."""
    marked = [row for row in rows if COMMENT.match(row.cells[0])]
    marked = [row for row in marked if not reading.is_gap(row.cells[0])]
    if not marked:
        return rows, []
    lines = {row.line for row in marked}
    plain = [row for row in rows if row.line not in lines][-SAMPLE_ROWS:]
    if not any(is_value(row.cells[0]) for row in plain):
        width = len((plain or marked)[-1].cells)
        lines -= {
            row.line
            for row in marked
            if re.match(r"#\w", row.cells[0])
            and len(row.cells) == width
            and any(is_value(cell) or reading.is_gap(cell) for cell in row.cells[1:])
            and (any(row.cells[1:]) or " " not in row.cells[0])
        }
    return [r for r in rows if r.line not in lines], [r for r in marked if r.line in lines]


def _commented_header(comments: list[Row], first: Row, shape: Shape) -> Row | None:
    """`# x y` just above the data, as NumPy writes it; or a first column that is called `#`."""
    for line, (mark, *rest) in comments:
        if line == first.line - 1:
            bare = mark.lstrip("#/% ")
            for row in (Row(line, [bare, *rest] if bare else rest), Row(line, [mark, *rest])):
                spaced = shape.reading.delimiter == " " and row.cells[:1] == [mark]
                if shape.could_name(row) and not spaced:
                    return row
    return None


def _find_header(rows: list[Row], shape: Shape) -> tuple[Row | None, int]:
    """The header, and the index of the first row of data."""
    reading, top = shape.reading, rows[:SAMPLE_ROWS]
    if not shape.numeric:
        first = next((i for i, row in enumerate(top) if shape.could_name(row)), 0)
        return (None, first) if reading.header is False else (rows[first], first + 1)

    # The first of the fullest rows is surely data; the header is the last row of words above it.
    surest = max(range(len(top)), key=lambda i: shape.fits(top[i]) * shape.count(top[i])[0])
    named = [index for index in range(surest) if shape.could_name(rows[index])]
    if named and reading.header is not False:
        start = named[-1] + 1
        start += set(rows[start].cells) <= {"", "-"}  # units, for columns that have none
        return _choose_header([rows[index] for index in named[-2:]], rows, shape), start

    def is_title(index: int) -> bool:
        return shape.is_remark(rows[index], rows[index + 1].line > rows[index].line + 1)

    start = next((index for index in range(surest) if not is_title(index)), surest)
    if reading.header is None:
        _check_headerless(rows, start, shape)
    if reading.header:
        return rows[start]._replace(cells=rows[start].cells + [""] * shape.width), start + 1
    return None, start


def _choose_header(candidates: list[Row], rows: list[Row], shape: Shape) -> Row:
    """Of two rows of words, the upper may be a title, or the lower may be units or a typo."""
    upper, lower = candidates[0], candidates[-1]
    between = [row for row in rows[:SAMPLE_ROWS] if upper.line < row.line <= lower.line]
    if upper is lower or len(between) < lower.line - upper.line or _is_caption(upper):
        return lower
    units = sum(bool(UNIT.fullmatch(lower.cells[index])) for index in shape.numeric)
    if len(between) == 1 and 2 * units > len(shape.numeric):
        return upper
    if shape.count(lower)[1] > 1:
        return lower
    raise TableError(
        f"either {upper} or {lower} could name the columns. If the second is data, mend it; "
        f"otherwise pass skip_lines=[{upper.line}] or skip_lines=[{lower.line}]."
    )


def _check_headerless(rows: list[Row], start: int, shape: Shape) -> None:
    first = rows[start]
    if shape.fits(first) and (shape.count(first)[1] or _counts_up(rows[start:], shape)):
        raise TableError(
            f"{first} could be the names of the columns, or data. Pass header=True or "
            f"header=False, or skip_lines=[{first.line}] if it is neither."
        )
    if start and shape.reading.delimiter != " ":
        above = rows[start - 1]
        if above.line == first.line - 1 and len(above.cells) > 1 and all(above.cells):
            raise TableError(
                f"{above} has {len(above.cells)} names, but {first} has {len(first.cells)} cells. "
                f"Mend the file, or pass skip_lines=[{above.line}] if the first is a title."
            )


def _counts_up(rows: list[Row], shape: Shape) -> bool:
    """Whether the first row is 2021, 2022, … or 0, 1, 2, … and the second is not of its kind."""
    first, *below = ([row.cells[i] for i in shape.numeric] for row in rows[:2] if shape.fits(row))
    labels = [int(cell) for cell in first if re.fullmatch(r"[0-9]{1,4}", cell)]
    if len(labels) < max(2, len(first) - (first[0] == "")) or not below:
        return False
    if not all(b == a + 1 for a, b in pairwise(labels)):
        return False
    if 1900 <= labels[0] <= 2100:
        return not all(re.fullmatch(r"(19|20)\d\d", cell) for cell in below[0])
    return labels[0] == 0 and len(first) > 2 and not any(map(str.isdigit, below[0][1:]))


def _without_footer(rows: list[Row], shape: Shape) -> list[Row]:
    def is_footer(index: int) -> bool:
        row = rows[index]
        label = next(cell for cell in row.cells if cell)
        if SUMMARY.fullmatch(label) and not any(label in other.cells for other in rows[:index]):
            return True
        return shape.is_remark(row, row.line > rows[index - 1].line + 1)

    end = len(rows)
    while end > 1 and shape.numeric and is_footer(end - 1):
        end -= 1
    shape.reading.left_out(rows[end:], "totals or footnotes")
    return rows[:end]
