"""A later version may add keys to what it shows. It may not drop or change one."""

import json

import pytest

WIDENED = ("balanced_accuracy", "d", "auc", "f1", "advantage")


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


def assert_same_but_wider(shown, stored, name=""):
    """An experiment's results of version 1 left the variance between fits out of the WIDENED intervals."""
    if name in WIDENED and stored["ci95"]:
        assert_holds(shown, picked(stored, "value n"))
        assert shown["method"].endswith("with the variance between fits")
        assert shown["ci95"][0] <= stored["ci95"][0] <= stored["ci95"][1] <= shown["ci95"][1]
    elif isinstance(stored, dict):
        for key in stored.keys() - {"version"}:
            assert_same_but_wider(shown[key], stored[key], key)
    elif isinstance(stored, list):
        for ours, theirs in zip(shown, stored, strict=True):
            assert_same_but_wider(ours, theirs)
    else:
        assert_holds(shown, stored)


def assert_same_rows(shown, stored, by):
    """In any order. `by` names the keys that tell the rows apart."""

    def key(row):
        return json.dumps([row[name] for name in by.split()])

    assert stored
    assert_holds(sorted(shown, key=key), sorted(stored, key=key))


def picked(row, names):
    return {name: row[name] for name in names.split()}
