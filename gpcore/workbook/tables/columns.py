"""Give each column one type: numbers, dates or text. A cell that spoils its column is named."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import pandas as pd

from gpcore.arrays import LARGEST, Array
from gpcore.workbook.tables import dates, numbers
from gpcore.workbook.tables.layout import SUMMARY
from gpcore.workbook.tables.reading import Reading, Row, Stored, TableError, quoted, some

CODE = re.compile(r"^(0\d{4,}|\d{16,})$", re.MULTILINE)  # as a number it would lose digits
NOT_PLAIN = re.compile(r"[^-+\deE.,\n]", re.ASCII)


@dataclass(frozen=True)
class Column:
    name: str
    cells: tuple[str, ...]
    rows: list[Row]

    def at(self, cell: str) -> str:
        line = self.rows[self.cells.index(cell)].line
        return f"{quoted(cell)} (line {line}, column {quoted(self.name)})"

    def refuse(self, cells: list[str], problem: str) -> NoReturn:
        bad = set(cells)
        lines = [row.line for row, cell in zip(self.rows, self.cells, strict=True) if cell in bad]
        raise TableError(
            f"{self.at(cells[0])} {problem}. Mend the file; or pass "
            f"missing=[{some([quoted(cell) for cell in cells])}] to read a gap there, "
            f"skip_lines=[{some(lines)}] to leave the row out, "
            f"or text=[{self.name!r}] to keep the column as text."
        )


def build_table(header: list[str], rows: list[Row], reading: Reading) -> pd.DataFrame:
    grid = zip(header, zip(*(row.cells for row in rows), strict=False), strict=False)
    kept = [(name, cells) for name, cells in grid if name or any(cells)]
    names = _distinct([name for name, _ in kept], reading)
    if unknown := [name for name in reading.text if name not in names]:
        raise TableError(f"text= names {unknown}, but the columns are {names}.")
    columns = [Column(name, cells, rows) for name, (_, cells) in zip(names, kept, strict=True)]

    # A column such as 1,234 has a value for each decimal mark; its neighbours may say which holds.
    readings = {c.name: _as_numbers(c, reading) for c in columns if c.name not in reading.text}
    decided = [column for column in columns if len(readings.get(column.name, ())) == 1]
    marks = {mark for c in decided if Stored not in map(type, c.cells) for mark in readings[c.name]}
    spelt = filter(None, map(numbers.parse, reading.missing))
    codes = [next(iter(number.values.values())) for number in spelt]  # -999 stands for -999.0 too
    table = {}
    for column in columns:
        if options := readings.get(column.name):
            values = _settle_decimal(column, options, marks, reading)
            table[column.name] = np.where(np.isin(values, codes), np.nan, values)
        elif column.name in readings and (moments := _as_dates(column, reading)) is not None:
            table[column.name] = moments
        else:
            table[column.name] = _as_text(column, reading)
    frame = pd.DataFrame(table)
    if _ends_in_sums(frame):
        reading.left_out(rows[-1:], "the sums of the rows above")
        return build_table(header, rows[:-1], reading)
    return _with_integers(frame, reading)


def _distinct(header: list[str], reading: Reading) -> list[str]:
    names: dict[str, None] = {}
    for number, given in enumerate(header, 1):
        name = " ".join(given.split()) or f"column {number}"
        while name in names:
            name += f" ({number})"
            reading.notes.append(f"Two columns share a name; the later is now {quoted(name)}.")
        names[name] = None
    return list(names)


def _is_mostly(column: Column, parsed: Mapping[str, object]) -> bool:
    """Whether at least half of the filled cells could be parsed."""
    good = [parsed[cell] is not None for cell in column.cells if cell in parsed]
    return 2 * sum(good) >= len(good)


def _as_numbers(column: Column, reading: Reading) -> dict[str, Array]:
    """The values under each decimal mark that suits every cell; empty if these are not numbers."""
    filled = [cell for cell in dict.fromkeys(column.cells) if not reading.is_gap(cell)]
    joined = "\n".join(filled)
    if (code := CODE.search(joined)) and code[0] in filled:
        reading.notes.append(f"{column.at(code[0])} looks like a code, so the column stays text.")
        return {}
    if options := _plain_numbers(column, filled, joined, reading):
        return options
    parsed = {cell: numbers.parse(cell) for cell in filled}
    if not _is_mostly(column, parsed):
        return {}
    found = {cell: number for cell, number in parsed.items() if number}
    if len(found) < len(filled):
        column.refuse([cell for cell in filled if cell not in found], "is not a number")

    finite = {cell: n for cell, n in found.items() if not numbers.INFINITY.fullmatch(cell)}
    units = Counter(finite[cell].unit for cell in column.cells if cell in finite)
    unit = max(units, key=units.__getitem__, default="")
    if odd := [cell for cell, number in finite.items() if number.unit != unit]:
        column.refuse(odd, "is not in the same unit as the rest of its column")
    if unit:
        how = "as fractions: 5% is 0.05" if unit == "%" else f"without their unit, {quoted(unit)}"
        reading.notes.append(f"The values of {quoted(column.name)} are read {how}.")

    marks = reading.decimal or ".,"
    misfits = {mark: [cell for cell in filled if mark not in found[cell].values] for mark in marks}
    if all(misfits.values()):
        mark = min(misfits, key=lambda mark: len(misfits[mark]))
        column.refuse(misfits[mark], f"is not a number if the decimal mark is {mark!r}")
    return {
        mark: np.array([found[c].values[mark] if c in found else np.nan for c in column.cells])
        for mark in marks
        if not misfits[mark]
    }


def _plain_numbers(
    column: Column, filled: list[str], joined: str, reading: Reading
) -> dict[str, Array]:
    """The common case, at NumPy's speed: bare digits, and a mark that can only be a decimal one."""
    marks = [mark for mark in ".," if mark in joined]
    if NOT_PLAIN.search(joined) or len(marks) > 1:
        return {}
    if marks and reading.decimal not in (None, marks[0]):
        return {}
    if marks and not reading.decimal:
        parsed = (numbers.parse(cell) for cell in filled)
        if not any(number and len(number.values) == 1 for number in parsed):
            return {}
    try:
        floats = map(float, joined.replace(",", ".").split("\n")) if filled else []
        lookup = dict(zip(filled, floats, strict=True))
    except ValueError:
        return {}
    values = np.array([lookup.get(cell, np.nan) for cell in column.cells])
    return dict.fromkeys(marks or ".,", values)


def _settle_decimal(
    column: Column, options: dict[str, Array], marks: set[str], reading: Reading
) -> Array:
    if len(options) == 1:
        return next(iter(options.values()))
    differ = (options["."] != options[","]) & ~np.isnan(options["."])
    if not differ.any():
        return options["."]
    index = int(differ.argmax())
    cell = column.cells[index]
    # 1.234 is just a decimal, unless semicolons or a number typed as text hint at another locale.
    usual = "," not in marks and (marks or reading.delimiter not in (";", None))
    if isinstance(cell, Stored) or ("." in cell and usual):
        return options["."]
    if len(marks) == 1:
        (mark,) = marks
        value = f"{options[mark][index]:.15g}"
        reading.notes.append(f"{column.at(cell)} is read as {value}, to match the other columns.")
        return options[mark]
    raise TableError(
        f"{column.at(cell)} could be {options['.'][index]:.15g} or {options[','][index]:.15g}. "
        'Pass decimal="." for the first, or decimal="," for the second.'
    )


def _as_dates(column: Column, reading: Reading) -> pd.Series | None:
    filled = [cell for cell in dict.fromkeys(column.cells) if not reading.is_gap(cell)]
    parsed = {cell: dates.parse(cell) for cell in filled}
    if not _is_mostly(column, parsed):
        return None
    found = {cell: date for cell, date in parsed.items() if date}
    if len(found) < len(filled):
        column.refuse([cell for cell in filled if cell not in found], "is not a date")
    if zoned := [cell for cell in filled if found[cell].zoned]:
        if len(zoned) < len(filled):
            local = [cell for cell in filled if not found[cell].zoned]
            column.refuse(local, "has no time zone, though others in its column do")
        reading.notes.append(f"The times in {quoted(column.name)} are converted to UTC.")
    if short := [cell for cell in filled if found[cell].short_year]:
        reading.notes.append(f"{column.at(short[0])} is taken to end in a year from 1969 to 2068.")
    moments = pd.Series(_settle_order(column, found, reading), index=filled)
    return moments.reindex(column.cells).reset_index(drop=True)


def _settle_order(
    column: Column, found: dict[str, dates.Date], reading: Reading
) -> pd.DatetimeIndex:
    """Day first or month first: whichever makes every date a real one."""
    open_cells = [cell for cell, date in found.items() if date.day_first != date.month_first]
    orders = [True, False] if reading.dayfirst is None and open_cells else [bool(reading.dayfirst)]
    options = []
    for dayfirst in orders:
        texts = [date.day_first if dayfirst else date.month_first for date in found.values()]
        moments = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)
        options.append(moments.tz_localize(None).as_unit("us"))
    best = min(options, key=lambda moments: moments.isna().sum())
    if best.hasnans:
        impossible = [cell for cell, bad in zip(found, best.isna(), strict=True) if bad]
        column.refuse(impossible, "is not a real date, read in the same order as the others")
    both_possible = len(options) == 2 and not any(moments.hasnans for moments in options)
    if both_possible and not all(found[cell].dotted for cell in open_cells):
        raise TableError(
            f"{column.at(open_cells[0])} could have the day or the month first, and no date in the "
            "column says which. Pass dayfirst=True or dayfirst=False."
        )
    return best


def _as_text(column: Column, reading: Reading) -> pd.Series:
    """Only an empty cell is a gap here: NA may be Namibia."""
    if label := next(filter(SUMMARY.fullmatch, dict.fromkeys(column.cells)), None):
        reading.notes.append(f"{column.at(label)} may mark a subtotal, but its row is kept.")
    return pd.Series([str(cell) or None for cell in column.cells])


def _ends_in_sums(frame: pd.DataFrame) -> bool:
    """Whether the last row is a total, whatever it is called. A short series could be by chance."""
    values = frame.select_dtypes("number").to_numpy(float)
    if len(values) < 7 or (np.abs(values) > LARGEST).any():
        return False
    filled = ~np.isnan(values[-1])
    last, above = values[-1, filled], np.nan_to_num(values[:-1, filled])
    # Zeros, a few counts, and a series that doubles, all end in their own sum by accident.
    telling = (last != 0) & ((above != 0).sum(axis=0) > 4) & ~np.isclose(last, 2 * above[-1])
    return bool(telling.any() and np.allclose(last, above.sum(axis=0), rtol=1e-9, atol=0))


def _with_integers(frame: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """Whole numbers become integers however they were spelt, since a workbook does not say."""
    for name, values in frame.select_dtypes("number").items():
        if ((values.abs() < 2**53) & (values == values.round())).all():
            frame[name] = values.astype("int64")
        if re.search(r"\b(date|datum|fecha)\b", name, re.IGNORECASE) and values.notna().any():
            reading.notes.append(
                f"{quoted(name)} is read as plain numbers, not dates. If they are a spreadsheet's "
                "serial numbers, format the column as dates and save it again."
            )
    return frame
