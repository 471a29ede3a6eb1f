"""Hands a module of tests to the real pytest or unittest, or to a stand-in where pytest is missing."""

import os
import sys
import unittest

import mini_pytest
from plan import FILE, Unusable, is_installed
from reporters import PytestReporter, UnittestReporter, from_solution


class Frameworks:
    def __init__(self, plan, say):
        self.plan, self.say = plan, say
        self.has_pytest = plan.needs_pytest and is_installed("pytest")
        if self.has_pytest:
            import pytest  # noqa: F401
        else:
            sys.modules["pytest"] = mini_pytest
        self.untouched = dict(vars(unittest.TestCase))

    def run(self, module, checker, counted):
        """`counted` tests have run already."""
        now = vars(unittest.TestCase)
        if any(now.get(name) is not value for name, value in self.untouched.items() if callable(value)):
            return self.say(error="The solution changed unittest's own methods.")
        for name in self.plan.helpers:
            setattr(getattr(module, name), "__test__", False)
        suite = unittest.TestSuite() if self.has_pytest else unittest.defaultTestLoader.loadTestsFromModule(module)
        if self.plan.has_doctests:
            import doctest

            suite.addTests(doctest.DocTestSuite(module))
        calls = [] if self.has_pytest else list(mini_pytest.calls_in(vars(module)))
        counted += len(calls) + suite.countTestCases()
        self.say(total=counted)
        for name, call in calls:
            self.run_call(name, call, checker)
        suite.run(UnittestReporter(self.say, checker))
        if self.has_pytest:
            self.run_pytest(PytestReporter(self.say, checker, counted))

    def run_call(self, name, call, checker):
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

    def run_pytest(self, reporter):
        """It collects from the module that is loaded already, whose asserts are counted."""
        import pytest

        with open(FILE, "w", encoding="utf-8") as file:
            file.write(self.plan.text)
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        options = ["-q", "--tb=short", "--assert=plain", "-p", "no:cacheprovider", "--capture=sys"]
        status = pytest.main(options + self.plugins() + [FILE], plugins=[reporter])
        if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED) and not reporter.failures:
            self.say(error="pytest exited %d." % status)

    def plugins(self):
        """Loading all that are installed is slow, so only those for tests that are coroutines are."""
        if "async def test" not in self.plan.text:
            return []
        for mark, plugin in (("anyio", "anyio.pytest_plugin"), ("asyncio", "pytest_asyncio.plugin")):
            if "mark." + mark in self.plan.text and is_installed(plugin):
                return ["-p", plugin]
        raise Unusable("pytest runs an `async def` test only with a plugin and its mark. Install pytest-asyncio, or call asyncio.run in a plain test.")
