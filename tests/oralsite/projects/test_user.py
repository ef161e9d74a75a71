from oralsite.projects.models import Project, User


def test_only_administrators_and_leads_of_real_projects_create_projects(project, lead, annotator):
    people = (User.objects.create_superuser("administrator"), lead, annotator)
    assert [one.can_create_projects for one in people] == [True, True, False]
    Project.objects.update(synthetic=True)
    assert [one.can_create_projects for one in people] == [True, False, False]
