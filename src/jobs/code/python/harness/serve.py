"""Takes jobs on standard input: one, or as process 1 of a sandbox, many, each in a fresh fork."""

import os
import sys

from jobs import perform

READY = ("\nready %s\n" % os.environ.pop("REFLEXION_TOKEN")).encode()


def take_job():
    """The job is read in the process that does it, so that the server never holds one."""
    line = b""
    while not line.endswith(b"\n"):
        more = os.read(0, 1 << 20)
        if not more:
            os._exit(0)
        line += more
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(1, 2)
    perform(line)
    os._exit(0)


def traces():
    """All that a job could change for the next one."""
    import resource

    def read(path):
        try:
            with open(path, "rb", buffering=0) as file:
                return file.read()
        except OSError:
            return None

    return (
        [(os.listdir(path), os.stat(path).st_mode, os.stat(path).st_ctime_ns) for path in (".", "/dev/shm")],
        [name for name in os.listdir("/proc") if name.isdigit()],
        [read("/proc/sysvipc/" + kind) for kind in ("shm", "sem", "msg")],
        [resource.getrlimit(limit) for limit in range(16)],
        (os.getpriority(os.PRIO_PROCESS, 0), os.sched_getaffinity(0), os.get_blocking(0), os.get_blocking(1)),
    )


def serve():
    """Nothing is cleaned up: a job that leaves a trace ends the sandbox, and all in it."""
    import ctypes, gc, select, signal

    # Loaded once here, so that no fork pays for them.
    import collections, copy, functools, heapq, itertools, math, random, re, string, typing  # noqa: F401

    ctypes.CDLL(None).prctl(4, 0, 0, 0, 0)  # PR_SET_DUMPABLE: a job cannot trace or rewrite us
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # process 1 ignores signals that it does not handle
    poller = select.poll()
    poller.register(0, select.POLLIN)
    clean = traces()
    gc.freeze()
    while True:
        os.write(1, READY)
        if poller.poll()[0][1] & select.POLLHUP:
            return
        child = os.fork()
        if child == 0:
            take_job()
        os.waitpid(child, 0)
        if traces() != clean:
            return


if sys.argv.pop() == "many":
    serve()
else:
    os.write(1, READY)
    take_job()
