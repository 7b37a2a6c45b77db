"""What a student's code gets in place of gpcore during marking."""

from collections.abc import Iterator
from typing import Any, ClassVar

from .calls import Namespace


class StandIn:
    """Any part of gpcore. It can be imported, but computes nothing, and a `Watch` sees it used."""

    __path__: ClassVar[list[str]] = []
    __all__ = ("GP", "SquaredExponential", "given", "mean_log_loss", "sheet2_model", "use")
    earlier: ClassVar[Namespace] = {}  # by id, the exercises that `given` and `use` may supply

    def __getattr__(self, name: str) -> "StandIn":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if arguments and isinstance(arguments[0], str):
            return self.earlier.get(arguments[0], self)
        return self

    def __iter__(self) -> Iterator["StandIn"]:
        return iter((self, self))  # for `mse, msll = use("task7")`
