#include "server/system.h"

#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

int bell_open(void)
{
    return eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
}

void bell_ring(int bell)
{
    eventfd_write(bell, 1);
}

void bell_silence(int bell)
{
    eventfd_t rings;
    eventfd_read(bell, &rings);
}

static sigset_t stop_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGINT);
    return set;
}

int signals_open(void)
{
    /* A closed socket should fail one write, not the process. */
    signal(SIGPIPE, SIG_IGN);

    sigset_t set = stop_signals();
    sigaddset(&set, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    return signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

int signals_take(int signals)
{
    struct signalfd_siginfo taken;
    return read(signals, &taken, sizeof taken) == sizeof taken ? (int)taken.ssi_signo : 0;
}

void signals_stop_catching(void)
{
    sigset_t set = stop_signals();
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

size_t system_processors(void)
{
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? (size_t)CPU_COUNT(&set) : 1;
}

size_t system_raise_descriptor_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

int watch_open(void)
{
    return epoll_create1(EPOLL_CLOEXEC);
}

bool watch_add(int watch, int socket, void *owner)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = owner};
    return epoll_ctl(watch, EPOLL_CTL_ADD, socket, &event) == 0;
}

void watch_remove(int watch, int socket)
{
    epoll_ctl(watch, EPOLL_CTL_DEL, socket, NULL);
}

void *watch_find_ready(int watch)
{
    struct epoll_event event;
    return epoll_wait(watch, &event, 1, 0) == 1 ? event.data.ptr : NULL;
}

void memory_release(char *bytes, size_t size)
{
    size_t page = (size_t)getpagesize();
    size_t skipped = -(uintptr_t)bytes % page;
    if (size >= skipped + page) {
        madvise(bytes + skipped, (size - skipped) / page * page, MADV_DONTNEED);
    }
}

void memory_release_freed(void)
{
    malloc_trim(0);
}
