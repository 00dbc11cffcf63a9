"""JSON logs on standard error, for our own events and for the libraries'."""

import json
import logging
import re
import sys

import structlog
from structlog.typing import EventDict, Processor

_ENCODER = json.JSONEncoder(default=str, separators=(",", ":"))
# A password in a URL, a key in a query string, and a bearer token.
_SECRET = re.compile(
    r"""(://[^/\s:@"]*:)[^\s"]*(?=@)|([?&]\w*(?:key|token)=|Bearer\ )[^\s&"\\]+""", re.IGNORECASE
)


def configure_logging(level: str = "INFO") -> None:
    """One object a line. Ids bound with `structlog.contextvars` join every line under them."""
    chain: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
    ]
    structlog.configure(
        processors=[*chain, _render],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[structlog.stdlib.add_logger_name, *chain],
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, _render],
        )
    )
    logging.basicConfig(level=level, handlers=[handler], force=True)
    logging.captureWarnings(True)
    # httpx logs each URL that it fetches, and Alembic its set-up at each start.
    for name in ("httpx", "alembic"):
        logging.getLogger(name).setLevel(logging.WARNING)
    # Where the server listens is said at any level: whoever started it waits for that line.
    logging.getLogger("uvicorn.error").setLevel(logging.INFO)


def hide_secrets(text: str) -> str:
    """The text with `***` for any credential that a library's message quoted."""
    if "@" in text or "=" in text or "earer " in text:
        return _SECRET.sub(r"\1\2***", text)
    return text


def _render(_: object, __: str, event: EventDict) -> str:
    return hide_secrets(_ENCODER.encode(event))
