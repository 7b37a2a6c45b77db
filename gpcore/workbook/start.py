"""`gpcore start`: lay out a student's own copy of the workbook, and open it."""

import os
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from functools import partial
from pathlib import Path

import nbformat

from gpcore.workbook import paths, updating
from gpcore.workbook.copies import WORKED_FOLDER, student_copy

SKELETON = Path(__file__).parent / "skeleton" / "gp_assignment.py"
FIRST = "00_start_here.ipynb"


def copy_bytes(worked: Path) -> bytes:
    return f"{nbformat.writes(student_copy(worked))}\n".encode()


def contents() -> dict[Path, Callable[[], bytes]]:
    """Each file of a student's folder, and how to make it."""
    notebooks = sorted(paths.NOTEBOOKS.glob("*.ipynb"))
    if not notebooks:
        raise FileNotFoundError(f"{paths.NOTEBOOKS} has no notebooks. Install gpcore again.")
    return {
        **{Path(worked.name): partial(copy_bytes, worked) for worked in notebooks},
        Path(SKELETON.name): SKELETON.read_bytes,
        **{Path(WORKED_FOLDER, worked.name): worked.read_bytes for worked in notebooks},
    }


def write_missing(folder: Path, quietly: bool = False) -> None:
    """A file that exists is never touched."""
    if folder.resolve() == paths.NOTEBOOKS:
        raise FileExistsError(f"{folder} holds the worked notebooks. Choose another folder.")
    for needed in (folder, folder / WORKED_FOLDER):
        if needed.exists() and not needed.is_dir():
            raise NotADirectoryError(f"{needed} is a file, not a folder. Choose another folder.")
        needed.mkdir(parents=True, exist_ok=True)
    for name, make in contents().items():
        path = folder / name
        if not os.path.lexists(path):
            data = make()  # first, so that a failure leaves no empty file to be kept next time
            with path.open("xb") as file:
                file.write(data)
            print(f"wrote  {path}")
        elif not quietly:
            print(f"kept   {path}")


def lay_out(folder: Path) -> None:
    write_missing(folder)
    if any(updating.waiting(folder)):
        print(
            f"A newer edition is waiting. `gpcore update {folder}` brings it in; your work stays."
        )
    print(f"Begin with {folder / FIRST}. For a fresh copy of a file, rename yours and start again.")


def upload_option() -> str:
    """Lets chapter 8's button send any file that `read_table` takes. Jupyter's limit is 10 MB."""
    from gpcore.workbook.tables.files import MAX_BYTES  # here, since it imports pandas

    settings = {"websocket_max_message_size": MAX_BYTES + 100_000}  # the file and its wrapping
    return f"--ServerApp.tornado_settings={settings}"


def launch(folder: Path) -> int:
    """Run JupyterLab until it is shut down."""
    root = folder.resolve()
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={root}"]
    command += [f"--LabApp.default_url=/lab/tree/{FIRST}", upload_option()]
    if os.name == "posix" and os.geteuid() == 0:
        command.append("--allow-root")  # as in a container, where Jupyter would refuse to start
    # So that `!gpcore check .` works in a notebook, though the environment was never activated.
    search = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    environment = os.environ | {"PATH": search}
    if data := environment.get("GPCORE_DATA"):
        environment["GPCORE_DATA"] = str(Path(data).resolve())  # kernels start in other folders
    sys.stdout.flush()
    if os.name == "posix":
        os.execve(sys.executable, command, environment)  # Jupyter then gets every signal itself
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for Jupyter, which shuts down tidily
    return subprocess.call(command, env=environment)
