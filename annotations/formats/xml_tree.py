"""Parse XML within limits, keeping the corners of outlines as text: as elements they take ten times more."""

import re
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from annotations.formats.outlines import MAX_FILE_VERTICES, MAX_SHAPES, TooMuch, number
from annotations.geometry.repair import require_few_corners
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _
from oralsite.translation import gettext_noop

MAX_DEPTH = 50
MAX_ELEMENTS = 15 * MAX_SHAPES
MAX_ATTRIBUTES = 30 * MAX_SHAPES
CORNER_TAGS = ("Vertex", "Coordinate")
# No XML holds these characters.
CORNER = re.compile("\x01([^\x02]*)\x02([^\x02]*)\x02([^\x03]*)\x03")
TOO_DEEP = gettext_noop("The file is nested far deeper than any drawing tool writes.")


def parse_xml(text: str) -> Element:
    corners = sum(text.count(f"{tag} ") for tag in CORNER_TAGS)
    others = text.count("<") - text.count("</") - corners
    if corners > MAX_FILE_VERTICES or others > MAX_ELEMENTS or text.count("=") - 4 * corners > MAX_ATTRIBUTES:
        raise TooMuch
    parser = DefusedXMLParser(target=_Builder())
    try:
        parser.feed(text)
        return parser.close()
    except DefusedXmlException as error:
        raise Refusal(_("The file declares XML entities, which are unsafe. Export it again.")) from error
    except ParseError as error:
        raise Refusal(
            _("The XML is cut short or damaged (%(error)s). Export it again.") % {"error": error}
        ) from error


def corners_of(element: Element) -> list[tuple[float, float]]:
    """The X and Y of each Vertex or Coordinate inside, by their Order where they state one."""
    text = "".join(element.itertext())
    require_few_corners(text.count("\x01"))
    corners = sorted(CORNER.findall(text), key=lambda corner: number(corner[2]))
    return [(number(x), number(y)) for x, y, _order in corners]


class _Builder:
    """Leaves namespaces out."""

    def __init__(self) -> None:
        self._tree, self._depth = TreeBuilder(), 0
        self.data, self.close = self._tree.data, self._tree.close

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise Refusal(_(TOO_DEEP))
        if (name := tag.rpartition("}")[2]) in CORNER_TAGS and self._depth > 1:
            self.data(
                f"\x01{attributes.get('X')}\x02{attributes.get('Y')}\x02{attributes.get('Order', 0)}\x03"
            )
        else:
            self._tree.start(name, attributes)

    def end(self, tag: str) -> None:
        self._depth -= 1
        if (name := tag.rpartition("}")[2]) not in CORNER_TAGS or not self._depth:
            self._tree.end(name)
