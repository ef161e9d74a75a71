import numpy as np
import pytest
from PIL import Image as Pillow
from scipy import ndimage

from annotations.imaging.masks import find_masks
from tests.annotations.imaging.pictures import on_glass, scene

PICTURE = scene(1)
BINARY = (np.hypot(*(np.indices((240, 320)) - 120)) < 70).astype(np.uint8) * 255
CLASSES = (PICTURE[..., 0] // 100).astype(np.uint8)
COLOURED = np.uint8([[0, 0, 0], [128, 0, 0], [0, 128, 0]])[CLASSES]
NUCLEI = np.kron(np.arange(300, dtype=np.uint16).reshape(15, 20), np.ones((16, 16), np.uint16))


@pytest.fixture
def masks_among(tmp_path):
    def find(pictures):
        files = {name: tmp_path / f"{at}{name[-4:]}" for at, name in enumerate(pictures)}
        for name, pixels in pictures.items():
            Pillow.fromarray(pixels).save(files[name])
        return find_masks(files)

    return find


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("masks/P01.png", BINARY),
        ("labels/P01.png", CLASSES),
        ("Máscaras/P01.jpg", BINARY),
        ("SegmentationClass/P01.png", COLOURED),
        ("tumour/P01.png", COLOURED),
        ("images/P01.png", BINARY),
        ("images/P01_gt.tif", NUCLEI),
        ("images/P01_epitelio.bmp", BINARY),
        ("images/P01Mask.png", ndimage.gaussian_filter(BINARY, 20)),
        ("images/mask-P01.png", 0 * BINARY),
        ("masks/of_an_earlier_import.png", BINARY),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mask_is_found_wherever_it_lies(name, pixels, masks_among):
    assert masks_among({"images/P01.jpg": PICTURE, name: pixels}) == [name]


def test_the_name_of_the_whole_upload_makes_no_mask(masks_among):
    pictures = {"with masks/images/a.png": COLOURED, "with masks/masks/a.png": BINARY}
    assert masks_among(pictures) == ["with masks/masks/a.png"]
    assert masks_among({"masks/a.png": BINARY}) == ["masks/a.png"]


def test_pictures_with_such_names_are_pictures(masks_among):
    pictures = {
        "benign/1.png": PICTURE,
        "malignant/1.png": scene(2)[..., 0],
        "labels/1.jpg": scene(3),
        "segmentation/1_biopsy.png": on_glass(scene(4), 40, 320, 240),
        "with_oxygen_mask.jpg": scene(5),
        "chart.png": BINARY,
    }
    assert masks_among(pictures) == []
