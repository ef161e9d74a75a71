"""A study that is put through random events by the real services, with a tally kept of all that was done."""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from django.db import transaction
from django.utils import timezone

from annotations.services.records.sightings import record_sightings
from oralsite.projects.roles import Role
from oralsite.projects.services.members import set_member
from raters.models import Assignment
from raters.services.closing.close import close_study
from raters.services.closing.visibility import take_interim_look
from raters.services.design.amendments import add_cases as add_to_study
from raters.services.design.amendments import amend_comparison, exclude_case
from raters.services.design.assigning import assign_next_round
from raters.services.design.enrolment import add_rater, withdraw_rater
from raters.services.reading.imported_reads import import_reads
from raters.services.reading.reads import Answers, submit_read
from tests.factories import add_member
from tests.raters.studies import H, S, add_cases, add_model, add_study

WASHOUT = 14


@dataclass
class Sheet:
    source: str
    facts: dict
    at: datetime

    @property
    def is_seen(self):
        return self.facts["answers_seen"] is not False


@dataclass
class Noted:
    rater: str
    case: str
    round: int
    repeat: int
    aided: bool
    at: datetime
    sheet: Sheet | None = None
    threshold: float | None = None
    knew: bool = False
    declined: bool = False


@dataclass
class Change:
    at: datetime
    seen: bool
    comparison: str | None = None  # what it is afterwards, if this amended it


class RandomStudy:
    def __init__(self, seed, project, lead, clock, folder):
        self.draw = draw = random.Random(seed)
        self.project, self.lead, self.clock, self.folder = project, lead, clock, folder
        clock.advance(hours=30 - timezone.now().hour)  # far from midnight
        cases = add_cases(project, H, S, H, S, H, S, S)
        self.users = [add_member(project, f"rater-{letter}", Role.RATER) for letter in "abc"]
        if draw.random() < 0.3:
            set_member(project=project, user=lead, roles=[Role.LEAD, Role.RATER], site=None, actor=None)
            self.users[0] = lead
        self.unscored = cases[0].code
        model = add_model(project, {case: draw.random() for case in cases[1:]})
        self.aid, self.rounds = draw.choice(["none", "after", "alongside"]), draw.choice([1, 2, 2, 3])
        self.comparison = self.first_comparison = draw.choice(["none", "model", "model", "model"])
        self.split, self.threshold = draw.choice([None, None, 1, 1, 2]), 0.5
        self.study = add_study(
            project,
            *self.users[:2],
            model=model,
            aid=self.aid,
            comparison=self.comparison,
            unaided_rounds=self.rounds,
            raters_per_case=self.split,
            washout_days=WASHOUT,
            repeats=0 if (self.aid, self.rounds) == ("after", 1) else draw.choice([0, 2]),
            practice=draw.choice([0, 0, 1]),
        )
        self.opened = timezone.now()
        self.cases = set(self.study.cases.scored().values_list("case__code", flat=True))
        self.enrolled, self.left, self.outsiders = self.users[:2], [], set()
        self.all_reads, self.sheets, self.changes, self.looks = [], [], [], []
        self.taken_over = set()
        self.known, self.practised, self.added, self.excluded = set(), set(), 0, 0

    def run(self):
        events = [*["read"] * 7, *["wait"] * 3, *["import_sheet"] * self.draw.choice([0, 2, 4])]
        events += ["withdraw"] * (3 if self.split else 1)
        events += ["join", "exclude", "add_case", "see_reference"]
        events += ["amend", "amend", "look"] * self.draw.choice([0, 1])
        for name in self.draw.choices(events, k=self.draw.randint(3, 16)):
            getattr(self, name)()
        self.missing = self._still_to_read()
        close_study(study=self.study, actor=self.lead)
        return self

    def read(self):
        if reading := [one for one in self.enrolled if one not in self.left]:
            user = self.draw.choice(reading)
            self.all_reads += self._work(user, self.draw.choice([2, 5, 99, 99]))

    def wait(self):
        self.clock.advance(days=self.draw.choice([1, WASHOUT, WASHOUT]))

    def withdraw(self):
        if reading := [one for one in self.enrolled if one not in self.left]:
            self.left.append(self.draw.choice(reading))
            withdraw_rater(rater=self.study.raters.get(user=self.left[-1]), actor=self.lead)

    def join(self):
        if absent := [one for one in self.users if one not in self.enrolled or one in self.left]:
            user = self.draw.choice(absent)
            add_rater(study=self.study, user=user, actor=self.lead)
            self.left.remove(user) if user in self.left else self.enrolled.append(user)

    def exclude(self):
        if len(self.cases) > 4:
            self.cases.remove(code := self.draw.choice(sorted(self.cases)))
            exclude_case(entry=self.study.cases.get(case__code=code), reason="Folded", actor=self.lead)
            self.excluded += 1
            self._note_change()

    def add_case(self):
        [case] = add_cases(self.project, S)
        add_to_study(study=self.study, codes=[case.code], reason="Arrived late", actor=self.lead)
        self.cases.add(case.code)
        self.added += 1
        self._note_change()

    def see_reference(self):
        user, code = self.draw.choice(self.users), self.draw.choice(sorted(self.cases))
        record_sightings(user, [self.project.cases.get(code=code)])
        self.known.add((str(user), code))

    def amend(self):
        if self.draw.random() < 0.5:
            self.threshold = round(self.threshold + 0.03, 2)
        else:
            self.comparison = "none" if self.comparison == "model" else "model"
        changes = {"threshold": self.threshold, "comparison": self.comparison}
        amend_comparison(study=self.study, reason="Protocol", actor=self.lead, **changes)
        self._note_change(self.comparison)

    def look(self):
        take_interim_look(study=self.study, reason="Safety", actor=self.lead)
        self.looks.append(timezone.now())

    def import_sheet(self):
        draw = self.draw
        name = draw.choice([*map(str, self.enrolled), "Outsider"])
        taken = {(one.case, one.round, one.repeat) for one in self.all_reads if one.rater == name}
        numbers = range(1, self.rounds + 1 + (self.aid == "alongside"))
        free = [(case, n, 0) for case in sorted(self.cases) for n in numbers if (case, n, 0) not in taken]
        rows = [
            (*one, aided) for one in draw.sample(free, min(len(free), 5)) for aided in self._conditions(*one)
        ]
        if not rows:
            return
        day = timezone.localdate() - timedelta(days=draw.choice([0, 0, 90]))
        washout = draw.choice([None, 7, 30])
        facts = {
            name: draw.choice([None, True, False]) for name in ("blinded", "independent", "answers_seen")
        }
        facts |= {"washout_days": washout, "read_from": None if washout else draw.choice([None, day, day])}
        lines = [
            f"{case},{name},{S},{n},{'aided' if aided else 'unaided'}" for case, n, _repeat, aided in rows
        ]
        (path := self.folder / "reads.csv").write_text(
            "\n".join(["case,rater,rating,round,condition", *lines])
        )
        source = f"sheet {len(self.sheets)}"
        options = {"new_raters": True, "despite_design": True}
        import_reads(study=self.study, path=path, source=source, actor=self.lead, **options, **facts)
        self.sheets.append(sheet := Sheet(source, facts, timezone.now()))
        self.all_reads += [Noted(name, *row, sheet.at, sheet) for row in rows]
        self.outsiders |= {name} & {"Outsider"}

    @property
    def reads(self):
        return [one for one in self.all_reads if one.case in self.cases]

    def late_changes(self):
        begun = [one.facts["read_from"] for one in self.sheets if one.is_seen and one.facts["read_from"]]
        return sum(one.seen or any(day <= one.at.date() for day in begun) for one in self.changes)

    def after_access(self):
        access = [*self.looks, *(one.at for one in self.sheets if one.is_seen)]
        own = [one for one in self.reads if one.rater == str(self.lead) and not one.sheet]
        return sum(any(at < one.at for at in access) for one in own)

    def washouts(self):
        rounds, found = defaultdict(lambda: defaultdict(list)), Counter()
        for one in self.reads:
            rounds[one.rater, one.case][one.round].append(one)
        for each in rounds.values():
            for earlier, later in pairwise(each[number] for number in sorted(each)):
                first = later[0]
                days = [(first.at - one.at).days for one in earlier]
                here = [gap for gap, one in zip(days, earlier, strict=True) if not one.sheet]
                if first.sheet:
                    declared = first.sheet.facts["washout_days"]
                    found[
                        declared if declared and min(here, default=declared) >= declared else "unknown"
                    ] += 1
                elif min(days) >= WASHOUT:
                    found["held"] += 1
                else:
                    found["shorter" if min(here, default=WASHOUT) < WASHOUT else "unknown"] += 1
        return found

    def _conditions(self, _case, number, _repeat):
        if self.aid == "after" and number == self.rounds:
            return self.draw.choice([[False], [False, True]])
        return [(number > self.rounds) != (self.draw.random() < 0.15)]

    def _note_change(self, comparison=None):
        seen = self.looks or any(one.is_seen for one in self.sheets)
        seen = seen or any(one.rater == str(self.lead) for one in self.all_reads)
        self.changes.append(Change(timezone.now(), bool(seen), comparison))

    def _work(self, user, most):
        """Answer up to `most` of what the rater is offered now."""
        rater, done = self.study.raters.get(user=user), []
        for _each in range(most):
            assign_next_round(rater)
            offered = rater.assignments.readable().select_related("round", "study_case__case", "rater__study")
            if not (one := offered.first()):
                break
            aided, grade, code = (
                one.is_aided_now,
                self.draw.choice([H, H, S, S, S, None]),
                one.study_case.case.code,
            )
            read = submit_read(assignment=one, answers=Answers(grade, aided=aided))
            if not one.round.number:
                self.practised.add(str(user))
                continue
            knew = (str(user), code) in self.known
            key = str(user), code, one.round.number, one.repeat, aided
            done.append(Noted(*key, read.submitted_at, None, self.threshold, knew, grade is None))
        return done

    def _still_to_read(self):
        """By rater: found by having everyone really read to the end, and then undoing that."""
        practised, ahead, counts = set(self.practised), self.clock.ahead, Counter()
        with transaction.atomic():
            self._drop_what_others_took_over()
            self.study.raters.update(withdrawn_at=None)
            for user in self.enrolled:
                for _each in range(self.rounds + 2):
                    read = self._work(user, 999)
                    counts[str(user)] += sum((one.rater, one.case) not in self.taken_over for one in read)
                    self.clock.advance(days=WASHOUT)
            transaction.set_rollback(True)
        self.practised, self.clock.ahead = practised, ahead
        return counts

    def _drop_what_others_took_over(self):
        first = Assignment.objects.filter(round__study=self.study, round__number=1, repeat=0)
        read = {(one.rater, one.case) for one in self.all_reads if (one.round, one.repeat) == (1, 0)}
        for case in sorted(self.cases) if self.split else ():
            given = [one.rater.user or one.rater.name for one in first.filter(study_case__case__code=case)]
            gone = [one for one in self.left if one in given and (str(one), case) not in read]
            for user in gone[: max(0, len(given) - self.split)]:
                Assignment.objects.filter(rater__user=user, study_case__case__code=case).update(done=True)
                self.taken_over.add((str(user), case))
