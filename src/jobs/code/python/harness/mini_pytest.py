"""The common part of pytest, for where it is not installed. Anything else makes the tests unusable."""

import contextlib
import inspect
import itertools
import re
import types
from unittest import SkipTest, TestCase

from plan import Unusable

REMEDY = "which needs the real pytest. Install Python, pytest and bubblewrap."


def __getattr__(name):
    if name.startswith("__"):
        raise AttributeError(name)
    raise Unusable("they use pytest.%s, %s" % (name, REMEDY))


def fail(reason=""):
    raise AssertionError(reason)


def skip(reason=""):
    raise SkipTest(reason)


@contextlib.contextmanager
def raises(kind, match=None):
    caught = types.SimpleNamespace()
    try:
        yield caught
    except kind as error:
        caught.value, caught.type = error, type(error)
        if match and not re.search(match, str(error)):
            fail("%r does not match %r" % (str(error), match))
    else:
        fail("DID NOT RAISE %s" % getattr(kind, "__name__", kind))


class approx:
    def __init__(self, expected, rel=None, abs=None):
        self.expected, self.tolerance = expected, (rel, abs)

    def __repr__(self):
        return "approx(%r)" % (self.expected,)

    def __eq__(self, actual):
        expected, (relative, absolute) = self.expected, self.tolerance
        if isinstance(expected, dict):
            return isinstance(actual, dict) and actual.keys() == expected.keys() and all(
                actual[key] == approx(value, *self.tolerance) for key, value in expected.items()
            )
        if isinstance(expected, (list, tuple)):
            return isinstance(actual, (list, tuple)) and list(actual) == [approx(each, *self.tolerance) for each in expected]
        if actual == expected or not all(isinstance(each, (int, float)) for each in (actual, expected)):
            return actual == expected
        if relative is None:
            relative = 1e-6 if absolute is None else 0
        return abs(actual - expected) <= max(relative * abs(expected), 1e-12 if absolute is None else absolute) < float("inf")


def fixture(function=None, **options):
    if options.keys() - {"autouse"}:
        raise Unusable("they use a fixture with options, " + REMEDY)

    def register(function):
        function.fixture_options = options
        return function

    return register(function) if function else register


class param:
    def __init__(self, *values, id=None, marks=()):
        if marks:
            raise Unusable("they mark a parameter, " + REMEDY)
        self.values = values


class Marks:
    def __getattr__(self, name):
        if name not in ("parametrize", "skip", "skipif", "asyncio"):
            raise Unusable("they use pytest.mark.%s, %s" % (name, REMEDY))

        def add(target, *arguments):
            target.marks = getattr(target, "marks", []) + [(name, arguments)]
            return target

        def decorator(*arguments, **options):
            is_condition = name != "skipif" or arguments and not isinstance(arguments[0], str)
            if not is_condition or options.keys() - {"reason", "ids"}:
                raise Unusable("they use pytest.mark.%s in a way %s" % (name, REMEDY))
            if len(arguments) == 1 and callable(arguments[0]):
                return add(arguments[0])
            return lambda target: add(target, *arguments)

        return decorator


mark = Marks()


def calls_in(scope):
    """The tests of a module that unittest does not find."""
    owners = [each for name, each in scope.items() if name.startswith("Test") and inspect.isclass(each) and getattr(each, "__test__", True) and not issubclass(each, TestCase)]
    for owner in [None] + owners:
        members = dict(inspect.getmembers(owner)) if owner else scope
        for name, member in list(members.items()):
            is_inner = owner and (name.startswith("Test") or hasattr(member, "fixture_options"))
            if is_inner or re.match(r"(setup|teardown)_(function|module|class)$|teardown_method$|pytest(mark|_\w+)$", name):
                raise Unusable("they use %s, %s" % (name, REMEDY))
            if name.startswith("test") and inspect.isfunction(member) and getattr(member, "__test__", True) and not hasattr(member, "fixture_options"):
                yield from calls_of(name, member, owner, scope)


def calls_of(name, function, owner, scope):
    """A named call for each set of a test's parameters."""
    marks = getattr(function, "marks", []) + getattr(owner, "marks", [])
    skipped = any(kind == "skip" or kind == "skipif" and all(arguments[:1]) for kind, arguments in marks)
    tables = [rows_of(*arguments[:2]) for kind, arguments in marks if kind == "parametrize"]
    for rows in itertools.product(*tables):
        given = {key: value for row in rows for key, value in row.items()}
        title = name + ("[%s]" % ", ".join(map(repr, given.values())) if given else "")
        yield title, skip if skipped else lambda given=given: call(name, function, owner, dict(given), scope)


def rows_of(names, rows):
    names = [each.strip() for each in names.split(",")] if isinstance(names, str) else names
    values = [row.values if isinstance(row, param) else [row] if len(names) == 1 else row for row in rows]
    return [dict(zip(names, row)) for row in values]


def call(name, function, owner, values, scope):
    with contextlib.ExitStack() as cleanup:

        def with_arguments(function):
            parameters = inspect.signature(function).parameters.values()
            return function(**{each.name: value_of(each.name) for each in parameters if each.default is each.empty})

        def value_of(name):
            if name not in values:
                maker = scope.get(name)
                if not hasattr(maker, "fixture_options"):
                    raise Unusable("they use the fixture %s, %s" % (name, REMEDY))
                if inspect.isgeneratorfunction(maker):
                    values[name] = cleanup.enter_context(with_arguments(contextlib.contextmanager(maker)))
                else:
                    values[name] = with_arguments(maker)
            return values[name]

        for each, maker in list(scope.items()):
            if inspect.isfunction(maker) and getattr(maker, "fixture_options", {}).get("autouse"):
                value_of(each)
        if owner:
            instance = owner()
            function = getattr(instance, name)
            if hasattr(instance, "setup_method"):
                instance.setup_method(*[function] * len(inspect.signature(instance.setup_method).parameters))
        result = with_arguments(function)
        if inspect.isgenerator(result):
            raise Unusable("%s yields, so its body never runs. Use parametrize." % name)
        if inspect.iscoroutine(result):
            import asyncio

            asyncio.run(result)
