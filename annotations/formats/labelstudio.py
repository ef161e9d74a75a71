"""Label Studio's JSON and JSON-MIN. Positions are percentages. Predictions and drafts are left out."""

import re
from collections import defaultdict
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from shapely import affinity

from annotations.formats.brush import outline_of_brush
from annotations.formats.outlines import Drawing, NoArea, OutlineFile, number, tidy
from annotations.geometry.repair import Outline
from annotations.geometry.shapes import ellipse, polygon, rectangle
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

PICTURE = re.compile(r"\.(jpe?g|png|tiff?|bmp|heic|jp2|webp|avif)($|\?)", re.IGNORECASE)
# An uploaded file is kept in its project's folder, behind eight random digits.
UPLOAD_PREFIX = re.compile(r"^.*upload/(\d+/)?([0-9a-f]{8}-)?")
# The name of the view that shows it, and its place in that view's gallery.
Picture = tuple[str, int]


def matches(document: Any) -> bool:
    return any(
        isinstance(task, dict)
        and (_annotations(task) is not None or "annotation_id" in task or _json_min_results(task))
        for task in _tasks(document)
    )


def read(document: Any, found: OutlineFile) -> None:
    for task in _tasks(document):
        annotations = _annotations(task)
        if annotations is None:
            results = _json_min_results(task)
        else:
            results = [
                r for one in annotations if not one.get("was_cancelled") for r in one.get("result") or []
            ]
        pictures = _by_picture(results)
        for (view, index), drawn in pictures.items():
            sized: dict[str, Any] = next(filter(_is_sized, drawn), {})
            path = _image_path(task, view, index, is_only=len(pictures) == 1)
            name = UPLOAD_PREFIX.sub("", path) or f"task {task.get('id', '')}"
            drawing = found.new_drawing(name, sized.get("original_width"), sized.get("original_height"))
            drawing.fuller_names = [tidy(path, 500)] if path and path != name else []
            _read_results(drawn, drawing)


def _is_sized(result: Any) -> bool:
    return isinstance(result, dict) and "original_width" in result


def _by_picture(results: list[Any]) -> dict[Picture, list[Any]]:
    """A task may show several pictures, side by side or as a gallery."""

    def picture(result: dict[str, Any]) -> Picture:
        return result.get("to_name", ""), result.get("item_index") or 0

    first = next(map(picture, filter(_is_sized, results)), ("", 0))
    pictures: dict[Picture, list[Any]] = {first: []}
    for result in results:
        pictures.setdefault(picture(result) if _is_sized(result) else first, []).append(result)
    return pictures


def _tasks(document: Any) -> list[Any]:
    return document if isinstance(document, list) else [document]


def _annotations(task: dict[str, Any]) -> list[Any] | None:
    # Cloud storage gets one annotation to a file, with its task inside.
    if "result" in task and "task" in task:
        return [task]
    annotations = task.get("annotations", task.get("completions"))
    return annotations if "data" in task and isinstance(annotations, list) else None


def _json_min_results(task: dict[str, Any]) -> list[dict[str, Any]]:
    """JSON-MIN's bare values, dressed as full results."""
    values = (value for column in task.values() if isinstance(column, list) for value in column)
    return [{**value, "value": value} for value in values if _is_sized(value)]


def _image_path(task: dict[str, Any], view: str, index: int, *, is_only: bool) -> str:
    task = task["task"] if isinstance(task.get("task"), dict) else task
    data = task["data"] if isinstance(task.get("data"), dict) else task
    # The export does not say which column a view shows, but they usually share a name.
    gallery = [column[index] for column in data.values() if isinstance(column, list) and index < len(column)]
    shown = [data.get(view), *gallery, *(data.values() if is_only else ())]
    texts = [text for text in shown if isinstance(text, str)]
    address = urlsplit(next(filter(PICTURE.search, texts), str(data.get("image", "")) if is_only else ""))
    path = parse_qs(address.query).get("d", [unquote(address.path)])[0]
    return path.lstrip("/")


def _read_results(results: list[Any], drawing: Drawing) -> None:
    # A shape and its labels or choices may be separate results that share an id.
    regions: dict[object, list[Any]] = defaultdict(list)
    for position, result in enumerate(results):
        is_detail = isinstance(result, dict) and result.get("type") in (
            "labels",
            "choices",
            "textarea",
            "rating",
        )
        key = result.get("id", position) if isinstance(result, dict) else position
        # Two annotators who start from one prediction repeat its ids.
        if not is_detail and any(other.get("type") == result.get("type") for other in regions[key]):
            key = position
        regions[key].append(result)
    for parts in regions.values():
        with drawing.next_shape():
            value = {key: item for part in parts for key, item in part.get("value", {}).items()}
            if not value.keys() & {"x", "points", "rle", "vertices"}:
                raise NoArea(parts[0].get("type", "unknown"))
            names = next((value[key] for key in value if key.endswith("labels")), value.get("choices", []))
            drawing.add(_outline(value, drawing), ", ".join(names))


def _outline(value: dict[str, Any], drawing: Drawing) -> Outline:
    if drawing.size is None:
        raise Refusal(_("The shape is in percent of an image whose size the file does not state."))
    if "rle" in value:
        return outline_of_brush(value["rle"], *drawing.size)
    across, down = (side / 100 for side in drawing.size)
    if "points" in value:
        return polygon([(number(x) * across, number(y) * down) for x, y in value["points"]])
    if "vertices" in value:
        raise Refusal(_("Vector paths cannot be read. Draw polygons instead."))
    x, y, angle = number(value["x"]) * across, number(value["y"]) * down, number(value.get("rotation") or 0)
    if "radiusX" in value:
        return ellipse(x, y, number(value["radiusX"]) * across, number(value["radiusY"]) * down, angle)
    if "height" not in value:
        raise NoArea("keypoint")
    upright = rectangle(x, y, x + number(value["width"]) * across, y + number(value["height"]) * down)
    return affinity.rotate(upright, angle, origin=(x, y))
