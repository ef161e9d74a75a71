from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from oralsite.jobs.kinds import JobKind, register_job
from oralsite.steps import register_step

JOBS = [
    ("survey", _("Looking through the files"), "importing.batches.run_survey"),
    ("import", _("Importing images"), "importing.batches.run_import"),
    ("undo-import", _("Undoing an import"), "importing.undo.run_undo"),
    ("import-outlines", _("Importing outlines"), "outlines.outline_jobs.run_outline_import"),
    ("undo-outlines", _("Undoing an import of outlines"), "outlines.undoing.run_undo"),
    ("import-archive", _("Importing the archive"), "archiving.uploaded.run_archive_import"),
    ("tissue", _("Finding tissue"), "tissue.finding.run_finding"),
    ("limit-tissue", _("Changing the limits of tissue"), "tissue.limiting.run_limiting"),
    ("export", _("Exporting"), "exporting.exports.run_export"),
]


class AnnotationsConfig(AppConfig):
    name = "annotations"

    def ready(self) -> None:
        for name, title, function in JOBS:
            register_job(
                JobKind(name, title, f"annotations.services.{function}", "files", yielding=name == "tissue")
            )
        register_step("setup", "annotations.services.regions.labels.create_default_labels")
        register_step("upgrade", "annotations.upgrade.compare_pairs")
        register_step("upgrade", "annotations.services.tissue.pending.queue_after_upgrade")
        register_step("rescaled", "annotations.services.tissue.pending.queue_tissue")
        register_step("demo", "annotations.demo.add_demo_cases")
        register_step("demo", "annotations.demo_review.add_demo_review")
        register_step("demo", "annotations.demo_follow_up.add_demo_follow_up")
        register_step("erase", "annotations.services.removing.reports.erase_from_reports")
        register_step("erase", "annotations.services.removing.waiting_uploads.erase_uploads")
        register_step("erase", "annotations.services.records.erased_names.remember_erased")
        register_step("erase", "annotations.services.exporting.exports.erase_exports")
        register_step("delete", "annotations.services.removing.project_files.delete_project_files")
        register_step("verify", "annotations.storage.needed_files")
        register_step("reread", "annotations.services.records.misread.find_misread")
