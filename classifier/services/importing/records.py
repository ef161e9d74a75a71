"""A project's cases, images and regions, as the rows of a sheet may name them."""

from collections.abc import Iterator

from annotations.models import Region
from annotations.services.records.sites import SiteNames
from classifier.sheets.records import Record, Records
from oralsite.projects.models import Project, Site


def records_of(project: Project) -> Records:
    """Images and regions are only loaded if a column may name them."""
    columns = ("pk", "code", "patient__pseudonym", "patient__site__name")
    cases = {row[0]: Record(*row) for row in project.cases.order_by("pk").values_list(*columns)}

    def images() -> Iterator[Record]:
        for case, image, name in project.images.values_list("case", "pk", "name"):
            if case in cases:
                yield cases[case]._replace(image=image, file=name)

    def regions() -> Iterator[Record]:
        present = Region.objects.present().filter(image__project=project)
        for case, image, name, region in present.values_list("image__case", "image", "image__name", "pk"):
            if case in cases:
                yield cases[case]._replace(image=image, file=name, region=region)

    names, ever = SiteNames(project), Site.with_retired.filter(project=project)
    sites = {name: names.current(name) for name in ever.values_list("name", flat=True)}
    return Records(list(cases.values()), images(), regions(), sites)
