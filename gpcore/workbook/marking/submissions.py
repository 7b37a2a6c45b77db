"""Find the hand-ins in a folder, and read the code in each."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from gpcore.workbook.copies import WORKED_FOLDER
from gpcore.workbook.exercises.running.jobs import Statements
from gpcore.workbook.marking.scripts import Script

SUFFIXES = (".py", ".ipynb")
MAX_FILES = 200  # in one submission
MAX_BYTES = 50 * 2**20  # in one file, pictures included
MAX_CODE = 300_000  # characters of code in one file


@dataclass
class Submission:
    name: str
    scripts: list[Script] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on what could not be read
    beside: list[Script] = field(default_factory=list)  # may be imported, and are not marked

    def modules(self, script: Script, statements: Statements) -> dict[str, Statements]:
        """The student's own files that this code may import, by their names from its folder."""
        folder, available = PurePosixPath(script.name).parent, dict[str, Statements]()
        for other in [*self.scripts, *self.beside]:
            path = PurePosixPath(other.name)
            if not other.is_notebook and path.is_relative_to(folder):
                name = ".".join(path.relative_to(folder).with_suffix("").parts)
                available[name.removesuffix(".__init__")] = [
                    (statement.first_line, statement.text) for statement in other.statements
                ]
                available.setdefault(name.rpartition(".")[0], [])  # a folder is a package
        found: dict[str, Statements] = {}
        pending = [text for _, text in statements if "import" in text]
        while pending:
            words = set(re.findall(r"\w+", pending.pop()))
            for name in [n for n in available if n not in found and set(n.split(".")) <= words]:
                found[name] = available[name]
                pending += [text for _, text in found[name] if "import" in text]
        return found


def is_clutter(path: Path) -> bool:
    return path.name.startswith(".") or path.name in ("__MACOSX", "__pycache__")


def is_code(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and path.is_file()


def holds_no_answers(folder: Path) -> bool:
    """The worked copies, a virtual environment, or the workbook's own part of a whole clone."""
    in_clone = os.path.isdir(folder.parent / "gpcore" / "workbook") and folder.name != "work"
    return folder.name.lower() == WORKED_FOLDER or os.path.exists(folder / "pyvenv.cfg") or in_clone


def code_files(submission: Path) -> Iterator[Path]:
    """Links inside a submission are not followed: they could lead to anyone's work."""
    if is_code(submission):
        yield submission
    for parent, folders, files in os.walk(submission):
        inside = [Path(parent, name) for name in sorted(folders)]
        folders[:] = [f.name for f in inside if not (is_clutter(f) or holds_no_answers(f))]
        for path in (Path(parent, name) for name in sorted(files)):
            if not (is_clutter(path) or path.is_symlink()) and is_code(path):
                yield path


def code_cells(path: Path) -> list[str]:
    """A .py file is one cell. Of a notebook only the code is read: its metadata cannot matter."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES // 2**20} MB")
    # What is not UTF-8 is an accent in a comment or a name, and the code means the same without it.
    text = path.read_text(encoding="utf-8-sig", errors="ignore")
    cells = [text]
    if path.suffix.lower() == ".ipynb":
        try:
            found = [cell for cell in json.loads(text)["cells"] if cell.get("cell_type") == "code"]
            cells = [re.sub("\r\n?", "\n", "".join(cell.get("source", ""))) for cell in found]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise ValueError("it is not a valid notebook") from error
    if sum(map(len, cells)) > MAX_CODE:
        raise ValueError(f"it holds more than {MAX_CODE:,} characters of code")
    return cells


def read(path: Path) -> Submission:
    """One student's file or folder. What cannot be read becomes a note, never an error."""
    submission = Submission(path.name)
    for count, file in enumerate(code_files(path)):
        if count == MAX_FILES:
            submission.notes.append(f"Only the first {MAX_FILES} files were read.")
            break
        name = file.name if file == path else file.relative_to(path).as_posix()
        try:
            script = Script(name, code_cells(file))
        except OSError as error:
            submission.notes.append(f"{name} was not read: {error.strerror}.")
        except (ValueError, RecursionError) as error:
            submission.notes.append(f"{name} was not read: {error}.")
        else:
            submission.scripts.append(script)
            submission.notes += [f"{name}: {error}" for error in script.syntax_errors[:5]]
    if not (submission.scripts or submission.notes):
        submission.notes.append("There is no .py file or notebook here.")
    return submission
