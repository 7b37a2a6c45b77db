"""How much a model relies on each input, judged on the rows that its verdict held out."""

import numpy as np
import pandas as pd

from gpcore.workbook.own_data.columns import as_numbers
from gpcore.workbook.own_data.learning import Model

SHUFFLES = 3


def reliance(model: Model) -> pd.Series:
    """Held-out RMSE with each input shuffled, over the RMSE with none. The largest comes first."""
    folds, rng = model.verdict().folds, np.random.default_rng(0)
    if not folds:
        raise ValueError("No rows could be held out, so the inputs cannot be compared.")
    held = pd.concat([rows for _, rows in folds])

    def error(rows: pd.DataFrame) -> float:
        middles = [refit.band(rows.loc[own.index]).quantile(0.5) for refit, own in folds]
        misses = np.concatenate(middles) - as_numbers(rows[model.job.target])
        return float(np.sqrt(np.mean(misses**2))) + np.finfo(float).tiny

    def shuffled(name: str) -> pd.DataFrame:
        rows = held.copy()
        rows[name] = held[name].iloc[rng.permutation(len(held))].set_axis(held.index)
        return rows

    errors = {n: np.mean([error(shuffled(n)) for _ in range(SHUFFLES)]) for n in model.inputs}
    return (pd.Series(errors) / error(held)).sort_values(ascending=False)
