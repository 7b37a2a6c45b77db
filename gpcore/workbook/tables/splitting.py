"""Split lines of text into cells."""

import csv
import re
from statistics import mode

from gpcore.workbook.tables import dates, numbers
from gpcore.workbook.tables.layout import COMMENT, is_value
from gpcore.workbook.tables.reading import JOINT, TOP_ROWS, Reading, Row, TableError

# In space-aligned text: a quotation, a date with its time, or a word with its unit in brackets.
ALIGNED_CELL = re.compile(
    rf'"((?:\\"|[^"])*)"(?!\S)|((?:{dates.WITH_SPACES})(?!\S)|\S+(?: [(\[][^\d\s]\S*[)\]])?)', re.I
)
# Opening lines that all start with one word, such as HDR, above names or numbers, are comments.
PREAMBLE = re.compile(r'\s*(?=([A-Z]{2,})\s)(?:\1(?:[: \t].*)?\n+){2,}+(?![\s"]*([^\W\d].*\b\d|$))')
NEEDS_CARE = re.compile(r'["(\[:]|\d \w{3,9} \d|, \d')


def split_lines(lines: list[str], reading: Reading) -> list[str]:
    tagged = PREAMBLE.match("\n".join(lines[:TOP_ROWS]))
    if tagged and re.search(r"[a-z]{2} .*[a-z]{2}", tagged[0]):  # prose, not rows with one label
        end = tagged[0].count("\n")
        lines[:end] = [line.replace(tagged[1], "#", 1) for line in lines[:end]]
    filled = list(filter(str.strip, lines))
    sample = [line[:1000] for line in filled[:5] + filled[: 4 : -1 - len(filled) // 60]]
    sample = [line for line in sample if not COMMENT.match(line)] or sample or [""]
    reading.quoted_lines = {n for n, line in enumerate(lines[:TOP_ROWS], 1) if line[:1] == '"'}
    mark = reading.delimiter or _delimiter(sample, _marks(sample, lines, reading))
    reading.delimiter = mark
    return _aligned(lines, sample) if mark == " " else _delimited(lines, mark, reading)


def _delimiter(sample: list[str], candidates: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(candidates)
    content = re.compile(rf'"[^"]*("|$)|(?i:{dates.MONTH}) \d\d?, (?=\d{{4}} )|[^{candidates}]| ')
    marks = {line: content.sub("", line.strip(" ")) or " " for line in sample}
    # It needs 95% of the lines to agree, so a typical row is repeated until titles are that rare.
    typical = mode(marks[line] for line in sample for _ in re.split(r"\d[\d.:/-]*", line))
    return sniffer.sniff("\n".join([*marks.values(), *[typical] * 30 * len(marks)])).delimiter


def _marks(sample: list[str], lines: list[str], reading: Reading) -> str:
    """What may separate cells: not a decimal comma. One that ends a word may be a title's."""
    gap = re.compile(rf"[;|\s]|(?i:{dates.MONTH}) \d{{4}}(?=,)")  # Jan 2024,5 is a month, and 5
    pieces = [piece for line in sample for piece in gap.split(line) if piece and "," in piece]
    telling = [piece for piece in pieces if not (piece[-1] == "," and piece[:-1].isalpha())]
    inside = (re.search(r"\d,\d", piece) and numbers.parse(piece) for piece in telling)
    if 2 * len(telling) <= len(pieces) or not all(inside):
        return "\t;|, "
    lone = [line for line in sample if "," in line and numbers.parse(line.strip())]
    if 3 * len(lone) > len(sample) and not reading.decimal:
        doubt = f"{Row(lines.index(lone[0]) + 1, lone[:1])} could be one number or two"
        raise TableError(f'{doubt}. Pass decimal="," for one column, or delimiter="," for two.')
    return "\t;| "


def _delimited(lines: list[str], delimiter: str, reading: Reading) -> list[str]:
    if '"' not in "".join(lines):
        return [line.replace(delimiter, JOINT) for line in lines]
    records: list[str] = []
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            records += [JOINT.join(cells)] + [""] * (reader.line_num - len(records) - 1)
    except csv.Error as error:
        row = Row(len(records) + 1, [lines[len(records)]])
        cause = f"{row} has a misplaced quotation mark or an enormous cell ({error})"
        raise TableError(f"{cause}. Mend it, or pass {reading.skipping([row.line])}.") from None
    if first := next((n for n, record in enumerate(records, 1) if "\n" in record), None):
        reading.notes.append(f"Quoted text runs over several lines, first at line {first}.")
    return records


def _aligned(lines: list[str], sample: list[str]) -> list[str]:
    """Any space separates cells, unless the table only lines up when single spaces do not."""

    def narrowly(line: str) -> list[str]:
        if not NEEDS_CARE.search(line):
            return line.split()
        return [text.replace('\\"', '"') or word for text, word in ALIGNED_CELL.findall(line)]

    def widely(line: str) -> list[str]:
        return [cell.strip('"') for cell in re.split(r"\s{2,}|\t", line.strip())]

    def split(line: str) -> list[str]:
        cells = narrowly(line)
        return cells if len(cells) == width or len(widely(line)) != width else widely(line)

    # A wide cell that holds several values is not a cell: single spaces separate those.
    data = [line for line in sample if any(map(is_value, narrowly(line)))]
    plain = not any(map(NEEDS_CARE.search, data))
    cells = {cell for line in data for cell in widely(line) if " " in cell and not is_value(cell)}
    merged = any(all(map(is_value, narrowly(cell))) for cell in cells)
    lengths = [len(row) for row in map(widely, data) if len(row) > 1]
    if merged or len(set(lengths)) != 1 or 2 * len(lengths) <= len(data):
        lengths = [len(narrowly(line)) for line in data or sample]
    width = mode(lengths)
    return [
        JOINT.join(words if plain and len(words) == width and '"' not in line else split(line))
        for line, words in zip(lines, map(str.split, lines), strict=True)
    ]
