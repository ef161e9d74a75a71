"""The demo's projects and accounts. Each app adds its share in a queued job, through its `demo` step."""

from dataclasses import dataclass

from django.db import transaction
from django.utils.crypto import salted_hmac

from oralsite.jobs.models import Job
from oralsite.jobs.services import enqueue
from oralsite.progress import Progress, part_of
from oralsite.projects.models import Project, User
from oralsite.projects.roles import Role
from oralsite.projects.scales import TEMPLATES
from oralsite.projects.services.members import set_member
from oralsite.projects.services.projects import create_project
from oralsite.steps import steps_for

HISTOLOGY = "Demo: epithelial dysplasia"
PHOTOGRAPHS = "Demo: mouth photographs"
SCALES = {HISTOLOGY: TEMPLATES["dysplasia"], PHOTOGRAPHS: TEMPLATES["suspicious"]}
LEAD = "demo-lead"
PEOPLE = {
    LEAD: ("Demo Lead", Role.LEAD),
    "demo-annotator": ("Annotator A", Role.ANNOTATOR),
    "demo-annotator-b": ("Annotator B", Role.ANNOTATOR),
    **{f"demo-rater-{letter.lower()}": (f"Rater {letter}", Role.RATER) for letter in "ABCDE"},
}


@dataclass(frozen=True)
class DemoAccount:
    username: str
    password: str


def load_demo() -> list[DemoAccount]:
    """Create whatever the demo lacks, and return its accounts."""
    accounts = [DemoAccount(username, _password(username)) for username in PEOPLE]
    users = [_user(account) for account in accounts]
    for name, scale in SCALES.items():
        with transaction.atomic():
            project = Project.objects.filter(name=name, synthetic=True).first()
            if project is None:
                project = create_project(name=name, scale=scale, lead=None, synthetic=True)
                for user in users:
                    set_member(
                        project=project, user=user, roles=[PEOPLE[user.username][1]], site=None, actor=None
                    )
                for user in User.objects.filter(is_superuser=True):
                    set_member(project=project, user=user, roles=[Role.LEAD], site=None, actor=None)
            if not project.jobs.filter(kind="demo").exclude(status__in=Job.UNSUCCESSFUL).exists():
                enqueue("demo", project=project, actor=None)
    return accounts


def build_demo(job: Job, progress: Progress) -> None:
    pictures, *others = steps_for("demo")
    pictures(job.project, part_of(progress, 0, 0.9))
    for step in others:
        step(job.project, part_of(progress, 0.9, 1))


def demo_lead() -> User:
    return User.objects.get(username=LEAD, simulated=True)


def _password(username: str) -> str:
    # Drawn from the installation's random secret, so that each start can print it again.
    return salted_hmac("demo password", username, algorithm="sha256").hexdigest()[:16]


def _user(account: DemoAccount) -> User:
    return User.objects.filter(username=account.username, simulated=True).first() or User.objects.create_user(
        username=account.username, password=account.password, name=PEOPLE[account.username][0], simulated=True
    )
