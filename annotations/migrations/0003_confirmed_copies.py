from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0002_limits_of_fields'),
    ]

    operations = [
        migrations.AddField(
            model_name='duplicatepair',
            name='is_copy',
            field=models.BooleanField(help_text='Their fine detail is the same too. Empty until that has been compared.', null=True),
        ),
        migrations.AddField(
            model_name='fingerprint',
            name='tissue',
            field=models.BinaryField(help_text='Of its tissue alone, once it has many look-alikes.', null=True),
        ),
    ]
