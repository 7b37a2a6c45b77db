"""What the explorers in sheet 1's notation share. The data may be a reader's own, in any units."""

import numpy as np

from gpcore.arrays import Array
from gpcore.workbook.datasets import Sheet1

LABELS = {"alpha": "decay α", "v0": "signal v₀", "v1": "noise v₁"}
MOST_ROWS = 2000  # sheet 1 has 51; here a move already takes a tenth of a second


def check_size(data: Sheet1) -> None:
    if len(data.x) > MOST_ROWS:
        raise ValueError(
            f"This explorer takes at most {MOST_ROWS:,} rows, and the data have {len(data.x):,}. "
            "Use a part of the file here; chapter 8 takes the whole."
        )


def padded(values: Array, share: float) -> tuple[float, float]:
    """The range of `values`, with this share of its length added at each end."""
    margin = share * (np.ptp(values) or 1.0)
    return float(values.min() - margin), float(values.max() + margin)
