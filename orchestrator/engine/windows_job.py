"""Windows' counterpart of a process group: a job holds every descendant, also one whose parent has ended."""

import ctypes
import sys
import weakref
from ctypes.wintypes import HANDLE

assert sys.platform == "win32"

# Suspended, so that it is in its job before it starts anything; and in a new group, out of the reach of Ctrl-C.
CREATION_FLAGS = 0x4 | 0x200

_SET_QUOTA_AND_TERMINATE = 0x100 | 0x1
_kernel = ctypes.WinDLL("kernel32")
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = HANDLE


class WindowsJob:
    """Takes in a process that was made with `CREATION_FLAGS`, and lets it run."""

    def __init__(self, pid: int) -> None:
        import psutil

        self._job = HANDLE(_kernel.CreateJobObjectW(None, None))
        weakref.finalize(self, _kernel.CloseHandle, self._job)
        process = HANDLE(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
        _kernel.AssignProcessToJobObject(self._job, process)  # if it is refused, `kill_tree` is left
        _kernel.CloseHandle(process)
        psutil.Process(pid).resume()

    def kill(self) -> None:
        _kernel.TerminateJobObject(self._job, 1)
