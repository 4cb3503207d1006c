"""Compresses pages, and serves them to a link holder under /shared/TOKEN/."""

import re
from collections.abc import Callable
from typing import Any, cast

from django.contrib.auth.models import AnonymousUser
from django.http import Http404, HttpRequest, HttpResponseBase, HttpResponseNotAllowed
from django.middleware.gzip import GZipMiddleware
from django.shortcuts import redirect, render
from django.urls import get_script_prefix, set_script_prefix
from django.utils.cache import add_never_cache_headers
from django.utils.functional import SimpleLazyObject

from apps.core.access import Request, View
from apps.core.models import SHARE_PREFIX, ShareLink
from apps.core.viewer import Viewer

SHARED_PATH = re.compile(rf"{SHARE_PREFIX}([\w-]+)(/.*)?", re.ASCII)


class PageCompressionMiddleware(GZipMiddleware):
    """Leaves downloads alone, which so keep their length and their speed."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if response.get("Content-Disposition", "").startswith("attachment"):
            return response
        return super().process_response(request, response)


class ViewerMiddleware:
    """Gives each request its viewer. For a link, it mounts the site at the link's address, so that
    `reverse` and `{% url %}` stay under it."""

    def __init__(self, get_response: Callable[[Request], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: Request) -> HttpResponseBase:
        if not (match := SHARED_PATH.fullmatch(request.path_info)):
            # Lazily, since the health check must answer without a database.
            request.viewer = cast(Viewer, SimpleLazyObject(lambda: Viewer.of(request.user)))
            return self.get_response(request)
        response = self._serve_holder(request, token=match[1], path=match[2] or "/")
        response["X-Robots-Tag"] = "noindex, nofollow"
        response["Referrer-Policy"] = "no-referrer"
        add_never_cache_headers(response)
        return response

    def _serve_holder(self, request: Request, token: str, path: str) -> HttpResponseBase:
        # A member who opens a link sees just what its holder will.
        request.user = AnonymousUser()  # type: ignore[assignment]
        request.viewer = Viewer()
        link = ShareLink.objects.filter(ShareLink.unexpired(), token=token).first()
        if link is None or link.target is None:
            return render(request, "core/dead_link.html", status=404)
        if request.method not in ("GET", "HEAD"):
            return HttpResponseNotAllowed(["GET", "HEAD"])
        request.viewer = Viewer(link=link)
        request.path_info = path
        root = get_script_prefix()
        set_script_prefix(link.get_absolute_url())
        try:
            return redirect(link.target) if path == "/" else self.get_response(request)
        finally:
            set_script_prefix(root)

    def process_view(self, request: Request, view: View, *_: Any) -> None:
        is_shared = request.path.startswith(SHARE_PREFIX)
        if is_shared and getattr(view, "access_rule", None) != "shareable":
            raise Http404
