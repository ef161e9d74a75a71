import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0002_limits_of_fields'),
        ('classifier', '0005_trainings_to_experiments'),
        ('projects', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        # False for the tests that exist, and true from now on.
        migrations.AddField(
            model_name='evaluation',
            name='logs_thresholds',
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name='evaluation',
            name='logs_thresholds',
            field=models.BooleanField(default=True, help_text='Every other threshold that was tried on its scores has been logged.'),
        ),
        migrations.CreateModel(
            name='DeletedModel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('finished_at', models.DateTimeField()),
                ('patients', models.ManyToManyField(related_name='deleted_models', to='annotations.patient')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='deleted_models', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='ThresholdLook',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('threshold', models.FloatField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('predictor', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='threshold_looks', to='classifier.predictor')),
            ],
            options={
                'constraints': [models.UniqueConstraint(models.F('predictor'), models.F('threshold'), name='one_look_per_threshold')],
            },
        ),
    ]
