"""Every message is whole and in the catalogue, so that it can be translated."""

import ast
import re

import pytest

from tests import message_rules as rules
from tests.source import ROOT, source_files

BAD = {
    rules.shown_without_gettext: [
        'raise Refusal("No such case.")',
        'raise Refusal(f"No case is named {code}.")',
        'raise Refusal("No case is named %s." % code)',
        'raise Refusal(_("No such case.") if code else "Name a case.")',
        'class Late(Refusal): ...\nclass Later(Late): ...\nraise Later("Too late.")',
        'class Late(Refusal):\n    def __init__(self):\n        super().__init__("Too late.")',
        'class Late(Refusal):\n    def __init__(self, day, message): ...\nraise Late(day, "Too late.")',
        'LATE = "Too late."\ndef close():\n    raise Refusal(LATE)',
        'def close():\n    text = f"{name} is closed."\n    raise Refusal(text)',
        'raise serializers.ValidationError({"age": ["Give a number."]})',
        'messages.success(request, "Saved.")',
        'form.add_error("age", "Give a number.")',
        'Estimate.undefined("no positive case")',
        'Estimate.undefined(why="no positive case")',
        'watcher.progress(0.5, f"Fit {done} of {count}")',
    ],
    rules.built_inside_gettext: [
        '_(f"No case is named {code}.")',
        '_("No case is named " + code)',
        '_("No case is named %s." % code)',
        '_("No case is named {}.".format(code))',
        '_("Open" if is_open else "Closed")',
        'ngettext("One case", f"{count} cases", count)',
    ],
    rules.unnamed_placeholders: [
        '_("%s of %d")',
        '_("{} of {}")',
        'ngettext("One of %d", "%d of %d", count)',
    ],
    rules.joined_to_untranslated_words: [
        '_("Cases") + " and images"',
        '"Only " + _("%(count)d cases") % values',
        "f\"{_('Cases')} and images\"",
        'def title():\n    noun = _("cases")\n    return f"All {noun}"',
    ],
    rules.starts_in_mid_sentence: ['_(" points")', 'gettext_noop(", by site")'],
}
GOOD = """
LATE = gettext_noop("Too late.")
raise Refusal(_(LATE))
raise Refusal(_("No case is named %(code)s. Cases: %(codes)s") % {"code": code, "codes": ", ".join(codes)})
raise Refusal(f"{path}: {error}")
raise ValidationError({"age": [_("Give a number.")]}, code="invalid")
class Unworkable(Refusal):
    def __init__(self, message, setting):
        super().__init__(message)
raise Unworkable(_("There are too few patients."), "protocol")
raise ValueError("Only a programmer sees this.")
form.add_error("age", _("%d%% of the cases"))
progress(0.5, ngettext("%(count)d case", "%(count)d cases", count) % {"count": count})
label = f"{_('Cases')}: {count}"
"""


def read(text):
    tree = ast.parse(text)
    return rules.Module(tree, rules.shown_errors([tree]))


@pytest.fixture(scope="module")
def modules():
    trees = {path: ast.parse((ROOT / path).read_bytes()) for path in source_files()}
    errors = rules.shown_errors(trees.values())
    return {path: rules.Module(tree, errors) for path, tree in trees.items()}


@pytest.mark.parametrize("rule", rules.RULES)
def test_the_rule_tells_bad_messages_from_good(rule):
    assert [example for example in BAD[rule] if not list(rule(read(example)))] == []
    assert [ast.unparse(node) for node in rule(read(GOOD))] == []


@pytest.mark.parametrize("rule", rules.RULES)
def test_the_source_keeps_the_rule(modules, rule):
    found = [
        f"{path}:{node.lineno}: {ast.unparse(node)}" for path, one in modules.items() for node in rule(one)
    ]
    assert not found, "\n".join(found)


FLAG = re.compile(r"(?<![\w(-])--[a-z]|kfold:|holdout:")
# Beside the commands themselves, only a terminal or a route's JSON shows the messages of these files.
NEVER_IN_THE_BROWSER = {
    "annotations/services/records/misread.py",
    "classifier/doctor.py",
    "classifier/plans/splitting/protocols.py",
    "oralsite/doctor.py",
    "oralsite/jobs/runner.py",
    "raters/sheets/courses.py",
}


def test_nothing_that_the_browser_shows_names_a_flag(modules):
    quoting = {
        str(path)
        for path, module in modules.items()
        if "management" not in str(path)
        and any(FLAG.search(one.value) for one in filter(rules.is_text, module.messages()))
    }
    assert quoting == NEVER_IN_THE_BROWSER
    templates = (ROOT / "frontend/templates").rglob("*.html")
    assert [one.name for one in templates if FLAG.search(one.read_text())] == []
