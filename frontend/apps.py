from django.apps import AppConfig

from oralsite.steps import register_step


class FrontendConfig(AppConfig):
    name = "frontend"

    def ready(self) -> None:
        register_step("warm", "frontend.reporting.results.sections.load_all")
