"""Which SQL each test makes the product send, so that a second database is spared the long repeats."""

import json
import os
import re
import sys
import time
from collections import Counter
from itertools import chain

import pytest
from django.db import connection

from oralsite.cli import OWN_PACKAGES

# A test past either is long: it imports a cohort, runs a study or a network. The short ones try values.
MANY_STATEMENTS, MANY_SECONDS = 300, 2


def shape_of(sql):
    """Without the length of its lists. One row stays apart from several, which are inserted otherwise."""
    sql = re.sub(r"(%s, )+%s", "%s", sql)
    sql = re.sub(r"(\(%s\), )+\(%s\)", "(%s), (%s)", sql)
    sql = re.sub(r"(WHEN \([^()]*\) THEN \S+ )\1+", r"\1", sql)
    return re.sub(r"(LIMIT|OFFSET) \d+", r"\1", sql)


def sender():
    """The product's line, which tells a locking read from a plain one where SQLite's text does not."""
    frame = sys._getframe(2)
    while frame:
        module = frame.f_globals.get("__name__", "")
        package = module.partition(".")[0]
        if package in OWN_PACKAGES:
            return f"{module}:{frame.f_lineno}"
        if package == "tests" and module != __name__:
            break
        frame = frame.f_back
    return None


class Notes:
    """A plugin that notes the statements of each test and its fixtures. Each process has a file."""

    def __init__(self, folder):
        self.file = folder / f"{os.getpid()}.jsonl"

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        sent, start = Counter(), time.process_time()

        def note(execute, sql, *arguments):
            sent[None if "SAVEPOINT" in sql else sender(), sql] += 1
            return execute(sql, *arguments)

        with connection.execute_wrapper(note):
            result = yield
        shapes = list({f"{line} {shape_of(sql)}" for line, sql in sent if line})
        is_long = sent.total() > MANY_STATEMENTS or time.process_time() - start > MANY_SECONDS
        with self.file.open("a") as file:
            print(json.dumps([item.nodeid, sent.total(), is_long, shapes]), file=file)
        return result


def repeats(folder, names):
    """Long tests among `names` that can be left out together, while the others still send every statement."""
    sent, long_tests = {}, []
    for path in folder.glob("*.jsonl"):
        with path.open() as file:
            for name, length, is_long, shapes in map(json.loads, file):
                if name in names:
                    sent[name] = set(map(sys.intern, shapes))
                    if is_long:
                        long_tests.append((length, name))
    senders, spared = Counter(chain.from_iterable(sent.values())), set()
    for _, name in sorted(long_tests, reverse=True):
        if name not in spared and all(senders[shape] > 1 for shape in sent[name]):
            senders.subtract(sent[name])
            spared.add(name)
    return spared
