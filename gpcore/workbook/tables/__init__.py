"""`read_table`: an untidy file in, a tidy DataFrame out, or a message that says what to settle.

`files` turns a file into rows of text, `layout` finds the table among them, and `columns` gives
each column its type, from the spellings in `numbers` and `dates`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gpcore.workbook.tables import files
from gpcore.workbook.tables.columns import build_table
from gpcore.workbook.tables.layout import find_table
from gpcore.workbook.tables.reading import MISSING, Reading, TableError

__all__ = ["TableError", "Upload", "read_table"]


@dataclass(frozen=True)
class Upload:
    """A file that is in memory rather than on disk."""

    name: str
    content: bytes


def read_table(
    path: str | Path | Upload,
    *,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    skip_lines: int | Iterable[int] = (),
    missing: str | Iterable[str] = (),
    text: str | Iterable[str] = (),
) -> pd.DataFrame:
    """The table in a CSV, TSV, space-aligned or Excel file: numbers, dates and text.

    Leave the arguments out until a message asks for one. `table.attrs["notes"]` lists, in
    sentences, every line that was left out and every reading that was not obvious.

    header: whether the first row of the table names the columns.
    delimiter: one character; " " stands for any run of spaces and tabs.
    decimal: "." or ",".
    dayfirst: True if 01/02/2024 is in February, False if it is in January.
    sheet: the name of a workbook's sheet.
    encoding: such as "cp1250".
    skip_lines: the numbers of lines to ignore, counting from 1.
    missing: further spellings of a gap, such as "-999".
    text: the names of columns to keep as text.
    """
    _check_arguments(header, delimiter, decimal, dayfirst)
    skipped = {skip_lines} if isinstance(skip_lines, int) else set(skip_lines)
    gaps = MISSING | {spelling.strip().lower() for spelling in _strings(missing)}
    reading = Reading(header, delimiter, decimal, dayfirst, skipped, gaps, _strings(text))
    name = path.name if isinstance(path, Upload) else Path(path).name
    try:
        if isinstance(path, Upload):
            files.check_size(len(path.content))
            content = path.content
        else:
            content = files.read_bytes(Path(path).expanduser())
        if Path(name).suffix.lower() in files.WORKBOOKS:
            rows = files.workbook_rows(content, sheet, reading)
        else:
            rows = files.text_rows(files.decode(content, encoding, reading), reading)
        table = build_table(*find_table(rows, reading), reading)
    except TableError as error:
        raise TableError(f"{name}: {error}") from None
    table.attrs["notes"] = list(dict.fromkeys(reading.notes))
    return table


def _strings(values: str | Iterable[str]) -> list[str]:
    return [str(value) for value in ([values] if isinstance(values, str | int | float) else values)]


def _check_arguments(header: object, delimiter: object, decimal: object, dayfirst: object) -> None:
    for name, flag in [("header", header), ("dayfirst", dayfirst)]:
        if flag is not None and not isinstance(flag, bool):  # pandas's header=0 means the opposite
            raise ValueError(f"{name} must be True or False, not {flag!r}.")
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    if delimiter is not None and not (isinstance(delimiter, str) and len(delimiter) == 1):
        raise ValueError(f"delimiter must be one character, not {delimiter!r}.")
