"""The workflows that record follow-up. `workflows.py` lists them."""

from django.core.files.uploadedfile import SimpleUploadedFile

OF_PROJECT = "/api/projects/{project_id}/follow-up/"
OF_CASE = "/api/cases/{case_id}/follow-up/"


def record_follow_up(api, world):
    code = api.put(OF_CASE, {"days": 400, "start": "2019-03-04", "treatment": "laser"})["code"]
    version = api.post(OF_PROJECT + "versions/", {"name": "First review"})
    sheet = SimpleUploadedFile("later.csv", f"case,months,outcome\n{code},36,transformation".encode())
    assert api.post(OF_PROJECT + "imports/", files={"sheet": sheet})["updated"] == 1
    api.delete(OF_CASE)
    assert api.get(OF_CASE + "revisions/")[0]["days"] is None
    assert api.get(OF_PROJECT + f"?version={version['number']}")["count"]
