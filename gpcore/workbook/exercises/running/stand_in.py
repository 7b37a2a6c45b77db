"""What a student's code gets in place of things that it must not really use."""

from collections.abc import Iterator
from typing import Any, ClassVar

from .sources import Namespace


class StandIn:
    """Takes any call, and does nothing. A `Watch` sees it used."""

    def __getattr__(self, name: str) -> "StandIn":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self

    __enter__ = __getitem__ = __setitem__ = __truediv__ = __call__

    def __exit__(self, *error: object) -> None:
        """There is nothing to close."""

    def __iter__(self) -> Iterator["StandIn"]:
        return iter((self, self))  # for `mse, msll = use("task7")`


class Library(StandIn):
    """Any part of gpcore, for a saved file. It can be imported, but computes nothing."""

    __path__: ClassVar[list[str]] = []
    __all__ = ("GP", "SquaredExponential", "given", "mean_log_loss", "sheet2_model", "use")

    def __init__(self, exercises: Namespace) -> None:
        self._exercises = exercises  # by id, what `given` and `use` supply

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if arguments and isinstance(arguments[0], str):
            return self._exercises.get(arguments[0], self)
        return self
