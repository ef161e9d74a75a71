"""The workflow that defines a project's own fields. `workflows.py` lists it."""

PROJECT = "/api/projects/{project_id}/"


def define_a_field(api, world):
    api.patch("/api/cases/{case_id}/", {"extra": {"depth": "2 mm"}})
    [column] = [one for one in api.get(PROJECT + "extra-columns/") if one["name"] == "depth"]
    assert (column["kind"], column["unit"]) == ("number", "mm")
    api.ids["field_id"] = api.post(PROJECT + "fields/", {"name": "depth"})["id"]
    api.patch("/api/fields/{field_id}/", {"kind": "choice", "choices": [{"label": "Deep"}]})
    assert [one["text"] for one in api.get("/api/fields/{field_id}/unfit/")["results"]] == ["2 mm"]
