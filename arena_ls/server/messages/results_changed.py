"""`arena/resultsChanged`. It has a module of its own because it is needed at start-up."""

from arena_ls.server.messages.base import Outgoing


class ResultsChanged(Outgoing):
    uri: str
