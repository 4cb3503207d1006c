"""Every route of the site, and real addresses for each."""

import re
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import parse_qs, urljoin, urlsplit

from django.urls import get_resolver

from fuzzyweb.api import api


class Route(NamedTuple):
    pattern: str
    rule: str | None
    methods: tuple[str, ...] = ("GET", "POST")


def routes():
    """The routes outside Django's admin. The API's rule is its own `auth`."""
    operations = api.get_openapi_schema()["paths"]
    for pattern, view in _patterns(get_resolver().url_patterns, "/"):
        declared = getattr(view, "access_rule", None)
        if described := operations.get(re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", pattern)):
            for method, operation in described.items():
                yield Route(pattern, operation.get("security") and "token", (method.upper(),))
        elif pattern != "/api/" and not hasattr(view, "admin_site") and "/admin/" not in pattern:
            yield Route(pattern, declared)


def _patterns(entries, prefix):
    for entry in entries:
        if hasattr(entry, "url_patterns"):
            yield from _patterns(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield prefix + str(entry.pattern), entry.callback


def addresses(pattern, world):
    """The pattern filled in, once for each object of its kind that may differ in what it offers."""
    by_word = {
        "datasets": [world.dataset],
        "uploads": [world.draft],
        "experiments": [world.experiment],
        "runs": world.runs,
        "rule-bases": world.models,
        "models": world.models,
        "predictions": [world.batch],
        "batches": [world.batch],
        "checks": [world.check],
        "refits": [world.refit],
        "tokens": [world.token],
        "links": [world.link],
        "people": [world.member],
        "invitations": [world.invitation],
        "<slug:kind>": [world.experiment, world.models[0]],
    }
    word = re.search(r"([^/]+)/<int:pk>", pattern)
    for thing in by_word[word[1]] if word else [world.member]:
        values = {"pk": thing.pk, "kind": thing._meta.model_name, "key": "iris", "format": "json"}
        values |= {"number": 1, "index": 0, "dataset": 0, "file": "docs/models.md"}
        yield re.sub(r"<(?:\w+:)?(\w+)>", lambda name: str(values.get(name[1], "x")), pattern)  # noqa: B023


class Links(HTMLParser):
    """Where a page leads. Building its whole tree would take as long as serving it."""

    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        values = dict(attributes)
        if link := values.get("hx-get") or (tag == "a" and values.get("href")):
            self.found.append(link)


def crawl(client, *starts, within=lambda path: True):
    """The addresses that pages lead to, with one example of each set of query parameters."""
    pending, found = list(starts), {}
    while pending:
        address = urlsplit(pending.pop())
        kind = (address.path, frozenset(parse_qs(address.query)))
        if kind in found or address.netloc or not within(address.path):
            continue
        found[kind] = address._replace(fragment="").geturl()
        response = client.get(found[kind])
        if response.get("Content-Type", "").startswith("text/html") and not response.streaming:
            pending += [urljoin(found[kind], link) for link in Links(response.text).found]
    return list(found.values())
