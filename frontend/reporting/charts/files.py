"""A chart as a file for a paper."""

from typing import Any

FORMATS = ("svg", "png", "pdf")
PRINT = {"background": "white", "font": "Liberation Sans, Arial, Helvetica, sans-serif"}
PNG_SCALE = 4


def chart_file(spec: dict[str, Any], ending: str) -> bytes:
    import vl_convert

    printed = spec | {"config": spec["config"] | PRINT}
    if ending == "svg":
        return vl_convert.vegalite_to_svg(printed, allowed_base_urls=[]).encode()
    if ending == "png":
        return vl_convert.vegalite_to_png(printed, scale=PNG_SCALE, allowed_base_urls=[])
    return vl_convert.vegalite_to_pdf(printed, allowed_base_urls=[])
