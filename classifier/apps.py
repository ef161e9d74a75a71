from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from oralsite.jobs.kinds import JobKind, register_job
from oralsite.steps import register_step


class ClassifierConfig(AppConfig):
    name = "classifier"

    def ready(self) -> None:
        for name, title, function in (
            ("train", _("Training"), "evaluation.finishing.finish_experiment"),
            ("fit", _("Training some folds"), "training.trainings.run_trainings"),
            ("embed", _("Embedding some slides"), "features.embedding_jobs.embed_slides"),
            ("evaluate", _("Testing on the locked patients"), "evaluation.locked_test_job.run_evaluation"),
            ("run", _("Running a model"), "inference.run_job.perform_run"),
            ("validate", _("Validating a model"), "validation.scoring.score_cohort"),
            ("combine", _("Fitting a combination"), "combining.fitting.fit_combination"),
            ("validate-combination", _("Validating a combination"), "combining.validating.score_cohort"),
            ("familiarity", _("Adding the check for unfamiliar images"), "familiarity.measuring.add_check"),
            ("search", _("Design search"), "search.stages.advance_search"),
            ("search-trials", _("Trying some designs"), "search.trials.run_trials"),
            ("search-final", _("Training a finalist"), "search.selection.run_selection"),
            ("teach", _("Teaching an outliner"), "outlining.teaching_job.teach_outliner"),
            ("propose", _("Proposing outlines"), "outlining.proposing_job.propose_outlines"),
        ):
            register_job(JobKind(name, title, f"classifier.services.{function}", "training"))
        for name, title, function in (
            ("preview", _("Augmenting some samples"), "training.previews.draw_preview"),
            ("export-features", _("Exporting slide features"), "features.exporting.run_export"),
            ("delete-features", _("Deleting slide features"), "features.deletion.delete_feature_set"),
        ):
            register_job(JobKind(name, title, f"classifier.services.{function}", "files"))
        for name, title, function in (
            ("accept-proposals", _("Going through proposals"), "outlining.bulk.work_through"),
            ("prepare-assist", _("Preparing the outline assist"), "assist.preparing.prepare_window"),
        ):
            register_job(JobKind(name, title, f"classifier.services.{function}", "files", yielding=True))
        register_job(
            JobKind("demo-risk", _("Training"), "classifier.demo.queue_demo_combination", "training")
        )
        register_step("erase", "classifier.erase.erase_patient")
        register_step("delete", "classifier.erase.delete_cache")
        register_step("images leaving", "classifier.services.features.deletion.delete_features_of")
        register_step("images leaving", "classifier.services.assist.prepared.delete_windows_of")
        register_step("frozen", "classifier.erase.frozen_among")
        register_step("copies", "classifier.services.evaluation.seen_copies.recheck_experiments")
        register_step("upgrade", "classifier.upgrade.upgrade_experiments")
        register_step("upgrade", "classifier.upgrade.upgrade_loaded_models")
        register_step("upgrade", "classifier.upgrade.upgrade_runs")
        register_step("upgrade", "classifier.upgrade.queue_checks")
        register_step("demo", "classifier.demo.queue_demo_training")
        register_step("verify", "classifier.storage.needed_files")
        register_step("doctor", "classifier.doctor.training")
        register_step("doctor", "classifier.doctor.weights")
        register_step("doctor", "classifier.doctor.assist")
