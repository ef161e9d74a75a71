"""Why a class of patients cannot be split, as a whole message for each side and for a grade."""

from classifier.plans.errors import PlanError
from oralsite.translation import gettext as _
from oralsite.translation import gettext_noop

ALL_IN_ONE_FOLD = {
    "positive": gettext_noop(
        "All positive patients are tested in one fold (%(sites)s), which leaves none to learn "
        "from. Add positive cases elsewhere, or use folds that mix the sites."
    ),
    "negative": gettext_noop(
        "All negative patients are tested in one fold (%(sites)s), which leaves none to learn "
        "from. Add negative cases elsewhere, or use folds that mix the sites."
    ),
    "grade": gettext_noop(
        "All %(grade)s patients are tested in one fold (%(sites)s), which leaves none to "
        "learn from. Add %(grade)s cases elsewhere, or use folds that mix the sites."
    ),
}
ONE_PATIENT = {
    "positive": gettext_noop(
        "Only one patient has positive samples. Each class needs at least 2 patients, one to "
        "learn from while the other is tested. Add positive cases of other patients, or check "
        "which diagnoses count as positive."
    ),
    "negative": gettext_noop(
        "Only one patient has negative samples. Each class needs at least 2 patients, one to "
        "learn from while the other is tested. Add negative cases of other patients, or check "
        "which diagnoses count as positive."
    ),
    "grade": gettext_noop(
        "Only one patient has %(grade)s samples. Each class needs at least 2 patients, one to "
        "learn from while the other is tested. Add %(grade)s cases of other patients, or "
        "check which diagnoses count as positive."
    ),
}
NO_PATIENT = {
    "positive": gettext_noop(
        "No patient has positive samples. Each class needs at least 2 patients, one to learn "
        "from while the other is tested. Add positive cases of other patients, or check which "
        "diagnoses count as positive."
    ),
    "negative": gettext_noop(
        "No patient has negative samples. Each class needs at least 2 patients, one to learn "
        "from while the other is tested. Add negative cases of other patients, or check which "
        "diagnoses count as positive."
    ),
    "grade": gettext_noop(
        "No patient has %(grade)s samples. Each class needs at least 2 patients, one to learn "
        "from while the other is tested. Add %(grade)s cases of other patients, or check "
        "which diagnoses count as positive."
    ),
}
FEW_TO_TEST = {
    "positive": gettext_noop("Fewer than 2 positive patients are left to test."),
    "negative": gettext_noop("Fewer than 2 negative patients are left to test."),
}


def refusal_about(name: str, messages: dict[str, str], **values: str) -> PlanError:
    """`name` is "positive", "negative" or a grade."""
    return PlanError(_(messages.get(name, messages["grade"])) % {"grade": name, **values})
