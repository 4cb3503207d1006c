"""Who may open what. Each view takes one of four decorators, which enforces and declares a rule."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRefresh
from django_htmx.middleware import HtmxDetails

from apps.core.viewer import Viewer

M = TypeVar("M", bound=Model)
View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """A request as views receive it. A link holder's `user` is anonymous."""

    user: User
    htmx: HtmxDetails
    viewer: Viewer


def public(view: View) -> View:
    """Anybody."""
    return _guard(view, "public", lambda viewer: True)


def member(view: View) -> View:
    """Anybody who is signed in."""
    return _guard(view, "member", lambda viewer: viewer.member)


def staff(view: View) -> View:
    """Staff only."""
    return _guard(view, "staff", lambda viewer: viewer.member and viewer.member.is_staff)


def shareable(view: View) -> View:
    """Members, and link holders for what `fetch` lets them see."""
    return _guard(view, "shareable", lambda viewer: viewer.member or viewer.link)


def fetch(request: Request, source: type[M] | QuerySet[M], pk: int, *, change: bool = False) -> M:
    """The object, if this viewer may see it and, with `change`, change it."""
    thing = get_object_or_404(source, pk=pk)
    if not request.viewer.opens(thing):
        raise Http404
    if change and not request.viewer.may_change(thing):
        raise PermissionDenied("Only its owner or staff can change this.")
    return thing


def viewer_context(request: Request) -> dict[str, Viewer]:
    """Gives every template the `viewer`."""
    return {"viewer": request.viewer}


def full_url(request: HttpRequest, path: str) -> str:
    """An address to give to somebody else."""
    if settings.FUZZYWEB_URL:
        return settings.FUZZYWEB_URL + path
    return request.build_absolute_uri(path)


def _guard(view: View, rule: str, allows: Callable[[Viewer], object]) -> View:
    @wraps(view)
    def guarded(request: Request, *args: Any, **kwargs: Any) -> HttpResponseBase:
        return view(request, *args, **kwargs) if allows(request.viewer) else _refuse(request)

    guarded.access_rule = rule  # type: ignore[attr-defined]
    return guarded


def _refuse(request: Request) -> HttpResponseBase:
    if request.viewer.member:
        raise PermissionDenied("This page is for staff.")
    if request.htmx:
        return HttpResponseClientRefresh()  # Or the sign-in page would land inside this one.
    if not User.objects.exists():
        return render(request, "core/welcome.html", status=200 if request.path == "/" else 403)
    return redirect_to_login(_page_to_return_to(request))


def _page_to_return_to(request: Request) -> str:
    """The page that was asked for or, since a button's address is no page, the one it was on."""
    if request.method == "GET":
        return request.get_full_path()
    referrer = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(referrer, {request.get_host()}):
        return "/"
    return urlsplit(referrer)._replace(scheme="", netloc="").geturl()
