"""From a reader's table to predictions and a verdict. docs/your-data.md is the manual.

`learning` makes the choices, `features` turns columns into numbers, `regression` and `forecasting`
fit them, `bands` gives the predictions their shape, and `verdict` judges them on held-out rows.
"""

from gpcore.workbook.own_data.learning import Model, learn

__all__ = ["Model", "learn"]
