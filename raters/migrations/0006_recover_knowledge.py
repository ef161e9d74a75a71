"""Stored practice reads flag the later ones, and adopted references learn which consensus they are."""

from django.db import migrations

from raters.first_release_knowledge import Showings, adoptions


def recover(apps, schema_editor):
    def rows(label):
        model = apps.get_model(label)
        names = [field.name for field in model._meta.concrete_fields]
        return iter(list(model.objects.order_by("pk").values(*names)))

    showings, Sighting = Showings(rows), apps.get_model("annotations", "Sighting")
    for (user, case), at in showings.shown.items():
        sighting, _ = Sighting.objects.get_or_create(user_id=user, case_id=case)
        Sighting.objects.filter(pk=sighting.pk, at__gt=at).update(at=at)
    for pk, exposure in showings.exposures().items():
        apps.get_model("raters", "Read").objects.filter(pk=pk).update(exposure=exposure)
    Adoption = apps.get_model("raters", "Adoption")
    Adoption.objects.bulk_create(
        Adoption(grade_id=grade, revision_id=revision) for grade, revision in adoptions(rows)
    )


class Migration(migrations.Migration):
    dependencies = [("raters", "0005_late_answers_and_adjudicators")]

    # Only an empty database goes back, to take an older backup.
    operations = [migrations.RunPython(recover, migrations.RunPython.noop)]
