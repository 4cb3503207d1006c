"""Limits on a model's size, and what a process remembers."""

from dataclasses import replace

import pytest
from cachetools import LRUCache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from apps.rulebases import caches, limits
from apps.rulebases.models import Edit, StoredModel
from fuzzyweb.engine.model import exports
from fuzzyweb.engine.model.formats.writers import WRITERS
from tests.engine.model.random_models import KINDS, random_model
from tests.rulebases.pages import opened, submit


@pytest.mark.parametrize(
    ("limit", "reason"),
    [
        ("MOST_RULES", "1 rules at most"),
        ("MOST_CONDITIONS", "A model may have 1 conditions"),
        ("MOST_CONDITIONS_A_RULE", "A rule may have 1 conditions"),
    ],
)
def test_neither_an_upload_nor_an_edit_may_pass_a_limit(limit, reason, stored, owner, monkeypatch):
    monkeypatch.setattr(limits, limit, 1)
    file = SimpleUploadedFile("large.json", stored.document.encode())
    assert reason in owner.post(reverse("rulebases:upload"), {"file": file}).text
    assert reason in submit(owner, "new_rule", stored, if_0_input=0, if_0_run=0, consequent=0).text
    assert StoredModel.objects.count() == 1 and not Edit.objects.exists()


def test_too_many_rules_are_refused_before_they_are_read(owner):
    file = SimpleUploadedFile("large.json", b'{"antecedent": 0},' * 140_000)
    response = owner.post(reverse("rulebases:upload"), {"file": file})
    assert "12,000 rules at most, not 140,000" in response.text


def test_the_cache_is_bounded_in_bytes(monkeypatch):
    room = 3 * caches.LEAST_BYTES
    monkeypatch.setattr(caches, "_cache", LRUCache(room, caches._cache.getsizeof))
    model = random_model(*KINDS[0], 0)
    texts = [replace(model, target=f"y{number}").to_json() for number in range(4)]
    parsed = list(map(caches.parse, texts))
    assert caches.parse(texts[3]) is parsed[3] and caches.parse(texts[0]) is not parsed[0]
    large = texts[0] + " " * room
    assert caches.parse(large) is not caches.parse(large) and caches._cache.currsize <= room


def test_an_export_and_its_obstacle_are_worked_out_once(keep, link_holder, monkeypatch):
    stored, calls = keep(replace(random_model(*KINDS[2], 0), target="once")), []
    write = WRITERS["sql"]
    monkeypatch.setitem(WRITERS, "sql", lambda model: calls.append("write") or write(model))
    counting = exports.FORMATS["sql"]._replace(obstacle=lambda model: calls.append("obstacle"))
    monkeypatch.setitem(exports.FORMATS, "sql", counting)
    holder = link_holder(stored)
    for _ in range(3):
        opened(holder, "use", stored)
        assert b"SELECT" in opened(holder, "export", stored, "sql").getvalue()
    assert calls == ["obstacle", "write"]
