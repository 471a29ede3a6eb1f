"""Reads a file of tests without running it: what is a test, what is set-up, and what it imports."""

import ast
import builtins
import sys

FILE = "tests.py"
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = FUNCTIONS + (ast.ClassDef,)
RUNNERS = ("unittest.main", "pytest.main", "doctest.testmod")
# One of these that is missing is a missing package, never the module under test.
PACKAGES = {"numpy", "pandas", "scipy", "hypothesis", "requests", "sympy", "torch", "mock", "yaml", "pydantic"}


class Unusable(Exception):
    """The tests cannot be run, whatever the solution."""


def parse(text):
    try:
        return ast.parse(text, FILE)
    except (SyntaxError, ValueError) as error:
        where = "line %s: " % error.lineno if getattr(error, "lineno", None) else ""
        raise Unusable("%s%s. Correct it." % (where, getattr(error, "msg", error)))


def names_in(text):
    """The names that code uses without defining them, and those that it defines."""
    nodes = list(ast.walk(parse(text)))
    bound, arguments = set(), {"math"}
    for node in nodes:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            bound.add(node.id)
        elif isinstance(node, ast.alias):
            bound.add((node.asname or node.name).split(".")[0])
        elif isinstance(node, ast.arg):
            arguments.add(node.arg)
        elif isinstance(node, DEFINITIONS + (ast.ExceptHandler,)) and node.name:
            bound.add(node.name)
    used = dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name))
    return [name for name in used if name not in bound | arguments and not hasattr(builtins, name)], sorted(bound)


def blocks(statement):
    for field in ("body", "orelse", "finalbody"):
        yield getattr(statement, field, [])
    for part in getattr(statement, "handlers", []) + getattr(statement, "cases", []):
        yield part.body


def within(statements):
    """Statements at any depth. Expressions are not visited, as tests hold large literals."""
    for statement in statements:
        yield statement
        for block in blocks(statement):
            yield from within(block)


def callee(statement):
    """For a statement that is a call, what it calls: `check`, or `unittest.main`."""
    call = getattr(statement, "value", None) if isinstance(statement, ast.Expr) else None
    if not isinstance(call, ast.Call):
        return None
    name = ast.unparse(call.func)
    if name in ("sys.exit", "exit", "asyncio.run", "print") and call.args:
        return callee(ast.Expr(call.args[0])) or name
    return name


def is_main_guard(statement):
    return isinstance(statement, ast.If) and isinstance(statement.test, ast.Compare) and (
        getattr(statement.test.left, "id", None) == "__name__"
    )


def is_plain(function):
    """Whether calling it runs its body, as a runner would."""
    pauses = any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in ast.walk(function))
    return isinstance(function, ast.FunctionDef) and not function.decorator_list and not pauses


def in_module(statements):
    """Statements that run in the module's own scope, also under an `if`, a `try` or a loop."""
    for statement in statements:
        yield statement
        for block in () if isinstance(statement, DEFINITIONS) else blocks(statement):
            yield from in_module(block)


def is_assertion(statement):
    if isinstance(statement, ast.With):
        return any(word in ast.unparse(statement.items[0]) for word in ("raises", "warns", ".assert"))
    return isinstance(statement, ast.Assert) or (callee(statement) or "").split(".")[-1].startswith("assert")


def only_fails(statement):
    """A check that is reached only when something is wrong, so that a pass leaves no sign of it."""
    if isinstance(statement, ast.Assert):
        return isinstance(statement.test, ast.Constant) and not statement.test.value
    return isinstance(statement, ast.Raise) or (callee(statement) or "").split(".")[-1] in ("fail", "exit")


class Plan:
    def __init__(self, text, entry):
        self.text = text
        self.lines = text.split("\n")
        body = parse(text).body
        self.functions = {each.name: each for each in in_module(body) if isinstance(each, FUNCTIONS)}
        called = {callee(each) for each in within(body)}
        # One with parameters that the file calls itself is a helper, whatever its name.
        named = [name for name in self.functions if name.startswith("test")]
        self.helpers = [name for name in named if name in called and self.functions[name].args.args]
        # So is the only one, if the file ends by calling it: that is a script, as MultiPL-E's tests are.
        if len(named) == 1 and named[0] == callee(body[-1]) and is_plain(self.functions[named[0]]):
            self.helpers = named
        self.test_functions = [name for name in named if name not in self.helpers]
        classes = [each for each in in_module(body) if isinstance(each, ast.ClassDef)]
        self.has_doctests = ">>> " in text and "assert_doctest(" not in text and any(
            ">>> " in (ast.get_docstring(each) or "") for each in [ast.Module(body, [])] + classes + list(self.functions.values())
        )
        plain_classes = [each for each in classes if each.name.startswith("Test") and not each.bases]
        assigned = [each for each in in_module(body) if isinstance(each, ast.Assign) and getattr(each.value, "id", None) in self.functions]
        has_functions = bool(self.test_functions or plain_classes or assigned and "\ntest" in text)
        self.needs_pytest = has_functions or "import pytest" in text
        self.has_runner = has_functions or self.has_doctests or "TestCase" in text

        self.statements = []
        for top in body:
            # A runner does not enter this block. It is kept if it checks something of its own.
            if not is_main_guard(top):
                self.statements.append(top)
            elif not self.has_runner or self.checks(top, tuple(self.test_functions), is_assertion):
                self.statements += top.body
        self.statements = [each for each in self.statements if callee(each) not in RUNNERS]
        if entry and "check" in self.functions and "check" not in called and self.checks(self.functions["check"]):
            self.lines.append("check(%s)" % entry)  # HumanEval defines check() but never calls it
            self.statements += ast.parse("\n" * (len(self.lines) - 1) + self.lines[-1]).body
        self.is_test = [not defines_only(each) and self.checks(each) for each in self.statements]

    def checks(self, statement, seen=(), is_check=lambda each: is_assertion(each) or only_fails(each)):
        """Whether a statement checks something, itself or through a function of this file."""
        for inner in within([statement]):
            name = callee(inner)
            if is_check(inner):
                return True
            if name in self.functions and name not in seen and self.checks(self.functions[name], seen + (name,), is_check):
                return True
        return False

    def uses(self, names):
        """Whether the tests use one of these names. From the end, where a `check` is called."""
        nodes = (node for statement in reversed(self.statements) for node in ast.walk(statement))
        return any(isinstance(node, ast.Name) and node.id in names for node in nodes)

    def source_of(self, node):
        return "\n".join(self.lines[node.lineno - 1 : node.end_lineno]).strip()

    def imported(self):
        names = []
        for statement in within(self.statements):
            if isinstance(statement, ast.Import):
                names += [alias.name for alias in statement.names]
            elif isinstance(statement, ast.ImportFrom):
                names.append(statement.module or "solution")
                statement.level, statement.module = 0, names[-1]
        return list(dict.fromkeys(names))

    def solution_modules(self):
        """The names under which the tests import the solution: whatever else is not there."""
        missing = [name for name in self.imported() if name != "pytest" and not is_installed(name)]
        packages = [name for name in missing if name.split(".")[0] in PACKAGES]
        others = [name for name in missing if name != "solution"]
        if packages or len(missing) > 1 and others:
            wanted = " and ".join(packages or others)
            raise Unusable(
                "they import %s, which this sandbox does not have. Only the solution and installed packages can be imported."
                % wanted
            )
        return missing

    def require_tests(self):
        self.solution_modules()
        if not (any(self.is_test) or self.has_runner):
            raise Unusable("they hold no assert, test function or test class. Add one.")


def defines_only(statement):
    """A definition, or a block whose only checks are in definitions."""
    inner = list(in_module([statement]))
    return any(isinstance(each, DEFINITIONS) for each in inner) and not any(is_assertion(each) or callee(each) for each in inner)


def is_installed(name):
    from importlib.util import find_spec

    top = name.split(".")[0]
    # The standard library's own tests, and our files, are not what a user means.
    if top in ("test", "jobs", "plan", "running", "serve", "asserts", "frameworks", "mini_pytest", "doctests", "reporters"):
        return False
    return top in sys.modules or find_spec(top) is not None
