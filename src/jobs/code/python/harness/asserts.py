"""Rewrites `assert` so that each is counted, and a failure can give its values."""

import ast
import operator
import traceback

from plan import FILE, is_assertion, within

SOLUTION_FILE = "solution.py"
MODULE = "tests"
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
SIMPLE = frozenset((bool, int, float, str, bytes, type(None)))
PLAIN = SIMPLE | {list, tuple, dict, set}
EQUALS_ANYTHING = "got an object that claims to equal anything"


def show(value):
    try:
        text = repr(value)
    except BaseException:
        text = "<%s>" % type(value).__name__
    return text if len(text) <= 300 else text[:200] + " … " + text[-100:]


def equals_anything(value, depth=0):
    """Whether a value, or one inside it, claims to be equal to a new object."""
    kind = type(value)
    if kind in (list, tuple, dict):
        items = value.values() if kind is dict else value
        return depth < 5 and any(type(each) not in SIMPLE and equals_anything(each, depth + 1) for each in items)
    try:
        return kind not in PLAIN and kind.__module__ != MODULE and (value == object()) is True
    except Exception:
        return False


class Checker:
    """The test file calls it as `__checker__`."""

    def __init__(self, plan):
        self.plan = plan
        self.count = 0
        self.failures = 0
        self.values = ""
        self.allows_wildcards = "ANY" in plan.text
        self.assertions = [each for each in within(plan.statements) if is_assertion(each)]
        self.asserts = [each for each in self.assertions if isinstance(each, ast.Assert)]
        for statement in self.assertions:
            if isinstance(statement, ast.Assert):
                statement.test = rewritten(statement.test)
                continue
            call = statement.items[0].context_expr if isinstance(statement, ast.With) else statement.value
            if isinstance(call, ast.Call):
                call.func = checker_call("counted", [call.func], call.func)

    def has_wildcard(self, values):
        return not self.allows_wildcards and equals_anything(values)

    def counted(self, assertion):
        """For calls such as `self.assertEqual` and `pytest.raises`."""

        def checked(*arguments, **options):
            self.count += 1
            if self.has_wildcard(arguments):
                raise AssertionError(EQUALS_ANYTHING)
            return assertion(*arguments, **options)

        return checked

    def compare(self, left, symbol, right):
        holds = bool(COMPARE[symbol](left, right))
        if holds and symbol in ("==", "in") and self.has_wildcard((left, right)):
            self.values = EQUALS_ANYTHING
            return False
        if not holds:
            expected = show(right) if symbol == "==" else "a value %s %s" % (symbol, show(right))
            self.values = "expected %s, got %s" % (expected, show(left))
        return holds

    def truth(self, value, is_explained):
        self.count += 1
        holds = bool(value)
        self.failures += not holds
        if not holds and not is_explained:
            self.values = "it gave %s" % show(value)
        return holds

    def explain(self, error, title=""):
        """The failing line of the tests, its variables, and the values or the exception."""
        if hasattr(error, "example"):
            return error.example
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


def checker_call(method, arguments, place):
    at = {name: getattr(place, name) for name in ("lineno", "col_offset", "end_lineno", "end_col_offset")}
    arguments = [each if isinstance(each, ast.AST) else ast.Constant(each, **at) for each in arguments]
    checker = ast.Name("__checker__", ast.Load(), **at)
    return ast.Call(ast.Attribute(checker, method, ast.Load(), **at), arguments, [], **at)


def with_comparisons(test):
    if isinstance(test, ast.BoolOp):
        test.values = [with_comparisons(each) for each in test.values]
    if isinstance(test, ast.Compare) and len(test.ops) == 1:
        return checker_call("compare", [test.left, OPERATORS[type(test.ops[0])][0], test.comparators[0]], test)
    return test


def rewritten(test):
    inner = with_comparisons(test)
    return checker_call("truth", [inner, inner is not test], test)
