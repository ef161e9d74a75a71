from collections import Counter

from annotations.demo_review import add_demo_review
from annotations.models import Region, Task
from oralsite.demo import PHOTOGRAPHS, load_demo
from oralsite.progress import no_progress
from oralsite.projects.models import Project, User
from tests.factories import add_image, add_region


def test_the_demo_has_tasks_in_each_state_and_an_approved_region_on_every_image(db):
    load_demo()
    project, author = Project.objects.get(name=PHOTOGRAPHS), User.objects.get(username="demo-annotator")
    drawn = {add_region(add_image(project), author=author) for _ in range(9)}
    for _ in range(2):
        add_demo_review(project, no_progress)
    states = Counter(Task.objects.values_list("state", flat=True))
    assert states == {"approved": 9, "submitted": 3, "returned": 2, "assigned": 3}
    assert set(Region.objects.approved()) == drawn
