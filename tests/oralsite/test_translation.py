"""Messages of the pure packages follow Django's language, and need no Django."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest
from django.utils.translation import override, trans_real

from annotations.geometry.cutouts import require_fit
from classifier.metrics import performance
from classifier.metrics.performance import NO_POSITIVES
from classifier.plans.recipes import Plan
from oralsite.refusal import Refusal

ROOT = Path(__file__).parents[2]
PURE = (
    *("annotations/formats", "annotations/geometry", "annotations/imaging", "annotations/sheets"),
    *("classifier/engine", "classifier/metrics", "classifier/plans", "raters/sheets", "raters/stats"),
)
PORTUGUESE = {
    "A cutout of %(size)s px does not fit in an image of %(width)s × %(height)s px.": (
        "Numa imagem de %(width)s × %(height)s px não cabe um recorte de %(size)s px."
    ),
    "%(label)s: give a whole number from %(low)s to %(high)s, not %(given)s.": (
        "%(label)s: use um inteiro de %(low)s a %(high)s, e não %(given)s."
    ),
    "Sample size in pixels": "Tamanho da amostra em píxeis",
    NO_POSITIVES: "Nada do que foi avaliado é positivo pela referência.",
}


@pytest.fixture
def in_portuguese(monkeypatch):
    catalogue = trans_real.translation("pt")
    monkeypatch.setattr(catalogue, "gettext", lambda message: PORTUGUESE.get(message, message))
    with override("pt"):
        yield


@pytest.mark.usefixtures("in_portuguese")
def test_a_pure_refusal_is_in_the_active_language():
    with pytest.raises(Refusal, match=r"^Numa imagem de 30 × 20 px não cabe um recorte de 64 px\.$"):
        require_fit(size=64, width=30, height=20)
    with override("en-gb"), pytest.raises(Refusal, match=r"^A cutout of 64 px"):
        require_fit(size=64, width=30, height=20)


@pytest.mark.usefixtures("in_portuguese")
def test_a_refused_setting_is_named_in_the_active_language():
    with pytest.raises(Refusal, match=r"^Tamanho da amostra em píxeis: use um inteiro de 16 a 4096, e não 3"):
        Plan(size=3)


@pytest.mark.usefixtures("in_portuguese")
def test_why_a_value_is_undefined_is_stored_in_english():
    stored = performance([0, 0], [0, 1], [1, 2]).sensitivity.as_json()
    assert stored["why"] == "Nothing that was assessed is positive by the reference."


def test_without_django_a_refusal_is_in_english():
    script = """
import sys
sys.modules["django"] = None
import classifier.metrics, raters.stats
from classifier.plans.splitting.protocols import KFold
try:
    KFold(1)
except Exception as refusal:
    print(refusal)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert printed == "Use at least 2 folds, so that some patients train while others are tested.\n"


def is_bare_text(node):
    match node:
        case ast.JoinedStr() | ast.Constant(value=str()):
            return True
        case ast.BinOp(left=text):
            return is_bare_text(text)
    return False


@pytest.mark.parametrize("package", PURE)
def test_no_message_of_a_pure_package_bypasses_the_catalogue(package):
    showing = ("Refusal", "OverLimit", "PlanError", "EngineError", "Note", "undefined", "progress")
    bare = [
        f"{path.name}:{call.lineno}"
        for path in (ROOT / package).rglob("*.py")
        for call in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(call, ast.Call)
        and ast.unparse(call.func).endswith(showing)
        and any(map(is_bare_text, call.args))
    ]
    assert bare == []
