"""Which tests run, in which order, and in how many processes."""

import gc
import os
import sys
from pathlib import Path

import pytest

from oralsite.garbage_collection import collect_less
from tests.processes import ROOT
from tests.statements import Notes, repeats

MOST_PROCESSES = 8  # each takes about 2 GB
# The other browser tests are about the pages' scripts and markup, which are the same on every database.
WALKS = {"test_second_site.py", "test_whole_path.py"}


def pytest_addoption(parser):
    parser.addoption("--database-only", action="store_true", help="only the tests of what meets the database")
    parser.addoption(
        "--statements",
        metavar="FOLDER",
        help="note each test's SQL there; with --database-only, leave out the long tests that add none",
    )
    parser.addoption(
        "--quick", action="store_true", help="leave out what is end to end, marked slow or loads torch"
    )


class WithoutTorch:
    def find_spec(self, name, path, target=None):
        if name == "torch":
            pytest.skip("It loads torch.", allow_module_level=True)


def pytest_configure(config):
    collect_less()
    if config.getoption("quick"):
        sys.meta_path.insert(0, WithoutTorch())
    if (folder := config.getoption("statements")) and not config.getoption("database_only"):
        config.pluginmanager.register(Notes(Path(folder)))


def pytest_xdist_auto_num_workers(config):
    """One more than there are cores where tests wait for browsers and servers."""
    return min(os.cpu_count() + (not config.getoption("quick")), MOST_PROCESSES)


def pytest_xdist_setupnodes():
    """Each process makes a scratch folder of its own, and keeps to one core."""
    del os.environ["ORALSITE_TEST_DATA"]
    os.environ["OMP_NUM_THREADS"] = "1"


def spans_packages(path):
    """Whether it lies in a folder that mirrors no package, such as tests/browser."""
    folders = path.parent.relative_to(ROOT).parts
    return len(folders) > 1 and not (ROOT / folders[1]).is_dir()


def is_end_to_end(test):
    """A test commits to the database only so that other processes or threads can take part."""
    database = test.get_closest_marker("django_db")
    commits = "transactional_db" in test.fixturenames or (database and database.kwargs.get("transaction"))
    return bool(commits or spans_packages(test.path))


def is_slow(test):
    return is_end_to_end(test) or bool(test.get_closest_marker("slow"))


def meets_database(test):
    if test.path.parent.name == "browser":
        return test.path.name in WALKS
    return test.get_closest_marker("django_db") or {"db", "live_server"} & set(test.fixturenames)


def pytest_collection_modifyitems(config, items):
    # The slowest first, so that no process is left alone with one at the end.
    items.sort(key=lambda test: (test.path.parent.name != "faults", not is_slow(test)))
    if config.getoption("quick"):
        items[:] = [test for test in items if not is_slow(test)]
    if config.getoption("database_only"):
        items[:] = filter(meets_database, items)
        if folder := config.getoption("statements"):
            # What is end to end always runs: races, jobs, upgrades and backups are more than their SQL.
            spared = repeats(Path(folder), {test.nodeid for test in items if not is_end_to_end(test)})
            items[:] = [test for test in items if test.nodeid not in spared]
    gc.freeze()


def pytest_sessionfinish():
    """Or pytest's last search for unclosed resources would walk all that the run has loaded, five times."""
    gc.collect()
    gc.freeze()
