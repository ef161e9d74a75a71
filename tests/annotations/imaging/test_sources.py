import json
import shutil
import struct
import zlib

import numpy as np
import pytest
import pyvips
from PIL import Image as Pillow

from annotations.imaging import slides
from annotations.imaging.sources import group_files, inspect_image, opened
from oralsite.refusal import Refusal
from tests.annotations.imaging.pictures import (
    from_jpeg,
    pixels_of,
    posed,
    scene,
    write_leica,
    write_svs,
    write_tiled,
)
from tests.shared_data import shared


def test_every_public_sample_has_its_size_scale_and_colour():
    folder = shared("formats")
    expected = json.loads((folder / "expected.json").read_text())
    for name in (name for name in expected if name.startswith("images/")):
        answer, path = expected[name], folder / name
        files = sorted(path.parent.iterdir()) if path.suffix == ".dcm" else [path]
        with opened({file.name: file for file in files}) as prepared:
            facts, colour = prepared.facts, from_jpeg(prepared.picture.thumbnail(64)).mean(axis=(0, 1))
        assert (facts.width, facts.height) == (answer["width"], answer["height"]), name
        assert facts.microns_per_pixel == pytest.approx(answer["microns_per_pixel"]), name
        if "low-range" in name:
            assert 60 < colour.mean() < 200
        else:
            # The listed means are of raw pixels: before a profile is applied or transparency turns white.
            listed = next(library for library in answer["libraries"].values() if library["opens"])
            assert colour == pytest.approx(
                listed["mean_rgb"], abs=65 if "transpar" in answer["quirk"] else 12
            ), name


def test_a_dicom_slide_is_inspected_by_its_folder_or_any_file():
    folder = shared("formats/images/slides/dicom-series")
    assert inspect_image(folder) == inspect_image(folder / "boxes_1.dcm")
    assert inspect_image(folder).width == 16


def test_two_dicom_slides_in_one_folder_are_refused_so_that_neither_is_lost(tmp_path):
    for name in ("dicom-series/boxes_0.dcm", "dicom-single/sm_image.dcm"):
        shutil.copy(shared(f"formats/images/slides/{name}"), tmp_path)
    with pytest.raises(Refusal, match="several slides"):
        inspect_image(tmp_path)


def test_files_are_grouped_into_images_by_name():
    groups = {
        "x/a.mrxs": ["x/a.mrxs", "x/a/Data0000.dat", "x/a/Slidedat.ini"],
        "x/d": ["x/d/0.dcm", "x/d/1.DCM"],
        "h.vms": ["h.vms", "h(0,1).jpg", "h.jpg", "h.opt", "h_macro.jpg"],
        "h2.jpg": ["h2.jpg"],
        "loose.dcm": ["loose.dcm"],
    }
    assert group_files(name for files in groups.values() for name in reversed(files)) == groups


@pytest.mark.parametrize("order", ["<u2", ">u2"])
def test_twelve_bits_in_sixteen_are_neither_black_nor_white(order, tmp_path):
    ramp = np.tile(np.arange(256), (8, 1))
    Pillow.fromarray((ramp * 4095 // 255).astype(order)).save(tmp_path / "a.tif")
    assert np.abs(pixels_of(tmp_path / "a.tif")[..., 0] - ramp).max() <= 1


def test_opaque_alpha_does_not_hide_that_colours_use_twelve_bits(tmp_path):
    pixels = np.full((8, 8, 4), (4095, 2048, 0, 65535), np.uint16)
    pyvips.Image.new_from_array(pixels, interpretation="rgb16").pngsave(str(tmp_path / "a.png"), bitdepth=16)
    assert pixels_of(tmp_path / "a.png")[0, 0].tolist() == [255, 128, 0]


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_cmyk_red_is_red(suffix, tmp_path):
    Pillow.new("CMYK", (16, 16), (0, 255, 255, 0)).save(tmp_path / f"a.{suffix}")
    red, green, blue = pixels_of(tmp_path / f"a.{suffix}")[8, 8]
    assert red > 200 > 70 > max(green, blue)


@pytest.mark.parametrize("suffix", ["png", "webp", "jp2", "tif", "avif"])
def test_transparency_turns_white(suffix, tmp_path):
    Pillow.new("RGBA", (16, 16), (0, 0, 0, 0)).save(tmp_path / f"a.{suffix}")
    assert pixels_of(tmp_path / f"a.{suffix}").min() == 255


@pytest.mark.parametrize("name", ["photo.png", "slide.tif"])
def test_a_wide_gamut_picture_is_srgb_in_thumbnail_tile_and_sample(name, tmp_path):
    colour, path = (200, 60, 90), tmp_path / name
    flat = pyvips.Image.new_from_array(np.full((600, 600, 3), colour, np.uint8), interpretation="srgb")
    wide = flat.icc_transform("p3", input_profile="srgb")
    assert abs(wide(0, 0)[0] - colour[0]) > 10
    wide.write_to_file(str(path), **({"tile": True, "pyramid": True} if name == "slide.tif" else {}))
    with opened({name: path}) as prepared:
        picture = prepared.picture
        assert (prepared.pyramid is None) == (name == "slide.tif")
        sample = picture.read(0, 0, 64, 64, (64, 64))
        for view in (from_jpeg(picture.thumbnail(64)), from_jpeg(picture.tile(0, 0, 0)), sample):
            assert view[9, 9].tolist() == pytest.approx(colour, abs=3)


def test_a_slides_frame_starts_at_its_scanned_area(tmp_path):
    path = write_leica(tmp_path / "a.scn", scene(1), origin=(700, 300))
    facts = inspect_image(path)
    assert (facts.origin_x, facts.origin_y, facts.width, facts.height) == (700, 300, 320, 240)
    assert np.array_equal(pixels_of(path), scene(1))


def test_a_slides_smaller_tiles_show_the_same_place(tmp_path):
    pixels = np.zeros((901, 1403, 3), np.uint8)
    pixels[600:640, 1200:1240] = 255
    with opened({"a.svs": write_svs(tmp_path / "a.svs", pixels, pyramid=True)}) as prepared:
        rows, columns = np.nonzero(from_jpeg(prepared.picture.tile(1, 1, 0))[..., 0] > 128)
        assert prepared.pyramid is None
    assert (rows.min(), columns.min() + 512) == (300, 600)


def test_a_large_slide_without_smaller_levels_gets_a_pyramid(tmp_path, monkeypatch):
    monkeypatch.setattr(slides, "MAX_SMALLEST_LEVEL_PIXELS", 1000)
    monkeypatch.setattr(slides, "BLOCK_SIZE", 128)
    with opened({"a.svs": write_svs(tmp_path / "a.svs", scene(2))}) as prepared:
        assert prepared.pyramid
        assert prepared.facts.microns_per_pixel == 0.5
        assert np.array_equal(prepared.picture.read(0, 0, 320, 240, (320, 240)), scene(2))


def test_ome_channels_on_separate_pages_make_one_colour_picture(tmp_path):
    header = """<OME xmlns="o"><Image><Pixels SizeC="3" SizeZ="1" SizeT="1" PhysicalSizeX="250"
        PhysicalSizeXUnit="nm"/></Image></OME>"""
    path = write_tiled(
        tmp_path / "a.ome.tif", np.vstack(scene(3).transpose(2, 0, 1)), header, page_height=240
    )
    assert inspect_image(path).microns_per_pixel == 0.25
    assert np.array_equal(pixels_of(path), scene(3))


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "bmp", "webp", "jp2", "avif", "svs", "heic", "dcm"])
def test_a_truncated_file_is_refused(suffix, tmp_path):
    path = tmp_path / f"a.{suffix}"
    public = {"heic": "photos/iphone8-orientation6.heic", "dcm": "slides/dicom-single/sm_image.dcm"}
    if suffix in public:
        shutil.copyfile(shared(f"formats/images/{public[suffix]}"), path)
    elif suffix == "svs":
        write_svs(path, scene(4))
    else:
        Pillow.fromarray(scene(4)).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    with pytest.raises(Refusal, match="damaged"):
        inspect_image(path)


@pytest.mark.parametrize("orientation", [1, 2, 6, 7])
@pytest.mark.parametrize("brand", [b"avif", b"mif1"])
def test_an_avif_is_read_upright(orientation, brand, tmp_path):
    path, exif = tmp_path / "a.avif", Pillow.Exif()
    exif[0x0112] = orientation
    posed(scene(1), orientation).save(path, exif=exif, speed=10, subsampling="4:4:4")
    path.write_bytes(path.read_bytes().replace(b"ftypavif", b"ftyp" + brand))
    assert inspect_image(path).orientation == orientation
    assert np.abs(pixels_of(path).astype(int) - scene(1)).mean() < 4


def test_svg_is_refused_under_any_name(tmp_path):
    (tmp_path / "a.png").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    with pytest.raises(Refusal, match="It is not a JPEG"):
        inspect_image(tmp_path / "a.png")


@pytest.mark.parametrize(("side", "reason"), [(30_000, "decompression bomb"), (200_000, "the limit")])
def test_a_huge_claim_is_refused_from_its_header(side, reason, tmp_path):
    Pillow.new("L", (8, 8)).save(tmp_path / "a.png")
    png = (tmp_path / "a.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    (tmp_path / "a.png").write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    with pytest.raises(Refusal, match=reason):
        inspect_image(tmp_path / "a.png")


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_bmp_past_the_limit_is_not_called_damaged(tmp_path):
    Pillow.new("RGB", (8, 8)).save(tmp_path / "a.bmp")
    bmp = (tmp_path / "a.bmp").read_bytes()
    (tmp_path / "a.bmp").write_bytes(bmp[:18] + struct.pack("<II", 13_100, 13_100) + bmp[26:])
    with pytest.raises(Refusal, match="13,100 × 13,100 pixels; the limit"):
        inspect_image(tmp_path / "a.bmp")


def test_a_slide_cannot_name_a_file_outside_its_upload(tmp_path):
    Pillow.fromarray(scene(5)).save(tmp_path / "private.jpg")
    (tmp_path / "a.vms").write_text(
        "[Virtual Microscope Specimen]\nNoLayers=1\nNoJpegColumns=1\nNoJpegRows=1\n"
        f"ImageFile={'../' * 12}{tmp_path}/private.jpg\nMapFile=a_map.jpg\n"
    )
    (tmp_path / "b").mkdir()
    (tmp_path / "b/Slidedat.ini").write_text("[DATAFILE]\r\nFILE_COUNT = 1\r\nFILE_0 = ../../private.jpg\r\n")
    shutil.copy(tmp_path / "private.jpg", tmp_path / "b.mrxs")
    for name in ("a.vms", "b.mrxs"):
        with pytest.raises(Refusal, match="outside its own folder"):
            inspect_image(tmp_path / name)


def test_an_mrxs_file_without_its_folder_does_not_pass_as_its_preview(tmp_path):
    Pillow.fromarray(scene(5)).save(tmp_path / "a.mrxs", "JPEG")
    with pytest.raises(Refusal, match="needs the folder “a”"):
        inspect_image(tmp_path / "a.mrxs")
