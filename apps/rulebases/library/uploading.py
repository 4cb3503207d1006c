"""Models from an uploaded file: fuzzyweb's JSON, or a system of another fuzzy tool."""

import re
from typing import NamedTuple

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from apps.datasets.models import name_of
from apps.rulebases.limits import require_few_rules, require_within_limits
from apps.rulebases.models import NAME_LENGTH, Origin, StoredModel
from fuzzyweb.engine import InputError, RuleBase
from fuzzyweb.engine.model.exports.importing import Imported, SystemFile
from fuzzyweb.engine.model.serialization.document import MAX_BYTES, is_json

# They count the rules without the seconds that reading would take.
JSON_RULE = re.compile(rb'"antecedent"\s*:')
SYSTEM_RULE = re.compile(rb"rule: *if |\) *: *[12]\b")


class Upload(NamedTuple):
    models: list[StoredModel]  # one for each output, and at least one
    refusals: list[str]  # of the other outputs


def store_upload(
    file: UploadedFile, name: str, owner: User, output: str = "", encoding: str = ""
) -> Upload:
    """Store the models in a file, or raise an `InputError` that says what is wrong with it.

    Args:
        file: The upload.
        name: What to call the model. If empty, it is called after the file.
        owner: Who uploaded it.
        output: The one output of a fuzzy system to take. If empty, all are taken.
        encoding: The encoding of a fuzzy system's file. If empty, it is guessed.
    """
    content = file.read(MAX_BYTES + 1)
    name = name.replace("\0", "").strip() or name_of(file.name or "")
    if is_json(content, file.name or ""):
        require_few_rules(len(JSON_RULE.findall(content)))
        found, refusals = {name: Imported(RuleBase.from_json(content), [])}, list[str]()
    else:
        require_few_rules(len(SYSTEM_RULE.findall(content)))
        found, refusals = _models_of_outputs(SystemFile(content, encoding), name, output)
    for each in found.values():
        require_within_limits(each.model)
    models = [
        StoredModel.of(model, name=title, owner=owner, origin=Origin.UPLOADED, notes=notes)
        for title, (model, notes) in found.items()
    ]
    with transaction.atomic():
        for stored in models:
            stored.save()
    return Upload(models, refusals)


def _models_of_outputs(
    system: SystemFile, name: str, only: str
) -> tuple[dict[str, Imported], list[str]]:
    """The models by what to call them, and why any other output has none."""
    if only or len(system.outputs) == 1:
        return {name: system.model(only or None)}, []
    found, refusals = {}, []
    for output in system.outputs:
        try:
            found[f"{name[: NAME_LENGTH // 2]}: {output}"] = system.model(output)
        except InputError as error:
            refusals.append(f"The output “{output}” was not imported. {error}")
    if not found:
        raise InputError(refusals[0])
    return found, refusals
