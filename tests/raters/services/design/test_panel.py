from collections import Counter
from itertools import combinations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from annotations.services.records.sightings import record_sightings
from oralsite.projects.roles import Role
from raters.models import Assignment, Read
from raters.services.design.allocation import balanced_split
from raters.services.design.enrolment import add_rater, describe_rater, withdraw_rater
from raters.services.reading.progress import progress_of
from raters.services.reading.reads import Answers, submit_read
from raters.services.reading.reminders import send_reminders
from tests.factories import add_member, add_region
from tests.raters.studies import H, S, add_cases, add_study, finish_round, next_assignment


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(1, 40), st.integers(1, 7), st.data())
def test_a_split_gives_each_case_k_raters_and_each_rater_an_even_load(cases, raters, data):
    each = data.draw(st.integers(1, raters))
    pairs = balanced_split(dict.fromkeys(range(cases), range(raters)), {}, each, np.random.default_rng(0))
    assert len(set(pairs)) == len(pairs)
    assert Counter(case for case, _ in pairs) == dict.fromkeys(range(cases), each)
    loads = [sum(one == rater for _, one in pairs) for rater in range(raters)]
    assert max(loads) - min(loads) <= 1


def test_in_a_split_every_pair_of_raters_shares_cases():
    pairs = balanced_split(dict.fromkeys(range(60), range(6)), {}, 2, np.random.default_rng(0))
    met = Counter(frozenset(rater for case, rater in pairs if case == one) for one in range(60))
    assert {met[frozenset(two)] for two in combinations(range(6), 2)} <= {3, 4, 5}


def test_a_leavers_unread_cases_go_to_others_and_a_latecomer_gets_a_share(project, rater, other):
    add_cases(project, *[H, S] * 3)
    study = add_study(project, rater, other, raters_per_case=1)
    late = add_member(project, "late", Role.RATER)
    submit_read(assignment=next_assignment(study, rater), answers=Answers(S))
    withdraw_rater(rater=study.raters.get(user=rater), actor=None)
    assert next_assignment(study, rater) is None
    assert (Read.objects.count(), Assignment.objects.visible_to(other).pending().count()) == (1, 5)
    add_rater(study=study, user=late, actor=None)
    assert Assignment.objects.visible_to(late).pending().count() == 3


def test_a_rater_is_flagged_for_the_cases_they_know(project, rater):
    drawn, seen, _ = add_cases(project, H, S, S)
    add_region(drawn.images.get(), author=rater)
    record_sightings(rater, [seen])
    study = add_study(project, rater)
    assert progress_of(study)[0].exposed == 2
    finish_round(study, rater)
    flags = Read.objects.order_by("assignment__study_case").values_list("exposure", flat=True)
    assert (list(flags), progress_of(study)[0].exposed) == (["annotated", "reference", ""], 2)


def test_training_is_asked_once(project, rater):
    add_cases(project, H)
    first, second = add_study(project, rater), add_study(project, rater)
    describe_rater(rater=first.raters.get(), training="dentist", years=4)
    assert second.raters.get().years == add_study(project, rater).raters.get().years == 4


def test_reminders_reach_those_with_cases_waiting_once(project, rater, other, settings, mailoutbox):
    settings.MAIL_CONFIGURED = True
    for one in (rater, other):
        one.email = f"{one.username}@example.org"
        one.save()
    add_cases(project, H, S)
    study = add_study(project, rater, other)
    finish_round(study, other)
    for _ in range(2):
        send_reminders(study=study, link="https://example.org/reading/", actor=None)
    assert [(mail.to, ": 2." in mail.body) for mail in mailoutbox] == [(["rater-a@example.org"], True)]
