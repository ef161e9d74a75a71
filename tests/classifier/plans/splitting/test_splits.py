from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from classifier.plans.errors import PlanError
from classifier.plans.splitting.protocols import BySite, HoldOut, KFold, LeaveOneOut
from classifier.plans.splitting.splits import Cohort, LabelledSample
from classifier.plans.splitting.trainings import seed_of
from raters.services.design.sampling import stratified_sample

cohorts = st.lists(
    st.builds(LabelledSample, st.integers(0, 11), st.booleans(), st.sampled_from("ABC")),
    min_size=3,
    max_size=30,
)


def split_patients(samples, protocol, seed):
    return Cohort(samples).split(protocol, seed)


def cohort(positive, negative, site=""):
    return [LabelledSample(f"{site}{index}", index < positive, site) for index in range(positive + negative)]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(samples=cohorts, count=st.integers(2, 6), seed=st.integers(0, 99))
def test_no_patient_crosses_and_every_fit_sees_both_classes(samples, count, seed):
    patients = {sample.patient for sample in samples}
    carriers = [{s.patient for s in samples if s.positive == label} for label in (False, True)]
    if len(patients) < count or min(map(len, carriers)) < 2:
        with pytest.raises(PlanError):
            split_patients(samples, KFold(count), seed)
        return
    folds = split_patients(samples, KFold(count), seed)
    assert [fold.number for fold in folds] == list(range(1, count + 1))
    assert sorted(patient for fold in folds for patient in fold.test) == sorted(patients)
    for fold in folds:
        assert fold.test
        assert fold.train == patients - fold.test
        assert all(fold.train & of_class for of_class in carriers)


def test_each_fold_gets_its_share_of_each_diagnosis_at_each_site():
    samples = cohort(5, 15, "A") + cohort(10, 5, "B")
    for fold in split_patients(samples, KFold(5), seed=3):
        held_out = Counter((s.site, s.positive) for s in samples if s.patient in fold.test)
        assert held_out == {("A", True): 1, ("A", False): 3, ("B", True): 2, ("B", False): 1}


def test_folds_follow_the_seed_and_not_the_order_of_samples():
    samples = cohort(10, 10)
    folds = split_patients(samples, KFold(5), seed=1)
    assert split_patients(reversed(samples), KFold(5), seed=1) == folds
    assert split_patients(samples, KFold(5), seed=2) != folds


@pytest.mark.parametrize(
    ("samples", "advice"),
    [
        ([], "nothing to train on"),
        (cohort(0, 9), "No patient has positive samples"),
        (cohort(9, 1) * 4, "Only one patient has negative samples"),
        (cohort(2, 2) * 4, r"there are 4\. Add patients, or use 4 folds\.$"),
    ],
)
def test_too_few_patients_are_refused_with_advice(samples, advice):
    with pytest.raises(PlanError, match=advice):
        split_patients(samples, KFold(5), seed=0)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    samples=cohorts,
    protocol=st.sampled_from([KFold(3), LeaveOneOut(), HoldOut(30), HoldOut(80), BySite()]),
    shares=st.sampled_from([(85, 15), (70, 15), (10, 50), (100, 0)]),
    seed=st.integers(0, 99),
)
def test_no_patient_crosses_an_outer_or_an_inner_split(samples, protocol, shares, seed):
    patients = Cohort(samples)
    try:
        folds = patients.split(protocol, seed)
    except PlanError:
        assume(False)
    assert max(Counter(patient for fold in folds for patient in fold.test).values()) == 1
    for fold in folds:
        train, tune = patients.train_and_tune(fold.train, *shares, seed)
        assert len(train | tune | fold.test) == len(train) + len(tune) + len(fold.test)
        assert {s.positive for s in samples if s.patient in train} == {False, True}


def test_the_published_shares_train_tune_and_rest():
    patients = Cohort(cohort(20, 20))
    train, tune = patients.train_and_tune(patients.patients, 70, 15, seed=0)
    assert Counter(min(patients.labels[one])[0] for one in train) == {True: 14, False: 14}
    assert Counter(min(patients.labels[one])[0] for one in tune) == {True: 3, False: 3}


def test_each_site_is_tested_by_the_other():
    first, second = split_patients(cohort(2, 2, "A") + cohort(1, 3, "B"), BySite(), seed=0)
    assert first.test == second.train == {"A0", "A1", "A2", "A3"}
    with pytest.raises(PlanError, match=r"All positive patients are tested in one fold \(A\)"):
        split_patients(cohort(2, 2, "A") + cohort(0, 3, "B"), BySite(), seed=0)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    samples=cohorts,
    links=st.dictionaries(st.integers(0, 11), st.integers(1, 4), min_size=2, max_size=7),
    protocol=st.sampled_from([KFold(2), LeaveOneOut(), HoldOut(30), BySite()]),
    seed=st.integers(0, 99),
)
def test_patients_who_share_a_picture_are_never_on_two_sides(samples, links, protocol, seed):
    patients = Cohort(replace(sample, link=links.get(sample.patient)) for sample in samples)
    try:
        folds = patients.split(protocol, seed)
    except PlanError:
        assume(False)
    locked = patients.to_lock(0.3, seed)
    splits = [(locked, patients.patients - locked)]
    for fold in folds:
        train, tune = patients.train_and_tune(fold.train, 60, 20, seed)
        splits.append((train, tune, fold.train - train - tune, fold.test))
        assert protocol == BySite() or fold.train | fold.test == patients.patients
    for sides in splits:
        counts = Counter(link for side in sides for link in {links[one] for one in side if one in links})
        assert set(counts.values()) <= {1}


def test_a_copy_at_the_other_site_is_tested_with_its_own_site_and_trains_neither():
    samples = [
        replace(one, link=1 if one.patient in ("A0", "B0") else None)
        for one in cohort(2, 1, "A") + cohort(2, 1, "B")
    ]
    first, second = split_patients(samples, BySite(), seed=0)
    assert (first.test, first.train) == ({"A0", "A1", "A2"}, {"B1", "B2"})
    assert (second.test, second.train) == ({"B0", "B1", "B2"}, {"A1", "A2"})


def test_a_refusal_says_where_linked_patients_are_the_cause():
    samples = [replace(one, link=1 if one.positive else None) for one in cohort(3, 3)]
    with pytest.raises(PlanError, match=r"Only one patient has positive .* share a picture count as one"):
        split_patients(samples, KFold(2), seed=0)


def test_a_seed_gives_the_folds_and_the_tuning_patients_of_the_first_release():
    patients = Cohort(LabelledSample(number, number < 5) for number in range(12))
    assert [sorted(fold.test) for fold in patients.split(KFold(3), 0)] == [
        [3, 6, 9, 10],
        [1, 4, 7, 8],
        [0, 2, 5, 11],
    ]
    assert sorted(patients.train_and_tune(patients.patients, 70, 30, 1)[1]) == [4, 5, 7, 9]


def test_under_one_seed_each_kind_of_draw_is_independent_of_the_others():
    patients = Cohort(LabelledSample(number, number % 2) for number in range(50))
    strata = {number: (number % 2,) for number in range(50)}
    overlaps = []
    for seed in range(100):
        draws = [
            patients.to_lock(0.2, seed),
            patients.split(HoldOut(20), seed)[0].test,
            patients.train_and_tune(patients.patients, 80, 20, seed_of(seed, 1, None))[1],
            patients.take(patients.patients, 0.2, seed_of(seed, 1)),
            frozenset(stratified_sample(strata, 10, seed)),
        ]
        folds = [fold.test for fold in patients.split(KFold(5), seed)]
        overlaps.append(
            [len(one & other) for place, one in enumerate(draws) for other in (*draws[:place], *folds)]
        )
    # Two independent draws of 10 from 50 have 2 in common, with an SD of 1.1.
    assert np.abs(np.mean(overlaps, axis=0) - 2).max() < 0.45
    assert np.max(overlaps) < 8
