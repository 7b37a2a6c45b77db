"""`gpcore update`: bring a student's copies to this edition, and keep all that is theirs."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from gpcore.workbook import paths
from gpcore.workbook.copies import STAMP, WORKED_FOLDER, digest, student_copy
from gpcore.workbook.exercises import hand_outs

BACKUPS = ".backups"  # hidden, so that marking passes it by
UNSTAMPED = Path(__file__).with_name("release_0_1.json")  # the stamps that its copies lack


@dataclass
class Merged:
    cells: list[NotebookNode] = field(default_factory=list)
    renewed: int = 0
    removed: int = 0
    kept: int = 0  # the student's own
    doubled: int = 0  # changed by both, so that both versions are there


def stamp_of(notebook: NotebookNode, name: str) -> dict[str, str]:
    """The digest of each cell, by id, as the student was given it."""
    return notebook.metadata.get(STAMP) or json.loads(UNSTAMPED.read_bytes()).get(name, {})


def merge(own: NotebookNode, given: dict[str, str], new: NotebookNode) -> Merged:
    """A three-way merge, cell by cell. What the student deleted stays deleted."""
    merged, fresh = Merged(), {cell.id: cell for cell in new.cells}
    unclaimed = {key: mark for key, mark in given.items() if all(c.id != key for c in own.cells)}
    theirs: dict[str, NotebookNode] = {}
    added: dict[str | None, list[NotebookNode]] = {}  # by the edition's cell that they follow
    anchor = None
    for cell in own.cells:
        key = cell.id
        if key not in given:  # some editors give every cell a new id
            key = next((k for k, mark in unclaimed.items() if mark == digest(cell.source)), key)
            unclaimed.pop(key, None)
        if key in fresh and key not in theirs:
            theirs[anchor := key] = cell
        elif given.get(key) == digest(cell.source):
            merged.removed += 1
        else:
            added.setdefault(anchor, []).append(cell)
    merged.kept = sum(map(len, added.values()))

    merged.cells += added.get(None, [])
    for key, cell in fresh.items():
        mine, is_changed = theirs.get(key), given.get(key) != digest(cell.source)
        is_answer = bool({"exercise", "written-answer"} & set(cell.metadata.get("tags", ())))
        is_edited = mine is not None and digest(mine.source) not in (
            given.get(key),
            digest(cell.source),
        )
        if mine is not None and (is_edited or mine.source == cell.source):
            mine.id = key
            merged.cells.append(mine)
            merged.kept += is_edited
            if is_edited and is_changed and not is_answer:
                mine.id = f"{key[:40]}-{digest(mine.source)}"
                merged.cells.append(cell)
                merged.doubled += 1
        elif mine is not None or key not in given or (is_changed and not is_answer):
            merged.cells.append(cell)
            merged.renewed += 1
        merged.cells += added.get(key, [])
    return merged


def read(path: Path) -> NotebookNode:
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        for index, cell in enumerate(notebook.cells):
            cell.setdefault("id", f"own-{index}")
        return notebook
    except Exception as error:  # nbformat has no one error for a damaged file
        raise ValueError(f"{path} is not a notebook that can be read") from error


def waiting(folder: Path) -> Iterator[tuple[Path, Path]]:
    """Each file that is from another edition, with the worked notebook that it comes from."""
    for worked in sorted(paths.NOTEBOOKS.glob("*.ipynb")):
        own, copy = folder / worked.name, folder / WORKED_FOLDER / worked.name
        try:
            current = student_copy(worked).metadata[STAMP]
            is_old = own.is_file() and stamp_of(read(own), own.name) != current
        except ValueError:
            is_old = True  # `update` will name it
        yield from [(own, worked)] * is_old
        if copy.is_file() and copy.read_bytes() != worked.read_bytes():
            yield copy, worked


def replace(path: Path, content: bytes, folder: Path) -> Path:
    """Returns the backup. Whenever this is cut short, `path` holds the old file or the new."""
    old, home = path.read_bytes(), folder / BACKUPS / path.relative_to(folder).parent
    home.mkdir(parents=True, exist_ok=True)
    names = (home / f"{path.stem}.{number}{path.suffix}" for number in count(1))
    backup = next(name for name in names if not name.exists() or name.read_bytes() == old)
    for target, data in [(backup, old), (path.resolve(), content)]:
        partial = target.with_name(f".{target.name}.partial")
        partial.write_bytes(data)
        os.replace(partial, target)
    return backup


def update(folder: Path) -> bool:
    """Whether every file is now up to date."""
    if (folder / hand_outs.FILE).exists() or folder.resolve() == paths.NOTEBOOKS:
        raise FileExistsError(f"{folder} is not a folder that `gpcore start` made.")
    if not any((folder / worked.name).exists() for worked in paths.NOTEBOOKS.glob("*.ipynb")):
        raise FileNotFoundError(f"{folder} holds no chapter. Name the folder of your own copies.")
    is_whole, changed = True, False
    for path, worked in waiting(folder):
        if path.parent != folder:
            print(f"{path}: replaced. The old one is {replace(path, worked.read_bytes(), folder)}.")
            changed = True
            continue
        try:
            own, new = read(path), student_copy(worked)
        except ValueError as error:
            print(f"{error}, so it is left as it is.")
            is_whole = False
            continue
        merged = merge(own, stamp_of(own, path.name), new)
        own.cells, own.metadata[STAMP], own.nbformat_minor = merged.cells, new.metadata[STAMP], 5
        backup, changed = replace(path, f"{nbformat.writes(own)}\n".encode(), folder), True
        print(
            f"{path}: {merged.renewed} cells new or changed, {merged.removed} removed, and "
            f"{merged.kept} of your own kept. The old file is {backup}."
        )
        if merged.doubled:
            print(
                f"    {merged.doubled} that you edited have changed too; the new one follows yours."
            )
    print(
        "If a chapter is open, reload it from disk before you save."
        if changed
        else "Nothing to change."
    )
    return is_whole
