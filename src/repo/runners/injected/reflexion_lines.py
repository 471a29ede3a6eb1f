"""Records which of some watched lines run. See `lines-run.ts` for the files.

A tracer would slow every call. This compiles a probe before each watched statement instead.
"""

import ast
import atexit
import builtins
import json
import os
import sys
from importlib.machinery import SourceFileLoader

FOLDER = os.environ["REFLEXION_LINES"]
with open(os.path.join(FOLDER, "watched"), encoding="utf-8") as listed:
    WATCHED = json.load(listed)
recorded = set()
# Tests replace these.
open_file, write, close, to_json = os.open, os.write, os.close, json.dumps
RESULTS = os.path.join(FOLDER, "%d.python" % os.getpid())


def record(path, lines=()):
    if (path, lines) in recorded:
        return
    recorded.add((path, lines))
    try:
        file = open_file(RESULTS, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        write(file, (to_json([path, lines]) + "\n").encode())
        close(file)
    except OSError:
        pass


def with_probes(node, path, watched, probed):
    """Gives each statement that starts on a watched line a probe, but for what must come first."""
    for field in ("body", "orelse", "finalbody"):
        body = getattr(node, field, None)
        if not isinstance(body, list):
            continue
        for index in reversed(range(len(body))):
            statement = body[index]
            is_text = isinstance(getattr(statement, "value", None), ast.Constant)
            if statement.lineno not in watched or isinstance(statement, ast.ImportFrom):
                continue
            if isinstance(statement, ast.Expr) and is_text:
                continue
            probed.add(statement.lineno)
            probe = ast.parse("__reflexion_ran__(%r, (%d,))" % (path, statement.lineno)).body[0]
            for part in ast.walk(probe):
                ast.copy_location(part, statement)
            body.insert(index, probe)
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            with_probes(child, path, watched, probed)


def get_code(loader, name, usual=SourceFileLoader.get_code):
    if "site-packages" in loader.path or loader.path.startswith(sys.base_prefix):
        return usual(loader, name)
    path = os.path.realpath(loader.path)
    watched, probed, code = set(WATCHED.get(path, ())), set(), None
    source = loader.get_data(path) if watched else b""
    # Another loader has its own way with the source, and Numba compiles no call that it does not know.
    if watched and type(loader) is SourceFileLoader and b"numba" not in source:
        tree = compile(source, loader.path, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
        with_probes(tree, path, watched, probed)
        code = compile(tree, loader.path, "exec", dont_inherit=True)
    # Nothing can be said against a line that has no probe.
    record(path, tuple(sorted(watched - probed)))
    return code or usual(loader, name)


@atexit.register
def record_other_modules():
    """Those that came by another way, as a script does."""
    seen = {path for path, _ in recorded}
    main = getattr(sys.modules.get("__main__"), "__file__", None)
    for module in list(sys.modules.values()):
        path = type(module) is type(sys) and vars(module).get("__file__")
        if isinstance(path, str) and os.path.abspath(path) in WATCHED:
            if path == main or os.path.abspath(path) not in seen:
                record(os.path.abspath(path), tuple(WATCHED[os.path.abspath(path)]))


builtins.__reflexion_ran__ = record
SourceFileLoader.get_code = get_code
