"""The floating-point operations that torch carries out."""

from collections.abc import Callable

from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from classifier.engine.kernels.winograd import direct_convolutions


def count_flops(work: Callable[[], object]) -> int:
    """Two for each multiply-add of a convolution or a matrix product."""
    # The counter cannot see into the CPU's fused attention.
    with direct_convolutions(), sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        work()
    return counter.get_total_flops()
