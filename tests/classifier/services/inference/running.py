from classifier.services.inference.runs import start_run
from tests.factories import run_jobs


def findings(predictor, scope="new"):
    run = start_run(predictor=predictor, scope=scope, actor=None)
    run_jobs()
    return list(run.findings.order_by("image"))
