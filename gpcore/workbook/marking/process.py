"""The marker's side of a worker. Only JSON comes back, and nothing in it is trusted."""

import json
import os
import pickle
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any, Self, cast

from gpcore.workbook.exercises.running.calls import (
    MAX_REPLY,
    MAX_TEXT,
    WALL_SECONDS,
    Outcome,
    Run,
)
from gpcore.workbook.exercises.running.clues import Clue
from gpcore.workbook.exercises.running.jobs import Job
from gpcore.workbook.marking import sandbox

ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def decode(line: bytes) -> Run | Clue:
    def text(value: Any) -> str:
        return str(value)[: 4 * MAX_TEXT]

    def few(values: Any, kind: Callable[[Any], Any]) -> list[Any]:
        return [kind(value) for value in values[:20]]

    reply = json.loads(line)
    if "outcomes" not in reply:
        words = (text(reply[name]) for name in ("function", "quoted", "kind", "fix"))
        lists = few(reply["rivals"], int), few(reply["unsure"], int), few(reply["right"], text)
        return Clue(int(reply["line"]), *words, bool(reply["is_all"]), *lists)  # type: ignore[arg-type,call-arg]
    outcomes = [
        Outcome(item["value"], text(item["error"]), text(item["line"]), text(item["printed"]))
        for item in reply["outcomes"]
    ]
    flags = bool(reply["used_library"]), bool(reply["begun"])
    return Run(outcomes, text(reply["stopped"]), *flags, text(reply["missing"]))


class Worker:
    """Performs one submission's jobs. It starts when first needed, and again if it is killed."""

    def __init__(self, command: Sequence[str]) -> None:
        self.command = command
        self.process: subprocess.Popen[bytes] | None = None
        self.scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()
        self.scratch.cleanup()

    def start(self) -> subprocess.Popen[bytes]:
        environment = ONE_THREAD | {"HOME": self.scratch.name, "MPLBACKEND": "Agg"}
        environment |= {name: os.environ[name] for name in {"LD_LIBRARY_PATH"} & set(os.environ)}
        with tempfile.TemporaryFile() as errors:
            self.process = process = subprocess.Popen(
                self.command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                cwd=self.scratch.name,
                env=environment,
                start_new_session=True,
            )
            if cast(IO[bytes], process.stdout).readline() != b"ready\n":
                self.stop()
                errors.seek(0)
                cause = errors.read().decode(errors="replace").strip()
                raise ChildProcessError(f"Python could not be started for student code. {cause}")
        return process

    def kill(self) -> None:
        if process := self.process:
            with suppress(ProcessLookupError, PermissionError):  # it has ended already
                os.killpg(process.pid, signal.SIGKILL)

    def stop(self) -> None:
        self.kill()
        if self.process:
            with suppress(BrokenPipeError), self.process:  # closes the pipes, and waits
                self.process = None

    def perform(self, job: Job) -> Run | Clue:
        process = self.process or self.start()
        requests, replies = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        alarm = threading.Timer(WALL_SECONDS + 5, self.kill)  # should the worker itself be stuck
        alarm.start()
        try:
            pickle.dump(vars(job), requests)
            requests.flush()
            return decode(replies.readline(2 * MAX_REPLY))
        except (OSError, ValueError, LookupError, TypeError, ArithmeticError, RecursionError):
            self.stop()
            return Run(stopped="It broke the process that was running it.")
        finally:
            alarm.cancel()
            if not sandbox.FORKS:
                self.stop()
