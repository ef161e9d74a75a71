from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from oralsite.jobs.kinds import JobKind, register_job
from oralsite.steps import register_step


class AnnotationsConfig(AppConfig):
    name = "annotations"

    def ready(self) -> None:
        register_job(
            JobKind(
                "import", _("Importing images"), "annotations.services.importing.batches.run_import", "files"
            )
        )
        register_job(
            JobKind("export", _("Exporting"), "annotations.services.exporting.exports.run_export", "files")
        )
        register_job(
            JobKind(
                "import-archive",
                _("Importing the archive"),
                "annotations.services.archiving.uploaded.run_archive_import",
                "files",
            )
        )
        register_step("erase", "annotations.services.exporting.exports.erase_exports")
        register_job(
            JobKind(
                "import-outlines",
                _("Importing outlines"),
                "annotations.services.outlines.outline_jobs.run_outline_import",
                "files",
            )
        )
        register_job(
            JobKind(
                "survey",
                _("Looking through the files"),
                "annotations.services.importing.batches.run_survey",
                "files",
            )
        )
        register_step("setup", "annotations.services.regions.labels.create_default_labels")
        register_step("demo", "annotations.demo.add_demo_cases")
        register_step("demo", "annotations.demo_review.add_demo_review")
        register_step("verify", "annotations.storage.needed_files")
