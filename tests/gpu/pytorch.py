"""pytorch.py LIBPAPI: counts PyTorch's matrix products, each of which has 2 n^3 operations."""

import ctypes
import sys
from typing import Callable

import torch

N = 2048
papi = ctypes.CDLL(sys.argv[1])
papi.PAPIX_last_error.restype = ctypes.c_char_p


def ok(status: int) -> None:
    assert status >= 0, papi.PAPIX_last_error()


def count(event: str, work: Callable[[], object]) -> int:
    handle, value = ctypes.c_int(-1), ctypes.c_longlong()
    ok(papi.PAPI_create_eventset(ctypes.byref(handle)))
    ok(papi.PAPI_add_named_event(handle, event.encode()))
    work()
    ok(papi.PAPI_start(handle))
    work()
    ok(papi.PAPI_stop(handle, ctypes.byref(value)))
    return value.value


def check(events: list[str], work: Callable[[], object]) -> None:
    """A library may use the tensor cores or not, so the events are added up. Scaling the result adds n^2 or so."""
    known = [event for event in events if papi.PAPI_query_named_event(event.encode()) == 0]
    counts = {event: count(event, work) for event in known}
    print(counts)
    assert not known or 2 * N**3 <= sum(counts.values()) <= 2 * N**3 + 8 * N**2


def profiled(matrix: torch.Tensor) -> None:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
        matrix @ matrix
        torch.cuda.synchronize()


ok(papi.PAPI_library_init(0x07020000))
ok(papi.PAPI_query_named_event(b"PAPI_CUDA_FP32_OPS"))
single = torch.ones(N, N, device="cuda")
double, half, bfloat = single.double(), single.half(), single.bfloat16()
check(["PAPI_CUDA_FP32_OPS"], lambda: single @ single)
check(["PAPI_CUDA_FP64_OPS", "PAPI_CUDA_FP64_TC_OPS"], lambda: double @ double)
check(["PAPI_CUDA_FP16_TC_OPS"], lambda: half @ half)
check(["PAPI_CUDA_BF16_TC_OPS"], lambda: bfloat @ bfloat)
if papi.PAPI_query_named_event(b"PAPI_CUDA_FP8_OPS") == 0:
    byte, one = single.to(torch.float8_e4m3fn), torch.ones((), device="cuda")
    check(["PAPI_CUDA_FP8_OPS"], lambda: torch._scaled_mm(byte, byte.t(), one, one, out_dtype=torch.bfloat16))
torch.backends.cuda.matmul.allow_tf32 = True
check(["PAPI_CUDA_TF32_TC_OPS"], lambda: single @ single)
check(["PAPI_CUDA_BF16_TC_OPS"], lambda: profiled(bfloat))
with open("/proc/self/maps") as maps:
    assert len({line.split()[-1] for line in maps if "libcupti" in line}) == 1
