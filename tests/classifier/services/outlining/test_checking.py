import pytest
from shapely.geometry import shape

from annotations.models import Region
from classifier.models import Proposal
from classifier.plans.recipes import Kind
from classifier.services.datasets.planning import suggest_preset
from classifier.services.outlining import checking
from classifier.services.outlining.deletion import delete_outliner
from classifier.services.outlining.label_meanings import epithelium_first
from oralsite.refusal import Refusal
from tests.classifier.outliners import TISSUES, add_field, add_outliner, add_proposal, draw_tissues, labels_of
from tests.factories import add_region


def origins(image, kind="polygon"):
    return [one.origin for one in image.regions.present().filter(kind=kind)]


def test_a_proposal_is_no_region_until_it_is_accepted(proposal, image, annotator):
    assert not Region.objects.exists()
    checking.accept(proposal=proposal, actor=annotator)
    polygons, cutouts = (image.regions.filter(kind=kind) for kind in ("polygon", "cutout"))
    assert [one.label.name for one in polygons] == ["epithelium", "connective tissue"]
    assert len(cutouts) >= 3
    assert {one.label for one in cutouts} == {None}
    assert {(one.origin, one.author) for one in image.regions.all()} == {("accepted", annotator)}


def test_the_second_to_decide_is_refused(proposal, image, annotator, lead):
    stale = Proposal.objects.get()
    checking.accept(proposal=proposal, actor=annotator)
    count = image.regions.count()
    for decide in (checking.accept, checking.reject, checking.start_correcting):
        with pytest.raises(Refusal, match="Accepted"):
            decide(proposal=stale, actor=lead)
    assert image.regions.present().count() == count


def test_the_queue_starts_with_the_least_certain_and_comes_round_again(project, outliner, annotator):
    middle, least, most = (add_proposal(outliner, add_field(project, f"P{n}"), n) for n in (0.5, 0.1, 0.9))
    queue = checking.queue_of(annotator, project)
    assert list(queue) == [least, middle, most]
    assert [checking.following(one, queue) for one in (least, middle, most)] == [middle, most, least]


def test_only_a_changed_region_counts_as_corrected(proposal, image, annotator, change):
    checking.start_correcting(proposal=proposal, actor=annotator)
    assert origins(image) == ["unseen", "unseen"]
    first, second = image.regions.filter(kind="polygon")
    change(first, annotator, (0, 0, 160, 50))
    change(second, annotator, deleted=True)
    change(second, annotator, deleted=False)
    added = add_region(image, label=first.label, author=annotator)
    checking.accept(proposal=proposal, actor=annotator)
    assert origins(image) == ["corrected", "accepted", "corrected"]
    assert proposal.state == "corrected"
    assert added in proposal.regions.all()


def test_correcting_nothing_is_accepting(proposal, image, annotator):
    checking.start_correcting(proposal=proposal, actor=annotator)
    checking.accept(proposal=proposal, actor=annotator)
    assert (proposal.state, origins(image)) == ("accepted", ["accepted", "accepted"])


def test_a_correction_left_half_way_stays_in_its_authors_queue(project, proposal, annotator, lead):
    checking.start_correcting(proposal=proposal, actor=annotator)
    assert list(checking.queue_of(annotator, project)) == [proposal]
    assert not checking.queue_of(lead, project)


def test_cutouts_follow_a_corrected_border(proposal, image, annotator, change):
    checking.start_correcting(proposal=proposal, actor=annotator)
    upper, lower = image.regions.filter(kind="polygon")
    change(upper, annotator, (0, 0, 160, 95))
    change(lower, annotator, (0, 95, 160, 120))
    checking.replace_cutouts(proposal=proposal, actor=annotator)
    bounds = [shape(one.geometry).bounds for one in image.regions.present().filter(kind="cutout")]
    assert len(bounds) >= 3
    assert all(bottom - 95 < 95 - top < 32 for _left, top, _right, bottom in bounds)


def test_rejecting_a_correction_leaves_no_region(proposal, image, annotator):
    checking.start_correcting(proposal=proposal, actor=annotator)
    checking.reject(proposal=proposal, actor=annotator)
    assert (proposal.state, image.regions.present().count()) == ("rejected", 0)


def test_a_slip_of_the_finger_can_be_taken_back(project, proposal, image, annotator):
    for decide in (checking.accept, checking.reject):
        decide(proposal=proposal, actor=annotator)
        checking.reopen(proposal=proposal, actor=annotator)
        assert not image.regions.present()
        assert list(checking.queue_of(annotator, project)) == [proposal]
    checking.start_correcting(proposal=proposal, actor=annotator)
    checking.accept(proposal=proposal, actor=annotator)
    assert (proposal.state, origins(image)) == ("accepted", ["accepted", "accepted"])


def test_taking_back_never_removes_later_work(proposal, image, annotator, lead, change):
    checking.accept(proposal=proposal, actor=annotator)
    change(image.regions.first(), lead, (0, 0, 100, 50))
    with pytest.raises(Refusal, match="corrected or approved"):
        checking.reopen(proposal=proposal, actor=annotator)
    assert origins(image) == ["corrected", "accepted"]


def test_drawing_on_the_image_overtakes_its_proposal(project, proposal, image, annotator):
    draw_tissues(image, annotator)
    assert not checking.queue_of(annotator, project)
    with pytest.raises(Refusal, match="out of date"):
        checking.accept(proposal=proposal, actor=annotator)


def test_cutouts_along_a_drawing_are_overtaken_when_it_changes(project, outliner, image, annotator, change):
    upper, _lower = draw_tissues(image, annotator)
    proposal = add_proposal(outliner, image, on_drawing=True, polygons=[[], []])
    checking.accept(proposal=proposal, actor=annotator)
    checking.reopen(proposal=proposal, actor=annotator)
    assert list(checking.queue_of(annotator, project)) == [proposal]
    change(upper, annotator, (0, 0, 160, 30))
    assert not checking.queue_of(annotator, project)


def test_an_image_gets_no_second_row_of_cutouts(proposal, image, annotator):
    add_region(image, kind="cutout", author=annotator)
    checking.accept(proposal=proposal, actor=annotator)
    assert (origins(image), origins(image, "cutout")) == (["accepted", "accepted"], ["drawn"])


def test_an_outliner_stays_once_regions_came_from_it(project, outliner, proposal, annotator):
    checking.accept(proposal=proposal, actor=annotator)
    with pytest.raises(Refusal, match="Regions came from"):
        delete_outliner(outliner=outliner, actor=None)


def test_cutouts_are_recommended_once_most_images_are_checked(project, outliner, annotator):
    proposals = [add_proposal(outliner, add_field(project, f"P{number}")) for number in range(5)]
    for one in proposals[:3]:
        checking.accept(proposal=one, actor=annotator)
    assert suggest_preset(project, Kind.HISTOLOGY).plan.samples != "cutouts"
    checking.reject(proposal=proposals[3], actor=annotator)
    assert suggest_preset(project, Kind.HISTOLOGY).plan.samples == "cutouts"


def test_a_correction_is_its_authors_until_someone_takes_it_over(proposal, image, annotator, lead):
    checking.start_correcting(proposal=proposal, actor=annotator)
    drawn = add_region(image, label=proposal.outliner.labels[0], author=annotator)
    for action in (checking.accept, checking.reject, checking.start_correcting, checking.replace_cutouts):
        with pytest.raises(Refusal, match="Someone else is correcting"):
            action(proposal=proposal, actor=lead)
    checking.take_over(proposal=proposal, actor=lead)
    checking.accept(proposal=proposal, actor=lead)
    drawn.refresh_from_db()
    assert (proposal.state, proposal.checked_by, drawn.origin) == ("corrected", lead, "corrected")


def test_a_correction_cannot_end_with_a_polygon_that_has_no_label(proposal, image, annotator, change):
    checking.start_correcting(proposal=proposal, actor=annotator)
    drawn = add_region(image, author=annotator)
    with pytest.raises(Refusal, match="has no label"):
        checking.accept(proposal=proposal, actor=annotator)
    change(drawn, annotator, label=proposal.outliner.labels[0])
    checking.accept(proposal=proposal, actor=annotator)
    assert proposal.state == "corrected"


def test_a_third_tissue_leaves_the_basal_border_where_it_was(project, image, annotator):
    ticked = labels_of(project, ["muscle", *TISSUES[::-1]])
    outliner = add_outliner(project, [one.name for one in epithelium_first(ticked)])
    checking.accept(proposal=add_proposal(outliner, image), actor=annotator)
    assert [one.name for one in outliner.labels[:2]] == list(TISSUES)
    assert len(origins(image, "cutout")) == 5
