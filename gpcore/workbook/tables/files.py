"""A file as lines of text. Libraries decode it, or open it as a workbook."""

import datetime
import io
import re
import unicodedata
import warnings
import zipfile
from pathlib import Path

from bs4 import UnicodeDammit
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from gpcore.workbook.tables.layout import is_value
from gpcore.workbook.tables.reading import JOINT, SAMPLE, STORED, Reading, TableError, quoted

MAX_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_SHEET_CELLS = 30_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# A table has too few words to choose among all code pages: "°C" would turn into Chinese. Any other
# is read as one of the last two, which garbles letters but no digit, and is noted.
ENCODINGS = ["utf-8", "cp1252", "latin-1"]
TIDY = {JOINT: "", STORED: "", "\ufeff": "", "\r\n": "\n", "\r": "\n", "\xa0": " ", "\u202f": " "}


def check_size(size: int, limit: int = MAX_BYTES, what: str = "the file") -> None:
    if size > limit:
        excess = f"{what} is {size / 1e6:,.0f} MB; the limit is {limit / 1e6:,.0f} MB"
        raise TableError(f"{excess}. Save only the rows and columns that you need.")


def read_bytes(path: Path) -> bytes:
    if not (path := path.expanduser()).is_file():
        raise FileNotFoundError(f"There is no file at {path.absolute()}.")
    check_size(path.stat().st_size)
    return path.read_bytes()


def text_lines(content: bytes, encoding: str | None, reading: Reading) -> list[str]:
    if encoding:
        text = content.decode(encoding, errors="replace")
    else:
        decoded = UnicodeDammit(content or b"\n", user_encodings=ENCODINGS)
        text, used = decoded.unicode_markup or "", str(decoded.original_encoding)
        if not used.startswith("utf"):
            reading.notes.append(f"Read as {used}. If letters look wrong, pass encoding=.")
    if re.search("[\x01-\x08]", text[:1000]) or (encoding and "\ufffd" in text):
        cure = 'End a workbook\'s name in .xlsx, or name the encoding, such as encoding="cp1250".'
        raise TableError(f"it is not text in {encoding or 'a usual encoding'}. {cure}")
    return _tidy(text).split("\n")


def _tidy(text: str) -> str:
    """One spelling for each accent, space and line end."""
    for odd, usual in TIDY.items():
        text = text.replace(odd, usual)
    return unicodedata.normalize("NFC", text)


def workbook_lines(content: bytes, sheet: str | None, reading: Reading) -> list[str]:
    reading.delimiter = None
    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            _check_unpacked_size(zipfile.ZipFile(io.BytesIO(content)))
        with warnings.catch_warnings():  # of a change to merged cells, which are not used here
            warnings.filterwarnings("ignore", ".*load_merged_cells")
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            name = _only_sheet_with_data(book, reading) if sheet is None else sheet
            if name not in book.sheet_names:
                raise TableError(f"it has no sheet {name!r}. Its sheets are {book.sheet_names}.")
            grid = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        cure = "If it has a password, remove that; if it is really text, end its name in .csv."
        raise TableError(f"it cannot be opened as a workbook ({error}). {cure}") from None
    return [JOINT.join([_as_text(cell, reading.decimal or ".") for cell in row]) for row in grid]


def _check_unpacked_size(archive: zipfile.ZipFile) -> None:
    """A small workbook can unpack to a vast one, or have one stray cell in a far corner."""
    check_size(sum(part.file_size for part in archive.filelist), MAX_UNPACKED_BYTES, "unpacked, it")
    for part in archive.filelist:
        corner = re.search(rb'dimension ref="\w+:(([A-Z]+)(\d+))"', archive.open(part).read(2000))
        cell, letters, rows = corner.groups() if corner else (b"", b"", b"0")
        if int(rows) * sum((c - 64) * 26**i for i, c in enumerate(letters[::-1])) > MAX_SHEET_CELLS:
            excess = f"a sheet reaches {cell.decode()}; the limit is {MAX_SHEET_CELLS:,} cells"
            raise TableError(f"{excess}. Copy the table alone into a new workbook.")


def _only_sheet_with_data(book: CalamineWorkbook, reading: Reading) -> str:
    shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    names = [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == shown]
    if len(names := names or book.sheet_names) == 1:
        return names[0]
    tops = {name: book.get_sheet_by_name(name).to_python(nrows=SAMPLE) for name in names}
    valued = {n: sum(any(is_value(str(cell)) for cell in row) for row in tops[n]) for n in names}
    with_data = [name for name in names if valued[name] > 1] or [n for n in names if tops[n]]
    if len(with_data) > 1:
        options = " or ".join(f"sheet={name!r}" for name in with_data)
        raise TableError(f"{len(with_data)} sheets hold data. Pass {options}.")
    chosen = (with_data or names)[0]
    reading.notes.append(f"Read the sheet {quoted(chosen)}; the others hold no table of numbers.")
    return chosen


def _as_text(cell: object, decimal: str) -> str:
    """Cells become text, so that one set of rules reads every format. repr loses no digit."""
    if isinstance(cell, float):
        return STORED + repr(cell).removesuffix(".0").replace(".", decimal)
    return cell.isoformat() if isinstance(cell, datetime.date) else _tidy(str(cell)).strip()
