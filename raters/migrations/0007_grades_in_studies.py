from django.db import migrations, models


def keep_meaning(apps, schema_editor):
    studies = apps.get_model("raters", "Study").objects
    studies.exclude(state="draft").update(keeps_model_sides=True)
    for study in studies.exclude(model=None).select_related("model"):
        if study.threshold != study.model.threshold:
            studies.filter(pk=study.pk).update(follows_operating_point=False)


class Migration(migrations.Migration):

    dependencies = [
        ('raters', '0006_recover_knowledge'),
    ]

    operations = [
        migrations.RemoveField(
            model_name='assignment',
            name='aid_threshold',
        ),
        migrations.AddField(
            model_name='assignment',
            name='aids_sent',
            field=models.JSONField(help_text='Each different help that the rater was sent, in order.', null=True),
        ),
        migrations.AddField(
            model_name='read',
            name='aid_grade',
            field=models.CharField(blank=True, help_text='The grade, if the model gave one.', max_length=80),
        ),
        migrations.AddField(
            model_name='read',
            name='aid_probabilities',
            field=models.JSONField(help_text='By grade, if they were shown.', null=True),
        ),
        migrations.AddField(
            model_name='read',
            name='aid_score',
            field=models.FloatField(help_text='The score that was shown with it.', null=True),
        ),
        migrations.AddField(
            model_name='read',
            name='aid_withheld',
            field=models.BooleanField(default=False, help_text='The rater was told that there is no call.'),
        ),
        migrations.AddField(
            model_name='study',
            name='follows_operating_point',
            field=models.BooleanField(default=True, help_text="No threshold was typed, so it is the model's own until the study opens."),
        ),
        migrations.AddField(
            model_name='study',
            name='keeps_model_sides',
            field=models.BooleanField(default=False, help_text="It was opened before a model's grades followed a study's positive grades."),
        ),
        migrations.AddField(
            model_name='studycase',
            name='aid_probabilities',
            field=models.JSONField(help_text="With it: of each of the model's grades.", null=True),
        ),
        migrations.AlterField(
            model_name='study',
            name='measure',
            field=models.CharField(choices=[('accuracy', 'Accuracy'), ('balanced_accuracy', 'Balanced accuracy'), ('sensitivity', 'Sensitivity'), ('specificity', 'Specificity'), ('auc', 'AUC'), ('weighted_kappa', 'Weighted kappa')], default='accuracy', max_length=20, verbose_name='measure'),
        ),
        migrations.AlterField(
            model_name='study',
            name='reference_positive',
            field=models.JSONField(blank=True, default=list, help_text="The project's too, unless chosen for a form with its own grades."),
        ),
        migrations.AlterField(
            model_name='study',
            name='threshold',
            field=models.FloatField(blank=True, null=True, verbose_name='threshold'),
        ),
        migrations.RunPython(keep_meaning, migrations.RunPython.noop),
    ]
