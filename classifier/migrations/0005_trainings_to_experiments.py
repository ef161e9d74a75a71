import django.db.models.deletion
from django.db import migrations, models


def to_experiment(model, related_name):
    link = models.ForeignKey("classifier.experiment", django.db.models.deletion.CASCADE, related_name=related_name)
    return migrations.AlterField(model, "experiment", link)


def keep_deleted_numbers(apps, schema_editor):
    """SQLite forgets them when it rebuilds a table, but the audit trail still names them."""
    if schema_editor.connection.vendor == "sqlite":
        named = apps.get_model("projects", "AuditEntry").objects.filter(target_type="classifier.experiment")
        last = max(map(int, named.values_list("target_id", flat=True)), default=0)
        schema_editor.execute(
            "UPDATE sqlite_sequence SET seq = MAX(seq, %s) WHERE name = 'classifier_predictor'", [last]
        )


class Migration(migrations.Migration):
    dependencies = [("classifier", "0004_sort_by_origin")]

    operations = [
        to_experiment("fit", "fits"),
        to_experiment("curve", "curves"),
        to_experiment("evaluation", "evaluations"),
        migrations.AlterField(
            "search", "finalists", models.ManyToManyField("classifier.experiment", related_name="searches")
        ),
        *(
            migrations.RemoveField("predictor", name)
            for name in ("plan", "results", "old_card", "old_dataset", "old_split", "old_job")
        ),
        migrations.RunPython(keep_deleted_numbers, migrations.RunPython.noop),
    ]
