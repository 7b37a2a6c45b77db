"""A file as rows of text. Libraries decide the encoding and the dialect, and open workbooks."""

import csv
import datetime
import io
import math
import re
import unicodedata
import warnings
import zipfile
from collections import Counter
from pathlib import Path

import charset_normalizer
import clevercsv
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from gpcore.workbook.tables import dates, numbers
from gpcore.workbook.tables.layout import COMMENT, is_value
from gpcore.workbook.tables.reading import Reading, Row, Stored, TableError, quoted

MAX_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_SHEET_CELLS = 30_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# A table has too few words to choose among all code pages: "°C" would turn into Chinese. Any other
# is read as one of the last two, which garbles letters but no digit, and is noted.
ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
TOP_LINES, SAMPLE_LINES, SAMPLE_WIDTH = 15, 60, 1000

# In space-aligned text: a quotation, a date with its time, or a word with its unit in brackets.
ALIGNED_CELL = re.compile(
    rf'"([^"]*)"(?!\S)|((?:{dates.WITH_SPACES})(?!\S)|\S+(?: [(\[][^\d\s]\S*[)\]])?)', re.IGNORECASE
)
NEEDS_CARE = re.compile(r'["(\[:]|\d \w{3,9} \d|, \d')


def check_size(size: int, limit: int = MAX_BYTES, what: str = "the file") -> None:
    if size > limit:
        raise TableError(
            f"{what} is {size / 1e6:,.0f} MB; the limit is {limit / 1e6:,.0f} MB. "
            "Save only the rows and columns that you need."
        )


def read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise FileNotFoundError(f"There is no file at {path.absolute()}.")
    check_size(path.stat().st_size)
    return path.read_bytes()


def decode(content: bytes, encoding: str | None, reading: Reading) -> str:
    choices = [encoding] if encoding else ENCODINGS
    matches = charset_normalizer.from_bytes(content, cp_isolation=choices, threshold=math.inf)
    # Its ranking judges prose, and can put cp1252 above valid UTF-8 in a file of numbers.
    match = min(
        matches, key=lambda m: (m.encoding != "utf_8", m.encoding == "latin_1"), default=None
    )
    if match is None or re.search("[\x01-\x08]", str(match)[:1000]):
        raise TableError(
            f"it is not text in {', '.join(choices)}. If it is a workbook, end its name in .xlsx; "
            'if it is text, pass its encoding, such as encoding="cp1250".'
        )
    if not encoding and not match.encoding.startswith(("utf", "ascii")):
        reading.notes.append(f"Read as {match.encoding}. If letters look wrong, pass encoding=.")
    return str(match)


def _tidy(text: str) -> str:
    """One spelling for each accent, space and line end."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").replace("\ufeff", "")
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ")


def text_rows(text: str, reading: Reading) -> list[Row]:
    lines = _tidy(text).split("\n")
    lines = ["" if n in reading.skip_lines else line for n, line in enumerate(lines, 1)]
    filled = [line for line in lines if line.strip()]
    filled = [line for line in filled if not COMMENT.match(line)] or filled
    spread = filled[:TOP_LINES] + filled[TOP_LINES :: len(filled) // SAMPLE_LINES + 1]
    sample = [line[:SAMPLE_WIDTH] for line in spread]
    if reading.delimiter is None:
        reading.delimiter = _delimiter(sample, lines, reading)
    if reading.delimiter == " ":
        return _aligned_rows(lines, sample)
    return _delimited_rows(lines, reading.delimiter, reading)


def _delimiter(sample: list[str], lines: list[str], reading: Reading) -> str:
    """CleverCSV's choice, among the marks that are neither rare nor part of a number."""
    marks = [mark for mark in ",;\t|" if 3 * sum(mark in line for line in sample) > len(sample)]
    if "," in marks and _commas_are_in_numbers(sample):
        marks.remove(",")
        lone = [line for line in sample if numbers.is_number(line.strip()) and "," in line]
        if 3 * len(lone) > len(sample) and not reading.decimal:
            raise TableError(
                f"{Row(lines.index(lone[0]) + 1, lone[:1])} could be one number or two. Pass "
                'delimiter="," for two columns, or decimal="," for one with decimal commas.'
            )
    if not marks:
        return " "
    dialect = clevercsv.Detector().detect("\n".join(sample), delimiters=marks)
    if dialect is None:
        options = " or ".join(f"delimiter={mark!r}" for mark in marks)
        raise TableError(f"it is not clear what separates the columns. Pass {options}.")
    return str(dialect.delimiter) or " "


def _commas_are_in_numbers(sample: list[str]) -> bool:
    """As in `1,5;2,25`. A comma that ends a word may belong to a title, and says nothing."""
    pieces = [piece for line in sample for piece in re.split(r"[;|\s]", line) if "," in piece]
    telling = [piece for piece in pieces if not (piece[-1] == "," and piece[:-1].isalpha())]
    inside = (re.search(r"\d,\d", piece) and numbers.is_number(piece) for piece in telling)
    return 2 * len(telling) > len(pieces) and all(inside)


def _delimited_rows(lines: list[str], delimiter: str, reading: Reading) -> list[Row]:
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, spanning, line = [], [], 1
    try:
        for cells in reader:
            rows.append(Row(line, list(map(str.strip, cells))))
            if reader.line_num > line:
                spanning.append(rows[-1])
            line = reader.line_num + 1
    except csv.Error as error:
        raise TableError(
            f"{Row(line, [lines[line - 1]])} has a misplaced quotation mark or an enormous cell "
            f"({error}). Mend it, or pass skip_lines=[{line}]."
        ) from None
    if spanning:
        reading.notes.append(f"Quoted text runs over several lines, first at {spanning[0]}.")
    return rows


def _aligned_rows(lines: list[str], sample: list[str]) -> list[Row]:
    """Any space separates cells, unless the table only lines up when single spaces do not."""

    def narrowly(line: str) -> list[str]:
        if not NEEDS_CARE.search(line):
            return line.split()
        return [quotation or word for quotation, word in ALIGNED_CELL.findall(line)]

    def widely(line: str) -> list[str]:
        return [cell.strip('"') for cell in re.split(r"\s{2,}|\t", line.strip())]

    def split(line: str) -> list[str]:
        cells = narrowly(line)
        return cells if len(cells) == width or len(widely(line)) != width else widely(line)

    # A wide cell that holds several values is not a cell: single spaces separate those.
    by_width = [widely(line) for line in sample if any(map(is_value, narrowly(line)))]
    cells = {cell for row in by_width for cell in row if " " in cell and not is_value(cell)}
    merged = any(all(map(is_value, narrowly(cell))) for cell in cells)
    lengths = [len(row) for row in by_width if len(row) > 1]
    if merged or len(set(lengths)) != 1 or 2 * len(lengths) <= len(by_width):
        lengths = [len(narrowly(line)) for line in sample]
    width = Counter(lengths).most_common(1)[0][0] if lengths else 0
    return [Row(number, split(line)) for number, line in enumerate(lines, 1)]


def workbook_rows(content: bytes, sheet: str | None, reading: Reading) -> list[Row]:
    reading.delimiter = None
    try:
        _check_unpacked_size(content)
        with warnings.catch_warnings():  # of a change to merged cells, which are not used here
            warnings.filterwarnings("ignore", ".*load_merged_cells")
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            name = _only_sheet_with_data(book, reading) if sheet is None else sheet
            if name not in book.sheet_names:
                raise TableError(f"it has no sheet {name!r}. Its sheets are {book.sheet_names}.")
            grid = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise TableError(
            f"it cannot be opened as a workbook ({error}). If it has a password, remove that; "
            "if it is really text, end its name in .csv."
        ) from None
    return [
        Row(number, [_as_text(cell, reading.decimal or ".") for cell in cells])
        for number, cells in enumerate(grid, 1)
        if number not in reading.skip_lines and cells.count("") < len(cells)
    ]


def _check_unpacked_size(content: bytes) -> None:
    """A small workbook can unpack to a vast one, or have one stray cell in a far corner."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
        check_size(sum(part.file_size for part in parts), MAX_UNPACKED_BYTES, "unpacked, it")
        for part in parts:
            with archive.open(part) as file:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', file.read(2000))
            if corner:
                columns = sum((c - 64) * 26**i for i, c in enumerate(reversed(corner[1])))
                if columns * int(corner[2]) > MAX_SHEET_CELLS:
                    raise TableError(
                        f"a sheet reaches cell {(corner[1] + corner[2]).decode()}; the limit is "
                        f"{MAX_SHEET_CELLS:,} cells. Copy the table alone into a new workbook."
                    )


def _only_sheet_with_data(book: CalamineWorkbook, reading: Reading) -> str:
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ] or book.sheet_names
    if len(names) == 1:
        return names[0]
    tops = {name: book.get_sheet_by_name(name).to_python(nrows=SAMPLE_LINES) for name in names}
    with_data = [
        name
        for name, rows in tops.items()
        if sum(any(is_value(_as_text(cell, ".")) for cell in row) for row in rows) > 1
    ] or [name for name, rows in tops.items() if rows]
    if len(with_data) > 1:
        options = " or ".join(f"sheet={name!r}" for name in with_data)
        raise TableError(f"{len(with_data)} sheets hold data. Pass {options}.")
    chosen = (with_data or names)[0]
    reading.notes.append(f"Read the sheet {quoted(chosen)}; the others hold no table of numbers.")
    return chosen


def _as_text(cell: object, decimal: str) -> str:
    """Cells become text, so that one set of rules reads every format. repr loses no digit."""
    if isinstance(cell, float):
        return Stored(repr(cell).removesuffix(".0").replace(".", decimal))
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    return _tidy(str(cell)).strip()
