"""A loaded model was an experiment with a card, and a made-up dataset, split, job and fit. Those go."""

from django.db import migrations

TARGET = ("unit", "scale", "positive", "grades", "domain")
SAMPLES = ("sha256", "kind", "size", "microns_per_pixel")


def sort_by_origin(apps, schema_editor):
    Predictor, Experiment, LoadedModel, Fit = (
        apps.get_model("classifier", name) for name in ("Predictor", "Experiment", "LoadedModel", "Fit")
    )
    for old in Predictor.objects.select_related("old_dataset", "old_split", "old_job"):
        dataset, split, job = old.old_dataset, old.old_split, old.old_job
        for name in TARGET:
            setattr(old, name, getattr(dataset, name))
        old.threshold = 1 / (1 + old.plan["miss_cost"])
        planned = {"predictor_ptr_id": old.pk, "stored_plan": old.plan}
        if not old.old_card:
            old.save()
            trained = Experiment(**planned, dataset=dataset, split=split, job=job, stored_results=old.results)
            trained.save_base(raw=True, force_insert=True)
            continue
        fit = Fit.objects.get(experiment=old)
        LoadedModel(
            **planned,
            weights=fit.weights,
            calibration=fit.calibration,
            environment=fit.environment,
            heat_limit=old.results["heat_limit"],
            training_data={name: getattr(dataset, name) for name in SAMPLES},
            card=old.old_card,
        ).save_base(raw=True, force_insert=True)
        old.origin, old.old_dataset, old.old_split, old.old_job = "loaded", None, None, None
        old.save()
        for made_up in (fit, dataset, split, job):
            made_up.delete()


class Migration(migrations.Migration):
    dependencies = [("classifier", "0003_origins")]

    # Only an empty database goes back, to take an older backup.
    operations = [migrations.RunPython(sort_by_origin, migrations.RunPython.noop)]
