"""Static files, and the headers that protect pages."""

import gzip

from django.templatetags.static import static

from fuzzyweb import assets

GZIP = {"Accept-Encoding": "gzip"}


def test_plotly_is_compressed_once_and_kept_for_a_year(client):
    address = static("plotly/plotly.min.js")
    assets._compressed.cache_clear()
    first, again = client.get(address, headers=GZIP), client.get(address, headers=GZIP)
    plain = client.get(address).getvalue()
    assert gzip.decompress(first.content) == plain
    assert int(again["Content-Length"]) == len(again.content) < len(plain) / 3
    assert assets._compressed.cache_info().misses == 1
    assert "?v=" in address
    assert "max-age=31536000" in first["Cache-Control"]


def test_a_browser_that_has_a_file_does_not_get_it_again(client):
    known = {"If-None-Match": client.get(static("app.css"), headers=GZIP)["ETag"]}
    assert client.get(static("app.css"), headers=GZIP | known).status_code == 304


def test_pages_allow_no_inline_or_outside_script(outsider):
    policy = outsider.get("/sign-in/")["Content-Security-Policy"]
    directives = dict(directive.split(" ", 1) for directive in policy.split("; "))
    assert directives.get("script-src", directives["default-src"]) == "'self'"
    assert directives["frame-ancestors"] == directives["object-src"] == "'none'"
