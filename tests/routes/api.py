"""A client that calls operations by their paths in the schema, and demands that each succeeds."""

from functools import partialmethod

from django.urls import reverse

from tests.factories import with_token


class Api:
    def __init__(self, user, ids, succeeded):
        """`ids` fills the paths, and `succeeded` collects labels such as "GET /api/projects/"."""
        self.user, self.ids, self.succeeded = user, ids, succeeded
        self.client = with_token(user)

    def as_user(self, user):
        return Api(user, self.ids, self.succeeded)

    def call(self, method, path, body=None, *, files=None):
        if isinstance(body, bytes):
            sent = {"data": body, "content_type": "application/octet-stream"}
        else:
            sent = {"data": files or body, "format": "multipart" if files else "json"}
        response = getattr(self.client, method)(path.format(**self.ids), **sent)
        label = f"{method.upper()} {path.partition('?')[0]}"
        assert 200 <= response.status_code < 300, (label, response.content)
        self.succeeded.add(label)
        return response.json() if response.content else None

    get = partialmethod(call, "get")
    post = partialmethod(call, "post")
    put = partialmethod(call, "put")
    patch = partialmethod(call, "patch")
    delete = partialmethod(call, "delete")

    def download(self, route, pk):
        response = self.client.get(reverse(route, args=[pk]))
        assert response.status_code == 200, route
        return response.getvalue()
