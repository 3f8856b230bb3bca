"""With this folder on PYTHONPATH, gridlab's own code finds none of what Windows lacks.

The standard library and Textual keep it all, since on Windows they have other ways of their own.
"""

import builtins
import multiprocessing
from types import ModuleType

MODULES = {"fcntl", "termios", "tty", "pty", "pwd", "grp", "resource", "curses", "readline"}
MODULES |= {"posix", "syslog", "textual.drivers.linux_driver"}
ATTRIBUTES = {
    "os": "fork forkpty killpg getpgid getpgrp setpgid setsid getuid geteuid getgid openpty nice "
    "sched_getaffinity register_at_fork mkfifo chown fchmod uname sysconf wait ttyname "
    "getloadavg WNOHANG O_NONBLOCK O_CLOEXEC",
    "signal": "SIGHUP SIGQUIT SIGKILL SIGSTOP SIGTSTP SIGCONT SIGWINCH SIGPIPE SIGALRM SIGCHLD "
    "SIGUSR1 SIGUSR2 SIGTTIN SIGTTOU alarm pause setitimer pthread_kill pthread_sigmask",
    "select": "select poll epoll",  # there, select takes only sockets
}
_import, _get_context = builtins.__import__, multiprocessing.get_context


def import_as_on_windows(name, globals=None, locals=None, fromlist=(), level=0):
    is_ours = (globals or {}).get("__name__", "").partition(".")[0] in ("tui", "rl_core")
    if is_ours and name in MODULES:
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    module = _import(name, globals, locals, fromlist, level)
    if not (is_ours and name in ATTRIBUTES):
        return module
    lesser, missing = ModuleType(name), ATTRIBUTES[name].split()
    vars(lesser).update({key: value for key, value in vars(module).items() if key not in missing})
    return lesser


def get_context(method=None):
    if method not in (None, "spawn"):
        raise ValueError(f"cannot find context for {method!r}")
    return _get_context("spawn")


builtins.__import__ = import_as_on_windows
multiprocessing.get_context = get_context
multiprocessing.get_all_start_methods = lambda: ["spawn"]
