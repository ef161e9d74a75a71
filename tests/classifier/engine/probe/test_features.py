import numpy as np
import pytest
import timm
import torch
from PIL import Image
from torchvision.transforms.functional import normalize, to_tensor

from tests.classifier.engine.networks import PRETRAINED, extract_features, noise, pretrained


def as_published(sample):
    return normalize(to_tensor(sample), (0.485, 0.456, 0.406), (0.229, 0.224, 0.225))[None]


@pytest.mark.parametrize("name", PRETRAINED)
def test_each_backbone_gives_its_published_number_of_features(name):
    assert extract_features(pretrained(name), [noise(0)]).shape == (1, PRETRAINED[name])


@torch.inference_mode()
def test_resnet_features_are_those_of_timm():
    reference = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0).eval()
    expected = reference(as_published(noise(0)))
    np.testing.assert_allclose(extract_features(pretrained("resnet18"), [noise(0)]), expected, atol=1e-4)


@torch.inference_mode()
def test_dinov2_features_are_those_of_transformers():
    from transformers import Dinov2Model  # seconds, which each process would spend on collecting

    tokens = Dinov2Model.from_pretrained("facebook/dinov2-small")(as_published(noise(0))).last_hidden_state
    expected = torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1)
    np.testing.assert_allclose(extract_features(pretrained("dinov2-small"), [noise(0)]), expected, atol=1e-3)


def test_batches_do_not_change_the_features():
    samples = [noise(0), noise(1, 40, 90), noise(2)[::-1]]
    batched = extract_features(pretrained("resnet18"), iter(samples), batch_size=2)
    alone = [extract_features(pretrained("resnet18"), [sample])[0] for sample in samples]
    np.testing.assert_allclose(batched, alone, atol=1e-4)


def test_a_large_sample_is_shrunk_whole_and_smoothly():
    large = noise(0, 500, 900)
    shrunk = np.asarray(Image.fromarray(large).resize((224, 224), Image.Resampling.BILINEAR))
    ours, expected = extract_features(pretrained("resnet18"), [large, shrunk])
    assert np.linalg.norm(ours - expected) < 0.05 * np.linalg.norm(expected)


def test_no_samples_give_no_rows():
    assert extract_features(pretrained("resnet18"), []).size == 0


@pytest.mark.parametrize("sample", [noise(0) / 255, noise(0)[..., 0], noise(0)[:0]])
def test_anything_but_rgb_bytes_is_refused(sample):
    with pytest.raises(ValueError, match="8-bit RGB"):
        extract_features(pretrained("resnet18"), [sample])
