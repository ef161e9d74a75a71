"""Each way in which a user changes a record. A door returns why it refused, or else an empty text."""

import csv
import io
import json

from django.core.management import call_command
from django.urls import reverse

from annotations.models import Case, Image, Patient
from tests.factories import with_token

COLUMNS = {"pseudonym": "patient", "code": "case", "reference": "diagnosis"}


class Door:
    def __init__(self, client, lead, folder):
        self.client, self.lead, self.folder = client, lead, folder


class Sheet(Door):
    def edit(self, image, model, name, value):
        return self._import(image, {COLUMNS.get(name, name.removeprefix("extra.")): value})

    def move(self, image, case):
        return self._import(image, {"patient": case.patient.pseudonym, "case": case.code})

    def _import(self, image, cells):
        row, path, output = {"file": image.name, **cells}, self.folder / "sheet.csv", io.StringIO()
        with path.open("w", newline="") as sheet:
            csv.writer(sheet).writerows([row, row.values()])
        call_command("import_images", image.project.name, "--sheet", path, "--json", stdout=output)
        return " ".join(remark["reason"] for remark in json.loads(output.getvalue())["refused"])


class Form(Door):
    def edit(self, image, model, name, value):
        url = reverse(f"{model._meta.model_name}-edit", args=[record_of(image, model).pk])
        return self._post(url, self._shown(url) | self._typed(name, value))

    def move(self, image, case):
        url = reverse("image-move", args=[image.pk])
        return self._post(url, self._shown(url) | {"pseudonym": case.patient.pseudonym, "code": case.code})

    def remove(self, image):
        return self._post(reverse("image-remove", args=[image.pk]), {})

    def merge(self, pair):
        return self._post(reverse("duplicate-resolve", args=[pair.pk]), {"choice": "merge-2"})

    def _typed(self, name, value):
        if name.startswith("extra."):
            return {"extra_name": name.removeprefix("extra."), "extra_value": value}
        return {name: value}

    def _shown(self, url):
        form = self.client.get(url).context["form"]
        return {field.name: "" if field.value() is None else field.value() for field in form}

    def _post(self, url, typed):
        page = self.client.post(url, typed, follow=True)
        assert page.status_code == 200
        if not page.redirect_chain:
            return json.dumps(dict(page.context["form"].errors.get_json_data()), ensure_ascii=False)
        return " ".join(str(one) for one in page.context["messages"] if one.level_tag != "success")


class BulkForm(Form):
    def edit(self, image, model, name, value):
        url = reverse(f"{model._meta.model_name}s-edit", args=[image.project_id])
        return self._post(
            f"{url}?id={record_of(image, model).pk}", self._typed(name, value) | {"expected": 1}
        )


class Api(Door):
    def edit(self, image, model, name, value):
        sent = {"extra": {name.removeprefix("extra."): value}} if name.startswith("extra.") else {name: value}
        url = f"/api/{model._meta.model_name}s/{record_of(image, model).pk}/"
        return self._reason(with_token(self.lead).patch(url, sent))

    def move(self, image, case):
        return self.edit(image, Image, "case", case.pk)

    def remove(self, image):
        return self._reason(with_token(self.lead).delete(f"/api/images/{image.pk}/"))

    def merge(self, pair):
        url = f"/api/duplicates/{pair.pk}/resolve/"
        return self._reason(with_token(self.lead).post(url, {"choice": "merge-2"}))

    def _reason(self, response):
        assert response.status_code in (200, 204, 400)
        return response.text if response.status_code == 400 else ""


def record_of(image, model):
    """As it is stored now."""
    path = {Patient: "cases__images", Case: "images", Image: "pk"}[model]
    return model.objects.get(**{path: image.pk})
