import json
import logging

from oralsite.logs import JsonFormatter


def test_a_log_line_holds_no_text_from_the_data(caplog):
    pseudonym = "P017"
    try:
        raise ValueError(pseudonym)
    except ValueError:
        logging.getLogger("django.request").exception("Error %d at %s", 500, f"/cases/?q={pseudonym}")
    logging.getLogger("some.library").error(f"Cannot read {pseudonym}.jpg")
    lines = [JsonFormatter().format(record) for record in caplog.records]
    assert pseudonym not in "".join(lines)
    first = json.loads(lines[0])
    assert (first["numbers"], first["trace"][-1], len(lines)) == ([500], "ValueError", 2)
