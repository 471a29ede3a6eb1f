"""Test functions and classes: unittest's, and pytest's with or without pytest."""

import builtins
import os
import sys
import traceback
import unittest

import mini_pytest
from asserts import SOLUTION_FILE, describe
from plan import Unusable, is_installed


def from_solution(error):
    return any(each.filename == SOLUTION_FILE for each in traceback.extract_tb(error.__traceback__))


class Frameworks:
    def __init__(self, plan, say):
        self.plan, self.say = plan, say
        needs_fixtures = any(plan.functions[name].args.args for name in plan.test_functions)
        self.real_pytest = ("pytest" in plan.imported() or needs_fixtures) and is_installed("pytest")
        if self.real_pytest:
            import pytest  # noqa: F401
        else:
            sys.modules["pytest"] = mini_pytest
        self.untouched = dict(vars(unittest.TestCase))

    def is_tampered(self):
        now = vars(unittest.TestCase)
        changed = any(now.get(name) is not value for name, value in self.untouched.items() if callable(value))
        if changed:
            self.say(error="The solution changed unittest's own methods.")
        return changed

    def run(self, scope, checker, counted):
        if self.is_tampered():
            return
        classes = [scope[name] for name in self.plan.test_classes]
        cases = [each for each in classes if issubclass(each, unittest.TestCase)]
        suite = unittest.TestSuite(map(unittest.defaultTestLoader.loadTestsFromTestCase, cases))
        functions = [(name, scope[name], None) for name in self.plan.test_functions]
        for owner in classes:
            if owner not in cases:
                functions += [(name, getattr(owner, name), owner) for name in dir(owner) if name.startswith("test")]
        calls = [call for each in functions if callable(each[1]) for call in mini_pytest.calls_of(*each, scope)]
        self.say(total=counted + len(calls) + suite.countTestCases())

        for name, call in calls:
            self.say(begin=name)
            try:
                call()
                self.say(status="passed")
            except Unusable:
                raise
            except BaseException as error:
                if isinstance(error, unittest.SkipTest) and not from_solution(error):
                    self.say(status="skipped")
                else:
                    self.say(status="failed", detail=checker.explain(error, name))
        sys.modules["tests"] = type(sys)("tests")  # where unittest looks for setUpModule
        vars(sys.modules["tests"]).update(scope)
        suite.run(UnittestReporter(self.say, checker))

    def run_pytest(self, scope, own):
        import pytest

        if self.is_tampered():
            return
        for name, value in scope.items():
            if not hasattr(builtins, name):
                setattr(builtins, name, value)
        with open("solution_test.py", "w", encoding="utf-8") as file:
            file.write(self.plan.text.replace("\nfrom .", "\nfrom "))
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        options = ["-q", "-s", "--tb=short", "-p", "no:cacheprovider", "-o", "verbosity_assertions=1"]
        pytest.main(options + ["solution_test.py"], plugins=[PytestReporter(self.say, sum(self.plan.is_test), own)])


class UnittestReporter(unittest.TestResult):
    def __init__(self, say, checker):
        super().__init__()
        self.say, self.checker, self.outcome = say, checker, None

    def startTest(self, test):
        self.say(begin=test.id())
        self.outcome = {"status": "passed"}

    def stopTest(self, test):
        self.say(**self.outcome)
        self.outcome = None

    def addError(self, test, error):
        detail = self.checker.explain(error[1], test.id().replace("tests.", "", 1))
        if self.outcome is None:  # in setUpClass
            self.say(error=detail)
        elif self.outcome["status"] != "failed":
            self.outcome = {"status": "failed", "detail": detail}

    addFailure = addError

    def addSubTest(self, test, subtest, error):
        if error:
            self.addError(subtest, error)

    def addSkip(self, test, reason):
        error = sys.exc_info()[1]
        if error and from_solution(error):
            self.addError(test, sys.exc_info())
        elif self.outcome is None:
            self.say(status="skipped")
        elif self.outcome["status"] != "failed":
            self.outcome = {"status": "skipped"}

    def addExpectedFailure(self, test, error):
        self.outcome = {"status": "skipped"}

    def addUnexpectedSuccess(self, test):
        self.outcome = {"status": "failed", "detail": "%s was expected to fail, and passed." % test.id()}


class PytestReporter:
    def __init__(self, say, bare, own):
        self.say, self.bare, self.own, self.outcome = say, bare, own, None

    def pytest_collectreport(self, report):
        if report.failed:
            self.say(error=str(report.longrepr)[-1200:])

    def pytest_collection_finish(self, session):
        for scope in [vars(item.module) for item in session.items[:1]]:
            imported = [name for name in self.own if name in scope and getattr(scope[name], "__module__", "solution_test") != "solution_test"]
            scope.update({name: self.own[name] for name in imported})
        self.say(total=len(session.items) + self.bare)
        if not session.testsfailed:  # importing the file ran its bare asserts
            for _ in range(self.bare):
                self.say(status="passed")

    def pytest_runtest_logstart(self, nodeid):
        self.name = nodeid.split("::", 1)[-1]
        self.say(begin=self.name)
        self.outcome = {"status": "passed"}

    def pytest_runtest_makereport(self, call):
        if call.excinfo and from_solution(call.excinfo.value) and call.excinfo.typename in ("Skipped", "SkipTest", "XFailed"):
            self.outcome = {"status": "failed", "detail": "%s\n  %s" % (self.name, describe(call.excinfo.value))}

    def pytest_runtest_logreport(self, report):
        if self.outcome["status"] == "failed":
            return
        if report.failed:
            missing = [line for line in report.longreprtext.split("\n") if "fixture" in line and line.endswith("not found")]
            if missing:
                self.say(unusable=missing[0].lstrip("E ") + ". Define it in the file of tests.")
            self.outcome = {"status": "failed", "detail": "%s\n%s" % (self.name, report.longreprtext)}
        elif report.skipped:
            self.outcome = {"status": "skipped"}

    def pytest_runtest_logfinish(self):
        self.say(**self.outcome)
