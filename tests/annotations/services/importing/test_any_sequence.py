"""Random sheets, uploads and hand edits from two sites, with few names, so that they keep colliding."""

import os
import random
from contextlib import suppress

import pytest

from annotations.models import Case, Image, Patient
from annotations.services.importing.contents import sort_files
from annotations.services.importing.images import files_under
from annotations.services.importing.mapping import SheetMapping
from annotations.services.importing.planning.plan import plan_import
from annotations.services.importing.run import carry_out, delivery_of, new_import
from annotations.services.importing.undo import undo_import
from annotations.sheets.reader import read_sheet
from oralsite.progress import no_progress
from oralsite.refusal import Refusal
from tests.annotations.services.importing.importing import by_hand, records, write_pictures

SEEDS, STEPS = int(os.environ.get("SEEDS", 16)), 14
ONCE_WRONG = [42, 89, 98, 114, 130, 149, 166, 172, 251, 380, 395]
CELLS = {
    "file": ["a.png", "b.png", "c.png", "d.png"],
    "patient": ["P1", "P2", "p2", "P3"],
    "case": ["C1", "C2", "C3"],
    "site": ["North", "South"],
    "diagnosis": ["healthy", "severe", ""],
    "reference_source": ["biopsy", "", ""],
    "age": ["40", "50", ""],
    "kind": ["histology", "photograph"],
    "note": ["x", "y", ""],
}
PARTS = ("site", "patient", "case")


class History:
    def __init__(self, seed, project, lead, sites, folder):
        self.random, self.project, self.lead, self.sites, self.folder = (
            random.Random(seed),
            project,
            lead,
            sites,
            folder,
        )
        self.corrections = {}

    def edit(self):
        pick = self.random.choice
        model, name, values = pick(
            [
                (Patient, "age", [45, None]),
                (Patient, "pseudonym", CELLS["patient"]),
                (Patient, "site_id", [site.pk for site in self.sites]),
                (Case, "reference", ["healthy", "severe"]),
                (Case, "reference_source", ["review"]),
                (Case, "code", CELLS["case"]),
                (Image, "kind", CELLS["kind"]),
                (Image, "case_id", list(Case.objects.order_by("pk").values_list("pk", flat=True))),
            ]
        )
        if rows := list(model.objects.order_by("pk")):
            record, value = pick(rows), pick(values)
            with suppress(Refusal):
                if getattr(record, name) != value:
                    by_hand(record, self.lead, **{name: value})
                    self.corrections[model, record.pk, name] = value

    def delivery(self, step):
        """A function of what is accepted, and the files."""
        chance, pick, folder = self.random.random, self.random.choice, self.folder / str(step)
        folder.mkdir()
        names = self.random.sample(CELLS["file"], pick([1, 2, 3, 4]))
        if is_upload := chance() < 0.45:
            write_pictures(
                folder, {name: pick([ord(name[0]), ord(name[0]), pick(range(4))]) for name in names}
            )
        files, mapping = files_under(folder), None
        if not is_upload or chance() < 0.8:
            columns = [name for name in CELLS if chance() < 0.65 or (name == "file" and is_upload)]
            columns += [] if {"file", "patient", "case"} & set(columns) else ["patient"]
            names += [pick(names)] if chance() < 0.2 else []
            rows = [[name if one == "file" else pick(CELLS[one]) for one in columns] for name in names]
            (folder / "sheet.csv").write_text("".join(",".join(row) + "\n" for row in [columns, *rows]))
            chosen = {name: name for name in columns if name != "note"}
            mapping = SheetMapping(self.project, read_sheet(folder / "sheet.csv"), chosen, {})
        contents, site = sort_files(files, no_progress), pick([None, None, *self.sites])
        print(step, site, contents.digests, mapping and (folder / "sheet.csv").read_text())  # for a failure
        return lambda accepted: delivery_of(
            self.project, contents, mapping, site=site, accepted=accepted
        ), files

    def carry_out(self, delivery, files, shown=None):
        source = new_import(self.project, self.lead, delivery.site)
        carry_out(delivery, files, kind="histology", source=source, progress=no_progress, shown=shown)
        return source

    def kept_corrections(self):
        return {
            (model, pk, name): value
            for (model, pk, name), value in self.corrections.items()
            if list(model.objects.filter(pk=pk).values_list(name, flat=True)) == [value]
        }


def observed(before, after):
    """Each difference in a record that was there, as its kind, id, field and the two values."""
    for key, (path, values) in before.items():
        if key not in after:
            yield *key, "record", path[-1], None
            continue
        new_path, new_values = after[key]
        yield from ((*key, *one) for one in zip(PARTS, path, new_path, strict=False) if one[1] != one[2])
        for name, old in values.items():
            if old != new_values[name]:
                yield *key, name, old, new_values[name]


def unannounced(before, after, lines):
    """A new name or diagnosis is shown once, and holds for what the record held and still holds."""
    shown = {(one["kind"], one["id"], one["field"], one["old"], one["new"]) for one in lines}
    happened = set(observed(before, after))
    assert shown <= happened
    above = {(before[kind, pk][0], *rest) for kind, pk, *rest in shown if rest[0] in (*PARTS, "diagnosis")}
    return [
        (kind, pk, *rest)
        for kind, pk, *rest in happened - shown
        if not any((before[kind, pk][0][:depth], *rest) in above for depth in (2, 3))
    ]


def by_name(found):
    return sorted(found.values(), key=repr)


@pytest.mark.parametrize("seed", [*range(SEEDS), *ONCE_WRONG])
def test_no_import_changes_anything_unseen(seed, project, lead, north, south, tmp_path):
    history = History(seed, project, lead, [north, south], tmp_path)
    for step in range(STEPS):
        if history.random.random() < 0.4:
            history.edit()
        deliver, files = history.delivery(step)
        accepted = ["all"] if history.random.random() < 0.25 else []
        before, plan = records(), plan_import(deliver(accepted))
        assert records() == before
        source = history.carry_out(deliver(accepted), files, plan.keys)
        after = records()
        assert unannounced(before, after, plan.diff_as_json()["changes"]) == [], step
        if site := plan.drafts.site:
            assert all(after[key] == one for key, one in before.items() if one[0][0] != site.name)
        if not accepted:
            assert history.kept_corrections() == history.corrections, step
        if source.pk and history.random.random() < 0.2:
            undo_import(source=source, actor=lead, progress=no_progress)
            assert by_name(records()) == by_name(before), step
        else:
            again = plan_import(deliver(accepted))
            history.carry_out(deliver(accepted), files)
            # The one exception: a row that was refused for a cause which the import itself then removed.
            settled = {one.row for one in plan.refused} - {one.row for one in again.refused}
            assert records() == after or settled, step
        history.corrections = history.kept_corrections()
