from django.apps import AppConfig


class ProjectsConfig(AppConfig):
    name = "oralsite.projects"

    def ready(self) -> None:
        from oralsite.projects import sign_in_trail

        sign_in_trail.connect()
