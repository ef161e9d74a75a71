import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        # Going back, these rebuild the studies' tables as they were, so this one must be undone first.
        ('annotations', '0002_limits_of_fields'),
        ('classifier', '0005_trainings_to_experiments'),
        ('projects', '0001_initial'),
        ('raters', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name='amendment',
            name='after',
            field=models.JSONField(help_text='The comparison that it set.', null=True),
        ),
        migrations.AddField(
            model_name='amendment',
            name='before',
            field=models.JSONField(help_text='The comparison that it replaced, where that is known.', null=True),
        ),
        migrations.AddField(
            model_name='assignment',
            name='aid_threshold',
            field=models.FloatField(help_text='Of the call that was last sent to the rater.', null=True),
        ),
        migrations.AddField(
            model_name='read',
            name='aid_positive',
            field=models.BooleanField(help_text='The call that an aided rater was shown here.', null=True),
        ),
        migrations.AddField(
            model_name='read',
            name='aid_threshold',
            field=models.FloatField(help_text='The threshold of that call.', null=True),
        ),
        migrations.AddField(
            model_name='study',
            name='models_tried',
            field=models.PositiveIntegerField(blank=True, help_text='Models with results on its patients when its model was named. Empty if not recorded.', null=True),
        ),
        migrations.AddField(
            model_name='study',
            name='traits_frozen_at',
            field=models.DateTimeField(blank=True, help_text='Empty where subgroups and sites were frozen with the cases.', null=True),
        ),
        migrations.AddField(
            model_name='studycase',
            name='added_at',
            field=models.DateTimeField(help_text='Empty for those that were there at the opening.', null=True),
        ),
        migrations.AddField(
            model_name='studycase',
            name='patient_number',
            field=models.PositiveIntegerField(help_text="Within the study: a patient's cases share one.", null=True),
        ),
        migrations.AddField(
            model_name='studycase',
            name='site',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='projects.site'),
        ),
        migrations.AddField(
            model_name='studycase',
            name='traits',
            field=models.JSONField(default=dict, help_text='The values by which results are split into subgroups.'),
        ),
        migrations.AddField(
            model_name='studyview',
            name='device',
            field=models.CharField(blank=True, help_text="The image's, at the time.", max_length=120),
        ),
        migrations.AlterField(
            model_name='read',
            name='exposure',
            field=models.CharField(blank=True, choices=[('reference', 'had seen the reference'), ('annotated', 'had annotated the case'), ('patient', 'had practised on another case of the patient'), ('model', "had seen a model's call on the case in another study")], max_length=20),
        ),
        migrations.CreateModel(
            name='ReadImport',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(help_text='Where and how they were made, in free words.', max_length=120)),
                ('medium', models.CharField(blank=True, choices=[('glass', 'Glass slides, at a microscope'), ('screen', 'Pictures on a screen, outside oralsite'), ('print', 'Printed pictures'), ('patient', 'The patient, in the clinic')], help_text='What the raters saw.', max_length=20)),
                ('blinded', models.BooleanField(help_text='The raters did not know the reference.', null=True)),
                ('independent', models.BooleanField(help_text="The raters did not know each other's answers.", null=True)),
                ('washout_days', models.PositiveSmallIntegerField(blank=True, help_text='The fewest days since the rater read the same case in an earlier round.', null=True, validators=[django.core.validators.MaxValueValidator(3650)])),
                ('read_from', models.DateField(blank=True, help_text='The day of the first read.', null=True)),
                ('read_until', models.DateField(blank=True, help_text='The day of the last read.', null=True)),
                ('answers_seen', models.BooleanField(help_text='Whoever designs or amends the study has seen them. Unless false, they count as seen.', null=True)),
                ('at', models.DateTimeField()),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='imports', to='raters.study')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.AddField(
            model_name='read',
            name='read_import',
            field=models.ForeignKey(help_text='Empty if it was made here.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='reads', to='raters.readimport'),
        ),
    ]
