"""Maps an array's file into memory and keeps no descriptor, as Python's `mmap` would before 3.13."""

import ctypes
import mmap
import os
import weakref
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LEAST_MAPPED = 1 << 17  # smaller files are read, since Linux allows a process some 65,000 mappings
_FAILED = ctypes.c_void_p(-1).value
_LIBC = ctypes.CDLL(None, use_errno=True)
_LIBC.mmap.restype = ctypes.c_void_p
_LIBC.mmap.argtypes = ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_int64
_LIBC.munmap.argtypes = ctypes.c_void_p, ctypes.c_size_t


def map_array(path: Path) -> NDArray[Any]:
    """A read-only array, whose mapping ends with its last view."""
    with path.open("rb") as file:
        np.lib.format.read_magic(file)
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        size = os.fstat(file.fileno()).st_size
        data = file.read() if size < _LEAST_MAPPED else _mapped(file.fileno(), size)[file.tell() :]
    return np.frombuffer(data, dtype).reshape(shape)


def _mapped(descriptor: int, size: int) -> memoryview:
    address = _LIBC.mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, descriptor, 0)
    if address == _FAILED:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    memory = (ctypes.c_ubyte * size).from_address(address)
    weakref.finalize(memory, _LIBC.munmap, address, size).atexit = False  # threads may read until the end
    return memoryview(memory).toreadonly()
