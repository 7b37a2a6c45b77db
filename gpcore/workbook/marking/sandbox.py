"""The command that starts a worker, inside bubblewrap or not."""

import shutil
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy
import scipy

from gpcore.workbook import paths
from gpcore.workbook.exercises import running

RUNNING = Path(running.__file__).resolve().parent
PYTHON = Path(sys.executable).resolve()  # a venv's links lead here; its packages are named below
SYSTEM = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib"]
LOADER = ["/etc/ld.so.cache", "/etc/alternatives"]
FORKS = sys.platform != "darwin"
SCRATCH_BYTES = 64 * 2**20
START = (
    "import sys; sys.path += sys.argv[1:]; from running import worker; "
    "sys.path.pop(); del sys.argv[1:]; worker.serve(forks={})"
)


class SandboxError(OSError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"Cannot mark safely: {cause}\nStudent code runs under bubblewrap, which needs Linux "
            "with user namespaces (Debian and Ubuntu: sudo apt install bubblewrap).\n"
            "On Ubuntu 24.04 and later, AppArmor stops ordinary users from running it. Load the "
            "bwrap-userns-restrict profile:\n    sudo apt install apparmor-profiles\n"
            "    sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict "
            "/etc/apparmor.d/\n"
            "    sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict\n"
            "--no-sandbox marks without it. The limits on time and memory stay, but student code "
            "can then read and change your files, see other submissions and use the network, so "
            "use it only in a container or virtual machine that you can throw away."
        )


def package_folders() -> list[Path]:
    listed = [
        Path(entry) for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))
    ]
    needed = [Path(str(module.__file__)).parents[1] for module in (numpy, scipy)]
    return list(dict.fromkeys(folder.resolve() for folder in listed + needed if folder.is_dir()))


def bare_command() -> list[str]:
    folders = [*package_folders(), RUNNING.parent]
    return [str(PYTHON), "-I", "-S", "-B", "-c", START.format(FORKS), *map(str, folders)]


@cache
def can_limit_scratch(bwrap: str) -> bool:
    """bubblewrap has had --size since 0.7."""
    return b"--size" in subprocess.run([bwrap, "--help"], capture_output=True, check=False).stdout


def sandboxed_command(private: Iterable[Path]) -> list[str]:
    """An empty, offline machine that has only Python and its libraries, read-only.

    `private` folders, and gpcore itself, are covered up if they lie among those libraries.
    """
    bwrap = shutil.which("bwrap")
    if bwrap is None:
        raise SandboxError("bubblewrap (bwrap) is not installed.")
    prefix = Path(sys.base_prefix).resolve()
    libraries = [*map(Path, SYSTEM), prefix / "lib", prefix / "lib64", *package_folders()]
    shown = dict.fromkeys([*libraries, *map(Path, LOADER), PYTHON, RUNNING])
    copies = [copy for folder in libraries for copy in folder.glob("python*/*-packages/gpcore")]
    secret = {path.resolve() for path in [*private, *copies, RUNNING.parents[2], paths.NOTEBOOKS]}
    covers = {
        folder / path.relative_to(folder.resolve())
        for folder in libraries
        for path in secret
        if folder.resolve() in path.parents and path.is_dir() and path not in shown
    }
    covers = {path for path in covers if covers.isdisjoint(path.parents)}
    mounts = {path: ["--ro-bind-try", path, path] for path in shown}
    mounts |= {path: ["--tmpfs", path] for path in covers}

    command = [bwrap, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    command += ["--proc", "/proc", "--dev", "/dev"]
    command += ["--size", str(SCRATCH_BYTES)] if can_limit_scratch(bwrap) else []
    command += ["--tmpfs", "/tmp"]
    for path in sorted(mounts):  # a folder before what is inside it
        command += map(str, mounts[path])
    for path in [*covers, Path("/dev"), Path("/")]:
        command += ["--remount-ro", str(path)]
    return [*command, "--chdir", "/tmp", "--setenv", "HOME", "/tmp", "--", *bare_command()]
