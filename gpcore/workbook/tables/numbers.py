"""The ways in which a number is written."""

import re
import unicodedata
from typing import NamedTuple

SPELLING = re.compile(
    r"""(?P<open>\()? (?P<sign>[-+])? (?:(?P<currency>[$€£¥₹])\ ?)? (?P<late_sign>-)?
    (?P<digits>[.,]?\d(?:[\d.,']|\ (?=\d{3}))*) (?:[eEdD](?P<exponent>[-+]\d+)|[eE](?P<power>\d+))?
    (?P<trailing_sign>-)? (?P<unit>\ ?(?:[%$€£¥₹]|°[CF]?)|\ [^\W\d_]{1,4}(?:/[^\W\d_]{1,3})?[23]?)?
    (?(open)\))""",
    re.VERBOSE | re.ASCII,
)
INFINITY = re.compile(r"[-+]?(inf|infinity|∞)", re.IGNORECASE)
LOOKALIKES = str.maketrans("−–’", "--'")


def _digits_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    # The last group has three digits; those before it have three, or two as in India.
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    return re.compile(rf"({grouped}|\d*)(?:[{decimal}](\d*))?")


DIGITS = {".": _digits_pattern(".", ", '"), ",": _digits_pattern(",", ". '")}


class Number(NamedTuple):
    values: dict[str, float]  # for each decimal mark under which it is a number
    unit: str


def parse(cell: str) -> Number | None:
    if not cell.isascii():
        cell = _plain(cell)
    if INFINITY.fullmatch(cell):
        return Number(dict.fromkeys(DIGITS, float(cell.replace("∞", "inf"))), "")
    match = SPELLING.fullmatch(cell)
    if not match or match["digits"].endswith(","):
        return None
    signs = list(filter(None, match.group("open", "sign", "late_sign", "trailing_sign")))
    if len(signs) > 1:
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


def _plain(cell: str) -> str:
    """Full-width digits and typographic signs as ASCII. 10² must not turn into 102."""
    if re.search(r"\d[⁰¹²³⁴-⁹⁻]|[¼½¾]", cell):
        return cell
    return unicodedata.normalize("NFKC", cell).translate(LOOKALIKES)


def is_number(cell: str) -> bool:
    return parse(cell) is not None
