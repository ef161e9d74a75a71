from django.db.models import Q

from oralsite.archiving import Table, archive
from raters import models

# Nobody sees an answer until its study is closed, and an archive can be read.
archive(Table(models.Study, only=Q(state=models.StudyState.CLOSED)))
archive(Table(models.Assignment, fixed={"draft": None}))
for model in (
    models.StudyCase,
    models.StudyView,
    models.StudyRater,
    models.Round,
    models.Read,
    models.Amendment,
    models.InterimLook,
    models.Ruling,
    models.Consensus,
    models.ConsensusGrade,
):
    archive(Table(model))
