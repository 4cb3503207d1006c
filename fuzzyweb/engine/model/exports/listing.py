"""The rules for people to read: as sentences, or as a table."""

import csv
import io

from fuzzyweb.engine.model import wording
from fuzzyweb.engine.model.rule_base import RuleBase


def as_text(model: RuleBase) -> str:
    return "\n".join(wording.sentences(model)) + "\n"


def as_csv(model: RuleBase) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([wording.sentence(model, rule)] for rule in model.rules)
    return text.getvalue()
