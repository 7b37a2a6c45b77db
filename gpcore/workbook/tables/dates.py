"""The ways in which a date is written. Each is rewritten as ISO 8601, which pandas then reads."""

import re
from datetime import datetime

import pandas as pd

MONTH = r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
MONTH += r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
DAY, YEAR, ERA = r"\d\d?(?:st|nd|rd|th)?", r"(?:\d{4}|\d\d)", r"(?:1\d|20)\d\d"
EITHER_ORDER = rf"\d\d?[-/]\d\d?[-/]{YEAR}"
DOTTED = r"\d\d\.\d\d\.\d\d|\d\d?\. ?\d\d?\. ?\d{4}"  # 1.2.10 is a version, not a date
FORMS = {
    r"\d{4}(?:[-/年]|\. ?)\d\d?(?:[-/月]|\. ?)\d\d?[日.]?": "%Y %m %d",
    f"{EITHER_ORDER}|{DOTTED}": "%d %m %Y",
    rf"{DAY}\.?[- ]?{MONTH}[.,]?[- ]?{YEAR}": "%d %b %Y",
    rf"{MONTH}\.? {DAY},? \d{{4}}": "%b %d %Y",
    rf"{MONTH}\.?[- ]\d{{4}}": "%b %Y",
    rf"{ERA}[-/](?:0[1-9]|1[0-2])": "%Y %m",
    rf"(?:0?[1-9]|1[0-2])/{ERA}": "%m %Y",
}
TIME = r"(?:T|,? +)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?P<half>[ap]m)?"
ZONE = r" ?(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?"
SPELLING = re.compile(f"(?P<day>{'|'.join(FORMS)})(?:{TIME}{ZONE})?", re.IGNORECASE)
ALL_ISO = re.compile(r"(?:(?:\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?)?\0)++")
# The dates that would fall apart in space-aligned text.
WITH_SPACES = rf"(?:\d\d? {MONTH} \d{{4}}|{MONTH} \d\d?, \d{{4}}|\d+[-/.]\d\d?[-/.]\d+)"
WITH_SPACES += r"(?: \d\d?:\d\d\S*(?: [ap]m)?)?"


def moments(dates: list[re.Match[str]], dayfirst: bool) -> pd.DatetimeIndex:
    """NaT where there is no such date. Left to itself, pandas would swap day and month there."""
    days = {text: _iso_day(text, dayfirst) for text in {date["day"] for date in dates}}
    texts = [days[date["day"]] + _iso_time(date) for date in dates]
    return pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True).tz_localize(None)


def _iso_day(text: str, dayfirst: bool) -> str:
    form = next(form for pattern, form in FORMS.items() if re.fullmatch(pattern, text, re.I))
    form = form if dayfirst else form.replace("%d %m", "%m %d")
    parts = [digits or month[:3] for digits, month in re.findall(rf"(?i)(\d+)|({MONTH})", text)]
    form = form if re.search(r"\d{4}", text) else form.replace("%Y", "%y")
    try:
        return datetime.strptime(" ".join(parts), form).date().isoformat()
    except ValueError:
        return "impossible"


def _iso_time(date: re.Match[str]) -> str:
    hour, rest, half, zone = date.groups("")[1:]
    if half and int(hour) <= 12:
        hour = str(int(hour) % 12 + 12 * (half.lower() == "pm"))
    return f"T{hour:0>2}{rest.replace(',', '.') or ':00'}{'Z' if zone.isalpha() else zone}"
