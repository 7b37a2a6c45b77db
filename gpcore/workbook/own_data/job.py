"""What `learn` was asked to do: the columns and rows, checked, with all that is left out named."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gpcore.arrays import Array
from gpcore.workbook.own_data.columns import FEWEST_ROWS, as_numbers, kind
from gpcore.workbook.own_data.features import is_category, is_identifier, refuse_codes
from gpcore.workbook.own_data.regression import MOST_EXACT
from gpcore.workbook.tables.reading import some

MOST_ROWS, MOST_INPUTS = 500_000, 200


@dataclass(frozen=True, eq=False)
class Job:
    rows: pd.DataFrame  # the complete ones, in time order for a forecast, and numbered from 1
    target: str
    inputs: Sequence[str]  # time first
    time: str | None
    group: str | None
    error: str | None
    missing: Sequence[float]
    is_large: bool  # of the whole table, so that held-out rows meet the same kind of model
    title: str
    notes: Sequence[str]
    unused: pd.DataFrame  # the other columns of those rows

    @property
    def has_subjects(self) -> bool:
        return self.group is not None

    def without_codes(self, rows: pd.DataFrame) -> pd.DataFrame:
        return without(rows, self.missing)

    def errors(self, rows: pd.DataFrame) -> Array:
        """Each row's known error or, if it gives none, the typical one."""
        if self.error is None:
            return np.zeros(len(rows))
        usual = np.median(as_numbers(self.rows[self.error]))
        own = as_numbers(rows[self.error]) if self.error in rows else np.full(len(rows), np.nan)
        return np.where(np.isnan(own), usual, own)


def without(table: pd.DataFrame, codes: Sequence[float]) -> pd.DataFrame:
    return table.mask(table.isin([float(code) for code in codes])) if len(codes) else table


def plan(
    table: pd.DataFrame,
    target: str,
    inputs: Sequence[str] | None,
    time: str | None,
    group: str | None,
    error: str | None,
    missing: Sequence[float] | None,
) -> Job:
    inputs = [inputs] if isinstance(inputs, str) else inputs
    codes = [] if missing is None else np.atleast_1d(np.asarray(missing, float)).tolist()
    roles = {"the target": target, "time": time, "group": group, "error": error}
    check_roles(table, roles, inputs)
    if time is not None and group is not None:
        raise ValueError(
            f"Pass time= to forecast known subjects, with {group!r} as an input; or group= to "
            f"predict new ones, with {time!r} as an input. One model cannot be judged on both."
        )
    source, table = table.attrs.get("source"), without(table, codes)
    chosen, notes = choose_inputs(table, roles, inputs)
    if time is None and group is None and len(chosen) == 1 and kind(table[chosen[0]]) == "dates":
        time, chosen = chosen[0], []
    chosen = chosen if time is None else [time, *chosen]
    if not 0 < len(chosen) <= MOST_INPUTS:
        raise ValueError(
            " ".join([f"A model needs from 1 to {MOST_INPUTS} inputs, not {len(chosen)}.", *notes])
        )
    used = [target, *chosen, *(name for name in (group, error) if name is not None)]
    if missing is None:
        refuse_codes(table, [target, *chosen])

    numeric = [name for name in used if name != group and not is_category(table[name])]
    gaps = {name: np.isnan(as_numbers(table[name])) for name in dict.fromkeys([target, *numeric])}
    kept = np.flatnonzero(~np.any(list(gaps.values()), axis=0))
    counts = ", ".join(f"{gap.sum():,} in {name}" for name, gap in gaps.items() if gap.any())
    if len(kept) < FEWEST_ROWS:
        cure = f" Gaps: {counts}. Leave out the worst input." if counts else ""
        raise ValueError(f"Only {len(kept)} rows are complete; {FEWEST_ROWS} are needed.{cure}")
    notes.insert(0, f"It learns from {len(kept):,} of {len(table):,} rows.")
    if counts:
        lost = (np.setdiff1d(np.arange(len(table)), kept) + 1).tolist()
        notes.insert(1, f"Rows left out for gaps ({counts}): {some(lost, 12)}.")
    if time is not None:
        kept = kept[np.argsort(as_numbers(table[time])[kept], kind="stable")]
    rows = table.iloc[kept].set_axis(kept + 1)
    check_values(rows, target, time, group, error)
    title = f"{target} in {source}" if source else str(target)
    parts = rows[list(dict.fromkeys(used))], target, chosen, time, group, error, codes
    return Job(*parts, len(kept) > MOST_EXACT, title, notes, rows.drop(columns=used))


def check_roles(
    table: pd.DataFrame, roles: dict[str, str | None], inputs: Sequence[str] | None
) -> None:
    if not isinstance(table, pd.DataFrame):
        raise TypeError("`table` must be a DataFrame, such as `read_table(path)` gives.")
    if len(table) > MOST_ROWS:
        raise ValueError(
            f"The table has {len(table):,} rows; the limit is {MOST_ROWS:,}. Take a sample."
        )
    if table.columns.has_duplicates:
        raise ValueError(
            f"Two columns are called {table.columns[table.columns.duplicated()][0]!r}."
        )
    named = {role: name for role, name in roles.items() if name is not None}
    for name in [*named.values(), *(() if inputs is None else inputs)]:
        if name not in table:
            raise ValueError(f"The table has no column {name!r}. It has {list(table)}.")
    allowed = {"the target": ["numbers"], "time": ["dates", "numbers"], "error": ["numbers"]}
    for role, name in named.items():
        if role in allowed and (found := kind(table[name])) not in allowed[role]:
            holds = "is empty" if found == "empty" else f"holds {found}"
            raise ValueError(f"{name!r} {holds}, but {role} must be {' or '.join(allowed[role])}.")
        is_input = role == "the target" and inputs is not None and name in inputs
        if is_input or list(named.values()).count(name) > 1:
            raise ValueError(f"{name!r} is {role}, so it can have no other part.")


def choose_inputs(
    table: pd.DataFrame, roles: dict[str, str | None], inputs: Sequence[str] | None
) -> tuple[list[str], list[str]]:
    """The inputs besides time, and a sentence on each column that is left out."""
    offered = [
        n for n in dict.fromkeys(table if inputs is None else inputs) if n not in roles.values()
    ]
    reasons = {}
    for name in offered:
        if table[name].nunique() < 2:
            reasons[name] = "is empty" if table[name].isna().all() else "is constant"
        elif (inputs is None or is_category(table[name])) and is_identifier(name, table[name]):
            reasons[name] = "looks like an identifier"
        elif inputs is None and table[name][table[roles["the target"]].notna()].isna().mean() > 0.5:
            reasons[name] = "is mostly gaps"
    if len(reasons) == len(offered) and roles["time"] is None:  # a lone count is what y varies with
        reasons = {
            n: why for n, why in reasons.items() if "identifier" not in why or is_category(table[n])
        }
    notes = [f"{name!r} {reason}, and is left out." for name, reason in reasons.items()]
    return [name for name in offered if name not in reasons], notes


def check_values(
    rows: pd.DataFrame, target: str, time: str | None, group: str | None, error: str | None
) -> None:
    for name, fewest in [(target, 2), (time, 3), (group, 2)]:
        if name is not None and rows[name].nunique(dropna=False) < fewest:
            raise ValueError(
                f"{name!r} needs {fewest} or more different values in the complete rows."
            )
    if error is not None and (rows[error] < 0).any():
        raise ValueError(
            f"{error!r} is negative in row {rows[error].idxmin()}, so it is not an error bar."
        )
