"""Predictions for new rows, beside the rows themselves, and a safe way to save them."""

import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gpcore.arrays import Array
from gpcore.prior import Posterior
from gpcore.workbook.checking import Z95
from gpcore.workbook.own_data.columns import Prepared, kind
from gpcore.workbook.spreadsheets import inert
from gpcore.workbook.tables import Upload, read_table

SIGNED = re.compile(r"[-+][\w\s.,'%$€£°+-]*")  # no bracket, bar or bang, so it can call nothing
MOST_AHEAD = 100_000


def read_both(file: str | Path | Upload, **options: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`read_table`'s table, and the same cells as the file spelt them."""
    return read_table(file, **options), read_table(file, **options, as_written=True)


def rows_ahead(rows: pd.DataFrame, time: str | None, steps: int) -> pd.DataFrame:
    """The next `steps` values of the column `time`, at the spacing of its latest ones."""
    if time is None:
        raise ValueError("Only a forecast can look ahead. Set TIME, or set AHEAD = None.")
    if not isinstance(steps, int) or not 0 < steps <= MOST_AHEAD:
        raise ValueError(f"AHEAD must be a whole number from 1 to {MOST_AHEAD:,}, not {steps!r}.")
    seen = rows[time].dropna().drop_duplicates().sort_values().tail(25)
    last, step = seen.iloc[-1], seen.diff().median()
    if kind(seen) == "dates":
        months = (12 * seen.dt.year + seen.dt.month).diff()
        if seen.dt.is_month_end.all():
            step = pd.offsets.MonthEnd(int(months.min()))
        elif seen.dt.day.nunique() == 1 and months.min() > 0:
            step = pd.DateOffset(months=int(months.min()))
        elif step == pd.Timedelta(days=1) and len(seen) > 5 and seen.dt.day_of_week.max() < 5:
            step = pd.offsets.BusinessDay()
    ahead = pd.DataFrame({time: [last + step * number for number in range(1, steps + 1)]})
    ahead.attrs["source"] = f"the next {steps:,} steps of {time}"
    return ahead


def predict_rows(posterior: Posterior, data: Prepared, rows: pd.DataFrame) -> pd.DataFrame:
    """`rows` as they are, and four more columns: the prediction, its 95% band, and any caution.

    The band is for a new measurement. A row with a gap among its inputs gets no prediction.
    """
    X = data.inputs_of(rows)
    gaps, outside = np.isnan(X), (data.X.min(axis=0) > X) | (data.X.max(axis=0) < X)
    complete = ~gaps.any(axis=1)
    mean, std = np.full((2, len(rows)), np.nan)
    if complete.any():
        prediction = posterior.predict_y(X[complete])
        mean[complete], std[complete] = prediction.mean, prediction.std

    flags = {"outside the training range of": outside, "no value for": gaps}
    named = {words: dict(zip(data.inputs, found.T, strict=True)) for words, found in flags.items()}
    return beside(rows, data.target, mean, mean - Z95 * std, mean + Z95 * std, named)


def beside(
    rows: pd.DataFrame,
    target: str,
    middle: Array,
    low: Array,
    high: Array,
    flags: Mapping[str, Mapping[str, Array]],
) -> pd.DataFrame:
    """`flags` has, for the words of each caution, the rows to which each input gives it."""
    cautions = np.full(len(rows), "", dtype=object)
    for words, by_input in flags.items():
        names, flagged = np.array(list(map(str, by_input))), np.column_stack([*by_input.values()])
        for row in np.flatnonzero(flagged.any(axis=1)):
            cautions[row] += (
                "; " * bool(cautions[row]) + f"{words} {', '.join(names[flagged[row]])}"
            )
    added = {f"predicted {target}": middle, "95% low": low, "95% high": high, "caution": cautions}
    result = rows.copy()
    for name, values in added.items():
        while name in result:  # an earlier file of predictions keeps its own columns
            name += " (new)"
        result[name] = values
    return result


def preview(predictions: pd.DataFrame, most: int = 10) -> str:
    """The first few predictions, to the precision that their bands justify."""
    title, rows = predictions.attrs.get("title"), predictions.attrs.get("source", "new rows")
    lines = [f"From the model of {title}, for {rows}:"] if title else []
    if predictions.empty:
        return "\n".join([*lines, "There are no rows to predict. Upload some, or set NEW_PATH."])
    lines.append(f"{'':3}{'prediction':>12}  {'95% band':^22}  caution")
    for number, (mean, low, high, caution) in enumerate(predictions.iloc[:most, -4:].values, 1):
        if not np.isfinite(mean):
            value, band = "none", ""
        else:
            places = int(np.clip(1 - np.floor(np.log10(high - low or 1)), 0, 8))
            value, band = f"{mean:z,.{places}f}", f"{low:z,.{places}f} to {high:z,.{places}f}"
        lines.append(f"{number:>3}{value:>12}  {band:^22}  {caution}".rstrip())
    flagged = (predictions.iloc[:, -1] != "").sum()
    return "\n".join([*lines, f"Rows: {len(predictions):,}, of which {flagged:,} have a caution."])


def save_csv(table: pd.DataFrame, path: str | Path, written: pd.DataFrame | None = None) -> Path:
    """Write a new file, and return its path. `written` has the spelling of the reader's columns."""
    if (name := Path(path).name)[-4:].lower() != ".csv":
        raise ValueError(f"The file will be a CSV, so end its name in .csv, not {name!r}.")
    if table.empty:
        raise ValueError("There are no rows to save, so no file was written.")
    safe = table.copy()
    for name in table:
        is_text = kind(table[name]) == "text"
        if written is not None and name in written:
            safe[name] = written[name].loc[table.index].map(inert if is_text else _inert_number)
        elif is_text:
            safe[name] = table[name].map(inert, na_action="ignore")
    text = safe.to_csv(index=False, header=[inert(name) for name in safe])
    return write_new(path, text.encode("utf-8-sig"))  # Excel needs the mark


def _inert_number(cell: str) -> str:
    return cell if SIGNED.fullmatch(cell) else inert(cell)


def write_new(path: str | Path, content: bytes) -> Path:
    """Write to `path`, or to NAME-2, NAME-3, … if it is taken. Returns the path used."""
    wanted = Path(path).expanduser()
    if not wanted.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {wanted.parent}, so nothing was saved.")
    for number in count(1):
        free = wanted if number == 1 else wanted.with_stem(f"{wanted.stem}-{number}")
        try:
            with free.open("xb") as file:
                file.write(content)
        except FileExistsError:
            continue
        break
    return free
