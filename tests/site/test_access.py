"""Every address, as outsider, link holder, teammate, owner and staff."""

import re
from copy import deepcopy

import pytest
from django.apps import apps
from django.contrib import admin
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import reverse

from apps.accounts.models import ApiToken
from apps.core.models import Owned
from apps.datasets.fields import TableFile
from apps.rulebases.checks.jobs import CheckAttempt
from apps.rulebases.models import StoredModel
from tests.fixtures.datasets import csv_bytes
from tests.site.addresses import addresses, routes

MEMBERS = {"teammate", "owner", "staff"}
OWNER_AND_STAFF = {"owner", "staff"}
ADMITTED = {
    "public": MEMBERS | {"outsider"},
    "shareable": MEMBERS | {"holder"},
    "member": MEMBERS,
    "token": MEMBERS,
    "staff": {"staff"},
}
# A view's decorator declares its rule. These differ from it, by the object or by the method.
EXCEPTIONS = {
    r"/(uploads|tokens)/<int:pk>": {"owner"},
    r" /(share|archive|restore|delete|account/links)/.*<int:pk>": OWNER_AND_STAFF,
    r"/<int:pk>/(rename|upload|extend|stop|continue|retry)/?$": OWNER_AND_STAFF,
    r"/checks/<int:pk>/delete/": OWNER_AND_STAFF,
    r"/datasets/<int:pk>/terms": OWNER_AND_STAFF,
    r"POST /api/datasets/<int:pk>/versions": OWNER_AND_STAFF,
    r"/join/": set(),  # Nobody here has an invitation.
    r"GET /$": MEMBERS | {"holder"},  # Under a link, it leads to what is shared.
}
PUBLIC = {"/sign-in/", "/sign-out/", "/join/<token>/", "/reset/<uidb64>/<token>/", "/health/"}
PUBLIC |= {"/api/docs", "/api/openapi.json"}
REFUSED = {401, 403, 404, 405}


def admitted(route, method):
    name = f"{method} {route.pattern}"
    own = (roles for names, roles in EXCEPTIONS.items() if re.search(names, name))
    roles = next(own, ADMITTED[route.rule])
    return roles if method == "GET" else roles - {"holder"}


def content(route, method, world):
    """A request that is valid, since one that is refused for its content says nothing of access."""
    if method == "GET":
        return {}
    version = world.dataset.current_id
    bodies = {
        "/predict": {"rows": [{"a": 1, "b": 2}]},
        "/attach": {"version": version},
        "/refits": {"tune_terms": False},
        "/terms": {},
        "/api/experiments": {"versions": [version], "methods": ["mean"]},
    }
    for ending, body in bodies.items():
        if route.pattern.endswith(ending):
            return {"data": body, "content_type": "application/json"}
    file = SimpleUploadedFile("new.csv", csv_bytes(world.tables[0]))
    if route.pattern == "/api/models":
        file = SimpleUploadedFile("new.json", world.models[0].document.encode())
    return {"data": {"name": "new", "rules": 2, "file": file}}


def shared_rows():
    """What a teammate may add to, but never change or delete."""
    names = ["auth.User", "core.ShareLink", "datasets.Dataset", "datasets.DatasetVersion"]
    names += ["rulebases.StoredModel", "rulebases.Batch", "rulebases.Check", "rulebases.Refit"]
    names += ["experiments.Experiment", "experiments.Run"]
    return {
        repr(row | {"last_used": None})
        for name in names
        for row in apps.get_model(name).objects.values()
    }


def attempt(client, method, address, unchanged=frozenset(), **options):
    """The status of a request, or 401 for being sent to sign in. Its effects are undone."""
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        response = getattr(client, method.lower())(address, **options)
        if unchanged and response.status_code < 400:
            assert unchanged <= shared_rows(), f"A teammate changed something at {address}"
        transaction.set_rollback(True)
    client.cookies = cookies
    assert response.status_code < 500, f"{method} {address}"
    is_sent_away = re.match(r"/(sign-in|admin/login)/\?", response.get("Location", ""))
    return 401 if is_sent_away else response.status_code


@pytest.fixture
def roles(world, outsider, link_holder, teammate, owner, staff):
    holder = link_holder(world.experiment)
    return {
        "outsider": outsider,
        "holder": holder,
        "teammate": teammate,
        "owner": owner,
        "staff": staff,
    }


def breaches(world, roles, chosen):
    """Where somebody who is admitted never succeeds, or somebody else is not refused outright."""
    tokens = {role: ApiToken.issue(user=roles[role].user) for role in MEMBERS}
    before = shared_rows()

    def statuses(route, method, role):
        options = {"unchanged": before} if role == "teammate" else {}
        if route.rule == "token" and role in tokens:
            options["headers"] = {"Authorization": f"Bearer {tokens[role]}"}
        return {
            attempt(roles[role], method, address, **content(route, method, world), **options)
            for address in addresses(route.pattern, world)
        }

    for route in chosen:
        for method in route.methods:
            found = {role: statuses(route, method, role) for role in roles}
            if all(each <= REFUSED for each in found.values()) and 405 in found["staff"]:
                continue  # The view does not take this method.
            for role, own in found.items():
                if not (min(own) < 400 if role in admitted(route, method) else own <= REFUSED):
                    yield method, route.pattern, role, own


def test_every_route_declares_its_rule():
    assert [route.pattern for route in routes() if route.rule not in ADMITTED] == []
    assert {route.pattern for route in routes() if route.rule == "public"} == PUBLIC


def test_every_route_admits_only_whom_its_rule_names(world, roles, monkeypatch):
    world.refit = world.models[0].refits.create(owner=world.member, settings={})  # one to stop
    world.models.append(StoredModel.of(world.models[0].rule_base, owner=world.member))
    world.models[-1].save()  # one to attach
    wrong = list(breaches(world, roles, dict.fromkeys(routes())))
    assert not wrong, "\n".join(map(str, wrong))

    # It can fail: without the guard, it finds the teammate who gets in.
    monkeypatch.setattr(Owned, "may_change", lambda *_: True)
    terms = [route for route in routes() if route.pattern == "/api/datasets/<int:pk>/terms"]
    assert list(breaches(world, roles, terms)) == [("PUT", terms[0].pattern, "teammate", {200})]


def test_a_job_on_anothers_model_is_its_makers(world, roles, sign_in):
    """The model's owner may also delete a check, since it shows on their model."""
    model, maker = world.models[0], roles["teammate"].user
    file = TableFile("more.csv", csv_bytes(world.tables[0]))
    check = CheckAttempt.submit(model, maker, file, {})
    refit = model.refits.create(owner=maker, settings={})
    clients = roles | {"another": sign_in("ann")}
    for address, allowed in {
        reverse("rulebases:delete_check", args=[check.pk]): MEMBERS,
        reverse("rulebases:stop_refit", args=[refit.pk]): {"teammate", "staff"},
    }.items():
        succeeded = {role for role in clients if attempt(clients[role], "POST", address) == 302}
        assert succeeded == allowed, address


def test_the_api_takes_no_session_cookie(world, owner):
    for route in routes():
        if route.rule == "token":
            assert attempt(owner, *route.methods, next(addresses(route.pattern, world))) == 401


def test_the_admin_is_for_staff_and_each_of_its_pages_opens(world, roles):
    pages = [reverse("admin:index")]
    for model in admin.site._registry:
        name, pk = (
            f"admin:{model._meta.app_label}_{model._meta.model_name}",
            model.objects.last().pk,
        )
        pages += [reverse(f"{name}_changelist"), reverse(f"{name}_changelist") + "?q=a"]
        pages += [reverse(f"{name}_{page}", args=[pk]) for page in ("change", "history", "delete")]
    for page in pages:
        assert attempt(roles["staff"], "GET", page) in (200, 403 if "delete" in page else 200), page
        for role in roles.keys() - {"staff"}:
            assert attempt(roles[role], "GET", page) in (401, 404), (page, role)
