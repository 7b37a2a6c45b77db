"""The ways in which a number is written."""

import re
import unicodedata
from typing import NamedTuple

SPELLING = re.compile(
    r"""(?P<open>\()? (?P<sign>[-+])? (?:(?P<currency>[$€£¥₹])\ ?)? (?P<late_sign>-)?
    (?P<digits>[.,]?\d(?:[\d.,']|\ (?=\d{3}))*) (?:[eEdD](?P<exponent>[-+]\d+)|[eE](?P<power>\d+))?
    (?P<end_sign>-)?
    (?P<unit>\ ?(?:[%$€£¥₹]|°\ ?[CFNSEW]?)|\ [a-zA-Z]{1,4}(?:/[a-zA-Z]{1,3})?[23]?)? (?(open)\))""",
    re.VERBOSE | re.ASCII,
)
CODE = re.compile(r"\0\s*(0\d+|\d{16,}) *\0")  # as a number it would lose digits
EITHER_MARK = re.compile(rb"(?:(?:[^.\n]*| *[-+]?[1-9]\d{0,2}\.\d{3} *)\n)*+")  # lines like 1.234
UNIT = re.compile(
    r"[(\[].*[)\]]|.*[°µ].*|[%$€£-]|(?:[kcmMG]?(?:m|g|s|l|L|N|J|W|Wh|V|A|Pa|Hz|mol)|h|min|K|m?bar"
    r"|hPa|psi|ft|mph|ppm|pcs|USD|EUR|GBP|TS|RN|(?i:deg ?[CF]?|inch(?:es)?|(?:unit|lb|year|day|hour"
    r"|second|degree|volt|meter|metre)s?))(?:[/^].*|[23²³])?"
)
TOTALS = "(grand |sub)?totals?|sum|mean|average|summe|gesamt|mittelwert|totaal|totale|moyenne"
SUMMARY = re.compile(f"({TOTALS}):?", re.IGNORECASE)
INFINITY = re.compile(r"[-+]?(inf|infinity|∞)", re.IGNORECASE)
LOOKALIKES = str.maketrans("−–’", "--'")
# The last group has three digits; those before it have three, or two as in India.
GROUPED = r"([1-9]\d{0,2}(?:[%s]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|\d*)(?:[%s](\d*))?"
DIGITS = {".": re.compile(GROUPED % (", '", ".")), ",": re.compile(GROUPED % (". '", ","))}


class Number(NamedTuple):
    values: dict[str, float]  # for each decimal mark under which it is a number
    unit: str


def parse(cell: str) -> Number | None:
    if not cell.isascii() and not re.search(r"\d[⁰¹²³⁴-⁹⁻]|[¼½¾]", cell):  # 10² is not 102
        cell = unicodedata.normalize("NFKC", cell).translate(LOOKALIKES)
    if INFINITY.fullmatch(cell):
        return Number(dict.fromkeys(DIGITS, float(cell.replace("∞", "inf"))), "")
    match = SPELLING.fullmatch(cell)
    signs = [s for s in match.group("open", "sign", "late_sign", "end_sign") if s] if match else []
    if not match or match["digits"].endswith(",") or len(signs) > 1:
        return None
    sign = "" if signs in ([], ["+"]) else "-"
    unit = (match["currency"] or "") + (match["unit"] or "").strip()
    exponent = int((match["exponent"] or match["power"] or "0")[:9]) - 2 * (unit == "%")
    values = {}
    for decimal, pattern in DIGITS.items():
        if parts := pattern.fullmatch(match["digits"]):
            whole = re.sub(r"\D", "", parts[1])
            values[decimal] = float(f"{sign}{whole}.{parts[2] or 0}e{exponent}")
    return Number(values, unit) if values else None


def value(cell: str) -> float:
    """Under the first decimal mark that suits it; NaN if it is not a number."""
    return next(iter(number.values.values())) if (number := parse(cell)) else float("nan")
