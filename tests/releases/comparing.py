"""A later version may add keys to what it shows. It may not drop or change one."""

import json

import pytest


def assert_holds(shown, stored, where="shown"):
    if isinstance(stored, dict):
        assert isinstance(shown, dict), where
        assert not stored.keys() - shown.keys(), where
        for key, value in stored.items():
            assert_holds(shown[key], value, f"{where}.{key}")
    elif isinstance(stored, list):
        assert len(shown) == len(stored), where
        for place, value in enumerate(stored):
            assert_holds(shown[place], value, f"{where}[{place}]")
    else:
        assert shown == (pytest.approx(stored, abs=1e-9) if isinstance(stored, float) else stored), where


def assert_same_rows(shown, stored, by):
    """In any order. `by` names the keys that tell the rows apart."""

    def key(row):
        return json.dumps([row[name] for name in by.split()])

    assert stored
    assert_holds(sorted(shown, key=key), sorted(stored, key=key))


def picked(row, names):
    return {name: row[name] for name in names.split()}
