"""One JSON object per line, for the log collector."""

import json
import logging
from typing import TextIO


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps({"level": record.levelname.lower(), "event": record.getMessage()})


def configure(stream: TextIO) -> None:
    """Sends the logs of the whole package to this stream."""
    handler = logging.StreamHandler(stream)
    handler.setFormatter(JsonFormatter())
    logger = logging.getLogger("courier")
    logger.handlers = [handler]
    logger.setLevel(logging.INFO)
