"""The lead's view of a study's cases, and the case behind an alias. Both are logged, and show no answer."""

import re

from oralsite.projects import audit
from oralsite.projects.models import User
from raters.models import Assignment, Study, StudyCase
from raters.services.design.blinding import record_references_shown

ALIAS_LENGTH = 6


def look_up_alias(*, study: Study, typed: str, actor: User) -> list[Assignment]:
    """In any letter case, with or without its dash. Two raters may have drawn the same one."""
    # From the end, since a rater may quote the heading, "Case BCD-234".
    letters = re.sub("[^A-Z0-9]", "", typed.upper())[-ALIAS_LENGTH:]
    named = Assignment.objects.filter(rater__study=study, alias=f"{letters[:3]}-{letters[3:]}")
    found = list(named.select_related("rater__user", "round", "study_case__case"))
    record_references_shown(actor, [one.study_case for one in found])
    entries = [one.study_case_id for one in found]
    audit.record("study.alias_looked_up", project=study.project, actor=actor, target=study, found=entries)
    return found


def log_cases_listed(*, study: Study, entries: list[StudyCase], actor: User) -> None:
    record_references_shown(actor, entries)
    if study.is_open:
        audit.record("study.cases_listed", project=study.project, actor=actor, target=study)
