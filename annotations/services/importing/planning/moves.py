"""Refile stored images as the rows say. A case or a patient goes whole where it can, with its history."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from django.utils.translation import gettext as _

from annotations.models import FollowUp
from annotations.services.importing.planning.diff import Doubts, Reason
from annotations.services.importing.planning.doubts import move_doubt
from annotations.services.importing.planning.drafts import CASE, Draft, Drafts, Path
from annotations.services.importing.planning.rows import Row, is_assumed, is_placeholder
from annotations.services.records.validation import EXTRA
from annotations.services.records.writing import BLANK, REFERENCE


class Mover:
    """`everyone` has the held rows too, whose images stay where they are."""

    def __init__(self, drafts: Drafts, doubts: Doubts, everyone: Sequence[Row]) -> None:
        self.drafts, self.doubts = drafts, doubts
        self._named = {row.path[:depth] for row in everyone for depth in (2, 3)}
        self._listed = {row.image for row in everyone}
        # Each record that something leaves, with where that goes.
        self._heirs: dict[Draft, dict[Draft, None]] = defaultdict(dict)
        self._hands_down: list[tuple[Draft, Draft]] = []
        self.rows: dict[Draft, int | None] = {}
        follow_ups = FollowUp.objects.filter(case__project=drafts.project)
        self._ever_followed = set(follow_ups.values_list("case", flat=True))
        self._followed = (
            set(follow_ups.as_of().values_list("case", flat=True)) if self._ever_followed else set()
        )

    def move(self, rows: Sequence[Row]) -> list[Row]:
        """Return the rows that are not held back."""
        by_case: dict[Draft, list[Row]] = defaultdict(list)
        for row in rows:
            if row.image and row.moves:
                by_case[row.image.parent].append(row)
        whole: dict[Path, Draft] = {}
        for case, own in by_case.items():
            if self._goes_whole(case, own):
                whole.setdefault(own[0].path, case)
        cases = {case: path for path, case in whole.items()}
        singles = [row for case, own in by_case.items() if case not in cases for row in own]
        held = {row for row in singles if not self._may_leave(row, whole.get(row.path))}
        singles = [row for row in singles if row not in held]
        same_case = {row for row in singles if _is_same_case(row)}
        assumed = {case.parent for case in by_case if is_assumed(case.parent)}
        self._move_patients(cases, by_case)
        for case, path in cases.items():
            former, patient = case.parent, self.drafts.ensure(path[:2])
            self.drafts.place(case, patient, path[2])
            self.rows[case] = by_case[case][0].number
            self._heirs[former][patient] = None
        for row in singles:
            assert row.image
            former, case = row.image.parent, self.drafts.ensure(row.path)
            self.drafts.place(row.image, case, row.image.name)
            self._heirs[former][case] = self._heirs[former.parent][case.parent] = None
            if row in same_case:
                self._hands_down.append((former, case))
        for former, heirs in self._heirs.items():
            if former.level.word == "patient":
                is_emptied = len(heirs) == 1 and not any(case.children for case in former.children)
                same = [one for one in heirs if is_emptied or former in assumed or one.name == former.name]
                self._hands_down += [(former, heir) for heir in same if heir is not former]
        return [row for row in rows if row not in held]

    def hand_down(self, mapped: Collection[str]) -> None:
        """The same case or patient under a corrected name keeps what was known of it, and no row has said."""
        for former, heir in self._hands_down:
            has_own = bool(heir.value("reference"))
            for name, value in former.filled().items():
                is_free = heir.value(name) in BLANK and name not in heir.setters
                if is_free and name not in mapped and not (has_own and name in REFERENCE):
                    self.drafts.set(heir, name, value)

    def remove_emptied(self, mapped: Collection[str]) -> None:
        """Only a record that holds nothing of its own. Cases first, which may empty their patients."""
        for former in sorted(self._heirs, key=lambda draft: -len(draft.stored_path)):
            if former.children or former.path in self._named or self.drafts.is_frozen(former):
                continue
            known = {name: value for name, value in former.filled().items() if name not in mapped}
            place = former.level.name, former.level.parent
            has_history = (
                former.versions > 1
                or (former.level is CASE and former.pk in self._ever_followed)
                or any(name in former.setters for name in place)
                or any(map(former.by_hand, [*place, *former.setters]))
            )
            heirs = self._heirs[former]
            if not has_history and any(all(one.value(n) == v for n, v in known.items()) for one in heirs):
                self.drafts.remove(former)

    def _goes_whole(self, case: Draft, own: Sequence[Row]) -> bool:
        target = own[0].path
        if (
            any(row.path != target for row in own)
            or case.stored_path in self._named
            or self.drafts.find(target)
        ):
            return False
        if any(map(self.drafts.is_frozen, [case, *case.children])):
            return False
        others = case.children.keys() - {row.image for row in own}
        # A row that gives the case's own code speaks of the case, and so of the images that no row names.
        speaks_of_case = bool(own[0].entry.case) and target[2] == case.name
        return not others or (speaks_of_case and self._listed.isdisjoint(others))

    def _may_leave(self, row: Row, arriving: Draft | None) -> bool:
        """A case's follow-up, or a correction to it, would no longer hold for an image that leaves it."""
        assert row.image
        former, case = row.image.parent, arriving or self.drafts.find(row.path)
        if former.pk in self._followed:
            why = _("The image would leave a case that has follow-up. The follow-up stays with that case.")
            return self.doubts.accepts(move_doubt(Reason.FOLLOWED, why, row))
        corrected = [name for name in former.setters if name in former.values and former.by_hand(name)]
        if all(case and case.value(name) == former.value(name) and case.by_hand(name) for name in corrected):
            return True
        why = _("The image would leave a case that was corrected by hand.")
        return self.doubts.accepts(move_doubt(Reason.HAND, why, row))

    def _move_patients(self, cases: dict[Draft, Path], rows: dict[Draft, list[Row]]) -> None:
        for patient in dict.fromkeys(case.parent for case in cases):
            targets = {cases.get(case, case.stored_path)[:2] for case in patient.children}
            path = targets.pop()
            if targets or patient.stored_path in self._named or self.drafts.find(path):
                continue
            # A code that one of their cases gives up cannot be taken in the same breath.
            given_up = {(*path, case.name) for case in patient.children if cases[case][2] != case.name}
            if given_up.isdisjoint(self._named):
                self.drafts.place(patient, self.drafts.ensure(path[:1]), path[1])
                self.rows[patient] = rows[next(iter(patient.children))][0].number


def mapped_extras(rows: Iterable[Row]) -> set[str]:
    """The extra fields whose columns this import reads as ours."""
    return {EXTRA + column for mapped in {row.entry.mapped for row in rows} for column in mapped}


def _is_same_case(row: Row) -> bool:
    assert row.image
    return row.image.parent.name == row.path[2] or is_placeholder(row.image.parent)
