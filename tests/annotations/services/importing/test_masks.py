import numpy as np
import pytest
from PIL import Image as Pillow

from tests.annotations.services.importing.importing import command, write_pictures


@pytest.mark.parametrize(
    ("row", "imported"),
    [(None, ["images/a.png"]), ("a.png", ["images/a.png"]), ("masks/a.png", ["images/a.png", "masks/a.png"])],
)
def test_a_mask_is_imported_only_if_a_row_names_it_and_not_its_picture(row, imported, project, tmp_path):
    folder, sheet = tmp_path / "upload", tmp_path / "sheet.csv"
    write_pictures(folder, {"images/a.png": 1})
    (folder / "masks").mkdir()
    Pillow.fromarray(np.tri(24, 32, dtype=np.uint8) * 255).save(folder / "masks/a.png")
    sheet.write_text(f"file,patient\n{row},P1\n")
    flags = ["--sheet", sheet] if row else []
    report = command("import_images", project.name, folder, "--kind=histology", *flags)
    assert sorted(project.images.values_list("name", flat=True)) == imported
    refused = [one["file"] for one in report["refused"] if "It is a mask" in one["reason"]]
    assert refused == ([] if "masks/a.png" in imported else ["masks/a.png"])
