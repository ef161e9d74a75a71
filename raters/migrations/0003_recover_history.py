"""Stored studies get their subgroups from today's records, and their history from what their rows tell."""

from django.db import migrations

from raters.first_release import Recovered


def recover(apps, schema_editor):
    def rows(label):
        model = apps.get_model(label)
        names = [field.name for field in model._meta.concrete_fields]
        return iter(list(model.objects.order_by("pk").values(*names)))

    recovered, ReadImport = Recovered(rows), apps.get_model("raters", "ReadImport")
    imports = {
        one["id"]: ReadImport.objects.create(study_id=one["study"], source=one["source"], at=one["at"]).pk
        for one in recovered.imports
    }
    for label in Recovered.TABLES:
        for row in rows(label):
            if values := recovered.values(label, row):
                if "read_import" in values:
                    values["read_import"] = imports[values["read_import"]]
                apps.get_model(label).objects.filter(pk=row["id"]).update(**values)


class Migration(migrations.Migration):
    dependencies = [("raters", "0002_recorded_history")]

    # Only an empty database goes back, to take an older backup.
    operations = [migrations.RunPython(recover, migrations.RunPython.noop)]
