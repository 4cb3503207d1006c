"""What this visitor may see and do. Pages, reports and downloads all ask the request's viewer."""

from dataclasses import dataclass, replace
from typing import Any, Self

from django.contrib.auth.models import AnonymousUser, User

from apps.core.models import ShareLink


@dataclass(frozen=True)
class Viewer:
    """Nothing is granted by default, so a template that was given no viewer shows the least.

    Attributes:
        member: Who may act, by editing, uploading or launching.
        link: The share link through which they came, which grants just what it opens.
        sees_team: All the team's work, who did it, and the names of its files and unused columns.
        sees_rows: Rows and cells of data, and the errors and notes that may quote them.
    """

    member: User | None = None
    link: ShareLink | None = None
    sees_team: bool = False
    sees_rows: bool = False

    @classmethod
    def of(cls, user: User | AnonymousUser) -> Self:
        return cls(member=user, sees_team=True, sees_rows=True) if user.is_authenticated else cls()

    def opens(self, thing: object) -> bool:
        return self.sees_team or bool(self.link and self.link.opens(thing))

    def may_change(self, thing: Any) -> bool:
        return bool(self.member and thing.may_change(self.member))

    def of_document(self) -> Self:
        """The reader of a file that this viewer hands on, which has no buttons and no rows."""
        return replace(self, member=None, sees_rows=False)
