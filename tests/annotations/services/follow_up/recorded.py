from annotations.models import FollowUp
from annotations.services.follow_up.recording import Course, record_follow_up


def record(case, *times, **parts):
    return record_follow_up(case=case, course=Course(*times, **parts), actor=None)


def recorded(project, version=None):
    """By the case's code."""
    rows = FollowUp.objects.filter(case__project=project).as_of(version and version.at)
    return {one.case.code: one.course for one in rows}
