"""No held-out prediction rests on an outliner that learnt that patient's diagnosis."""

import pytest
from django.db.models import RestrictedError
from django.urls import reverse

from annotations.models import TissueCorrection
from classifier.models import Experiment
from classifier.plans.errors import PlanError
from classifier.plans.search.stages import Series, Stage
from classifier.plans.splitting.trainings import trainings_of
from classifier.services.datasets import locks
from classifier.services.datasets.examples import TrainingData
from classifier.services.datasets.planning import make_plan
from classifier.services.predictors.origins import provider_of
from classifier.services.search.starting import draft_search, make_design, start_search
from classifier.services.search.trials import TrialRunner
from classifier.services.training.experiments import start_experiment
from oralsite.progress import no_progress
from tests.classifier.cohort import SIDE, add_cohort, join_site, queue, train
from tests.classifier.services.datasets.proposed import (
    REGIONS,
    WHOLE,
    accept_on,
    label,
    names,
    outline_all,
    outliner_of,
)
from tests.classifier.services.datasets.test_shared_pictures import add_others, picture, settle
from tests.classifier.services.search.test_search import SMALL
from tests.classifier.services.validation.validating import loaded_into, omitted, queued, summary_of, validate
from tests.classifier.test_commands import command
from tests.factories import add_image, add_region, run_jobs, with_token

TEACHERS = {"P0", "P1"}


def in_folds(experiment):
    return names(experiment.project, frozenset().union(*experiment.split.test_patients()))


def roles(data, task):
    return [
        {data.samples[row].case.patient.pseudonym for row in rows}
        for rows in (task.train, task.tune, task.test)
    ]


def all_roles(experiment):
    data, split = TrainingData(experiment.dataset), experiment.split
    tasks = data.tasks(experiment.plan, split, trainings_of(experiment.plan, split.fold_count))
    return [roles(data, task) for task in tasks]


@pytest.mark.parametrize("protocol", ["kfold:2", "leave-one-out", "holdout:80"])
def test_an_outliners_teachers_only_train(project, protocol):
    add_cohort(project, 10)
    outline_all(outliner_of(project, *TEACHERS))
    fits = all_roles(queue(project, **REGIONS, protocol=protocol, calibrated=True))
    assert all(TEACHERS.isdisjoint(tune | test) for _train, tune, test in fits)
    assert fits[-1][0] >= TEACHERS
    assert any(tune for _train, tune, _test in fits)


def test_site_against_site_trains_on_no_teacher_of_the_tested_site(project):
    add_cohort(project, 6)
    join_site(project)
    outline_all(outliner_of(project, *TEACHERS))
    experiment = queue(project, **REGIONS, protocol="site")
    on_north, on_south, _final = all_roles(experiment)
    assert on_north[2] == {"P2", "P3", "P4", "P5"}
    assert (on_north[0] & TEACHERS, on_south[0] & TEACHERS) == (set(), TEACHERS)
    assert experiment.split.places.count() == 10


def test_neutral_labels_and_hand_drawn_regions_change_nothing(project):
    add_cohort(project, 6)
    outline_all(outliner_of(project, *TEACHERS, neutral=True))
    outliner_of(project, "P2", "P3")
    assert len(in_folds(queue(project, **REGIONS))) == 6
    project.labels.filter(name="Lesion").update(grade="severe")
    for image in project.images.filter(case__reference="healthy"):
        image.regions.update(label=project.labels.get(name="healthy"))
    assert in_folds(queue(project, **REGIONS)) == {"P2", "P3", "P4", "P5"}


def test_cutouts_and_tiles_that_follow_its_outlines_rest_on_it_too(project):
    add_cohort(project, 6)
    outline_all(outliner_of(project, *TEACHERS))
    assert len(in_folds(queue(project, recipe="texture"))) == 6
    border = outliner_of(project, labels=("Epithelium", "Stroma"), neutral=True)
    for image in project.images.all():
        accept_on(image, border, kind="cutout", on_drawing=True)
    assert in_folds(queue(project, recipe="texture", samples="cutouts")).isdisjoint(TEACHERS)
    limit = (image := project.images.latest("pk")).regions.first().geometry
    TissueCorrection.objects.create(image=image, version=1, action="limit", limit=limit)
    assert in_folds(queue(project, recipe="texture")).isdisjoint(TEACHERS)


@pytest.mark.parametrize("protocol", ["kfold:2", "leave-one-out"])
def test_reused_folds_lose_the_teachers_and_keep_the_others_together(project, protocol):
    add_cohort(project, 8)
    first = queue(project, recipe="texture", protocol=protocol)
    outline_all(outliner_of(project, *TEACHERS))
    plan = make_plan(project, **REGIONS, size=SIDE)
    second = start_experiment(project=project, plan=plan, split=first.split, actor=None)
    before, after = ([names(project, fold) for fold in one.split.test_patients()] for one in (first, second))
    assert after == [fold - TEACHERS for fold in before if fold - TEACHERS]
    assert len(in_folds(first)) == 8


def test_too_few_left_to_test_are_refused_with_the_reason(project):
    add_cohort(project, 6)
    outline_all(outliner_of(project, "P1", "P3"))
    with pytest.raises(PlanError, match=r"Fewer than 2 positive patients.*outliner learnt.*n = 2"):
        queue(project, **REGIONS)


def test_a_teacher_who_is_locked_later_gives_no_sample(project, lead):
    add_cohort(project, 8)
    outline_all(outliner_of(project, *TEACHERS))
    locks.lock_patients(project=project, patients=locks.patients_named(project, ["P0", "P2"]), actor=lead)
    dataset = queue(project, **REGIONS).dataset
    assert names(project, dataset.samples.filter(locked=True).values("case__patient")) == {"P2"}
    assert (dataset.samples.count(), dataset.left_out) == (7, {"outliner": 1})


def test_a_search_neither_locks_nor_scores_them(project, lead, as_user):
    add_cohort(project, 18)
    teachers = {f"P{number}" for number in range(8)}
    outline_all(outliner_of(project, *teachers))
    design = make_design(project, "short", **SMALL, samples="regions")
    search = start_search(project=project, draft=draft_search(project, design), actor=None)
    assert names(project, locks.locked_patients(project)).isdisjoint(teachers)
    assert (
        "for training only, and are not tested (n = 8)"
        in as_user(lead).get(reverse("search", args=[search.pk])).text
    )
    runner, tasks = TrialRunner(search, SIDE), []
    runner._outcomes = lambda series, some, progress: tasks.extend(some) or ()
    candidate = search.state().series(Stage.FIRST)[0].candidate._replace(size=SIDE)
    for stage, patients in ((Stage.FIRST, 0), (Stage.SECOND, 0), (Stage.CURVE, 8)):
        list(runner.trials(Series(stage, candidate, patients), [1, 2, 3], no_progress))
    assert len(tasks) == 15
    for _train, tune, test in (roles(runner.data, task) for task in tasks):
        assert test
        assert teachers.isdisjoint(tune | test)


def test_a_teacher_without_a_sample_is_seen_and_validates_nothing(project):
    add_cohort(project, 4)
    south = join_site(project)
    outliner = outliner_of(project, "South-0")
    for image in project.images.filter(case__patient__site__name="North"):
        accept_on(image, outliner)
    model = train(project, **REGIONS)
    assert "South-0" in names(project, provider_of(model).seen().patients)
    for image in project.images.filter(regions=None):
        add_region(image, WHOLE, label=label(project))
    for one in (model, loaded_into(project, model)):
        assert omitted(queued(one, south)) == {"South-0": "outliner"}


def test_a_validation_leaves_out_the_teachers_of_its_own_regions(project):
    add_cohort(project, 4)
    for image in project.images.all():
        add_region(image, WHOLE)
    model, south = train(project, **REGIONS), join_site(project)
    add_image(project, patient="T", diagnosis="healthy", site="East", pixels=picture(0))
    outline_all(outliner_of(project, "South-1", "T"))
    validation = validate(model, south)
    assert omitted(validation)["South-1"] == "outliner"
    assert not summary_of(validation).cohort.withdrawn
    add_image(project, patient="South-0", site="South", diagnosis="healthy", pixels=picture(0)[::-1])
    assert names(project, summary_of(validation).cohort.withdrawn) == {"South-0"}


def test_a_copy_of_a_teachers_picture_takes_a_score_back_whenever_it_is_found(project, lead):
    add_others(project, 6)
    teacher = add_image(project, patient="T", diagnosis="healthy", pixels=picture(0))
    copy = add_image(project, patient="Copy", diagnosis="healthy", pixels=picture(0)[::-1])
    outline_all(outliner_of(project, "T"))
    teacher.regions.update(deleted=True)
    assert "Copy" not in in_folds(train(project, **REGIONS))
    settle(project, "dismiss", lead)
    model = train(project, **REGIONS)
    assert copy.case_id in provider_of(model).scores("case")
    settle(project, "reopen", lead)
    assert copy.case_id not in provider_of(model).scores("case")
    assert Experiment.objects.get(pk=model.pk).headline.model.counts.n == 6


def test_the_command_the_page_the_route_and_the_card_say_so(project, lead, as_user, monkeypatch):
    monkeypatch.setattr("classifier.management.commands.train.wait_for", lambda job, progress: run_jobs())
    add_cohort(project, 6)
    outliner = outline_all(outliner_of(project, *TEACHERS))
    options = "--recipe texture --samples regions --size 32 --protocol kfold:2"
    trained = command("train", "Tongue", *options.split())
    facts = {
        "region_origins": {"drawn": 2, "unseen": 4},
        "outliners": [{"id": outliner.pk, "name": outliner.name, "carries_diagnosis": True}],
        "never_tested_patients": 2,
        "training_only_patients": 2,
    }
    model = Experiment.objects.get()
    project.images.latest("pk").regions.update(origin="corrected")
    served = with_token(lead).get(reverse("api-experiment", args=[model.pk])).json()
    assert facts.items() <= trained["dataset"].items()
    assert facts.items() <= served["dataset"].items()
    assert trained["outliner"] == served["outliner"] == outliner.pk
    assert model.headline.model.counts.n == len(provider_of(model).scorable("case")) == 4
    pages = [
        as_user(lead).get(reverse("experiment", args=[model.pk]), {"view": one})
        for one in ("verdict", "details")
    ]
    for text in (provider_of(model).card(), *(one.text for one in pages)):
        assert "2 drawn, 0 proposed and corrected" in text
        assert "are not tested (n = 2)" in text
    other = train(project, recipe="texture")
    compared = as_user(lead).get(
        reverse("experiments-compare", args=[project.pk]), {"id": [model.pk, other.pk]}
    )
    assert compared.context["never_tested"] == [2, 0]
    model.outliner = None
    model.save()
    with pytest.raises(RestrictedError):
        outliner.delete()
