"""Loads a solution, and runs a plan's statements and tests on it, one by one."""

import ast
import linecache
import math
import os
import sys
import traceback
import types

from asserts import MODULE, SOLUTION_FILE, Checker, describe
from plan import FILE, Unusable, callee, names_in, only_fails, within


def load(source, names):
    solution = types.ModuleType("solution")
    linecache.cache[SOLUTION_FILE] = (len(source), None, source.splitlines(True), SOLUTION_FILE)
    for name in ["solution"] + names:
        parts = name.split(".")
        for depth in range(len(parts), 0, -1):  # `from app.text import f` needs `app` too
            module = solution if depth == len(parts) else types.ModuleType(".".join(parts[:depth]))
            if module is not solution:
                setattr(module, parts[depth], inner)
            inner = sys.modules[".".join(parts[:depth])] = module
    exec(compile(source, SOLUTION_FILE, "exec", dont_inherit=True), vars(solution))
    return solution


def run_tests(plan, source, say):
    plan.require_tests()
    names = plan.solution_modules()
    frameworks = None
    if plan.has_runner or plan.needs_pytest:
        from frameworks import Frameworks

        frameworks = Frameworks(plan, say)  # before the solution, which could tamper with them
    checker = Checker(plan)
    bare = sum(plan.is_test)
    say(total=bare + len(plan.test_functions))
    say(begin="loading the solution")
    try:
        solution = load(source, names)
    except BaseException as error:
        return say(error=describe(error))

    # Tests see the solution's names without importing them.
    scope = {name: value for name, value in vars(solution).items() if not name.startswith("__")}
    # `from statistics import mean` must not test the library's in place of the solution's.
    own = {name: value for name, value in scope.items() if getattr(value, "__module__", None) == "solution"}
    if not names and not plan.has_doctests and not plan.uses(scope) and not names_in(plan.text)[0]:
        return say(error="The tests use nothing that the solution defines.")
    module = sys.modules[MODULE] = types.ModuleType(MODULE)
    vars(module).update(without_own_tests(scope) if frameworks else scope)
    scope = vars(module)
    scope.setdefault("math", math)
    scope.update(__file__=os.path.abspath(FILE), __checker__=checker, assert_doctest=lambda *example: doctest_in(scope, *example))

    for statement, is_test in zip(plan.statements, plan.is_test):
        if is_test:
            say(begin=plan.source_of(statement)[:300])
        count, failures = checker.count, checker.failures
        try:
            exec(compile(ast.Module([statement], []), FILE, "exec", dont_inherit=True), scope)
        except Unusable:
            raise
        except BaseException as error:
            if is_test and is_clean_exit(error):
                say(status="passed" if checker.count or not checker.assertions else "skipped")
                return
            if not is_test:
                return say(error=checker.explain(error))
            say(status="failed", detail=checker.explain(error))
        else:
            if isinstance(statement, ast.ImportFrom):
                scope.update({each.name: own[each.name] for each in statement.names if each.name in own and not each.asname})
            if checker.failures > failures and "raises" not in plan.text.lower():
                caught = "%s\n  An assert failed, and the tests caught it: %s" % (plan.source_of(statement)[:300], checker.values)
                say(status="failed", detail=caught) if is_test else say(error=caught)
            elif is_test:
                say(status="passed" if checker.count > count or checks_unseen(plan, statement) else "skipped")
    if frameworks:
        frameworks.run(module, checker, bare)
        if checker.assertions and not checker.count and not any(map(only_fails, within(plan.statements))):
            say(nothingAsserted=True)


def doctest_in(scope, source, want):
    from doctests import run_example

    run_example(source, want, scope)


def without_own_tests(scope):
    """A runner must not collect what the solution defines, whatever that is called."""
    kept = {}
    for name, value in scope.items():
        if name.lower().startswith("test") and getattr(value, "__module__", None) == "solution":
            value.__test__ = False
        if not (isinstance(value, type) and issubclass(value, sys.modules["unittest"].TestCase)):
            kept[name] = value
    return kept


def is_clean_exit(error):
    """The tests themselves ended the program with the status 0."""
    frames = traceback.extract_tb(error.__traceback__)
    return isinstance(error, SystemExit) and not error.code and all(each.filename != SOLUTION_FILE for each in frames)


def checks_unseen(plan, statement):
    """Whether a statement can have checked something though no assertion ran, as by catching an error."""
    called = [plan.functions[name] for name in map(callee, within([statement])) if name in plan.functions]
    return any(only_fails(each) for each in within([statement] + called))
