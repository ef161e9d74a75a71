"""The values of those settings of a plan that are chosen from a list."""

from enum import StrEnum


class Recipe(StrEnum):
    PROBE = "probe"  # a logistic regression on the features of a frozen backbone
    TEXTURE = "texture"  # the same on local binary patterns
    MLP = "mlp"  # the histology paper's network on grey pixels
    FINETUNE = "finetune"  # a pretrained backbone, trained further
    SLIDE = "slide"  # a scorer of tiles that learns from the diagnoses of whole slides


class Kind(StrEnum):
    """Of image."""

    AUTO = "auto"  # settled before a training starts. A plan of the first release took every kind.
    HISTOLOGY = "histology"
    PHOTOGRAPH = "photograph"


class SampleKind(StrEnum):
    CUTOUTS = "cutouts"
    PATCHES = "patches"
    REGIONS = "regions"
    GRID = "grid"
    IMAGES = "images"
    SLIDES = "slides"  # goes with `Recipe.SLIDE`, and only with it


class TissueRule(StrEnum):
    """Which tiles of a new image a model scores."""

    BRIGHTNESS = "brightness"  # of the first release: whatever is darker than white glass
    MASK = "mask"  # the image's tissue, as in training


class CallUnit(StrEnum):
    """The unit that gets one score and one call."""

    AUTO = "auto"  # regions where they have grades of their own, and otherwise cases
    CASE = "case"
    IMAGE = "image"
    REGION = "region"


class Loss(StrEnum):
    CROSS_ENTROPY = "ce"
    MSE = "mse"


class Trains(StrEnum):
    ALL = "all"
    LATE = "late"  # the last half of the stages: of a ResNet, from `layer3` on
    HEAD = "head"


class Augmentation(StrEnum):
    TURNS = "turns"  # the histology paper's four
    PHOTOGRAPH = "photograph"  # the photograph paper's six
    NONE = "none"


class Jitter(StrEnum):
    NONE = "none"
    COLOUR = "colour"
    STAIN = "stain"


# Those that need no drawing.
UNDRAWN = (SampleKind.GRID, SampleKind.IMAGES, SampleKind.SLIDES)
# Their tiles span the same microns on every image.
ONE_SCALE = (SampleKind.GRID, SampleKind.CUTOUTS, SampleKind.SLIDES)
