"""Log lines as JSON that holds no patient data.

Any text that reaches a logger at run time could be a file name or a pseudonym. So a line keeps its
message's fixed wording, numbers, the `facts` that our own code vouches for, and where an error was raised.
"""

import json
import logging
import traceback
from datetime import UTC, datetime
from pathlib import Path


def trace_of(error: BaseException) -> list[str]:
    """The error's type and the lines that led to it, without its message."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{'/'.join(Path(one.filename).parts[-3:])}:{one.lineno} {one.name}" for one in frames]
    return [*places, type(error).__name__]


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        arguments = record.args if isinstance(record.args, tuple) else ()
        # Other libraries may have put values into a message that takes no arguments.
        is_fixed = record.name.startswith("oralsite.") or (isinstance(record.msg, str) and bool(arguments))
        line = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "event": record.msg if is_fixed else f"{record.module}:{record.lineno}",
            **getattr(record, "facts", {}),
        }
        if numbers := [one for one in arguments if isinstance(one, int | float)]:
            line["numbers"] = numbers
        if record.exc_info and record.exc_info[1]:
            line["trace"] = trace_of(record.exc_info[1])
        return json.dumps(line)
