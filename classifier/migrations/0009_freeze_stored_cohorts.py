from django.db import migrations

from classifier.cohort_upgrade import cohorts

COLUMNS = {
    "annotations.patient": ("id", "site", "age", "sex"),
    "annotations.case": ("id", "patient"),
    "classifier.sample": ("dataset", "case"),
}
LINKS = ("dataset", "case", "site")


def freeze(apps, schema_editor):
    def rows(label):
        return apps.get_model(label).objects.order_by().values(*COLUMNS[label]).distinct()

    DatasetCase = apps.get_model("classifier", "DatasetCase")
    DatasetCase.objects.bulk_create(
        DatasetCase(**{f"{name}_id" if name in LINKS else name: row[name] for name in row.keys() - {"id"}})
        for row in cohorts(rows)
    )


class Migration(migrations.Migration):
    dependencies = [("classifier", "0008_dataset_cohorts")]

    # Only an empty database goes back, to take an older backup.
    operations = [migrations.RunPython(freeze, migrations.RunPython.noop)]
