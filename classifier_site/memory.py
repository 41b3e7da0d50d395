import ctypes
import platform

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8
_LARGE_BLOCK = 4 * 2**20


def share_one_heap() -> None:
    """Make all threads use one heap. glibc would give each its own, as large as its largest request."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        # Left to itself it keeps freed blocks of up to 32 MB, such as a whole upload, in that heap.
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
