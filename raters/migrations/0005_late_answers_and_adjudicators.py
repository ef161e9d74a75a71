import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0002_limits_of_fields'),
        ('raters', '0004_require_frozen_traits'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name='ruling',
            name='blinding',
            field=models.CharField(choices=[('results', 'had seen the results'), ('reference', 'had seen the reference'), ('role', 'could see the reference'), ('rater', 'was a rater'), ('model', "had seen a model's call"), ('blind', 'blind'), ('not_recorded', 'blinding not recorded')], default='not_recorded', max_length=20),
        ),
        migrations.CreateModel(
            name='SetAside',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(help_text='The latest time.')),
                ('assignment', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='set_aside', to='raters.assignment')),
            ],
        ),
        migrations.CreateModel(
            name='Adjudicator',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='adjudicators', to='raters.study')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['pk'],
                'constraints': [models.UniqueConstraint(models.F('study'), models.F('user'), name='one_entry_per_adjudicator')],
            },
        ),
        migrations.CreateModel(
            name='Adoption',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('grade', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='adoptions', to='raters.consensusgrade')),
                ('revision', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotations.referencerevision')),
            ],
            options={
                'constraints': [models.UniqueConstraint(models.F('grade'), models.F('revision'), name='one_adoption_per_revision')],
            },
        ),
        migrations.CreateModel(
            name='LateAnswer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('cause', models.CharField(choices=[('closed', 'the study had closed'), ('withdrawn', 'the rater had withdrawn'), ('no_role', 'the rater had lost their role'), ('excluded', 'the case had been excluded')], max_length=20)),
                ('aided', models.BooleanField(default=False)),
                ('grade', models.CharField(blank=True, help_text='Empty for “cannot assess”.', max_length=80)),
                ('features', models.BigIntegerField(help_text="Bit n is the checklist's item n.", null=True)),
                ('confidence', models.PositiveSmallIntegerField(choices=[(1, 'Low'), (2, 'Medium'), (3, 'High')], null=True)),
                ('comment', models.TextField(blank=True)),
                ('seconds', models.FloatField(null=True)),
                ('received_at', models.DateTimeField(auto_now_add=True)),
                ('assignment', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='late_answers', to='raters.assignment')),
            ],
            options={
                'ordering': ['pk'],
                'constraints': [models.UniqueConstraint(models.F('assignment'), models.F('aided'), name='one_late_answer_per_step')],
            },
        ),
        migrations.CreateModel(
            name='ResultsSighting',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(auto_now_add=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sightings', to='raters.study')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'constraints': [models.UniqueConstraint(models.F('study'), models.F('user'), name='one_results_sighting_per_user')],
            },
        ),
    ]
