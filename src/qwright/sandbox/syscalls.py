"""The seccomp filter that both back ends load: a list of what is allowed, and nothing else.

Landlock does not govern chmod, chown, timestamps, extended attributes, signals or sockets, and
no resource limit stops root from forking. Leaving those calls off the list closes every one.
"""

import errno
import functools
import tempfile

_ALLOWED = (
    "read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2",
    "open openat stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2",
    "getdents getdents64 getcwd chdir fchdir readlink readlinkat ftruncate fsync fdatasync umask",
    "mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2",
    "brk munmap mremap mprotect madvise mincore membarrier get_mempolicy",
    "futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu",
    "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer",
    "poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2",
    "clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage",
    "getpid gettid getppid getuid geteuid getgid getegid getrlimit getrandom uname sysinfo",
    "exit exit_group",
)
_CLONE_THREAD = 0x10000
_MAP_SHARED, _MAP_ANONYMOUS, _MAP_GROWSDOWN = 0x1, 0x20, 0x100
_PR_SET_NAME = 15


@functools.cache
def syscall_filter() -> bytes:
    """The filter as a BPF program; raises RuntimeError or OSError without libseccomp."""
    import fcntl
    import termios

    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg, SyscallFilter

    rules = SyscallFilter(ERRNO(errno.EPERM))
    for name in " ".join(_ALLOWED).split():
        rules.add_rule(ALLOW, name)
    # Threads, but no processes. A filter cannot read clone3's flags; ENOSYS makes libc use clone.
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")
    # RLIMIT_DATA counts neither shared anonymous memory nor stacks.
    for absent in (_MAP_SHARED, _MAP_ANONYMOUS):
        rules.add_rule(ALLOW, "mmap", Arg(3, MASKED_EQ, absent | _MAP_GROWSDOWN, 0))
    # Limits may be read, never set. F_SETOWN would send signals, and other ioctls set file flags.
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    rules.add_rule(ALLOW, "prctl", Arg(0, EQ, _PR_SET_NAME))
    for command in ("F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL"):
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, getattr(fcntl, command)))
    for request in ("TCGETS", "FIOCLEX", "FIONCLEX"):
        rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, getattr(termios, request)))
    with tempfile.TemporaryFile() as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()
