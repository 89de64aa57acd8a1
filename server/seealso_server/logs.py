"""Logs as JSON Lines on standard error. Nothing that a caller sent is passed to them."""

import json
import logging
from datetime import UTC, datetime

logger = logging.getLogger("seealso.server")


def log(level: int, event: str, error: BaseException | None = None, **fields: object) -> None:
    logger.log(level, event, exc_info=error, extra={"fields": fields})


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            "pid": record.process,
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


def log_to_stderr(level: str) -> None:
    """For a process that is the server's own. Other libraries are heard from errors up."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    logging.getLogger("seealso").setLevel(logging.WARNING)
    logger.setLevel(level.upper())
