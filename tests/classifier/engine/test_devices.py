from subprocess import CompletedProcess

import pytest
import torch

from classifier import doctor
from classifier.engine import devices
from classifier.engine.devices import choose_device, has_bfloat16, layout_for
from oralsite.doctor import CheckFailed
from oralsite.jobs import workers


@pytest.mark.parametrize(
    ("capabilities", "allowed", "expected"),
    [
        ({"avx512_f": True, "avx512_bf16": True}, True, True),
        ({"avx512_f": True, "avx512_bf16": True}, False, False),  # oneDNN is held to AVX2
        ({"avx512_f": True, "avx512_bf16": False}, True, False),  # oneDNN would emulate it
        ({"architecture": "arm64", "neon": True, "bf16": True}, True, False),
    ],
)
def test_a_cpu_trains_in_bfloat16_only_with_avx512_bf16(monkeypatch, capabilities, allowed, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
    monkeypatch.setattr(torch.ops.mkldnn, "_is_mkldnn_bf16_supported", lambda: allowed, raising=False)
    assert has_bfloat16(torch.device("cpu")) is expected


@pytest.fixture
def diagnose(monkeypatch, capsys):
    """`doctor`'s check on a host with an NVIDIA driver. It runs in this process, which can be patched."""

    def run(command, **options):
        if command[0] == "nvidia-smi":
            return CompletedProcess(command, 0, "GTX, 8192 MiB")
        exec(command[-1], {})
        return CompletedProcess(command, 0, capsys.readouterr().out)

    monkeypatch.delenv("ORALSITE_DEVICE", raising=False)
    monkeypatch.setattr(doctor.subprocess, "run", run)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    monkeypatch.setattr(workers.shutil, "which", lambda program: program)
    monkeypatch.setattr(doctor, "gpu_name", workers.gpu_name.__wrapped__)
    devices.tried.cache_clear()
    return doctor.training


@pytest.mark.parametrize(
    ("capability", "error", "advice"),
    [
        ((6, 1), "CUDA error: no kernel image is available for execution", r"6\.1\) is too old.*older CUDA"),
        (
            (13, 0),
            "CUDA error: no kernel image is available for execution",
            r"13\.0\) is too new.*newer CUDA",
        ),
        ((8, 6), "CUDA error: out of memory\nCompile with…", r"\(CUDA error: out of memory\). Close other"),
    ],
)
def test_doctor_fails_a_gpu_that_is_available_but_runs_no_kernel(
    diagnose, monkeypatch, capability, error, advice
):
    ones = torch.ones

    def on_the_processor_only(*shape, device):
        if device.type == "cuda":
            raise RuntimeError(error)
        return ones(*shape)

    monkeypatch.setattr(torch, "ones", on_the_processor_only)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda device: "GTX")
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "sm_120", "compute_120"])
    with pytest.raises(CheckFailed, match=advice):
        diagnose()
    monkeypatch.setenv("ORALSITE_DEVICE", "cpu")
    assert diagnose().startswith("CPU")


def test_doctor_fails_a_gpu_that_torch_does_not_see(diagnose, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(CheckFailed, match="There is a GPU"):
        diagnose()


def test_apples_gpu_is_used_in_float32_and_not_for_work_in_float64(monkeypatch):
    monkeypatch.delenv("ORALSITE_DEVICE", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})
    monkeypatch.setattr(devices, "tried", lambda device: device)
    device = choose_device()
    assert (device.type, has_bfloat16(device), layout_for(device)) == ("mps", False, torch.contiguous_format)
    assert choose_device(needs_float64=True).type == "cpu"


def test_an_nvidia_gpu_convolves_in_float32_and_not_in_tf32(monkeypatch):
    monkeypatch.delenv("ORALSITE_DEVICE", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(devices, "tried", lambda device: device)
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", True)  # as torch starts
    assert choose_device().type == "cuda"
    assert not torch.backends.cudnn.allow_tf32
