"""What is known of each open pack's last run and proof."""

from typing import TYPE_CHECKING

from arena_ls.server.documents import Document

if TYPE_CHECKING:
    from arena_ls.server.server import Server


class Results:
    def __init__(self, server: "Server") -> None:
        self._server = server

    def verdicts(self, document: Document, offset: int) -> list[str]:
        """Plain lines on how each agent last fared with the judge at this offset."""
        return []

    def test_ids(self, document: Document) -> list[str]:
        """The tests that the last baseline saw."""
        return []
