"""The ways in which a date is written. Each is rewritten as ISO 8601, which pandas then reads."""

import re
from typing import NamedTuple

MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
MONTHS = {"sept": 9} | {
    spelling: number
    for number, name in enumerate(MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3])
}
MONTH = "|".join(MONTHS)
TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?P<second>:\d\d(?:[.,]\d+)?)?"
    r" ?(?P<half>[ap]m)? ?(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?"
)
YEAR = r"(?P<year>\d{4}|\d\d)"
FORMS = [
    re.compile(form + TIME, re.IGNORECASE)
    for form in [
        r"(?P<year>\d{4})(?:[-/年]|\. ?)(?P<month>\d\d?)(?:[-/月]|\. ?)(?P<day>\d\d?)[日.]?",
        rf"(?P<either>\d\d?)[-/](?P<other>\d\d?)[-/]{YEAR}",
        # 1.2.10 is a version, not a date
        rf"(?=\d\d\.\d\d\.|.*\d{{4}})(?P<either>\d\d?)(?P<dots>\.) ?(?P<other>\d\d?)\. ?{YEAR}",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- ]?(?P<month>{MONTH})[.,]?[- ]?{YEAR}",
        rf"(?P<month>{MONTH})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
        rf"(?P<month>{MONTH})\.?[- ](?P<year>\d{{4}})",
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>0[1-9]|1[0-2])",
        r"(?P<month>0?[1-9]|1[0-2])/(?P<year>(?:19|20)\d\d)",
    ]
]
# The dates that would fall apart in space-aligned text.
WITH_SPACES = (
    rf"(?:\d\d? (?:{MONTH}) \d{{4}}|(?:{MONTH}) \d\d?, \d{{4}}|\d+[-/.]\d\d?[-/.]\d+)"
    r"(?: \d\d?:\d\d\S*(?: [ap]m)?)?"
)


class Date(NamedTuple):
    day_first: str
    month_first: str  # the same, unless the spelling leaves the order open
    dotted: bool  # nobody writes month.day.year
    short_year: bool
    zoned: bool


def parse(cell: str) -> Date | None:
    match = next(filter(None, (form.fullmatch(cell) for form in FORMS)), None)
    if not match:
        return None
    part = match.groupdict("")
    year, short_year = int(part["year"]), len(part["year"]) == 2
    if short_year:
        year += 2000 if year < 69 else 1900  # the POSIX rule
    hour = int(part["hour"] or 0)
    if part["half"] and hour <= 12:
        hour = hour % 12 + 12 * (part["half"].lower() == "pm")
    zone = "Z" if part["zone"].isalpha() else part["zone"]
    time = f"T{hour:02}:{part['minute'] or '00'}{part['second'].replace(',', '.')}{zone}"

    def iso(day: str, month: str) -> str:
        return f"{year:04}-{MONTHS.get(month.lower(), month):0>2}-{day:0>2}{time}"

    if "either" in part:
        orders = iso(part["either"], part["other"]), iso(part["other"], part["either"])
    else:
        orders = (iso(part.get("day", "1"), part["month"]),) * 2
    return Date(*orders, "dots" in part, short_year, bool(zone))
