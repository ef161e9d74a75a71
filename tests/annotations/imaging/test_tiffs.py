import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image as Pillow

from annotations.imaging.sources import inspect_image, opened
from annotations.imaging.tiff import endings, files
from annotations.imaging.tiff.headers import ramps
from oralsite.refusal import Refusal
from tests.annotations.imaging.pictures import pixels_of, posed, scene

PIXELS = scene(1, 150, 100)
PLANES = PIXELS.transpose(2, 0, 1)
GREY = np.repeat(PIXELS[..., :1], 3, axis=2)
CODECS = ["zlib", "lzw", "jpeg", "webp", "zstd", "lzma", "jpeg2000", "jpegxr", "jpegxl"]
TILE = (32, 32)
RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.tif"


def error(path, expected=PIXELS):
    return np.abs(pixels_of(path).astype(int) - expected).mean()


def write(path, layout, codec, **options):
    options |= {"compression": codec, "tile": None if layout == "strips" else TILE, "metadata": {}}
    if codec == "jpeg":
        options["subsampling"] = (1, 1)
    with tifffile.TiffWriter(path, ome=layout == "ome") as tiff:
        tiff.write(PIXELS, rowsperstrip=16, subifds=1 if layout == "ome" else None, **options)
        if layout in ("pyramid", "ome"):
            tiff.write(PIXELS[::2, ::2], subfiletype=1, **options)


def destroy(path, index, part=1.0):
    with tifffile.TiffFile(path) as tiff:
        offset, length = tiff.pages[0].dataoffsets[index], tiff.pages[0].databytecounts[index]
    with path.open("r+b") as file:
        file.seek(offset + length - int(length * part))
        file.write(bytes(int(length * part)))


def change_tag(path, name, change):
    with tifffile.TiffFile(path, mode="r+") as tiff:
        tag = tiff.pages[0].tags[name]
        tag.overwrite(change(tag.value))


@pytest.mark.parametrize("layout", ["strips", "tiles", "pyramid", "ome"])
@pytest.mark.parametrize("codec", CODECS)
def test_every_codec_gives_its_pixels_and_a_destroyed_part_is_refused(codec, layout, path):
    write(path, layout, codec)
    assert error(path) <= (3 if codec == "jpeg" else 0)
    destroy(path, 2)
    with pytest.raises(Refusal, match="damaged"):
        inspect_image(path)


@pytest.mark.parametrize(
    ("codec", "part", "few"),
    [("zlib", 1, 0), ("jpeg", 1, 0), ("jpeg", 0.3, 500), ("jpeg", 0.3, 0), ("zlib", 0.3, 0)],
)
@pytest.mark.parametrize("description", ["", "Aperio Image Library|MPP = 0.5"])
def test_a_slides_destroyed_tile_is_found_between_the_probes(
    codec, part, few, description, path, monkeypatch
):
    monkeypatch.setattr(files, "MAX_JPEG_TILES_DECODED", few)
    with tifffile.TiffWriter(path) as tiff:
        for level, width in enumerate((4096, 2048)):
            options = {"description": description, "metadata": None, "subfiletype": level}
            tiff.write(scene(1, width, 64 >> level), tile=(64, 64), compression=codec, **options)
    with opened({"a.tif": path}) as prepared:
        assert prepared.pyramid is None
    destroy(path, 8, part)
    with pytest.raises(Refusal, match="damaged"):
        inspect_image(path)


@pytest.mark.parametrize("layout", ["strips", "tiles", "pyramid", "ome"])
@pytest.mark.parametrize("codec", ["zlib", "jpeg", "jpeg2000"])
@pytest.mark.parametrize("part", [0.2, 0.5])
def test_a_part_whose_end_is_wiped_is_refused(codec, layout, part, path):
    write(path, layout, codec)
    destroy(path, 2, part)
    with pytest.raises(Refusal, match="damaged"):
        inspect_image(path)


@pytest.mark.parametrize("at_once", [100, 10**6])
@pytest.mark.parametrize("layout", [{"rowsperstrip": 64}, {"tile": (64, 160)}])
def test_deflate_is_held_to_its_checksum_also_past_the_last_row(layout, at_once, path, monkeypatch):
    monkeypatch.setattr(endings, "MAX_BYTES_AT_ONCE", at_once)
    padded = np.pad(PIXELS, ((0, 29), (0, 10 if "tile" in layout else 0), (0, 0)))
    parts = [imagecodecs.zlib_encode(rows) for rows in (padded[:64], padded[64:])]
    tifffile.imwrite(path, iter(parts), shape=PIXELS.shape, dtype="u1", compression="zlib", **layout)
    assert error(path) == 0
    destroy(path, 1, 4.5 / len(parts[1]))
    with pytest.raises(Refusal, match="damaged"):
        inspect_image(path)


def test_zeros_after_a_jpegs_end_are_no_damage(path):
    strip = imagecodecs.jpeg_encode(PIXELS, 95, subsampling="444") + bytes(64)
    options = {"shape": PIXELS.shape, "dtype": "u1", "rowsperstrip": 100, "subsampling": (1, 1)}
    tifffile.imwrite(path, iter([strip]), compression="jpeg", **options)
    assert error(path) < 3


def test_an_aperio_slide_in_another_codec_keeps_its_scale(path):
    header = "Aperio Image Library|AppMag = 20|MPP = 0.5"
    tifffile.imwrite(path, PIXELS, tile=TILE, compression="jpegxl", description=header, metadata=None)
    facts = inspect_image(path)
    assert (facts.microns_per_pixel, facts.magnification, error(path)) == (0.5, 20, 0)


def test_an_unknown_compression_is_named(path):
    write(path, "tiles", "zlib")
    change_tag(path, "Compression", lambda _old: 32809)
    with pytest.raises(Refusal, match=r"compression \(THUNDERSCAN\)"):
        inspect_image(path)


def test_a_tile_that_the_scanner_left_out_is_white(path):
    write(path, "tiles", "zlib")
    for tag in ("TileOffsets", "TileByteCounts"):
        change_tag(path, tag, lambda old: (0, *old[1:]))
    expected = PIXELS.copy()
    expected[:32, :32] = 255
    assert error(path, expected) == 0


@pytest.mark.parametrize("bits", [4, 10, 12, 14])
def test_packed_bits_are_scaled_by_their_stated_depth_however_dim(bits, path):
    dim = PIXELS // 5
    tifffile.imwrite(
        path, np.round(dim / 255 * (2**bits - 1)).astype(f"u{1 + bits // 8}"), bitspersample=bits
    )
    assert error(path, dim) <= 128 // 2**bits


@pytest.mark.parametrize("tile", [None, TILE])
@pytest.mark.parametrize(
    ("stored", "options", "expected"),
    [
        (PLANES, {"photometric": "rgb", "planarconfig": "separate"}, PIXELS),
        (PLANES * np.uint16(257), {"photometric": "rgb", "planarconfig": "separate"}, PIXELS),
        (PIXELS * np.uint16(257), {"byteorder": ">", "compression": "zstd", "predictor": True}, PIXELS),
        (255 - GREY[..., 0], {"photometric": "miniswhite", "compression": "zstd"}, GREY),
        (
            GREY[..., 0],
            {"colormap": ramps(RED)[0].T * np.uint16(257), "compression": "lzma"},
            GREY * [1, 0, 0],
        ),
        (np.dstack([PIXELS, 0 * GREY[..., 0]]), {"extrasamples": ["unspecified"]}, PIXELS),
        (np.dstack([PIXELS, 0 * GREY[..., 0]]), {"compression": "zstd"}, 255),
        (PIXELS, {"tile": (1024, 1024)}, PIXELS),
    ],
    ids=["planar", "planar 16", "big-endian", "inverted", "palette", "selection", "alpha", "large tile"],
)
def test_any_arrangement_of_samples_gives_the_same_colours(stored, options, expected, tile, path):
    tifffile.imwrite(path, stored, **{"tile": tile} | options)
    assert error(path, expected) == 0


@pytest.mark.parametrize("codec", [None, "lzw", "zstd", "jpeg2000"])
@pytest.mark.parametrize(("black", "white", "colour"), [(0, 255, 255), (16, 235, 240)])
def test_ycbcr_is_shown_as_rgb(codec, black, white, colour, path):
    full = np.asarray(Pillow.fromarray(PIXELS).convert("YCbCr")) - np.array([0, 128, 128])
    stored = full * [(white - black) / 255, *[(colour - 128) / 127] * 2] + [black, 128, 128]
    tifffile.imwrite(path, stored.round().astype("u1"), photometric="ycbcr", compression=codec)
    change_tag(path, "ReferenceBlackWhite", lambda _old: (black, 1, white, 1, *(128, 1, colour, 1) * 2))
    assert error(path) < 1.5


@pytest.mark.parametrize("codec", [None, "zlib"])
def test_ycbcr_with_one_colour_for_four_pixels_is_shown_as_rgb(codec, path):
    full = np.asarray(Pillow.fromarray(PIXELS).convert("YCbCr")).reshape(50, 2, 75, 2, 3).swapaxes(1, 2)
    blocks = np.dstack([full[..., 0].reshape(50, 75, 4), full[..., 1:].mean(axis=(2, 3)).astype("u1")])
    strip = imagecodecs.zlib_encode(blocks) if codec else blocks.tobytes().ljust(PIXELS.size)
    options = {"shape": PIXELS.shape, "dtype": "u1", "rowsperstrip": 100, "compression": codec}
    tifffile.imwrite(path, iter([strip]), photometric="ycbcr", **options)
    change_tag(path, "YCbCrSubSampling", lambda _old: (2, 2))
    assert error(path) < 8


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("white", [1, 255, 4095])
def test_floats_that_pass_their_white_are_clipped(dtype, white, path):
    values, expected = PIXELS / 255 * white, PIXELS.copy()
    values[:20], expected[:20] = 1.1 * white, 255
    values[50, :3], expected[50, :3] = [[12 * white], [np.inf], [np.nan]], [[255], [255], [0]]
    tifffile.imwrite(path, values.astype(dtype), photometric="rgb")
    assert np.abs(pixels_of(path).astype(int) - expected).max() <= 1


@pytest.mark.parametrize("glare", [2.5, 20, 300])
@pytest.mark.parametrize("rows", [4, 20])
def test_glare_does_not_darken_a_picture_of_fractions(glare, rows, path):
    values, expected = PIXELS / 255, PIXELS.copy()
    values[:rows], expected[:rows] = glare, 255
    tifffile.imwrite(path, values.astype("f4"), photometric="rgb")
    assert error(path, expected) == 0


@pytest.mark.parametrize("codec", [None, "zstd"])
@pytest.mark.parametrize(("dtype", "white"), [("i1", 127), ("i2", 255), ("i2", 4095), ("i2", 32767)])
def test_signed_numbers_reach_white(dtype, white, codec, path):
    tifffile.imwrite(path, np.round(PIXELS[..., 0] / 255 * white).astype(dtype), compression=codec)
    assert error(path, GREY) < 1


@pytest.mark.parametrize("top", [0.01, 5])
def test_floats_on_no_usual_scale_are_not_black(top, path):
    tifffile.imwrite(path, (PIXELS / 255 * top).astype("f4"), photometric="rgb")
    assert error(path) < 1


def test_standardised_values_are_refused(path):
    tifffile.imwrite(path, (PIXELS / 64 - 2).astype("f4"), photometric="rgb")
    with pytest.raises(Refusal, match="negative"):
        inspect_image(path)


@pytest.mark.parametrize("codec", ["lzw", "zstd"])
def test_orientation_is_applied_with_either_decoder(codec, path):
    tifffile.imwrite(path, np.asarray(posed(PIXELS, 6)), compression=codec, extratags=[(274, "H", 1, 6)])
    assert (inspect_image(path).orientation, error(path)) == (6, 0)


def tables(*colours):
    return [palette.T for palette in ramps(*colours)]


@pytest.mark.parametrize(
    ("stored", "stated"),
    [
        (PLANES, {"axes": "CYX", "mode": "composite"}),
        (PLANES * np.uint16(16), {"axes": "CYX", "mode": "color"}),
        (PLANES, {"axes": "CYX", "mode": "grayscale", "LUTs": tables(WHITE, WHITE, WHITE)}),
        (PLANES[::-1], {"axes": "CYX", "mode": "composite", "LUTs": tables(BLUE, GREEN, RED)}),
        (np.stack([PLANES, 0 * PLANES]), {"axes": "ZCYX", "mode": "composite"}),
        (PLANES, {"axes": "ZYX", "Labels": ["Red", "Green", "Blue"]}),
    ],
    ids=["composite", "16 bits", "grey tables", "other order", "hyperstack", "RGB stack"],
)
def test_imagej_channels_make_one_colour_picture(stored, stated, path):
    tifffile.imwrite(path, stored, imagej=True, metadata=stated)
    assert error(path) < 1


def test_imagej_shows_two_channels_in_their_colours_and_three_slices_as_the_first(path):
    tifffile.imwrite(path, PLANES[:2], imagej=True, metadata={"LUTs": tables((255, 0, 255), GREEN)})
    assert error(path, PIXELS[..., [0, 1, 0]]) == 0
    tifffile.imwrite(path, PLANES, imagej=True, metadata={"axes": "ZYX"})
    assert error(path, GREY) == 0


@pytest.mark.parametrize(
    ("stored", "stated"),
    [
        (np.stack([PLANES, 0 * PLANES], axis=1), {"axes": "CZYX"}),
        (PLANES[::-1], {"axes": "CYX", "Channel": {"Color": [65535, 16711935, -16776961]}}),
        (PLANES[::-1], {"axes": "CYX", "Channel": {"Name": ["Blue", "Green", "Red"]}}),
    ],
)
def test_ome_channels_are_found_and_coloured_as_its_header_says(stored, stated, path):
    tifffile.imwrite(path, stored, ome=True, photometric="minisblack", compression="zstd", metadata=stated)
    assert error(path) == 0


def test_channels_of_no_stated_colour_are_not_reduced_to_the_first(path):
    tifffile.imwrite(path, PLANES[:2], ome=True, metadata={"axes": "CYX"})
    with pytest.raises(Refusal, match="2 channels"):
        inspect_image(path)


@pytest.mark.parametrize(
    ("unit", "per_unit", "microns"),
    [
        ("micron", 4, 0.25),
        ("\\u00B5m", 2, 0.5),
        ("um", 2, 0.5),
        ("nm", 0.004, 0.25),
        ("mm", 4000, 0.25),
        ("cm", 40_000, 0.25),
        ("inch", 101_600, 0.25),
        ("inch", 300, None),
        ("cm", 28.35, None),
        ("pixel", 1, None),
    ],
)
def test_imagejs_calibration_is_the_scale_and_a_printing_resolution_is_not(unit, per_unit, microns, path):
    tifffile.imwrite(path, PIXELS, imagej=True, resolution=(per_unit, per_unit), metadata={"unit": unit})
    assert inspect_image(path).microns_per_pixel == pytest.approx(microns)


@pytest.mark.parametrize("subifds", [None, 1])
def test_a_preview_that_comes_first_is_passed_over(subifds, path):
    with tifffile.TiffWriter(path) as tiff:
        tiff.write(PIXELS[::4, ::4], subfiletype=1, subifds=subifds, metadata=None)
        tiff.write(PIXELS, metadata=None)
    assert error(path) == 0


@pytest.mark.parametrize(
    ("name", "tag", "named"),
    [
        ("a.dng", (50706, "B", 4, (1, 4, 0, 0)), "DNG"),
        ("a.tif", (50706, "B", 4, (1, 4, 0, 0)), "DNG"),
        ("a.tif", (271, "s", 0, "NIKON CORPORATION"), "NEF"),
        ("a.tif", (271, "s", 0, "SONY"), "ARW"),
        ("a.PEF", (315, "s", 0, "a"), "PEF"),
    ],
)
def test_a_raw_file_does_not_pass_as_its_thumbnail(name, tag, named, tmp_path):
    with tifffile.TiffWriter(tmp_path / name) as tiff:
        tiff.write(PIXELS[::4, ::4], subfiletype=1, subifds=1, extratags=[tag], metadata=None)
        tiff.write(PLANES[0] * np.uint16(16), metadata=None)
    with pytest.raises(Refusal, match=rf"raw file \({named}\).*JPEG"):
        inspect_image(tmp_path / name)


@pytest.mark.parametrize(
    ("start", "named"),
    [
        (b"II*\0\x10\0\0\0CR\2\0", "CR2"),
        (b"\0\0\0\x18ftypcrx ", "CR3"),
        (b"IIRO\x08\0\0\0", "ORF"),
        (b"FUJIFILMCCD-RAW ", "RAF"),
        (b"II*\0\x40\0\0\0\x18\0IS", "Olympus VSI"),
    ],
)
def test_other_formats_with_a_preview_are_named_by_their_start(start, named, path):
    path.write_bytes(start + bytes(100))
    with pytest.raises(Refusal, match=named):
        inspect_image(path)


def test_a_vsi_is_refused_but_a_tiff_from_an_olympus_camera_is_not(path):
    tifffile.imwrite(path, PIXELS, extratags=[(271, "s", 0, "Olympus")])
    assert error(path) == 0
    with pytest.raises(Refusal, match=r"VSI.*OME-TIFF"):
        inspect_image(path.rename(path.with_suffix(".vsi")))
