"""`learn` on awkward real tables, beside scikit-learn's GP, a straight line and NGBoost."""

from contextlib import redirect_stdout
from typing import Any

import numpy as np
import pandas as pd
from ngboost import NGBRegressor
from scipy import stats

from benchmarks.accuracy import with_error
from benchmarks.few_rows import Method, line, scikit_learn, score_table, scores
from benchmarks.real_tables import AWKWARD, folds, load
from benchmarks.report import publish
from benchmarks.splits import standard_splits
from gpcore.arrays import Array
from gpcore.workbook.datasets import YACHT_FILE
from gpcore.workbook.own_data import learn

MOST_ROWS = 1500


def ngboost(X: Array, y: Array, X_new: Array) -> Any:
    """With its number of trees chosen on a fifth of the training rows."""
    model = NGBRegressor(
        verbose=False, early_stopping_rounds=30, validation_fraction=0.2, random_state=0
    )
    with redirect_stdout(None):
        model.fit(X, y)
    found = model.pred_dist(X_new, max_iter=model.best_val_loss_itr + 1).params
    return stats.norm(found["loc"], found["scale"])


PEERS: dict[str, Method] = {"scikit-learn": scikit_learn, "A line": line, "NGBoost": ngboost}


def ours(train: pd.DataFrame, test: pd.DataFrame, target: str) -> tuple[Array, Array]:
    """Each test row's log density, and whether its band holds it."""
    model = learn(train, target)
    found = model.predict(test)
    return model.log_density(test), test[target].between(found["95% low"], found["95% high"])


def row(table: pd.DataFrame, target: str) -> list[tuple[float, float]]:
    X = pd.get_dummies(table.drop(columns=target), drop_first=True).to_numpy(float)
    y, parts = table[target].to_numpy(float), list(folds(len(table)))
    found = [ours(table.iloc[train], table.iloc[test], target) for train, test in parts]
    density, held = map(np.concatenate, zip(*found, strict=True))
    splits = [(X[train], y[train], X[test], y[test]) for train, test in parts]
    return [
        (-density.mean() - np.log(y.std()), held.mean()),
        *(scores(m, splits) for m in PEERS.values()),
    ]


def yacht() -> str:
    densities = []
    for X, y, X_test, y_test in standard_splits(YACHT_FILE):
        train, test = (pd.DataFrame(a).assign(y=b) for a, b in [(X, y), (X_test, y_test)])
        densities.append(learn(train, "y").log_density(test).mean())
    return (
        f"On yacht's 20 standard splits, `learn`'s mean log density is {with_error(densities, 2)}."
    )


def main() -> None:
    results = {}
    for (package, name), (target, dropped) in AWKWARD.items():
        table = load(package, name).drop(columns=dropped).dropna()
        results[name] = row(table.sample(min(len(table), MOST_ROWS), random_state=0), target)
        print(name, results[name], flush=True)
    publish("accuracy.md", "learn", f"{score_table(['`learn`', *PEERS], results)}\n\n{yacht()}")


if __name__ == "__main__":
    main()
