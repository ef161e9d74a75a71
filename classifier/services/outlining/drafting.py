"""An outliner on one picture. It loads torch: not for the web process."""

from collections.abc import Callable

from classifier import storage
from classifier.engine.outliner.model import load
from classifier.models import Outliner
from classifier.plans.outlining import Scene
from classifier.services.outlining.drafts import Draft


class Drafter:
    def __init__(self, outliner: Outliner) -> None:
        self.outliner = outliner
        weights = storage.read_weights(outliner.weights)
        self.model = load(weights, outliner.settings, storage.folders(outliner.project_id))

    def draft(
        self, scene: Scene, cutout_size: int, progress: Callable[[float], None] = lambda share: None
    ) -> Draft:
        found = self.model.outline(scene, progress)
        draft = Draft(found.polygons, found.certainty)
        if self.outliner.gives_border:
            return draft.with_border(cutout_size, scene.picture.width, scene.picture.height)
        return draft
