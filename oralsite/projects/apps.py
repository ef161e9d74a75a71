from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ProjectsConfig(AppConfig):
    name = "oralsite.projects"

    def ready(self) -> None:
        from oralsite.jobs.kinds import JobKind, register_job

        register_job(JobKind("demo", _("Building the demo"), "oralsite.projects.demo.build_demo", "files"))

        from oralsite.projects import sign_in_trail

        sign_in_trail.connect()
