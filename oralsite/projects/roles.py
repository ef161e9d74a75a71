"""The roles of a project, and which of them may do what."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    LEAD = "lead", _("Lead")
    CURATOR = "curator", _("Curator")
    ANNOTATOR = "annotator", _("Annotator")
    REVIEWER = "reviewer", _("Reviewer")
    RATER = "rater", _("Rater")
    ADJUDICATOR = "adjudicator", _("Adjudicator")
    VIEWER = "viewer", _("Viewer")


ROLE_DESCRIPTIONS = {
    Role.LEAD: _("Lead: runs the project: people, models and studies"),
    Role.CURATOR: _("Curator: adds and corrects patients, cases and images"),
    Role.ANNOTATOR: _("Annotator: draws regions and places cutouts"),
    Role.REVIEWER: _("Reviewer: checks and corrects the drawn regions"),
    Role.RATER: _("Rater: reads blinded cases, and sees nothing else"),
    Role.ADJUDICATOR: _("Adjudicator: rules where raters disagree, and sees nothing else"),
    Role.VIEWER: _("Viewer: sees images and results, and changes nothing"),
}

Roles = frozenset[Role]

EVERYONE: Roles = frozenset(Role)
# Whoever sees the cases sees their reference, and so cannot be a blinded rater or adjudicator.
# A project can hide them from its annotators: see `Membership.is_blinded`.
SEE_CASES: Roles = EVERYONE - {Role.RATER, Role.ADJUDICATOR}
SEE_RESULTS: Roles = frozenset({Role.LEAD, Role.CURATOR, Role.REVIEWER, Role.VIEWER})
DRAW: Roles = frozenset({Role.LEAD, Role.ANNOTATOR, Role.REVIEWER})
REVIEW: Roles = frozenset({Role.LEAD, Role.REVIEWER})
ADJUDICATE: Roles = frozenset({Role.ADJUDICATOR})
CURATE: Roles = frozenset({Role.LEAD, Role.CURATOR})
MANAGE: Roles = frozenset({Role.LEAD})
