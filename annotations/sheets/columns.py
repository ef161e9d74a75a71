"""Which of a sheet's columns holds which of our fields, judged by its header and by its values."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from annotations.sheets.places import BARE_CODE, is_in_mouth, is_institution
from annotations.sheets.questions import ColumnQuestion
from annotations.sheets.table import Sheet
from annotations.sheets.text import folded, letters, words
from annotations.sheets.values import LESION_TYPE, YES_OR_NO, is_missing, is_summary, propose_value
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

# Headers without their spaces and punctuation, likeliest first.
SPELLINGS = {
    "file": "file filename imagefile image imagename path filepath photo picture slide arquivo imagem",
    "patient": "patient patientid patientcode patientno patientnumber pseudonym subject subjectid paciente "
    "idpaciente iddopaciente iddelpaciente codigopaciente codigodopaciente codigodelpaciente",
    "case": "case caseid casecode caseno casenumber specimen specimenid accession lesionid lesion caso "
    "idcaso iddocaso iddelcaso codigodocaso codigodelcaso numerodocaso numerodecaso lesao",
    "site": "site centre center hospital institution clinic studysite centro",
    "age": "age ageyears ageinyears patientage ageatdiagnosis idade edad idadeanos edadanos",
    "sex": "sex gender sexo",
    "tobacco": "tobacco tobaccouse smoking smoker smokingstatus tabagismo",
    "alcohol": "alcohol alcoholuse alcoholconsumption drinking drinker etilismo",
    "diagnosis": "diagnosis referencediagnosis reference grade label class dx diagnostico",
    "reference_source": "referencesource sourceofthereference diagnosissource",
    "oral_site": "oralsite lesionsite anatomicalsite subsite localization localisation location localizacao",
    "size_mm": "sizemm sizeinmm lesionsizemm largersizemm diametermm tamanhomm tamanomm",
    "size_cm": "sizecm sizeincm lesionsizecm largersizecm diametercm tamanhocm tamanocm",
    "colour": "colour color lesioncolour lesioncolor",
    "appearance": "appearance clinicalappearance morphology",
    "exclusion_reason": "exclusionreason reasonforexclusion",
    "kind": "kind imagekind imagetype",
    "magnification": "magnification objective mag",
    "microns_per_pixel": "micronsperpixel mpp umperpixel umpx μmpx μmperpixel",
    "device": "device camera scanner cameraorscanner",
}
FIELDS = {spelling: name for name, spellings in SPELLINGS.items() for spelling in spellings.split()}
# Headers that count only where the values bear them out: one of the first words, and else only the second.
# “Previous histology” and “AI diagnosis” are no reference.
HINTS = {
    "diagnosis": (
        r"diagnos\w+|dx|histol\w+|histopat\w+|anatomopat\w+|biops\w+|d[iy]splasia|grade|grau|grado",
        r"final|definitiv[eo]|result(ado)?|laudo|patholog\w+|epithelial|epitelial|oral|who|oms",
    ),
    "oral_site": (
        r"sub ?site|site|sitio|local|localizac\w+|location|ubicacion|region|regiao|topogra\w+|zona|sede",
        r"lesion|lesao|biops\w+|tumou?r|anatomi\w+|oral|intraoral|mouth|boca",
    ),
    "sex": (r"genero|sexo|sex|gender", r"[fhmv]|patient|paciente|at|birth|biologic\w+"),
    "tobacco": (r"tabaco|tabaquismo|fumo|fumante|fumador|tobacco|smoking", r"habits?|habitos?|uso|consumo"),
    "alcohol": (r"alcool|etilista|alcohol", r"habits?|habitos?|uso|consumo"),
}
JOINING = r"of|the|in|d[aeo]|del|la"
# Headers that name a case as often as they say what it is.
CASE_OR_TYPE = ("lesion", "lesao", "specimen")
MOST_JUDGED = 500
FEWEST_PLACES = 3


@dataclass
class Proposal:
    """`columns` goes from field to column. `lesion_types` are headed like a case, but name none."""

    columns: dict[str, str] = field(default_factory=dict)
    questions: list[ColumnQuestion] = field(default_factory=list)
    lesion_types: list[str] = field(default_factory=list)


def field_named(column: str) -> str | None:
    return FIELDS.get(letters(column))


def column_named(sheet: Sheet, name: str) -> str:
    for spelled in (folded, letters):
        for column in sheet.columns:
            if spelled(column) == spelled(name):
                return column
    raise Refusal(
        _("The sheet has no column “%(name)s”. Its columns: %(columns)s.")
        % {"name": name, "columns": ", ".join(sheet.columns)}
    )


def headed(sheet: Sheet, spellings: str) -> Iterator[list[str]]:
    """The columns under each of these headers, likeliest first. Two rows of a header count together first."""
    both, lower_only = defaultdict(list), defaultdict(list)
    for column in sheet.columns:
        upper, lower = map(letters, sheet.heading(column))
        for key in {upper + lower, lower + upper}:
            both[key].append(column)
        if upper:
            lower_only[lower].append(column)
    return (found[one] for found in (both, lower_only) for one in spellings.split() if one in found)


def which_twin(sheet: Sheet, name: str, twins: Sequence[str]) -> ColumnQuestion | None:
    """Nothing is asked of columns that say the same."""
    if all(len({folded(row.cells.get(one, "")) for one in twins}) == 1 for row in sheet.rows if twins[1:]):
        return None
    text = _("“%(first)s” and “%(second)s” are two columns for the same thing. Say which column to use.")
    answers = tuple((name, one) for one in twins)
    return ColumnQuestion(name, twins[0], text % {"first": twins[0], "second": twins[1]}, answers)


def names_types(sheet: Sheet, column: str) -> bool:
    """“Leukoplakia” says what a lesion is, and not which one it is."""
    cells = Counter(cell for cell in map(folded, sheet.cells(column)) if not is_summary(cell))
    is_typed = _share(cells, lambda cell: LESION_TYPE.fullmatch(words(cell))) > 0.5
    if letters(sheet.heading(column)[1]) not in CASE_OR_TYPE:
        return is_typed and cells.total() > len(cells)
    return is_typed or _share(cells, lambda cell: not re.search(r"\d|\b\w$|^[ivx]+$", cell)) > 0.5


def names_places(sheet: Sheet, column: str) -> bool:
    """Under a header that a centre could have."""
    return (
        _share(sheet.cells(column), lambda cell: is_in_mouth(cell) and not BARE_CODE.fullmatch(cell)) >= 0.5
    )


def propose_columns(
    sheet: Sheet,
    chosen: Mapping[str, str],
    scale: Sequence[str] = (),
    sites: Collection[str] = (),
    taken: Collection[str] = (),
) -> Proposal:
    """The user's choices come first, blank for none.

    `sites` are the centres that the project has, and `taken` the columns that hold its own fields.
    """
    proposer = _Proposer(sheet, chosen, scale, {folded(site) for site in sites})
    for name, column in chosen.items():
        if name not in SPELLINGS:
            raise Refusal(
                _("“%(field)s” is not a field. Fields: %(fields)s.")
                % {"field": name, "fields": ", ".join(SPELLINGS)}
            )
        if column:
            proposer.found.columns[name] = column_named(sheet, column)
    # Last, since “Site” is judged by the patients, and gives way to a column that is surely the oral site.
    for name in sorted(SPELLINGS, key=lambda name: name == "site"):
        if name not in chosen:
            proposer.propose(name, taken)
    if {"size_mm", "size_cm"} <= proposer.found.columns.keys():
        raise Refusal(_("Choose the size either in mm or in cm, not both."))
    return proposer.found


class _Proposer:
    def __init__(
        self, sheet: Sheet, chosen: Mapping[str, str], scale: Sequence[str], sites: set[str]
    ) -> None:
        self.sheet, self.chosen, self.scale, self.sites, self.found = sheet, chosen, scale, sites, Proposal()

    def propose(self, name: str, taken: Collection[str]) -> None:
        taken = {*taken, *self.found.columns.values(), *(one.column for one in self.found.questions)}
        spellings = SPELLINGS[name] + (f" {SPELLINGS['site']}" if name == "oral_site" else "")
        ranks = [
            rank
            for columns in headed(self.sheet, spellings)
            if (rank := [one for one in columns if one not in taken and self._may_hold(name, one)])
        ]
        if name in HINTS:
            hinted = [
                one
                for one in self.sheet.columns
                if one not in taken and field_named(one) is None and _hints_at(name, self.sheet.heading(one))
            ]
            fitting = [[one for one in rank if self._fits(name, one)] for rank in (*ranks, hinted)]
            ranks = [rank for rank in fitting if rank] or ranks
        if not ranks:
            return
        twins = [one for one in ranks[0] if self.sheet.cells(one)] or ranks[0]
        if question := which_twin(self.sheet, name, twins) or self._centre_or_place(name, twins[0]):
            self.found.questions.append(question)
        else:
            self.found.columns[name] = twins[0]

    def _may_hold(self, name: str, column: str) -> bool:
        upper, lower = self.sheet.heading(column)
        if name == "site":
            return not self._is_place(column)
        if name == "oral_site" and field_named(lower) == "site" and field_named(upper + lower) != name:
            return self._is_place(column)
        if name in ("file", "patient", "case") and _share(self.sheet.cells(column), YES_OR_NO.fullmatch) == 1:
            return False
        if name == "case" and names_types(self.sheet, column):
            self.found.lesion_types.append(column)
            return False
        return name != "kind" or self._fits(name, column)

    def _is_place(self, column: str) -> bool:
        is_known = _share(self.sheet.cells(column), lambda cell: folded(cell) in self.sites) == 1
        has_own = "oral_site" in self.chosen or "oral_site" in map(field_named, self.sheet.columns)
        return names_places(self.sheet, column) and not (is_known and has_own)

    def _fits(self, name: str, column: str) -> bool:
        if name == "oral_site":
            return _share(self.sheet.cells(column), is_in_mouth) >= 0.5
        if name == "sex" and {"h", "v"} & set(map(folded, self.sheet.examples(column))):
            return True
        choices = self.scale if name == "diagnosis" else ()
        return _share(self.sheet.cells(column), lambda cell: propose_value(name, cell, choices)) > 0.5

    def _centre_or_place(self, name: str, column: str) -> ColumnQuestion | None:
        cells = self.sheet.cells(column) if name in ("site", "oral_site") else []
        if letters(column) == "oralsite":
            return None
        if name == "oral_site":
            is_open = _share(cells, lambda cell: is_institution(cell) or folded(cell) in self.sites) > 0.5
        else:
            is_open = (
                letters(self.sheet.heading(column)[1]) == "site"
                and "oral_site" not in self.found.columns
                and not _share(cells, lambda cell: is_institution(cell) or folded(cell) in self.sites)
                and (_may_be_places(cells) or self._splits_a_patient(column))
            )
        if not (cells and is_open):
            return None
        text = _("Does “%(column)s” (%(examples)s) hold the centre, or the place in the mouth?")
        values = {"column": column, "examples": ", ".join(self.sheet.examples(column))}
        return ColumnQuestion(
            name, column, text % values, (("site", column), ("oral_site", column), (name, ""))
        )

    def _splits_a_patient(self, column: str) -> bool:
        """Two centres may give out one pseudonym, but hardly always to people of the same age."""
        patient, age = (self.found.columns.get(name, "") for name in ("patient", "age"))
        seen, members = defaultdict(set), defaultdict(set)
        for row in self.sheet.rows:
            if {patient, column} <= row.cells.keys():
                pseudonym, site = folded(row.cells[patient]), folded(row.cells[column])
                members[site].add(pseudonym)
                if age in row.cells:
                    seen[pseudonym].add((site, row.cells[age]))
        if split := [pairs for pairs in seen.values() if len(dict(pairs)) > 1]:
            return 2 * sum(len({age for _site, age in pairs}) == 1 for pairs in split) > len(split)
        return _overlap_here_and_there(list(members.values()))


def _may_be_places(cells: Collection[str]) -> bool:
    """Codes that run on past the mouth's, as C01 to C08 do, count centres."""
    needed = 1 if _share(cells, BARE_CODE.fullmatch) == 1 else 1 / MOST_JUDGED
    return _share(cells, is_in_mouth) >= needed


def _overlap_here_and_there(groups: Sequence[set[str]]) -> bool:
    """Centres share no pseudonym, or most, if each counts from 1. Places in the mouth share a few."""
    counts = Counter(pseudonym for group in groups for pseudonym in group)
    shared = {pseudonym for pseudonym, count in counts.items() if count > 1}
    if len(groups) < FEWEST_PLACES or not shared:
        return False
    reach = sorted(map(len, groups))[-2]  # the largest centre counts on alone
    return any(2 * len(group & shared) < min(len(group), reach) for group in groups)


def sizes_without_unit(sheet: Sheet, mapping: Mapping[str, str]) -> list[str]:
    """Columns that look like the lesion's size. Their unit is never guessed."""
    if mapping.keys() & {"size_mm", "size_cm"}:
        return []
    sizes = {"size", "diameter", "tamanho", "tamano"}
    return [column for column in sheet.columns if sizes & set(words(column).split())]


def likely_patients(sheet: Sheet, mapping: Mapping[str, str]) -> dict[str, int]:
    """Unmapped columns that join the rows into many small groups, each with its number of groups.

    They are suggested and never assumed: a “group” may as well be an arm of a trial.
    """
    if "patient" in mapping:
        return {}
    found = {}
    for column in sheet.columns:
        cells = [folded(cell) for cell in sheet.cells(column)]
        groups = len(set(cells))
        is_filled = 2 * len(cells) > len(sheet.rows)
        is_free = column not in mapping.values() and field_named(column) != "case"
        if is_free and is_filled and groups < len(cells) <= groups**2:
            found[column] = groups
    return found


def _hints_at(name: str, heading: tuple[str, str]) -> bool:
    """The upper header may be only a group's title, such as “Clinical data”."""
    key, other = HINTS[name]
    upper, lower = map(words, heading)
    said = (lower if re.search(rf"\b({key})\b", lower) else f"{upper} {lower}").split()
    return any(re.fullmatch(key, word) for word in said) and all(
        re.fullmatch(f"{key}|{other}|{JOINING}", word) for word in said
    )


def _share(cells: Collection[str], holds: Callable[[str], object]) -> float:
    """Among the different values that are not missing."""
    distinct = [cell for cell in list(dict.fromkeys(cells))[:MOST_JUDGED] if not is_missing(cell)]
    return sum(bool(holds(cell)) for cell in distinct) / len(distinct) if distinct else 0
