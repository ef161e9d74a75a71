"""Class activation maps (Zhou et al. 2016), and Grad-CAM (Selvaraju et al. 2017) where those do not apply."""

from collections.abc import Callable

import numpy as np
import torch

from classifier.engine.arrays import FeatureMap
from classifier.engine.linear.head import LinearHead
from classifier.engine.training import Evidence


def class_activation_map(head: LinearHead, feature_map: FeatureMap) -> Evidence:
    """The bias is included, so the map is in log odds, and its mean is the log odds of the sample's score."""
    return head.logits(feature_map).astype(np.float32)


@torch.enable_grad()
def grad_cam(logits_of: Callable[[torch.Tensor], torch.Tensor], features: torch.Tensor) -> torch.Tensor:
    """Samples x rows x columns x classes. Not clipped at zero, so that it also shows evidence against."""
    features = features.detach().requires_grad_()
    weights = [
        torch.autograd.grad(of_class.sum(), features, retain_graph=True)[0].sum((1, 2))
        for of_class in logits_of(features).T
    ]
    return torch.einsum("nhwf,cnf->nhwc", features.detach(), torch.stack(weights))
