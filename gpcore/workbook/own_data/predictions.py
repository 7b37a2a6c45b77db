"""Predictions for new rows, beside the rows themselves, and a safe way to save them."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from gpcore.arrays import Array
from gpcore.prior import Posterior
from gpcore.workbook.checking import Z95
from gpcore.workbook.own_data.columns import Prepared, kind
from gpcore.workbook.spreadsheets import inert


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
    if predictions.empty:
        return "There are no rows to predict. Upload some, or set NEW_PATH."
    lines = [f"{'':3}{'prediction':>12}  {'95% band':^22}  caution"]
    for number, (mean, low, high, caution) in enumerate(predictions.iloc[:most, -4:].values, 1):
        if np.isnan(mean):
            value, band = "none", ""
        else:
            places = int(np.clip(1 - np.floor(np.log10(high - low or 1)), 0, 8))
            value, band = f"{mean:z,.{places}f}", f"{low:z,.{places}f} to {high:z,.{places}f}"
        lines.append(f"{number:>3}{value:>12}  {band:^22}  {caution}".rstrip())
    flagged = (predictions.iloc[:, -1] != "").sum()
    return "\n".join([*lines, f"Rows: {len(predictions):,}, of which {flagged:,} have a caution."])


def save_csv(table: pd.DataFrame, path: str | Path) -> Path:
    """Write to `path`, or to NAME-2.csv, NAME-3.csv, … if it is taken. Returns the path used."""
    wanted = Path(path).expanduser()
    if wanted.suffix.lower() != ".csv":
        raise ValueError(f"The file will be a CSV, so end its name in .csv, not {wanted.name!r}.")
    if table.empty:
        raise ValueError("There are no rows to save, so no file was written.")
    safe = table.copy()
    for name in safe:
        if kind(safe[name]) == "text":
            safe[name] = safe[name].map(inert, na_action="ignore")
    text = safe.to_csv(index=False, header=[inert(name) for name in safe])
    for number in count(1):
        free = wanted if number == 1 else wanted.with_stem(f"{wanted.stem}-{number}")
        try:
            with free.open("x", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark
                file.write(text)
        except FileExistsError:
            continue
        break
    return free
