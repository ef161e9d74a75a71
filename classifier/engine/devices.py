"""Where the networks run: on an NVIDIA GPU, on Apple's, or else on the processor."""

import json
import os
import platform
from functools import cache

import torch

from classifier.engine.errors import EngineError
from oralsite.translation import gettext as _

CPU = torch.device("cpu")
NO_KERNEL = ("no kernel image", "ARCH_MISMATCH")


def choose_device(*, needs_float64: bool = False) -> torch.device:
    """One that has been seen to work, or an error: a silent move to the processor could cost days."""
    if os.environ.get("ORALSITE_DEVICE", "").lower() == "cpu":
        return CPU
    if torch.cuda.is_available():
        # Or convolutions in float32 would keep only 10 bits of each factor, and scores would vary by machine.
        torch.backends.cudnn.allow_tf32 = False
        return tried(torch.device("cuda"))
    if torch.backends.mps.is_available() and not needs_float64:
        return tried(torch.device("mps"))
    return CPU


def try_out() -> None:
    """For `doctor`: prints, as JSON, the device that ran a convolution, or why it could not."""
    try:
        found = {"device": describe_device(tried(choose_device()))}
    except EngineError as error:
        found = {"fault": str(error)}
    print(json.dumps(found))


@cache
def tried(device: torch.device) -> torch.device:
    """torch calls a GPU available even when it holds no code that this GPU can run."""
    try:
        ones = torch.ones(1, 8, 8, 8, device=device)
        maps = torch.nn.functional.conv2d(ones, ones, padding=1)[0, 0]
        (maps @ maps).sum().item()
    except RuntimeError as error:
        if device == CPU:
            raise
        raise EngineError(_why_not(device, error)) from error
    return device


def _why_not(device: torch.device, error: RuntimeError) -> str:
    facts = {"torch": torch.__version__, "error": str(error).strip().partition("\n")[0]}
    if device.type != "cuda" or not any(words in str(error) for words in NO_KERNEL):
        message = _(
            "PyTorch %(torch)s cannot compute on the GPU (%(error)s). Close other programs that use it, or "
            "update its driver. To use the processor instead, set ORALSITE_DEVICE=cpu."
        )
        return message % facts
    major, minor = torch.cuda.get_device_capability(device)
    built_for = [int("".join(filter(str.isdigit, name))) for name in torch.cuda.get_arch_list()]
    if 10 * major + minor > max(built_for, default=0):
        message = _(
            "The GPU %(gpu)s (compute capability %(capability)s) is too new for PyTorch %(torch)s. Install "
            "the PyTorch build for a newer CUDA version. To use the processor instead, set "
            "ORALSITE_DEVICE=cpu."
        )
    else:
        message = _(
            "The GPU %(gpu)s (compute capability %(capability)s) is too old for PyTorch %(torch)s. Install "
            "the PyTorch build for an older CUDA version, such as 12.6. To use the processor instead, set "
            "ORALSITE_DEVICE=cpu."
        )
    return message % (facts | {"gpu": torch.cuda.get_device_name(device), "capability": f"{major}.{minor}"})


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return f"CUDA, {torch.cuda.get_device_name(device)}"
    if device.type == "mps":
        return f"MPS, Apple {platform.machine()}"
    return f"CPU, {platform.machine()}, threads: {torch.get_num_threads()}"


def has_bfloat16(device: torch.device) -> bool:
    """In hardware: where it is emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    built_in = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    # ONEDNN_MAX_CPU_ISA can forbid what the processor has.
    return bool(built_in and torch.ops.mkldnn._is_mkldnn_bf16_supported())


def layout_for(device: torch.device) -> torch.memory_format:
    """MPS has had faults with channels-last gradients."""
    return torch.contiguous_format if device.type == "mps" else torch.channels_last


def is_out_of_memory(error: RuntimeError) -> bool:
    """MPS has no class of error for it."""
    return isinstance(error, torch.OutOfMemoryError) or "MPS backend out of memory" in str(error)


def free_memory() -> None:
    torch.cuda.empty_cache()
    if torch.backends.mps.is_available():
        torch.mps.empty_cache()
