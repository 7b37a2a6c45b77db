"""Model-written answers with slips planted in them, by writers who had not seen the tutor.

In each file, `answers` holds right answers. Each has `slips` (old text, new text, what is wrong)
and `doubles` (pairs of those). The tutor was built on `development`, and not on `held_out`.
"""

import linecache
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SET_UP = "import numpy as np, scipy.linalg, scipy.optimize, scipy.stats"


@dataclass(frozen=True)
class Sample:
    exercise_id: str
    code: str
    lines: tuple[int, ...] = ()  # of the slips: none for a right answer
    what: str = ""

    def namespace(self) -> dict[str, Any]:
        """The globals of a notebook that has run this code."""
        namespace: dict[str, Any] = {}
        linecache.cache["<cell>"] = (len(self.code), None, self.code.splitlines(True), "<cell>")
        exec(SET_UP, namespace)
        exec(compile(self.code, "<cell>", "exec"), namespace)
        return namespace


def samples(folder: str) -> Iterator[Sample]:
    for path in sorted((Path(__file__).parent / folder).glob("*.toml")):
        for answer in tomllib.loads(path.read_text(encoding="utf-8"))["answers"]:
            right, slips = answer["code"], answer["slips"]
            for chosen in [[], *([index] for index in range(len(slips))), *answer["doubles"]]:
                code, lines = right, []
                for old, new, _ in (slips[index] for index in chosen):
                    code = code.replace(old, new)
                    lines.append(right[: right.index(old)].count("\n") + 1)
                yield Sample(path.stem, code, tuple(lines), "; ".join(slips[i][2] for i in chosen))
