from django.urls import path

from classifier.api import (
    actions,
    assist,
    combinations,
    experiments,
    features,
    heat,
    imported,
    locks,
    operating_points,
    outliners,
    proposals,
    results,
    runs,
    searches,
    validations,
    windows,
)

IMAGE, FINDING = "experiments/<int:experiment_id>/images/<int:image_id>", "findings/<int:finding_id>"

urlpatterns = [
    path(
        "projects/<int:project_id>/experiments/", experiments.ExperimentList.as_view(), name="api-experiments"
    ),
    path("experiments/<int:experiment_id>/", experiments.ExperimentDetail.as_view(), name="api-experiment"),
    path("experiments/<int:experiment_id>/cases/", experiments.HeldOutCases.as_view(), name="api-held-out"),
    path(f"{IMAGE}/heat.png", heat.heat, name="api-heat"),
    path(f"{IMAGE}/heat.json", heat.heat, {"form": heat.as_tiles}, name="api-heat-tiles"),
    path(f"{IMAGE}/places.json", heat.heat, {"form": heat.as_places}, name="api-heat-places"),
    path(
        "projects/<int:project_id>/experiments/draft/", actions.Draft.as_view(), name="api-experiment-draft"
    ),
    path("experiments/<int:experiment_id>/cancel/", actions.Cancel.as_view(), name="api-experiment-cancel"),
    path("experiments/<int:experiment_id>/resume/", actions.Resume.as_view(), name="api-experiment-resume"),
    path(
        "experiments/<int:experiment_id>/weights/", actions.Weights.as_view(), name="api-experiment-weights"
    ),
    path(
        "experiments/<int:experiment_id>/results/",
        results.ResultsAtCost.as_view(),
        name="api-experiment-results",
    ),
    path(
        "experiments/<int:experiment_id>/operating-points/",
        operating_points.OperatingPoints.as_view(),
        name="api-operating-points",
    ),
    path("experiments/<int:experiment_id>/curves/", results.Curves.as_view(), name="api-experiment-curves"),
    path(
        "experiments/<int:experiment_id>/against/<int:other_id>/",
        results.Against.as_view(),
        name="api-experiment-against",
    ),
    path("experiments/<int:experiment_id>/evaluations/", locks.Evaluate.as_view(), name="api-evaluate"),
    path("projects/<int:project_id>/evaluations/", locks.EvaluationLog.as_view(), name="api-evaluations"),
    path("projects/<int:project_id>/looks/", locks.LookLog.as_view(), name="api-locked-looks"),
    path("projects/<int:project_id>/locks/", locks.Locks.as_view(), name="api-locks"),
    path("projects/<int:project_id>/locks/<int:patient_id>/", locks.Unlock.as_view(), name="api-unlock"),
    path("projects/<int:project_id>/searches/", searches.SearchList.as_view(), name="api-searches"),
    path("experiments/<int:experiment_id>/runs/", runs.Runs.as_view(), name="api-runs"),
    path("experiments/<int:experiment_id>/model.zip", runs.model_file, name="api-model-file"),
    path("projects/<int:project_id>/model-files/", runs.LoadModel.as_view(), name="api-model-load"),
    path(
        "projects/<int:project_id>/prediction-imports/",
        imported.ImportPredictions.as_view(),
        name="api-predictions-import",
    ),
    path(
        "projects/<int:project_id>/prediction-imports/preview/",
        imported.PreviewPredictions.as_view(),
        name="api-predictions-preview",
    ),
    path("runs/<int:run_id>/resume/", runs.ResumeRun.as_view(), name="api-run-resume"),
    path("runs/<int:run_id>/", runs.RunDetail.as_view(), name="api-run"),
    path("runs/<int:run_id>/findings/", runs.Findings.as_view(), name="api-findings"),
    path(f"{FINDING}/heat.png", heat.finding_heat, name="api-finding-heat"),
    path(f"{FINDING}/heat.json", heat.finding_heat, {"form": heat.as_tiles}, name="api-finding-heat-tiles"),
    path(
        f"{FINDING}/places.json", heat.finding_heat, {"form": heat.as_places}, name="api-finding-heat-places"
    ),
    path(
        "experiments/<int:experiment_id>/validations/",
        validations.Validations.as_view(),
        name="api-validations",
    ),
    path("validations/<int:validation_id>/", validations.ValidationDetail.as_view(), name="api-validation"),
    path(
        "validations/<int:validation_id>/results/",
        validations.ValidationResults.as_view(),
        name="api-validation-results",
    ),
    path(
        "validations/<int:validation_id>/cancel/",
        validations.CancelValidation.as_view(),
        name="api-validation-cancel",
    ),
    path(
        "validations/<int:validation_id>/resume/",
        validations.ResumeValidation.as_view(),
        name="api-validation-resume",
    ),
    path(
        "validations/<int:validation_id>/accepted-sites/",
        validations.AcceptSite.as_view(),
        name="api-site-accept",
    ),
    path(
        "experiments/<int:experiment_id>/accepted-sites/",
        validations.Acceptances.as_view(),
        name="api-acceptances",
    ),
    path(
        "accepted-sites/<int:acceptance_id>/", validations.WithdrawAcceptance.as_view(), name="api-acceptance"
    ),
    path("searches/<int:search_id>/", searches.SearchDetail.as_view(), name="api-search"),
    path("searches/<int:search_id>/resume/", searches.ResumeSearch.as_view(), name="api-search-resume"),
    path(
        "projects/<int:project_id>/searches/draft/", searches.SearchDraft.as_view(), name="api-search-draft"
    ),
    path("projects/<int:project_id>/features/", features.FeatureSets.as_view(), name="api-feature-sets"),
    path("features/<int:feature_set_id>/", features.FeatureSetDetail.as_view(), name="api-feature-set"),
    path("features/<int:feature_set_id>/images/", features.Slides.as_view(), name="api-feature-slides"),
    path(
        "features/<int:feature_set_id>/exports/",
        features.FeatureExports.as_view(),
        name="api-feature-exports",
    ),
    path(
        "features/<int:feature_set_id>/images/<int:image_id>.h5",
        features.slide_file,
        name="api-features-file",
    ),
    path("projects/<int:project_id>/outliners/", outliners.Outliners.as_view(), name="api-outliners"),
    path("outliners/<int:outliner_id>/", outliners.OutlinerDetail.as_view(), name="api-outliner"),
    path("outliners/<int:outliner_id>/rounds/", outliners.Rounds.as_view(), name="api-outliner-rounds"),
    path("outliners/<int:outliner_id>/proposals/", outliners.Proposing.as_view(), name="api-propose"),
    path("outliners/<int:outliner_id>/unseen/", outliners.AcceptedUnseen.as_view(), name="api-accept-unseen"),
    path("projects/<int:project_id>/proposals/", proposals.Proposals.as_view(), name="api-proposals"),
    path("proposals/<int:proposal_id>/", proposals.ProposalDetail.as_view(), name="api-proposal"),
    path("images/<int:image_id>/assisted-outline/", assist.AssistedOutline.as_view(), name="api-assist"),
    path(
        "images/<int:image_id>/assisted-outline/prepare/", assist.Prepare.as_view(), name="api-assist-prepare"
    ),
    path("images/<int:image_id>/window.jpg", windows.window, name="api-window"),
    path(
        "projects/<int:project_id>/combinations/",
        combinations.Combinations.as_view(),
        name="api-combinations",
    ),
    path(
        "combinations/<int:combination_id>/cohorts/",
        combinations.Cohorts.as_view(),
        name="api-combined-cohorts",
    ),
    path(
        "combined-cohorts/<int:cohort_id>/results/",
        combinations.Results.as_view(),
        name="api-combined-results",
    ),
    path(
        "combined-cohorts/<int:cohort_id>/resume/", combinations.Resume.as_view(), name="api-combined-resume"
    ),
]
