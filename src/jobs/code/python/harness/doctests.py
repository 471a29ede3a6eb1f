"""A task's `>>>` examples, run by Python's doctest."""

import ast
import doctest

from asserts import describe

FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE | doctest.IGNORE_EXCEPTION_DETAIL
OTHER_SPELLINGS = {"true": True, "false": False, "null": None}


def is_loosely_written(want, got, scope):
    """Tasks round decimals, and give values in forms that Python never prints, such as "a" and [1,2]."""
    try:
        wanted, value = eval(want, {**OTHER_SPELLINGS, **scope}), ast.literal_eval(got.strip() or "None")
    except Exception:
        return False
    if isinstance(wanted, float) and isinstance(value, (int, float)):
        decimals = len(want.partition(".")[2].split()[0]) if "." in want else 0
        digits = decimals if 2 <= decimals <= 9 else 9
        return round(value, digits) == round(wanted, digits)
    return value == wanted


class Checker(doctest.OutputChecker):
    def __init__(self, scope):
        self.scope = scope

    def check_output(self, want, got, flags):
        return super().check_output(want, got, flags) or is_loosely_written(want.strip(), got, self.scope)


def run_example(source, want, scope):
    prompted = ">>> " + source.replace("\n", "\n... ")
    test = doctest.DocTestParser().get_doctest("%s\n%s\n" % (prompted, want), {}, "example", None, 0)
    test.globs = scope
    try:
        return doctest.DebugRunner(Checker(scope), optionflags=FLAGS).run(test, clear_globs=False)
    except doctest.DocTestFailure as failure:
        outcome = "expected %s, got %s" % (want, failure.got.strip() or "nothing")
    except doctest.UnexpectedException as failure:
        outcome = describe(failure.exc_info[1])
    error = AssertionError()
    error.example = "%s\n  %s" % (prompted, outcome)
    raise error
