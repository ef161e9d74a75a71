import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0002_limits_of_fields'),
        ('classifier', '0007_patients_who_share_a_picture'),
        ('projects', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='DatasetCase',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('patient_number', models.PositiveIntegerField(help_text="Within the dataset: a patient's cases share one.")),
                ('age', models.PositiveSmallIntegerField(null=True)),
                ('sex', models.CharField(blank=True, choices=[('female', 'Female'), ('male', 'Male'), ('other', 'Other')], max_length=20)),
                ('recorded_at', models.DateTimeField()),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotations.case')),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='cohort', to='classifier.dataset')),
                ('site', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='projects.site')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
    ]
