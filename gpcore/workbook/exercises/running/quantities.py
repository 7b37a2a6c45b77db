"""The values that a worked solution computes on its way, to hold a student's own against."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np

from .agreement import Array, close, numbers
from .calls import Watch
from .lending import compiled
from .sources import Namespace

NEAR = 1e-4
TURNS = (np.asarray, np.transpose)
FACTORISING = ("cholesky", "inv", "solve")
# Other routes to the same answer go through these, for each matrix K that is factorised.
OF_MATRIX = ["np.linalg.inv({K})", "np.linalg.cholesky({K})", "np.linalg.slogdet({K})[1]"]
OF_PAIR = ["np.linalg.solve({K}, {b})", "{b}.T @ np.linalg.solve({K}, {b})"]


class Quantities:
    """Every expression in the worked function, evaluated on each set of arguments."""

    def __init__(
        self, cell: str, name: str, loans: Namespace, arguments: Sequence[tuple[Any, ...]]
    ) -> None:
        self.values: dict[str, list[Any]] = {}
        self.constants: list[float] = []
        self.operands: set[str] = set()  # only parts of a formula: to hold one may be a slip
        self._arrays: dict[str, list[Array]] = {}
        self._totals: dict[int, dict[str, float]] = {}  # by size, to rule most out at a glance
        if not cell:
            return
        namespace = dict(loans)
        exec(compiled(f"import numpy as np, scipy\n{cell}", "<quantities>"), namespace)
        scopes = []
        for case in arguments:
            watch, function = Watch(namespace), namespace[name]
            watch.call(np.inf, function, *deepcopy(case))
            scopes.append(namespace | dict(watch.frames[function.__code__].f_locals))
        [tree] = [node for node in ast.parse(cell).body if getattr(node, "name", "") == name]
        nodes = [n for line in getattr(tree, "body", ()) for n in ast.walk(line)]
        literals = (node.value for node in nodes if isinstance(node, ast.Constant))
        self.constants = sorted({x for x in literals if isinstance(x, int | float)})
        names = [node.id for node in nodes if isinstance(node, ast.Name)]
        kinds = ast.BinOp | ast.Call | ast.Subscript | ast.UnaryOp
        self._add([*names, *(ast.unparse(n) for n in nodes if isinstance(n, kinds))], scopes)
        sides = (s for n in nodes if isinstance(n, ast.BinOp) for s in (n.left, n.right))
        self.operands = {ast.unparse(side) for side in sides if not isinstance(side, ast.Name)}
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        arrays = [n for n in dict.fromkeys(names) if np.ndim(self.values.get(n, [0])[0])]
        factorising = [call for call in calls if ast.unparse(call.func).endswith(FACTORISING)]
        for K in dict.fromkeys(ast.unparse(call.args[0]) for call in factorising):
            self._add([form.format(K=K) for form in OF_MATRIX], scopes)
            self._add([form.format(K=K, b=b) for form in OF_PAIR for b in arrays], scopes)

    def _add(self, texts: Sequence[str], scopes: Sequence[Namespace]) -> None:
        for text in dict.fromkeys(texts):
            with suppress(Exception):  # not every expression is a number, or means anything alone
                code = compile(text, "<quantity>", "eval")
                first = eval(code, scopes[0])
                is_new = text.isidentifier() or np.ndim(first) == 0 or not self.matching([first])
                if is_new and np.isfinite(numbers(first)).all() and text not in self.values:
                    values = [first, *(eval(code, scope) for scope in scopes[1:])]
                    self._arrays[text], self.values[text] = list(map(numbers, values)), values
                    self._totals.setdefault(np.size(first), {})[text] = total(numbers(first))

    def matching(self, values: Sequence[Any]) -> list[str]:
        """The quantities that equal these values, or their transposes, on the first few cases."""
        try:
            yours = [numbers(value) for value in values]
        except ValueError:
            return []

        def equal(text: str) -> bool:
            pairs = list(zip(yours, self._arrays[text], strict=False))
            return any(all(close(turn(a), b, NEAR) for a, b in pairs) for turn in TURNS)

        size, own = yours[0].size, total(yours[0])
        near = (
            t for t, x in self._totals.get(size, {}).items() if abs(x - own) < NEAR * (x + size)
        )
        return list(filter(equal, near))


def total(array: Array) -> float:
    return float(np.abs(array).sum())
