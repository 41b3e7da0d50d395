import ctypes
import platform

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """glibc would give each new thread its own heap, which stays as large as its largest request."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
