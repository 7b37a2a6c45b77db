"""An upload button and a column chooser. Both keep their state when their cell is run again."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import ipywidgets
import pandas as pd

from gpcore.workbook import paths
from gpcore.workbook.own_data.columns import check_columns, possible_targets, usable
from gpcore.workbook.tables import Upload

EXAMPLE = paths.BUNDLED_DATA / "simulated_heating.csv"
# Jupyter's server drops a larger message, and the kernel never hears of it.
WAITING = "No file yet. One over 10 MB will not arrive: give its path instead."


class Panel(ipywidgets.HBox):
    """Controls that leave a sentence, not an object's repr, where no kernel can draw them."""

    stand_in = ""

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return {**super()._repr_mimebundle_(**options), "text/plain": self.stand_in}


class UploadBox(Panel):
    stand_in = "[Run this cell in JupyterLab to get an upload button.]"

    def __init__(self, label: str) -> None:
        self.file: Upload | None = None
        self.button = ipywidgets.FileUpload(description=label, layout={"width": "14em"})
        self.forget = ipywidgets.Button(description="Forget it", disabled=True)
        self.status = ipywidgets.Label(WAITING)
        super().__init__([self.button, self.forget, self.status])
        self.button.observe(self._receive, "value")
        self.forget.on_click(lambda _: setattr(self.button, "value", ()))

    def _receive(self, change: dict[str, Any]) -> None:
        files = [Upload(file["name"], bytes(file["content"])) for file in change["new"]]
        self.file, self.forget.disabled = (files[-1], False) if files else (None, True)
        self.status.value = "Received. Now run the cells below." if files else WAITING


@cache
def upload_box(label: str) -> UploadBox:
    """The same box for the same label, so that Run All does not lose an upload."""
    return UploadBox(label)


class ColumnChooser(Panel):
    stand_in = "[Run this cell in JupyterLab to choose the target and the inputs from lists.]"

    def __init__(self, targets: Sequence[str], columns: Sequence[str]) -> None:
        self.target_list = ipywidgets.Dropdown(
            description="Target", options=targets, value=targets[-1]
        )
        self.input_list = ipywidgets.SelectMultiple(
            description="Inputs", options=columns, value=columns, rows=min(len(columns), 12)
        )
        super().__init__([self.target_list, self.input_list])
        self._columns = columns
        self._offer_other_columns()
        self.target_list.observe(lambda _: self._offer_other_columns(), "value")

    def _offer_other_columns(self) -> None:
        """A former target comes back unselected: a second outcome is rarely a fair input."""
        selected = [name for name in self.input_list.value if name != self.target]
        self.input_list.options = [name for name in self._columns if name != self.target]
        self.input_list.value = selected or self.input_list.options

    @property
    def target(self) -> str:
        return self.target_list.value

    @property
    def inputs(self) -> list[str]:
        return [name for name in self._columns if name in self.input_list.value]


def choose_columns(
    table: pd.DataFrame, target: str | None = None, inputs: Sequence[str] | None = None
) -> ColumnChooser:
    """Lists that start from these choices, or from the last column of numbers and all the rest."""
    targets = possible_targets(table)
    first = targets[-1] if target is None else target
    named = (inputs,) if isinstance(inputs, str) else tuple(inputs or ())
    check_columns(table, first, named)
    return _chooser(tuple(targets), tuple(usable(table)), first, named)


@cache
def _chooser(
    targets: tuple[str, ...], columns: tuple[str, ...], target: str, inputs: tuple[str, ...]
) -> ColumnChooser:
    chooser = ColumnChooser(targets, columns)
    chooser.target_list.value = target
    chooser.input_list.value = inputs or chooser.input_list.options
    return chooser


def caption(file: str | Path | Upload) -> str:
    """Where the data come from, for the corner of a figure."""
    name = file.name if isinstance(file, Upload) else Path(file).name
    return "Simulated data" if name == EXAMPLE.name else f"Data: {name}"
