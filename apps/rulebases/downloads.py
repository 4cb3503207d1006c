"""The files that the pages and the API give out."""

from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from apps.core.models import Blob, State
from apps.core.viewer import Viewer
from apps.rulebases.caches import digest, remembered
from apps.rulebases.models import Batch, StoredModel
from fuzzyweb.engine import InputError
from fuzzyweb.engine.model import exports
from fuzzyweb.engine.tables.readers.compression import table_name

MOST_CONDITIONS_CHECKED = 10_000


def stem(stored: StoredModel) -> str:
    """A file's name that Python can import and MATLAB can load."""
    name = slugify(stored.name).replace("-", "_")[:50]
    return name if name[:1].isalpha() else f"model_{name}".rstrip("_")


def offered_formats(stored: StoredModel) -> list[tuple[exports.Format, str | None]]:
    """Each format, with the reason if it cannot express this model.

    Finding that out takes as long as the export, so for a large model only its download tells.
    """
    model, formats = stored.rule_base, exports.FORMATS.values()
    if model.n_conditions > MOST_CONDITIONS_CHECKED:
        return [(each, None) for each in formats]
    key = ("formats", digest(stored.document))
    return remembered(key, lambda: [(each, each.obstacle(model)) for each in formats], len)


def exported(stored: StoredModel, format: str, viewer: Viewer, prefix: str = "") -> HttpResponse:
    """The model as a file, or an `InputError` that says why not. Either is worked out once."""

    def content_or_refusal() -> bytes | str:
        try:
            model = stored.rule_base
            if not viewer.sees_rows:  # A hash would confirm a guess at a row.
                model = model.with_record(learned=())
            return exports.export(model, format, prefix=prefix, for_spreadsheet=True).encode()
        except InputError as error:
            return str(error)

    key = ("export", digest(stored.document), format, prefix, viewer.sees_rows)
    content = remembered(key, content_or_refusal, len)
    if isinstance(content, str):
        raise InputError(content)
    chosen = exports.FORMATS[format]
    headers = _attachment(f"{stem(stored)}.{chosen.extension}")
    return HttpResponse(content, f"{chosen.media_type}; charset=utf-8", headers=headers)


def predictions(batch: Batch) -> StreamingHttpResponse:
    if batch.state != State.FINISHED or not batch.result_id:
        raise Http404
    headers = _attachment(f"{slugify(table_name(batch.filename), True)}-predictions.csv")
    return StreamingHttpResponse(
        Blob.stream(batch.result_id), "text/csv; charset=utf-8", headers=headers
    )


def _attachment(filename: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(True, filename) or ""}
