"""Experiments become predictors, which keep their numbers.

Each origin gets a table in 0003, the rows move in 0004, and the old columns go in 0005. PostgreSQL wants
these in separate transactions.
"""

import django.db.models.deletion
from django.db import migrations, models

RESTRICT, CASCADE = django.db.models.deletion.RESTRICT, django.db.models.deletion.CASCADE
# PostgreSQL would keep an index under its old name, which the subclass needs.
ASIDE = {"null": True, "db_index": False, "related_name": "+"}
UNITS = [("case", "case"), ("image", "image"), ("region", "region"), ("sample", "sample")]
ORIGINS = [("trained", "Trained here"), ("loaded", "Loaded from a file")]


def set_aside(name, kind):
    """Out of the way of the subclass's field of that name, and free to be emptied."""
    return [
        migrations.RenameField("predictor", name, f"old_{name}"),
        migrations.AlterField("predictor", f"old_{name}", kind),
    ]


def added(name, field):
    return migrations.AddField("predictor", name, field, preserve_default=False)


class Migration(migrations.Migration):
    # A study's model follows the rename.
    dependencies = [("classifier", "0001_initial"), ("raters", "0001_initial")]

    operations = [
        migrations.RenameModel("Experiment", "Predictor"),
        migrations.RenameField("run", "experiment", "predictor"),
        migrations.RenameField("search", "design", "stored_design"),
        migrations.RenameField("predictor", "card", "old_card"),
        *set_aside("dataset", models.ForeignKey("classifier.dataset", RESTRICT, **ASIDE)),
        *set_aside("split", models.ForeignKey("classifier.split", RESTRICT, **ASIDE)),
        *set_aside("job", models.OneToOneField("jobs.job", RESTRICT, **ASIDE)),
        migrations.AlterField(
            "predictor", "project", models.ForeignKey("projects.project", CASCADE, related_name="predictors")
        ),
        added("origin", models.CharField(max_length=20, choices=ORIGINS, default="trained")),
        added("threshold", models.FloatField(help_text="The least score that is called positive.", default=0)),
        added("unit", models.CharField(max_length=20, choices=UNITS, default="case")),
        added("scale", models.JSONField(help_text="The project's grades at the time.", default=list)),
        added("positive", models.JSONField(help_text="The grades that counted as positive.", default=list)),
        migrations.AddField(
            "predictor",
            "grades",
            models.JSONField(default=list, help_text="The classes, where more than two are told apart."),
        ),
        migrations.AddField(
            "predictor", "domain", models.JSONField(default=dict, help_text="The kinds and scales of its images.")
        ),
    ]
