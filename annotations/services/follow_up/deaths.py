"""A death is the patient's, but each case has its own follow-up, so two cases can disagree on it."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta

from annotations.sheets.follow_up.course import Course

SLACK = timedelta(16)  # a time in whole months is within half a month of the day


def disagreeing(courses: Iterable[tuple[int, Course | None]]) -> set[int]:
    """From each case's patient and course: the patients whose cases differ in whether or when they died."""
    by_patient = defaultdict(list)
    for patient, course in courses:
        if course:
            by_patient[patient].append(course)
    return {patient for patient, own in by_patient.items() if _differ(own)}


def _differ(courses: list[Course]) -> bool:
    if len({one.death is None for one in courses}) > 1:
        return True
    days = [day for one in courses if (day := one.date_of("death"))]
    return bool(days) and max(days) - min(days) > SLACK
