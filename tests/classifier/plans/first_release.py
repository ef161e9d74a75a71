"""Plans and a search design exactly as release 0.1.0 stored them. Never edit these."""

_COMMON = {
    "version": 1, "samples": "images", "size": 224, "unapproved": False, "sites": [], "labels": [],
    "protocol": "kfold:3", "seed": 0, "unit": "auto", "aggregation": "median", "miss_cost": 1.0,
    "calibrated": False,
}  # fmt: skip
_PROBE = _COMMON | {
    "recipe": "probe", "backbone": "resnet18", "grades": False, "views": 1, "tuned_penalty": False,
}  # fmt: skip
_MLP = _COMMON | {
    "recipe": "mlp", "size": 64, "realisations": 1, "training_share": 85, "tuning_share": 15,
    "layers": 1, "width": 8, "loss": "ce", "iterations": 20,
}  # fmt: skip
_FINETUNE_WITHOUT_COPIES = _COMMON | {
    "recipe": "finetune", "backbone": "resnet18", "grades": False, "realisations": 1, "training_share": 85,
    "tuning_share": 15, "trains": "head", "augmentation": "none", "epochs": 2, "patience": 6, "batch": 10,
    "rate": 0.0001, "head_factor": 10.0, "grey": False,
}  # fmt: skip

PLANS = {
    "probe": _PROBE,
    "calibrated probe": _PROBE | {"calibrated": True, "training_share": 60, "tuning_share": 25},
    "probe on patches": _PROBE | {"samples": "patches", "stride": 100, "share": 90},
    "texture": _COMMON | {"recipe": "texture"},
    "mlp": _MLP,
    "finetune": _FINETUNE_WITHOUT_COPIES | {"augmentation": "turns", "jitter": "none"},
    "finetune without copies": _FINETUNE_WITHOUT_COPIES,
    "finetune on photographs": _FINETUNE_WITHOUT_COPIES
    | {"augmentation": "photograph", "jitter": "colour", "per_class": 40},
}

DESIGN = {
    "version": 1,
    "plan": _MLP | {"samples": "cutouts", "size": 256, "training_share": 70, "layers": 3, "width": 150},
    "half_size": True, "first_widths": [20, 50, 100], "first_realisations": 5, "first_test_share": 20,
    "widths": [20, 50, 100, 150], "realisations": 3, "finalists": 3, "deepest": 5, "final_realisations": 10,
    "curve_patients": [20, 30], "resnet": False, "resnet_realisations": 1, "resnet_final_realisations": 1,
    "epochs": 8, "batch": 10, "rate": 0.0001, "head_factor": 10.0, "grey": True, "lock_percent": 30,
    "select_on_test": False,
}  # fmt: skip

# What that release ran with where a plan left a setting out.
UNUSED = {
    "backbone": "resnet18", "grades": False, "stride": 50, "share": 80, "realisations": 1,
    "training_share": 85, "tuning_share": 15, "views": 1, "tuned_penalty": False, "layers": 3, "width": 150,
    "loss": "ce", "iterations": 1000, "trains": "all", "augmentation": "turns", "per_class": 6500,
    "jitter": "none", "epochs": 8, "patience": 6, "batch": 10, "rate": 0.0001, "head_factor": 10.0,
    "grey": False,
}  # fmt: skip
