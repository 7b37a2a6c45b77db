"""The process that serves one submission: a pickled job in, a line of JSON out.

It imports NumPy and SciPy once, and forks for each job, so that a crash costs only that job.
macOS cannot fork safely after that import, so there each job has a new worker.
"""

import ctypes
import errno
import gc
import json
import os
import pickle
import platform
import re
import resource
import select
import signal
import struct
import sys
import time
from contextlib import suppress
from importlib import import_module

import scipy

from .calls import MAX_REPLY, WALL_SECONDS, Run
from .clues import Clue
from .jobs import Job, perform

LIMITS = {
    resource.RLIMIT_AS: 2 * 2**30,
    resource.RLIMIT_CPU: 8,  # seconds; for code that escapes the gentler limit of a `Watch`
    resource.RLIMIT_FSIZE: 10 * 2**20,
    resource.RLIMIT_CORE: 0,
}
# By processor: the architecture's audit number, and its calls clone, and fork and vfork.
CALLS = {"x86_64": (0xC000003E, 56, [57, 58]), "aarch64": (0xC00000B7, 220, [])}
CLONE3, CLONE_THREAD = 435, 0x10000


def refuse_processes() -> None:
    """Each would have limits of its own. Threads share them, and are allowed."""
    if sys.platform != "linux" or platform.machine() not in CALLS:
        resource.setrlimit(resource.RLIMIT_NPROC, (0, 0))
        return
    # That limit does not bind root, and on Linux it counts threads. So: a seccomp filter.
    architecture, clone, forks = CALLS[platform.machine()]
    load, equal, at_least, has_bits, finish = 0x20, 0x15, 0x35, 0x45, 0x06
    allow, deny, absent = 0x7FFF0000, 0x50000 | errno.EPERM, 0x50000 | errno.ENOSYS
    steps = [(load, 0, 0, 4), (equal, 1, 0, architecture), (finish, 0, 0, deny), (load, 0, 0, 0)]
    steps += [(at_least, 0, 1, 0x40000000), (finish, 0, 0, deny)]  # the 32-bit calls
    steps += [(equal, 0, 1, CLONE3), (finish, 0, 0, absent)]  # the C library then uses clone
    steps += [step for call in forks for step in [(equal, 0, 1, call), (finish, 0, 0, deny)]]
    steps += [(equal, 0, 3, clone), (load, 0, 0, 16), (has_bits, 1, 0, CLONE_THREAD)]
    steps += [(finish, 0, 0, deny), (finish, 0, 0, allow)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program, prctl = struct.pack("HP", len(steps), ctypes.addressof(code)), ctypes.CDLL(None).prctl
    no_new_privileges, set_filter, zero = 38, 22, ctypes.c_ulong(0)
    if prctl(no_new_privileges, ctypes.c_ulong(1), zero, zero, zero) or prctl(
        set_filter, ctypes.c_ulong(2), program, zero, zero
    ):
        resource.setrlimit(resource.RLIMIT_NPROC, (0, 0))


def encode(reply: Run | Clue) -> bytes:
    return json.dumps(reply, default=vars).encode() + b"\n"


def work(job: Job, pipe: int) -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(null, stream)
    for kind, limit in LIMITS.items():
        with suppress(ValueError):  # already lower; or macOS, which cannot limit memory
            resource.setrlimit(kind, (limit, limit))
    refuse_processes()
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


def preload(job: Job) -> None:
    """Import the parts of SciPy that the job names: once, and not on the student's clock."""
    own = (text for each in (job.statements, *job.modules.values()) for _, text in each)
    code = "\n".join([*own, *job.worked.values(), (job.brief or {}).get("worked_cell", "")])
    for name in scipy.__all__:
        if re.search(rf"(\.|\bscipy import [\w, ]{{0,200}}\b){name}\b", code):
            getattr(scipy, name)
    gc.freeze()  # or a collection in a child would copy every page that it looks at


def serve(forks: bool) -> None:
    import_module("numpy.random")
    reply = b"ready\n"
    with suppress(EOFError):
        while True:
            sys.stdout.buffer.write(reply)
            sys.stdout.buffer.flush()
            job = Job(**pickle.load(sys.stdin.buffer))
            preload(job)
            if not forks:
                return work(job, os.dup(1))
            reply = answer(job)
