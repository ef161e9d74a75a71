import pytest
from shapely import box

from annotations.models import Case
from classifier.models import TaughtImage
from classifier.services.datasets.locks import lock_patients
from classifier.services.outlining import bulk, checking
from classifier.services.outlining.lessons import outlines_on, supply_for
from classifier.services.outlining.proposing import in_need
from classifier.services.outlining.results import results_of
from classifier.services.outlining.teaching import Request, start_teaching, teach_again
from oralsite.refusal import Refusal
from tests.classifier.outliners import add_field, add_outliner, add_proposal, draw_tissues, labels_of
from tests.factories import add_member, add_region, run_jobs


def test_what_nobody_checked_does_not_teach(project, outliner, lead, change):
    names = ("drawn", "accepted", "corrected", "trimmed", "half", "rejected", "unseen", "locked", "excluded")
    images = {name: add_field(project, name) for name in names}
    for name in ("drawn", "locked", "excluded"):
        draw_tissues(images[name], lead)
    proposals = {name: add_proposal(outliner, images[name]) for name in names[1:7]}
    checking.reject(proposal=proposals["rejected"], actor=lead)
    for name in ("corrected", "trimmed", "half"):
        checking.start_correcting(proposal=proposals[name], actor=lead)
        how = {"deleted": True} if name == "trimmed" else {"bounds": (0, 0, 100, 50)}
        change(images[name].regions.first(), lead, **how)
    for name in ("accepted", "corrected", "trimmed"):
        checking.accept(proposal=proposals[name], actor=lead)
    bulk.start_accepting(outliner=outliner, actor=lead)
    run_jobs()
    lock_patients(project=project, patients=[images["locked"].case.patient], actor=None)
    Case.objects.filter(images=images["excluded"]).update(exclusion_reason="folded")

    supply = supply_for(project, outliner.labels, "histology", background=False)
    found = {image.case.patient.pseudonym: origin for image, origin in supply.images.items()}
    assert found == {
        "drawn": "drawn",
        "accepted": "accepted",
        "corrected": "corrected",
        "trimmed": "corrected",
    }
    assert supply.left_out == {"unchecked": 2, "locked": 1, "excluded": 1}


def test_a_confirmed_absence_teaches_background(project, image, lead):
    outliner = add_outliner(project, ["lesion"])
    checking.accept(proposal=add_proposal(outliner, image, empty=True), actor=lead)
    assert list(supply_for(project, outliner.labels, "histology", background=True).images) == [image]
    assert not in_need(outliner, project.images.all())


def test_three_annotators_teach_their_majority(project, image):
    [label] = labels_of(project, ["lesion"])
    for right in (40, 60, 150):
        add_region(
            image, (0, 0, right, 50), label=label, author=add_member(project, f"a{right}", "annotator")
        )
    assert outlines_on(image, [label])[0].equals(box(0, 0, 60, 50))


def test_one_image_is_not_enough(project, image):
    draw_tissues(image)
    with pytest.raises(Refusal, match=r"at least 2 images.*Usable now: 1"):
        start_teaching(project=project, request=Request(labels_of(project)), actor=None)


@pytest.mark.parametrize(
    ("names", "carries", "background"),
    [
        (["Epitélio", "Tecido conjuntivo"], False, False),
        (["lesion"], True, True),
        (["epithelium", "severe"], True, False),
    ],
)
def test_only_named_tissues_are_taken_to_say_nothing_of_the_diagnosis(project, names, carries, background):
    labels = labels_of(project, names)
    for image in (add_field(project, "P1"), add_field(project, "P2")):
        for label in labels:
            add_region(image, label=label)
    outliner = start_teaching(project=project, request=Request(labels), actor=None)
    assert (outliner.carries_diagnosis, outliner.settings.background) == (carries, background)
    with pytest.raises(Refusal, match="being taught already"):
        teach_again(outliner=outliner, actor=None)


def test_a_graded_label_cannot_be_declared_neutral(project):
    with pytest.raises(Refusal, match="stands for the diagnosis"):
        start_teaching(
            project=project, request=Request(labels_of(project, ["severe"]), neutral=True), actor=None
        )


def test_only_images_that_lack_something_get_a_proposal(project, outliner, lead):
    names = ("undrawn", "outlined", "finished", "waiting", "rejected", "accepted")
    images = {name: add_field(project, name) for name in names}
    draw_tissues(images["outlined"])
    draw_tissues(images["finished"])
    add_region(images["finished"], kind="cutout")
    add_proposal(outliner, images["waiting"])
    checking.reject(proposal=add_proposal(outliner, images["rejected"]), actor=lead)
    checking.accept(proposal=add_proposal(outliner, images["accepted"]), actor=lead)
    assert list(in_need(outliner, project.images.all())) == [images["undrawn"], images["outlined"]]
    project.cutout_size = 48
    assert images["waiting"] in in_need(outliner, project.images.all())


@pytest.mark.parametrize(
    ("gains", "outlook"),
    [((0.10, 0.12, 0.11), "helps"), ((0, 0.001, -0.001), "level"), ((-0.1, 0.2, 0.1), "unknown")],
)
def test_dice_is_averaged_with_patients_as_the_unit_of_its_interval(project, outliner, image, gains, outlook):
    outliner.curve_sizes = [2, 4]
    for person, (dice, gain) in enumerate(zip((0.6, 0.7, 0.8), gains, strict=True)):
        for _copy in range(2):
            facts = {
                "person": person,
                "dice": [dice, None],
                "curve": [dice - gain, dice],
                "stored_outlines": [],
            }
            TaughtImage.objects.create(outliner=outliner, image=image, origin="drawn", **facts)
    facts = {"person": 3, "dice": [1, 1], "curve": [None, None]}
    TaughtImage.objects.create(
        outliner=outliner, image=image, origin="corrected", stored_outlines=[], **facts
    )
    results = results_of(outliner)
    # Student's t with two degrees of freedom, times the standard error of three patients.
    assert results.dice.numbers == pytest.approx(
        (0.7, 0.7 - 4.3027 * 0.1 / 3**0.5, 0.7 + 4.3027 * 0.1 / 3**0.5), 1e-4
    )
    assert results.gain.outlook == outlook
    assert not results.annotators.defined
