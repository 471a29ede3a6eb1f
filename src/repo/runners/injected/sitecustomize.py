"""Every Python of a check loads this as it starts. PYTEST_DONT_REWRITE

It points imports from the user's tree at the scratch tree, whatever installed them, and has
unittest and pytest run all their tests and report them by name.
"""

import os
import sys

USER_ROOT = os.environ.get("REFLEXION_USER_ROOT")
SCRATCH_ROOT = os.environ.get("REFLEXION_SCRATCH_ROOT")
# A runner that a test starts is no part of the results.
RESULTS = None if "PYTEST_CURRENT_TEST" in os.environ else os.environ.get("REFLEXION_TEST_RESULTS")
PLUGIN = "reflexion_pytest_plugin"


def relocated(path):
    if not USER_ROOT or not os.path.isabs(path):
        return path
    real = os.path.realpath(path) + os.sep
    if not real.startswith(USER_ROOT + os.sep) or real.startswith(SCRATCH_ROOT + os.sep):
        return path
    moved = SCRATCH_ROOT + real[len(USER_ROOT) : -1]
    # An environment that was too large to copy is used where it is.
    is_environment = "site-packages" in real or real.startswith(sys.base_prefix + os.sep + "lib")
    return path if is_environment and not os.path.exists(moved) else moved


def record(status, name):
    import json

    with open(os.path.join(RESULTS, "%d.jsonl" % os.getpid()), "a") as file:
        file.write(json.dumps([status, name]) + "\n")


def report_unittest(case_module):
    run = case_module.TestCase.run
    running = []

    def problems(result):
        return len(result.failures) + len(result.errors) + len(result.unexpectedSuccesses)

    def excuses(result):
        # A skipped subtest leaves the rest of its test to run.
        skipped = [test for test, _ in result.skipped if not hasattr(test, "test_case")]
        return len(skipped) + len(result.expectedFailures)

    def reporting_run(test, result=None):
        if running or not hasattr(result, "failures") or "PYTEST_CURRENT_TEST" in os.environ:
            return run(test, result)
        os.environ.pop("REFLEXION_TEST_RESULTS", None)
        result.failfast = False
        before = problems(result), excuses(result)
        known = len(result.failures), len(result.errors)
        running.append(test)
        try:
            returned = run(test, result)
        finally:
            running.pop()
        failure = "unloaded" if type(test).__name__ == "_FailedTest" else "failed"
        other = "skipped" if excuses(result) > before[1] else "passed"
        record(failure if problems(result) > before[0] else other, test.id())
        for part, _ in result.failures[known[0] :] + result.errors[known[1] :]:
            if hasattr(part, "test_case"):
                record("part", part.id())
        return returned

    case_module.TestCase.run = reporting_run


class PytestPlugin:
    """Stands in `sys.modules`, where pytest finds it by name."""

    __name__ = PLUGIN
    __doc__ = "PYTEST_DONT_REWRITE"
    statuses = {}

    def __init__(self):
        self.users_plugins = os.environ.get("PYTEST_PLUGINS")
        os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, [self.users_plugins, PLUGIN]))

    def pytest_configure(self, config):
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True
        # Workers and other processes that pytest starts do not have this plugin.
        os.environ.pop("REFLEXION_TEST_RESULTS", None)
        os.environ.pop("PYTEST_PLUGINS", None)
        if self.users_plugins:
            os.environ["PYTEST_PLUGINS"] = self.users_plugins

    def pytest_collectreport(self, report):
        if report.failed:
            record("unloaded", report.nodeid)

    def pytest_runtest_logreport(self, report):
        if report.failed and hasattr(report, "context"):
            record("part", "%s %s" % (report.nodeid, report.head_line.partition(" ")[2]))
        if self.statuses.get(report.nodeid) != "failed" and report.outcome != "rerun":
            if report.when == "call" or not report.passed:
                self.statuses[report.nodeid] = report.outcome
        if report.when == "teardown" and report.nodeid in self.statuses:
            record(self.statuses.pop(report.nodeid), report.nodeid)


class Finder:
    """Sees each import first."""

    def find_spec(self, name, path=None, target=None):
        # By the time that it asks for this module, unittest has loaded the one that we change.
        if RESULTS and name == "unittest.suite":
            report_unittest(sys.modules["unittest.case"])
        if RESULTS and name == "_pytest.config" and PLUGIN not in sys.modules:
            sys.modules[PLUGIN] = PytestPlugin()
        if not USER_ROOT or self not in sys.meta_path:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = hasattr(finder, "find_spec") and finder.find_spec(name, path, target)
            if spec:
                return self.relocated_spec(spec)
        return None

    def relocated_spec(self, spec):
        if not spec.has_location or relocated(spec.origin) == spec.origin:
            return spec
        from importlib.util import spec_from_file_location

        return spec_from_file_location(spec.name, relocated(spec.origin))


def load_own_sitecustomize():
    """This module hides the environment's own, if it has one."""
    from importlib.machinery import PathFinder

    here = os.path.dirname(os.path.abspath(__file__))
    others = [path for path in sys.path if os.path.abspath(path) != here]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader and "REFLEXION_USER_ROOT" not in (spec.loader.get_source(spec.name) or ""):
        module = type(sys)("sitecustomize")
        module.__file__ = spec.origin
        spec.loader.exec_module(module)


if os.environ.get("PYTEST_PLUGINS", "").endswith(PLUGIN):
    # A program that had imported pytest started this process.
    os.environ["PYTEST_PLUGINS"] = os.environ["PYTEST_PLUGINS"][: -len(PLUGIN)].rstrip(",")
sys.path[:] = [relocated(path) for path in sys.path]
sys.meta_path.insert(0, Finder())
if RESULTS and os.path.isdir(RESULTS):
    open(os.path.join(RESULTS, "python"), "a").close()
if os.environ.get("REFLEXION_LINES") and sys.version_info >= (3, 8):
    try:
        import reflexion_lines  # noqa: F401
    except OSError:
        pass  # The check has ended.
load_own_sitecustomize()
