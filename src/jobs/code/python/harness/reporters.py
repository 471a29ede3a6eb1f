"""Passes on what unittest and pytest find, as the messages of report.ts."""

import sys
import traceback
import unittest

from asserts import SOLUTION_FILE, describe


def from_solution(error):
    return any(each.filename == SOLUTION_FILE for each in traceback.extract_tb(error.__traceback__))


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
    def __init__(self, say, checker, counted):
        self.say, self.checker, self.counted, self.outcome = say, checker, counted, None
        self.failures = 0

    def pytest_collectreport(self, report):
        if report.failed:
            self.say(error=str(report.longrepr)[-1200:])

    def pytest_collection_finish(self, session):
        self.say(total=len(session.items) + self.counted)

    def pytest_runtest_logstart(self, nodeid):
        self.name = nodeid.split("::", 1)[-1]
        self.say(begin=self.name)
        self.outcome, self.detail = {"status": "passed"}, None

    def pytest_runtest_makereport(self, call):
        if call.excinfo:
            self.detail = self.checker.explain(call.excinfo.value, self.name)
        if call.excinfo and from_solution(call.excinfo.value) and call.excinfo.typename in ("Skipped", "SkipTest", "XFailed"):
            self.outcome = {"status": "failed", "detail": "%s\n  %s" % (self.name, describe(call.excinfo.value))}

    def pytest_runtest_logreport(self, report):
        if self.outcome["status"] == "failed":
            return
        if report.failed:
            missing = [line for line in report.longreprtext.split("\n") if "fixture" in line and line.endswith("not found")]
            if missing:
                self.say(unusable=missing[0].lstrip("E ") + ". Define it in the file of tests.")
            self.outcome = {"status": "failed", "detail": self.detail or "%s\n%s" % (self.name, report.longreprtext)}
        elif report.skipped:
            self.outcome = {"status": "skipped"}

    def pytest_runtest_logfinish(self):
        self.failures += self.outcome["status"] == "failed"
        self.say(**self.outcome)
