import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('raters', '0003_recover_history'),
    ]

    operations = [
        migrations.RemoveField(
            model_name='read',
            name='imported_from',
        ),
        migrations.RemoveField(
            model_name='studycase',
            name='aid_positive',
        ),
        migrations.AlterField(
            model_name='studycase',
            name='patient_number',
            field=models.PositiveIntegerField(help_text="Within the study: a patient's cases share one."),
        ),
        migrations.AlterField(
            model_name='studycase',
            name='site',
            field=models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='projects.site'),
        ),
    ]
