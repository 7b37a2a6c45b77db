"""Open zip archives within limits, into a scratch folder that they cannot leave."""

import tempfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Self


class Limits(NamedTuple):
    """For all the archives that one `Unpacker` opens."""

    megabytes: int
    entries: int
    depth: int


FOR_A_STUDENT, FOR_A_CLASS = Limits(200, 20_000, 3), Limits(10_000, 500_000, 1)


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


class Unpacker:
    """Call it for an archive's folder. If it gives None, it has told `refuse` the name and why."""

    def __init__(self, limits: Limits, refuse: Callable[[str, str], None]) -> None:
        self.limits, self.refuse = limits, refuse
        self.size = self.entries = 0
        self.scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.scratch.cleanup()

    def __call__(self, path: Path, name: str, depth: int = 0) -> Path | None:
        megabytes, entries, deepest = self.limits
        try:
            if depth >= deepest:
                raise ValueError(f"archives may be nested {deepest} deep")
            with zipfile.ZipFile(path) as archive:
                members = archive.infolist()
                size = self.size + sum(member.file_size for member in members)
                if size > megabytes * 2**20 or self.entries + len(members) > entries:
                    raise ValueError(
                        f"the limit is {megabytes:,} MB and {entries:,} files, unpacked"
                    )
                self.size, self.entries = size, self.entries + len(members)
                folder = Path(tempfile.mkdtemp(dir=self.scratch.name))
                for member in members:
                    member.filename = member.filename.replace("\\", "/")  # as Windows may write it
                    # `extract` drops ".." and roots, makes no links, and stops at the stated size.
                    archive.extract(member, folder)
                return folder
        except (
            OSError,
            ValueError,
            RuntimeError,
            EOFError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            self.refuse(name, getattr(error, "strerror", None) or str(error))
            return None
