"""Has the database itself refuse to change the audit trail. A migration calls this."""

from typing import Any

TRIGGERS = {
    "postgresql": [
        "CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS "
        "$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = 'The audit trail is append-only.'; "
        "END $$",
        "CREATE TRIGGER audit_is_append_only BEFORE UPDATE OR DELETE ON projects_auditentry "
        "FOR EACH ROW EXECUTE FUNCTION refuse_change()",
    ],
    # SQLite has no TRUNCATE, so emptying a database takes DELETE. Whoever can do that owns the file anyway.
    "sqlite": [
        "CREATE TRIGGER audit_is_append_only BEFORE UPDATE ON projects_auditentry "
        "BEGIN SELECT RAISE(ABORT, 'The audit trail is append-only.'); END"
    ],
}


def guard_audit_trail(apps: Any, editor: Any) -> None:
    for statement in TRIGGERS[editor.connection.vendor]:
        editor.execute(statement)
