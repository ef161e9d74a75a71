import django.db.models.deletion
from django.db import migrations, models

RESTRICT, CASCADE = django.db.models.deletion.RESTRICT, django.db.models.deletion.CASCADE


def parent():
    return (
        "predictor_ptr",
        models.OneToOneField(
            "classifier.predictor", CASCADE, auto_created=True, parent_link=True, primary_key=True, serialize=False
        ),
    )


def stored_plan():
    return ("stored_plan", models.JSONField(help_text="Every choice that defines it."))


class Migration(migrations.Migration):
    dependencies = [("classifier", "0002_predictor")]

    operations = [
        migrations.CreateModel(
            "Experiment",
            [
                parent(),
                stored_plan(),
                ("stored_results", models.JSONField(null=True, help_text="Held-out performance, once it has finished.")),
                ("dataset", models.ForeignKey("classifier.dataset", RESTRICT, related_name="experiments")),
                ("split", models.ForeignKey("classifier.split", RESTRICT, related_name="experiments")),
                ("job", models.OneToOneField("jobs.job", RESTRICT, related_name="experiment")),
            ],
            bases=("classifier.predictor", models.Model),
        ),
        migrations.CreateModel(
            "LoadedModel",
            [
                parent(),
                stored_plan(),
                ("weights", models.CharField(max_length=255, help_text="Storage name of the part that trained.")),
                ("calibration", models.JSONField(null=True, help_text="Slope and offsets.")),
                ("environment", models.JSONField(null=True, help_text="Device, versions and initial weights.")),
                ("heat_limit", models.FloatField(help_text="The evidence at which its heat maps saturate.")),
                (
                    "training_data",
                    models.JSONField(help_text="Hash, kind, size and scale of the samples that it learnt from."),
                ),
                ("card", models.TextField()),
            ],
            bases=("classifier.predictor", models.Model),
        ),
    ]
