import django.db.models.deletion
from django.db import migrations, models


def to_experiment(model, related_name):
    link = models.ForeignKey("classifier.experiment", django.db.models.deletion.CASCADE, related_name=related_name)
    return migrations.AlterField(model, "experiment", link)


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
    ]
