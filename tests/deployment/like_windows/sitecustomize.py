"""Shows Triagem's own code a system like Windows. Python runs this at its start if it is on PYTHONPATH.

Libraries keep the real system, since they have their own ways on Windows.
"""

import builtins
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from pathlib import Path
from types import ModuleType

PRODUCT = ("classifier_site", "core", "documents", "models_registry")
UNIX_MODULES = {"fcntl", "grp", "pwd", "resource", "termios"}
UNIX_NAMES = {
    os: "O_CLOEXEC O_DIRECTORY O_NOFOLLOW O_NONBLOCK chown fchmod fdatasync fork geteuid getloadavg getpgid"
    " getuid killpg mkfifo nice pread pwrite register_at_fork sched_getaffinity setpriority setsid statvfs"
    " sysconf uname wait4",
    select: "epoll poll",
    signal: "SIGALRM SIGCHLD SIGHUP SIGKILL SIGPIPE SIGUSR1 alarm pause pthread_kill"
    " pthread_sigmask setitimer",
    socket: "AF_UNIX",
    time: "clock_gettime tzset",
    sys: "",
}
OTHER_VALUES = {sys: {"platform": "win32"}, os: {"name": "nt"}}


def is_product(frame):
    """Whether the frame runs Triagem's code, or Django's storage on its behalf."""
    module = frame.f_globals.get("__spec__")
    return bool(module) and (module.name.split(".")[0] in PRODUCT or module.name.endswith(".filesystem"))


def is_for_product():
    """Whether the nearest caller outside Python's own library is Triagem."""
    frame = sys._getframe(1).f_back
    while frame and frame.f_globals.get("__name__", "").split(".")[0] in sys.stdlib_module_names:
        frame = frame.f_back
    return bool(frame) and is_product(frame)


def hide(module, names, instead):
    class Disguised(ModuleType):
        def __getattribute__(self, name):
            if (name in names or name in instead) and is_product(sys._getframe(1)):
                if name in names:
                    raise AttributeError(f"Windows has no {module.__name__}.{name}")
                return instead[name]
            return super().__getattribute__(name)

    module.__class__ = Disguised


def importing(name, *args, real=builtins.__import__, **options):
    if name in UNIX_MODULES and is_product(sys._getframe(1)):
        raise ModuleNotFoundError(f"Windows has no {name}")
    return real(name, *args, **options)


def starting(self, *args, real=subprocess.Popen.__init__, **options):
    assert not (options.get("pass_fds") or options.get("preexec_fn")), "Windows has neither option"
    real(self, *args, **options)


def is_open(path):
    found = set()
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            found.add(descriptor.readlink())
    return Path(path).absolute() in found


def refuse(event, arguments):
    """Raise where Windows would. Only this process's open files are known."""
    if event not in ("open", "os.remove", "os.rename") or not is_for_product():
        return
    paths = [os.fsdecode(one) for one in arguments[: 1 + (event == "os.rename")] if not isinstance(one, int)]
    for path in paths:
        if path.startswith("/proc/") or set(path) & set('<>:"|?*'):
            raise FileNotFoundError(2, "Windows has no such name", path)
        if Path(path).is_dir() if event == "open" else is_open(path):
            raise PermissionError(13, f"Windows refuses {event} of a folder or an open file", path)


for module, names in UNIX_NAMES.items():
    hide(module, set(names.split()), OTHER_VALUES.get(module, {}))
builtins.__import__, subprocess.Popen.__init__ = importing, starting
subprocess.CREATE_NEW_PROCESS_GROUP = 0
# As on Windows, these then open no folder, and delete a temporary file only once it is closed.
shutil._use_fd_functions = tempfile._O_TMPFILE_WORKS = False
tempfile.TemporaryFile = tempfile.NamedTemporaryFile
sys.addaudithook(refuse)
# With PYTHONWARNDEFAULTENCODING, for a text file that would be read in the local code page.
warnings.simplefilter("ignore", EncodingWarning)
warnings.filterwarnings("error", category=EncodingWarning, module=f"({'|'.join(PRODUCT)})\\b")
