import pytest
import torch

from classifier.engine.devices import has_bfloat16


@pytest.mark.parametrize(
    ("capabilities", "expected"),
    [
        ({"avx512_f": True, "avx512_bf16": True}, True),
        ({"avx512_f": True, "avx512_bf16": False}, False),  # oneDNN would emulate it
        ({"architecture": "arm64", "neon": True, "bf16": True}, False),
    ],
)
def test_a_cpu_trains_in_bfloat16_only_with_avx512_bf16(monkeypatch, capabilities, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
    assert has_bfloat16(torch.device("cpu")) is expected
