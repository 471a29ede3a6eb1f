"""One job: inspect some tests, or run a file of tests on a solution. See report.ts for the messages."""

import json
import os
import sys

from plan import Plan, Unusable, names_in
from running import run_tests


def perform(line):
    job = json.loads(line)
    secret = job.pop("secret")
    channel, pid = os.dup(1), os.getpid()
    # Held here, so that a solution which replaces them changes nothing.
    write, dumps, getpid = os.write, json.dumps, os.getpid
    held = []

    def say(**message):
        if getpid() != pid:  # a fork of the solution's that ran on into the harness
            os._exit(0)
        held.append("\n%s%s\n" % (secret, dumps(message)))
        if "total" in message or "status" in message:  # these can wait for the next message
            return
        data = "".join(held).encode()
        held.clear()
        while data:
            data = data[write(channel, data) :]

    if "inspect" in job:
        for tests in job["inspect"]:
            say(**inspect(tests, job["whole"]))
        return
    sys.stdout.reconfigure(line_buffering=True)
    try:
        run_tests(Plan(job["tests"], job.get("entry")), job["source"], say)
    except Unusable as problem:
        say(unusable=str(problem))
    say(end=True)


def inspect(tests, whole):
    try:
        free, bound = names_in(tests)
        if whole:
            Plan(tests, "entry").require_tests()
        return {"freeNames": free, "boundNames": bound}
    except Unusable as problem:
        return {"freeNames": [], "problem": str(problem)}
