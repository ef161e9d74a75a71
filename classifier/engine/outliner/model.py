"""A taught outliner, and the one path by which it outlines both new and held-out images."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from classifier.engine.errors import EngineError
from classifier.engine.outliner.blending import Report
from classifier.engine.outliner.frames import Frame
from classifier.engine.outliner.histology import Histology
from classifier.engine.outliner.photographs import Photographs
from classifier.engine.outliner.scale import frame_of
from classifier.engine.outliner.tokens import TokenReader
from classifier.engine.outliner.weights import Arrays, unpack
from classifier.engine.training import Folders
from classifier.plans.outlining import Lesson, Outlines, Scene, Settings
from oralsite.translation import gettext as _


class Method(Protocol):
    """For one kind of image. What `study` takes from lessons adds up with `+` to what `fit` needs."""

    def study(self, lesson: Lesson, frames: Sequence[Frame], lessons: int, /) -> Any: ...

    def fit(self, evidence: Any) -> Arrays: ...

    def outline(self, arrays: Arrays, scene: Scene, frame: Frame, report: Report) -> Outlines: ...


@dataclass(frozen=True)
class Model:
    settings: Settings
    method: Method
    arrays: Arrays

    def outline(self, scene: Scene, progress: Report = lambda share: None) -> Outlines:
        return self.method.outline(self.arrays, scene, frame_of(scene, self.settings), progress)


def method_for(settings: Settings, reader: TokenReader) -> Method:
    return Histology(settings, reader) if settings.histology else Photographs(settings, reader)


def load(weights: bytes, settings: Settings, folders: Folders) -> Model:
    arrays = unpack(weights, settings)
    reader = TokenReader.load(folders.weights)
    if reader.network.weights_sha256 != settings.backbone_sha256:
        raise EngineError(
            _(
                "The weights of %(network)s are not those that this outliner was taught on. "
                "Restore them, or teach it again."
            )
            % {"network": reader.network.backbone.title}
        )
    return Model(settings, method_for(settings, reader), arrays)
