from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('projects', '0002_retired_sites'),
    ]

    operations = [
        migrations.AddIndex(
            model_name='auditentry',
            index=models.Index(condition=models.Q(('action', 'project.deleted')), fields=['project'], name='deletions'),
        ),
    ]
