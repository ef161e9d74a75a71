"""The first release kept no history of values, but its audit trail says which fields were edited by hand."""

import re

from django.db import migrations

NAMES = {"patient": "pseudonym", "case": "code", "image": "name"}
REFERENCE = ["reference", "reference_source"]
ADOPTED = r"^Consensus \d+ of “"
MERGED_FROM = re.compile(r"(.+?) \((.+)\)")


def hand_edits(entries):
    """By kind of record and id: who last set each field by hand, and when. Also the records added by hand."""
    edits, added = {}, {}
    for entry in entries:
        kind, _dot, act = entry.action.partition(".")
        by, fields = (entry.actor_id, entry.at), entry.detail.get("fields", [])
        if entry.action == "reference.set":
            kind, act, fields = "case", "updated", REFERENCE
        if kind not in NAMES:
            continue
        for pk in entry.detail.get("ids", [entry.target_id]):
            record = kind, int(pk)
            if act == "added":
                added[record] = by
            elif act in ("edited", "bulk_edited", "excluded"):
                edits.setdefault(record, {}).update(dict.fromkeys(fields or ["exclusion_reason"], by))
            elif act in ("updated", "moved"):
                # The trail does not say which extra field, so a sheet's may have been another.
                for field in set(fields or ["case_id"]) - {"extra"}:
                    edits.get(record, {}).pop(field, None)
    return edits, added


def recover(apps, editor):
    Change, Import = apps.get_model("annotations", "Change"), apps.get_model("annotations", "Import")
    models = {kind: apps.get_model("annotations", kind) for kind in NAMES}
    trail = apps.get_model("projects", "AuditEntry").objects.order_by("pk")
    for project in apps.get_model("projects", "Project").objects.filter(patients__isnull=False).distinct():
        edits, added = hand_edits(trail.filter(project=project.pk).iterator())
        earlier, changes = Import.objects.create(project=project), []
        for model in models.values():
            model.objects.filter(project=project).update(added_by=earlier)
        cases = models["case"].objects.filter(project=project)
        for case in cases.filter(reference_source__regex=ADOPTED):
            revision = case.reference_revisions.order_by("version").last()
            if revision:
                edits.setdefault(("case", case.pk), {})["reference"] = revision.author_id, revision.at
        for (kind, pk), by in added.items():
            models[kind].objects.filter(pk=pk).update(added_by=None)
            edits[kind, pk] = {NAMES[kind]: by, **edits.get((kind, pk), {})}
        merges = trail.filter(project=project.pk, action="patient.merged")
        merges = {int(one.target_id): (one.actor_id, one.at) for one in merges}
        for case in cases.filter(patient__in=merges, extra__has_key="merged from"):
            author, at = by = merges[case.patient_id]
            edits.setdefault(("case", case.pk), {}).setdefault("patient_id", by)
            if named := MERGED_FROM.fullmatch(case.extra["merged from"]):
                facts = {"old": named[1], "former_site": project.sites.filter(name=named[2]).first()}
                changes.append(Change(patient_id=case.patient_id, field="merged", author_id=author, at=at, **facts))
        for (kind, pk), fields in edits.items():
            record = models[kind].objects.filter(pk=pk).first()
            for field, (author, at) in fields.items() if record else ():
                for name in [f"extra.{column}" for column in record.extra] if field == "extra" else [field]:
                    changes.append(Change(field=name, author_id=author, at=at, **{f"{kind}_id": pk}))
        for change in changes:
            change.project = project
        Change.objects.bulk_create(changes)


def forget_surveys(apps, editor):
    """They lack the pictures' hashes, so an upload that waits is looked through again."""
    for batch in apps.get_model("annotations", "Batch").objects.exclude(job__status="done").iterator():
        if batch.contents and batch.contents["images"]:
            batch.contents = None
            batch.save(update_fields=["contents"])


class Migration(migrations.Migration):
    dependencies = [("annotations", "0005_history_of_values")]

    operations = [
        migrations.RunPython(recover, migrations.RunPython.noop),
        migrations.RunPython(forget_surveys, migrations.RunPython.noop),
    ]
