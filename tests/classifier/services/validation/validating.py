from io import BytesIO

from classifier.models import Validation
from classifier.services.inference.model_files import load_model_file, write_model
from classifier.services.validation.choosing import Wanted, runnable
from classifier.services.validation.starting import start_validation
from classifier.services.validation.summary import Summary
from tests.factories import run_jobs


def queued(predictor, *sites, **wanted):
    return start_validation(predictor=predictor, wanted=Wanted(sites=sites, **wanted), actor=None)


def validate(predictor, *sites, **wanted):
    started = queued(predictor, *sites, **wanted)
    run_jobs()
    validation = Validation.objects.get(pk=started.pk)
    assert validation.is_finished, validation.job.error
    return validation


def summary_of(validation):
    return Summary(runnable(validation.predictor).cohort_of(validation))


def loaded_into(project, predictor):
    write_model(predictor=predictor, target=(file := BytesIO()), actor=None)
    return load_model_file(project=project, source=file, actor=None)


def omitted(validation):
    return dict(validation.omitted.values_list("case__patient__pseudonym", "reason"))


def measured(validation, **distances):
    """As if the check had found these cases so far from the training samples, and the rest near."""
    validation.scores.update(distance=0.5)
    for name, distance in distances.items():
        validation.scores.filter(sample__case__code=name.replace("_", "-")).update(distance=distance)
