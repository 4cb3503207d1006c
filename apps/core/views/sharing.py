"""Making, listing and revoking share links."""

from urllib.parse import urlsplit

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.core.access import Request, fetch, full_url, member
from apps.core.forms import ShareForm
from apps.core.lists import paginate
from apps.core.models import Owned, ShareLink
from apps.core.views.owned import fetch_to_change

LOOPBACK = ("localhost", "127.0.0.1", "::1")


@member
def share(request: Request, kind: str, pk: int) -> HttpResponse:
    thing = fetch_to_change(request, kind, pk)
    if not thing.shared_contents:
        raise Http404
    form = ShareForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        thing.share_links.create(creator=request.user, expires=form.expiry())
    return _dialog(request, thing, form)


@member
def links(request: Request) -> HttpResponse:
    working = ShareLink.objects.filter(ShareLink.unexpired()).select_related("creator")
    theirs = [link for link in working.prefetch_related("target") if link.may_change(request.user)]
    return render(request, "core/links.html", {"page": paginate(request, theirs)})


@member
@require_POST
def revoke_link(request: Request, pk: int) -> HttpResponse:
    link = fetch(request, ShareLink, pk, change=True)
    link.delete()
    if request.htmx and link.target:
        return _dialog(request, link.target, ShareForm())
    messages.success(request, f"Revoked a link to “{link.target}”.")
    return redirect("core:links")


def _dialog(request: Request, thing: Owned, form: ShareForm) -> HttpResponse:
    working = thing.share_links.filter(ShareLink.unexpired()).select_related("creator")
    context = {
        "thing": thing,
        "form": form,
        "exposed_rows": thing.exposed_rows(),
        "has_unsaved_edits": thing.has_unsaved_edits(request.user),
        "links": [(link, full_url(request, link.get_absolute_url())) for link in working],
        "loopback": urlsplit(full_url(request, "/")).hostname in LOOPBACK,
    }
    return render(request, "core/share.html", context)
