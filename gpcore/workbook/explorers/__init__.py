"""Pictures that follow their controls. docs/explorers.md says how to write one."""

from gpcore.workbook.explorers.controls import Choice, LogSlider, Slider, Switch
from gpcore.workbook.explorers.draws import smooth_draws
from gpcore.workbook.explorers.explorer import Explorer
from gpcore.workbook.explorers.frame import Frame
from gpcore.workbook.explorers.panel import show

__all__ = ["Choice", "Explorer", "Frame", "LogSlider", "Slider", "Switch", "show", "smooth_draws"]
