"""The keys that declare which patients a model from elsewhere learnt from."""

from rest_framework import serializers

from classifier.models import Learnt
from classifier.services.datasets.declarations import Declared, declared_by_name
from oralsite.projects.models import Project


class DeclarationSerializer(serializers.Serializer):
    learnt_from = serializers.ChoiceField(
        Learnt.choices, required=False, help_text="Of this project's patients. Default: unknown, or some."
    )
    learnt_sites = serializers.ListField(child=serializers.CharField(), default=list, help_text="Names.")
    learnt_patients = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Pseudonyms."
    )

    def declared(self, project: Project) -> Declared:
        given = self.validated_data
        return declared_by_name(
            project, given.get("learnt_from"), given["learnt_sites"], given["learnt_patients"]
        )
