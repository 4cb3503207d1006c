"""A file for a model, in the REST API."""

from typing import Any, Literal

from ninja import Field, Schema

from apps.datasets import corrections
from apps.datasets.api import ReadingIn


class FileIn(ReadingIn):
    def reading(self) -> dict[str, Any]:
        """The corrections that were given, as `read_table` takes them."""
        return corrections.changed(self.model_dump(include=set(ReadingIn.model_fields)))


class FileOut(Schema):
    id: int
    model_id: int
    filename: str
    state: Literal["waiting", "running", "finished", "failed"] = Field(alias="shown_state")
    n_rows: int
    error: str
