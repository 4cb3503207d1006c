"""The manual's files as HTML. Their addresses mirror the project's folders, so their links work."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.utils.safestring import SafeString

FIRST_PAGE = "README.md"
PATTERNS = (FIRST_PAGE, "CHANGELOG.md", "docs/**/*.md", "docs/pictures/*.png", "docs/*.ipynb")


class Page(NamedTuple):
    title: str
    sections: dict[str, str]  # each heading by its anchor
    html: SafeString


@cache
def files() -> dict[str, Path]:
    """All that may be served, by its address within the manual."""
    found = (path for pattern in PATTERNS for path in settings.ASSETS.glob(pattern))
    return {path.relative_to(settings.ASSETS).as_posix(): path for path in found}


def anchor(heading: str) -> str:
    """As GitHub makes it, so that one link serves in both places."""
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


@cache
def page(file: str) -> Page:
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens, sections = markdown.parse(files()[file].read_text("utf-8")), {}
    for position, token in enumerate(tokens):
        if token.type == "heading_open":
            heading = tokens[position + 1].content.replace("`", "")
            token.attrSet("id", anchor(heading))
            if token.tag == "h2":
                sections[anchor(heading)] = heading
    html = markdown.renderer.render(tokens, markdown.options, {})
    # What may scroll sideways must be within reach of the keyboard.
    html = html.replace("<pre>", '<pre tabindex="0">').replace("</table>", "</table></div>")
    html = html.replace("<table>", '<div class="table-wrap" tabindex="0"><table class="table">')
    return Page(tokens[1].content.replace("`", ""), sections, SafeString(html))
