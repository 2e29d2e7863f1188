"""Loads a model's weights once, in the form that this machine multiplies fastest.

Most models are stored in 16 bits, and most CPUs compute only in 32. Widening the whole model would double its size, so
the weights stay narrow and are widened as they are used. The arithmetic is still float32, on the same values.
"""

import contextlib
import ctypes
import math
import mmap
import sys
from collections import Counter
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from pivot.services.hub import ModelFiles

_PIECE = 2**22  # Weights converted at a time while loading.
_TILE = 2**19  # Weights widened at a time while multiplying: about what a core's cache holds.
_TYPICAL_ROWS = 32
_MADV_PAGEOUT = 21


def device_name() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def default_dtype() -> str:
    """bfloat16 where the hardware computes in it, which is several times faster; else float32."""
    if device_name() == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported() else "float32"
    native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    return "bfloat16" if device_name() == "mps" or native() else "float32"


def load_model(files: ModelFiles, dtype: str) -> Any:
    """The model on its device, ready to compute in `dtype`."""
    number_type = getattr(torch, dtype)
    if device_name() != "cpu":
        return files.weights(AutoModelForCausalLM, dtype=number_type).to(device_name()).eval()
    model = files.weights(AutoModelForCausalLM, dtype="auto" if dtype == "float32" else number_type)
    owners = Counter(weight.data_ptr() for _, weight in model.named_parameters(remove_duplicate=False))
    with torch.no_grad():
        for path in [path for path, _ in model.named_modules()]:
            layer = model.get_submodule(path)
            if type(layer) is torch.nn.Linear:
                model.set_submodule(path, _linear(layer, number_type, shared=owners[layer.weight.data_ptr()] > 1))
            elif type(layer) is torch.nn.Embedding and layer.weight.dtype != number_type:
                model.set_submodule(path, _NarrowEmbedding(layer))
            _trim_heap()
    return (model.float() if dtype == "float32" else model).eval()


def _linear(layer: Any, number_type: Any, *, shared: bool) -> Any:
    """The fastest form of the layer. A torch or processor without the packed kernels reads the weights in place."""
    narrow = layer.weight.dtype != number_type
    with contextlib.suppress(AttributeError, RuntimeError):
        packed = _HalfLinear(layer) if narrow else _PackedLinear(layer)
        packed(torch.zeros(1, layer.in_features, dtype=number_type))
        _release(layer.weight, shared=shared)
        return packed
    return _WideningLinear(layer) if narrow else layer


def _release(weight: Any, *, shared: bool) -> None:
    """Give back the memory of a weight that has been copied.

    On Linux it is a view of a mapped file, whose pages would stay until the whole file is closed. A weight that another
    layer shares is only paged out, so that it can still be read.
    """
    start = math.ceil(weight.data_ptr() / mmap.PAGESIZE) * mmap.PAGESIZE
    length = (weight.data_ptr() + weight.nbytes - start) // mmap.PAGESIZE * mmap.PAGESIZE
    if sys.platform == "linux" and length > 0 and weight.is_contiguous():
        advice = _MADV_PAGEOUT if shared else mmap.MADV_DONTNEED
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(length), advice)


def _trim_heap() -> None:
    """Converting leaves holes between the weights that are kept, and glibc holds on to them unless it is asked."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class _StandIn(torch.nn.Module):  # type: ignore[misc]
    """Takes the place of a layer. Some models read the type and device of a layer's weight, so it has an empty one."""

    def __init__(self, layer: Any, number_type: Any = torch.float32) -> None:
        super().__init__()
        self.weight = torch.empty(0, dtype=number_type)
        bias = getattr(layer, "bias", None)
        self.bias = None if bias is None else bias.detach().to(number_type)


class _PackedLinear(_StandIn):
    """A linear layer whose weights are laid out once for oneDNN, rather than on every call."""

    def __init__(self, layer: Any) -> None:
        super().__init__(layer, layer.weight.dtype)
        self.packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), _TYPICAL_ROWS)

    def forward(self, inputs: Any) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, self.packed, self.bias, "none", [], "")


class _HalfLinear(_StandIn):
    """A linear layer for FBGEMM, which keeps float16 weights and widens them inside the processor's registers.

    float16 has more digits than bfloat16 but less range. Scaling by a power of two moves the weights into that range
    without rounding any that is above a billionth of the largest.
    """

    def __init__(self, layer: Any) -> None:
        super().__init__(layer)
        pieces = layer.weight.detach().split(max(1, _PIECE // layer.in_features))
        largest = max(float(piece.abs().max()) for piece in pieces)
        self.scale = 2.0 ** (15 - math.frexp(largest)[1])
        pack = torch.ops.quantized.linear_prepack_fp16
        self.pieces = [pack(piece.float().mul_(self.scale), None) for piece in pieces]

    def forward(self, inputs: Any) -> Any:
        parts = [torch.ops.quantized.linear_dynamic_fp16(inputs, piece) for piece in self.pieces]
        outputs = (parts[0] if len(parts) == 1 else torch.cat(parts, -1)).div_(self.scale)
        return outputs if self.bias is None else outputs.add_(self.bias)


class _WideningLinear(_StandIn):
    """A linear layer that widens a few rows of its weights at a time. It runs on any CPU."""

    def __init__(self, layer: Any) -> None:
        super().__init__(layer)
        self.tiles = layer.weight.detach().split(max(1, _TILE // layer.in_features))

    def forward(self, inputs: Any) -> Any:
        outputs = torch.cat([torch.nn.functional.linear(inputs, tile.float()) for tile in self.tiles], -1)
        return outputs if self.bias is None else outputs.add_(self.bias)


class _NarrowEmbedding(_StandIn):
    """An embedding that widens only the rows that are looked up."""

    def __init__(self, layer: Any) -> None:
        super().__init__(layer)
        self.table = layer.weight.detach()

    def forward(self, tokens: Any) -> Any:
        return self.table[tokens].float()
