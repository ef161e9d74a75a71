import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="site",
            name="one_site_per_name",
        ),
        migrations.AddField(
            model_name="site",
            name="merged_into",
            field=models.CharField(
                blank=True, help_text="The name of the site that took it.", max_length=120
            ),
        ),
        migrations.AddField(
            model_name="site",
            name="renamed_patients",
            field=models.BooleanField(
                default=False, help_text="The merge gave some of its patients a new pseudonym."
            ),
        ),
        migrations.AddField(
            model_name="site",
            name="retired",
            field=models.BooleanField(default=False),
        ),
        migrations.AddConstraint(
            model_name="site",
            constraint=models.UniqueConstraint(
                models.F("project"),
                django.db.models.functions.text.Lower("name"),
                condition=models.Q(("retired", False)),
                name="one_site_per_name",
            ),
        ),
    ]
