"""Teaching and proposing with the real network, on small fields of two textures."""

import numpy as np
import pytest
import shapely
from django.core.files.storage import default_storage
from django.urls import reverse
from PIL import Image as Pillow

from annotations.models import Region
from annotations.services.archiving.reading import open_archive
from annotations.services.archiving.unpacking import import_as_new_project
from annotations.services.records.erasure import erase_patient
from annotations.storage import forget_local_copy
from classifier import storage
from classifier.models import Proposal
from classifier.services.outlining import checking
from classifier.services.outlining.proposing import refused_in, start_proposing
from classifier.services.outlining.results import results_of
from classifier.services.outlining.teaching import Request, start_teaching, teach_again
from oralsite.files.verifying import find_faults
from oralsite.progress import no_progress
from oralsite.refusal import Refusal
from tests.annotations.services.exporting.exporting import exported
from tests.annotations.services.outlines.outline_files import command
from tests.classifier.outliners import SIZE, add_layered, labels_of, layers
from tests.factories import add_region, run_jobs


@pytest.fixture
def taught(project, lead):
    project.cutout_size = SIZE
    project.save()
    for patient, depth in (("A", 90), ("B", 130)):
        add_layered(project, patient, depth, drawn=True)
    outliner = start_teaching(project=project, request=Request(labels_of(project)), actor=lead)
    run_jobs()
    outliner.refresh_from_db()
    return outliner


def propose(outliner, *images):
    chosen = outliner.project.images.filter(pk__in=[one.pk for one in images])
    job = start_proposing(outliner=outliner, images=chosen, actor=None)
    run_jobs()
    job.refresh_from_db()
    return job


def depth_of(borders):
    [line] = borders
    return np.median([y for _x, y in line])


def test_two_images_teach_the_tissues_their_border_and_its_cutouts(project, taught):
    results = results_of(taught)
    assert (results.patients, results.dice.n) == (2, 2)
    assert results.dice.value > 0.9

    propose(taught, new := add_layered(project, "C", 150))
    proposal = new.proposals.get()
    assert not new.regions.exists()
    assert depth_of(proposal.borders) == pytest.approx(150, abs=10)
    epithelium, connective, *cutouts = proposal.shapes
    assert [one.label for one in (epithelium, connective)] == taught.labels
    assert len(cutouts) >= 5
    assert all(one.outline.intersection(epithelium.outline).area > SIZE**2 / 2 for one in cutouts)


def test_drawn_images_are_offered_only_cutouts_along_their_own_border(project, taught):
    propose(taught, drawn := project.images.first())
    proposal = drawn.proposals.get()
    assert (proposal.polygons, depth_of(proposal.borders)) == ([[], []], pytest.approx(90, abs=2))

    apart = add_layered(project, "C", 110)
    for label, bounds in zip(taught.labels, ((0, 0, 280, 50), (0, 170, 280, 224)), strict=True):
        add_region(apart, bounds, label=label)
    assert refused_in(propose(taught, apart)) == [
        (apart, "No cutout fits along the border between its outlines.")
    ]


def test_teaching_again_learns_the_corrections_and_renews_what_waits(project, taught, lead, change, as_user):
    corrected, accepted, waiting = (add_layered(project, name, 110) for name in "CDE")
    propose(taught, corrected, accepted, waiting)
    checking.accept(proposal=accepted.proposals.get(), actor=lead)
    checking.start_correcting(proposal=corrected.proposals.get(), actor=lead)
    change(corrected.regions.get(label=taught.labels[0]), lead, (0, 0, 280, 100))
    checking.accept(proposal=corrected.proposals.get(), actor=lead)

    stale = waiting.proposals.get()
    again = teach_again(outliner=taught, actor=lead)
    run_jobs()

    rows = {row.image: row for row in again.taught_images.all()}
    assert rows[corrected].outlines[0].equals(shapely.box(0, 0, 280, 100))
    # Its own outlines would flatter it.
    assert (len(rows), rows[accepted].dice, results_of(again).dice.n) == (4, None, 2)
    assert rows[corrected].mean_dice > 0.8
    assert (again.round, waiting.proposals.current().get().outliner) == (2, again)
    with pytest.raises(Refusal, match="out of date"):
        checking.accept(proposal=stale, actor=lead)
    onward = as_user(lead).get(reverse("proposal", args=[stale.pk]), follow=True)
    assert onward.context["proposal"] == waiting.proposals.current().get()


def test_an_unreadable_image_does_not_stop_the_others(project, taught):
    broken, sound = (add_layered(project, name, 110) for name in "CD")
    default_storage.delete(broken.pyramid)
    forget_local_copy(broken)
    job = propose(taught, broken, sound)
    assert [image for image, _why in refused_in(job)] == [broken]
    assert [one.image for one in taught.proposals.all()] == [sound]


def test_proposing_for_a_folder_stores_nothing(project, taught, tmp_path):
    for depth in (80, 140):
        Pillow.fromarray(layers(depth)).save(tmp_path / f"{depth}.png")
    (tmp_path / "notes.png").write_text("not a picture")
    cached = set(storage.folders(project.pk).cache.rglob("*"))

    answer = command("propose", project.name, taught.pk, tmp_path)

    depths = {one["file"]: depth_of(one["borders"]) for one in answer["images"]}
    assert depths == pytest.approx({"80.png": 80, "140.png": 140}, abs=10)
    assert [one["file"] for one in answer["refused"]] == ["notes.png"]
    assert (Proposal.objects.count(), project.images.count()) == (0, 2)
    assert set(storage.folders(project.pk).cache.rglob("*")) == cached


@pytest.mark.django_db(transaction=True)
def test_an_outliner_travels_in_an_archive_and_forgets_an_erased_patient(project, taught, lead, tmp_path):
    propose(taught, *(add_layered(project, name, 110) for name in "CD"))
    checking.accept(proposal=taught.proposals.first(), actor=lead)
    (path := tmp_path / "archive.zip").write_bytes(exported(project, "archive").fp.getvalue())
    with open_archive(path) as archive:
        copy = import_as_new_project(archive=archive, name="Copy", lead=None, progress=no_progress)
    arrived = copy.outliners.get()
    assert results_of(arrived).dice == results_of(taught).dice
    assert set(
        Region.objects.filter(proposals__outliner=arrived).values_list("image__project", "origin")
    ) == {(copy.pk, "accepted")}
    assert arrived.patients_seen() == {one.pk for one in copy.patients.filter(pseudonym__in="AB")}
    propose(arrived, new := add_layered(copy, "E", 150))
    assert depth_of(new.proposals.get().borders) == pytest.approx(150, abs=10)

    patient, cache = project.patients.get(pseudonym="A"), storage.folders(project.pk).cache
    sha256 = patient.cases.get().images.get().sha256
    assert list(cache.rglob(f"*{sha256}*"))
    erase_patient(patient=patient, typed="A", actor=lead)
    taught.refresh_from_db()
    assert (taught.erased_patients, results_of(taught).images, list(cache.rglob(f"*{sha256}*"))) == (1, 1, [])
    assert list(find_faults(no_progress)) == []
