"""What the tests of the pages share."""

from django.urls import reverse

SHARED = ["detail", "table", "case", "terms", "response", "use"]


def url(name, stored, *more):
    return reverse(f"rulebases:{name}", args=[stored.pk, *more])


def opened(client, name, stored, *more, **query):
    response = client.get(url(name, stored, *more), query)
    assert response.status_code == 200, name
    return response
