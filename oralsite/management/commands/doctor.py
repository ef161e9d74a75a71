from dataclasses import asdict
from typing import Any

from oralsite.doctor import check_deployment
from oralsite.management.base import OralsiteCommand, Output


class Command(OralsiteCommand):
    help = "Check this host's deployment, and say how to mend each fault."
    needs_database = False

    def run(self, **options: Any) -> Output:
        found = list(check_deployment())
        lines = [
            f"{one.level:<9}{one.check:<16}{one.text}" + f"\n{'':<25}{one.mend}" * bool(one.mend)
            for one in found
        ]
        failed = any(one.level == "fault" for one in found)
        return Output("\n".join(lines), {"checks": [asdict(one) for one in found]}, failed=failed)
