"""The foundation models as their model cards build and use them, narrow and shallow, with random weights."""

import json
from dataclasses import replace

import safetensors.torch
import timm
import torch
from timm.layers import SwiGLUPacked

from classifier.plans.backbones import BACKBONES

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
BIOPTIMUS = (0.707223, 0.578729, 0.703617), (0.211883, 0.230117, 0.177517)
COLOURS = {"h-optimus-0": BIOPTIMUS, "h-optimus-1": BIOPTIMUS, "midnight": ((0.5,) * 3, (0.5,) * 3)}
SHRUNK = {"depth": 2, "embed_dim": 96}
COMMON = {"img_size": 224, "init_values": 1e-5, "num_classes": 0, "dynamic_img_size": True}
GATED = {"mlp_layer": SwiGLUPacked, "act_layer": torch.nn.SiLU}
VIRCHOW = {"mlp_ratio": 5.3375, "global_pool": ""}
UNI2 = {"num_heads": 24, "mlp_ratio": 2.66667 * 2, "no_embed_class": True, "reg_tokens": 8}
OF_TIMM = {
    "uni": ("vit_large_patch16_224", {}),
    "uni2-h": ("vit_giant_patch14_224", UNI2 | GATED),
    "virchow": ("vit_huge_patch14_224", VIRCHOW | GATED),
    "virchow2": ("vit_huge_patch14_224", VIRCHOW | GATED | {"reg_tokens": 4}),
    "h-optimus-0": ("vit_giant_patch14_reg4_dinov2", {}),
    "h-optimus-1": ("vit_giant_patch14_reg4_dinov2", {}),
    "prov-gigapath": ("vit_giant_patch14_dinov2", {"patch_size": 16, "mlp_ratio": 5.33334}),
}
OF_TRANSFORMERS = {
    "phikon": ("ViT", {"num_attention_heads": 12, "intermediate_size": 384}),
    "phikon-v2": ("Dinov2", {"num_attention_heads": 16, "patch_size": 16, "image_size": 224}),
    "midnight": ("Dinov2", {"num_attention_heads": 24, "image_size": 518, "use_swiglu_ffn": True}),
}
FIRST_PATCH = {"virchow": 1, "virchow2": 5, "midnight": 1}  # of those that add the mean patch token


def publish(name, folder, *, pickled=False):
    """Write its files into the folder, and return what gives its published features of a sample."""
    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    if name in OF_TIMM:
        architecture, arguments = OF_TIMM[name]
        model = stirred(timm.create_model(architecture, **COMMON | arguments | SHRUNK))
        if pickled:
            torch.save(model.state_dict(), folder / "pytorch_model.bin")
        else:
            safetensors.torch.save_file(model.state_dict(), folder / "model.safetensors")
    else:
        import transformers

        kind, arguments = OF_TRANSFORMERS[name]
        config = getattr(transformers, f"{kind}Config")(hidden_size=96, num_hidden_layers=2, **arguments)
        model = stirred(getattr(transformers, f"{kind}Model")(config))
        model.save_pretrained(folder)

    @torch.no_grad()
    def features(sample):
        mean, std = (torch.tensor(one) for one in COLOURS.get(name, IMAGENET))
        output = model(((torch.tensor(sample) / 255 - mean) / std).permute(2, 0, 1)[None])
        (output,) = getattr(output, "last_hidden_state", output)
        if name in FIRST_PATCH:
            return torch.cat([output[0], output[FIRST_PATCH[name] :].mean(0)]).numpy()
        return (output if name in OF_TIMM else output[0]).numpy()

    return features


@torch.no_grad()
def stirred(model):
    """Fresh layer scales and biases are so near 0 or 1 that losing one would not show."""
    for parameter in model.parameters():
        parameter += 0.1 * torch.randn_like(parameter)
    return model.eval()


def shrink_registry(monkeypatch, name):
    if name in OF_TIMM:
        monkeypatch.setitem(
            BACKBONES, name, replace(BACKBONES[name], options=BACKBONES[name].options | SHRUNK)
        )


def write_config(path, **config):
    path.write_text(json.dumps(config))
