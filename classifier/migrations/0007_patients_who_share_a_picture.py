from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0003_confirmed_copies'),
        ('classifier', '0006_looks_and_deleted_models'),
    ]

    operations = [
        migrations.AddField(
            model_name='fit',
            name='copied_patients',
            field=models.ManyToManyField(help_text='It saw their picture under another patient.', related_name='copied_fits', to='annotations.patient'),
        ),
        migrations.AddField(
            model_name='sample',
            name='link',
            field=models.PositiveIntegerField(help_text='The same for patients who shared a picture.', null=True),
        ),
    ]
