from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0006_recover_hand_edits'),
    ]

    operations = [
        migrations.RemoveField(
            model_name='fingerprint',
            name='tissue',
        ),
        migrations.AddField(
            model_name='fingerprint',
            name='version',
            field=models.PositiveSmallIntegerField(default=1, help_text='An older one is made again at the upgrade.'),
        ),
    ]
