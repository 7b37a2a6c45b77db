"""The process that serves one submission: a pickled job in, a line of JSON out.

It imports NumPy and SciPy once, and forks for each job, so that a crash costs only that job.
"""

import json
import os
import pickle
import resource
import select
import signal
import sys
import time
from contextlib import suppress
from importlib import import_module
from typing import Any

from .calls import MAX_REPLY, WALL_SECONDS, Run
from .clues import Clue
from .jobs import Job, perform

LIMITS = {
    resource.RLIMIT_AS: 2 * 2**30,
    resource.RLIMIT_CPU: 8,  # seconds; for code that escapes the gentler limit of a `Watch`
    resource.RLIMIT_FSIZE: 10 * 2**20,
    resource.RLIMIT_CORE: 0,
}
NEW_PROCESS = ("os.exec", "os.fork", "os.posix_spawn", "os.spawn", "os.system", "subprocess.Popen")


def refuse_processes(event: str, arguments: Any) -> None:
    if event.startswith(NEW_PROCESS):  # each would have limits of its own
        raise PermissionError("an answer may not start another process")


def encode(reply: Run | Clue) -> bytes:
    return json.dumps(reply, default=vars).encode() + b"\n"


def work(job: Job, pipe: int) -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(null, stream)
    for kind, limit in LIMITS.items():
        with suppress(ValueError):  # already lower; or macOS, which cannot limit memory
            resource.setrlimit(kind, (limit, limit))
    sys.addaudithook(refuse_processes)
    with open(pipe, "wb") as reply:
        reply.write(encode(perform(job)))


def answer(job: Job) -> bytes:
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            work(job, writer)
        finally:
            os._exit(0)
    os.close(writer)
    reply, deadline = bytearray(), time.monotonic() + WALL_SECONDS
    while select.select([reader], [], [], max(deadline - time.monotonic(), 0))[0]:
        chunk = os.read(reader, 2**16)
        reply += chunk
        if not chunk or b"\n" in chunk or len(reply) > MAX_REPLY:
            break
    os.close(reader)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    line, ended, _ = reply.partition(b"\n")
    stopped = "It went past the limit on time or memory, or it ended the process."
    return bytes(line + ended) if ended else encode(Run(stopped=stopped))


def serve() -> None:
    for name in ("numpy.random", "scipy.linalg", "scipy.optimize"):
        import_module(name)
    reply = b"ready\n"
    with suppress(EOFError):
        while True:
            sys.stdout.buffer.write(reply)
            sys.stdout.buffer.flush()
            reply = answer(Job(**pickle.load(sys.stdin.buffer)))
