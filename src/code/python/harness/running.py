"""Loads a solution, and runs a plan's statements and tests on it, one by one."""

import ast
import linecache
import math
import sys
import types

from asserts import SOLUTION_FILE, Checker, describe
from plan import FILE, callee, free_names, within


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
    if plan.test_functions or plan.test_classes or "pytest" in plan.imported():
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
    if not names and not plan.uses(scope) and not free_names(plan.text):
        return say(error="The tests use nothing that the solution defines.")
    scope.setdefault("math", math)
    if frameworks and frameworks.real_pytest:
        return frameworks.run_pytest(scope, own)
    scope.update(__name__="tests", __file__=FILE, __checker__=checker)

    for statement, is_test in zip(plan.statements, plan.is_test):
        if is_test:
            say(begin=plan.source_of(statement)[:300])
        before = checker.count
        try:
            exec(compile(ast.Module([statement], []), FILE, "exec", dont_inherit=True), scope)
        except BaseException as error:
            if not is_test:
                return say(error=checker.explain(error))
            say(status="failed", detail=checker.explain(error))
        else:
            if isinstance(statement, ast.ImportFrom):
                scope.update({each.name: own[each.name] for each in statement.names if each.name in own and not each.asname})
            if is_test:
                say(status="passed" if checker.count > before or checks_unseen(plan, statement) else "skipped")
    if frameworks:
        frameworks.run(scope, checker, bare)


def checks_unseen(plan, statement):
    """Whether a statement can have checked something though no `assert` ran, as by catching an error."""
    called = [plan.functions[name] for name in map(callee, within([statement])) if name in plan.functions]
    return any(
        isinstance(each, (ast.Try, ast.With, ast.Raise)) or "assert" in (callee(each) or "")
        for each in within([statement] + called)
    )
