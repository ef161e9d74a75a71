from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from annotations.services.importing.entry import Entry
from annotations.services.importing.run import import_picture, new_import
from annotations.storage import forget_local_copy, picture_of
from tests.annotations.imaging.pictures import write_svs
from tests.factories import noise


@pytest.mark.django_db(transaction=True)
def test_a_thread_that_first_opens_a_slide_keeps_no_connection_to_the_database(project, tmp_path):
    path, entry = write_svs(tmp_path / "a.svs", noise(64, 64)), Entry("a.svs", "P1", "C1", "", "North", row=2)
    import_picture(entry, path, kind="histology", source=new_import(project, None))
    forget_local_copy(slide := project.images.get(pyramid=""))
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(lambda: (picture_of(slide).width, connection.connection)).result() == (64, None)
