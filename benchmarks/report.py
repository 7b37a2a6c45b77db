"""Write measured figures into the docs, so that nobody copies a number by hand."""

import re
from collections.abc import Iterable
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    names = list(header)
    lines = [names, ["---"] * len(names), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def publish(page: str, section: str, text: str) -> None:
    """Print `text`, and put it between `<!-- section -->` and `<!-- /section -->` on the page."""
    print(text, flush=True)
    path, opening, closing = DOCS / page, f"<!-- {section} -->", f"<!-- /{section} -->"
    updated, found = re.subn(
        f"{opening}.*{closing}",
        lambda _: f"{opening}\n{text}\n{closing}",
        path.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )
    if not found:
        raise ValueError(f"docs/{page} has no {opening} section.")
    path.write_text(updated, encoding="utf-8")
