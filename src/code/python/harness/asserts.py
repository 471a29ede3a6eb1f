"""Rewrites `assert` so that each is counted, and a failure can give its values."""

import ast
import operator
import traceback

from plan import FILE, within

SOLUTION_FILE = "solution.py"
OPERATORS = {
    ast.Eq: ("==", operator.eq),
    ast.NotEq: ("!=", operator.ne),
    ast.Lt: ("<", operator.lt),
    ast.LtE: ("<=", operator.le),
    ast.Gt: (">", operator.gt),
    ast.GtE: (">=", operator.ge),
    ast.Is: ("is", operator.is_),
    ast.IsNot: ("is not", operator.is_not),
    ast.In: ("in", lambda item, items: item in items),
    ast.NotIn: ("not in", lambda item, items: item not in items),
}
COMPARE = dict(OPERATORS.values())
PLAIN = (bool, int, float, str, bytes, list, tuple, dict, set, type(None))


def show(value):
    try:
        text = repr(value)
    except BaseException:
        text = "<%s>" % type(value).__name__
    return text if len(text) <= 300 else text[:200] + " … " + text[-100:]


def equals_anything(value):
    try:
        return type(value) not in PLAIN and type(value).__module__ == "solution" and bool(value == object())
    except Exception:
        return False


class Checker:
    """The test file calls it as `__checker__`."""

    def __init__(self, plan):
        self.plan = plan
        self.count = 0
        self.values = ""
        self.asserts = [each for each in within(plan.statements) if isinstance(each, ast.Assert)]
        for statement in self.asserts:
            statement.test = rewritten(statement.test)

    def compare(self, left, symbol, right):
        self.count += 1
        if symbol == "==" and (equals_anything(left) or equals_anything(right)):
            self.values = "got an object that claims to equal anything"
            return False
        holds = bool(COMPARE[symbol](left, right))
        if not holds:
            expected = show(right) if symbol == "==" else "a value %s %s" % (symbol, show(right))
            self.values = "expected %s, got %s" % (expected, show(left))
        return holds

    def truth(self, value):
        self.count += 1
        holds = bool(value)
        if not holds:
            self.values = "it gave %s" % show(value)
        return holds

    def explain(self, error, title=""):
        """The failing line of the tests, its variables, and the values or the exception."""
        frames = list(traceback.walk_tb(error.__traceback__))
        in_tests = [(frame, line) for frame, line in frames if frame.f_code.co_filename == FILE]
        words = [title] if title else []
        site = None
        if in_tests:
            frame, line = in_tests[-1]
            site = next((each for each in self.asserts if each.lineno <= line <= each.end_lineno), None)
            source = self.plan.source_of(site) if site else self.plan.lines[line - 1].strip()
            names = {node.id for node in ast.walk(site) if isinstance(node, ast.Name)} if site else set()
            variables = ["%s = %s" % (name, show(value)) for name, value in frame.f_locals.items() if name in names and type(value) in PLAIN]
            words.append(source + ("  # with " + ", ".join(variables) if variables else ""))
        if site and isinstance(error, AssertionError) and frames[-1] == in_tests[-1]:
            return "\n".join(words + ["  " + self.values])
        return "\n".join(words + ["  " + describe(error)])


def describe(error):
    """An exception, with the line of the solution that raised it."""
    if isinstance(error, SyntaxError):
        return "".join(traceback.format_exception_only(type(error), error)).strip()
    said = traceback.format_exception_only(type(error), error)[-1].strip()
    place = [each for each in traceback.extract_tb(error.__traceback__) if each.filename == SOLUTION_FILE][-1:]
    return said + "".join("\n  at line %s of the solution: %s" % (each.lineno, each.line) for each in place)


def rewritten(test):
    at = {name: getattr(test, name) for name in ("lineno", "col_offset", "end_lineno", "end_col_offset")}
    if isinstance(test, ast.Compare) and len(test.ops) == 1:
        method, arguments = "compare", [test.left, ast.Constant(OPERATORS[type(test.ops[0])][0], **at), test.comparators[0]]
    else:
        method, arguments = "truth", [test]
    checker = ast.Name("__checker__", ast.Load(), **at)
    return ast.Call(ast.Attribute(checker, method, ast.Load(), **at), arguments, [], **at)
