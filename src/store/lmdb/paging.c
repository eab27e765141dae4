#include "store/lmdb/paging.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define REVIEW_INTERVAL (100 * MILLISECOND)
#define QUIET_SPELL MINUTE
#define RUSAGE_BLOCK 512

#define SMALLEST_WINDOW (64 * KILOBYTE)
#define LARGEST_WINDOW (512 * KILOBYTE)

static size_t bytes_read_from_disk(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (size_t)usage.ru_inblock * RUSAGE_BLOCK;
}

void paging_start(Paging *paging, MDB_env *environment, char *map)
{
    paging->environment = environment;
    paging->map = map;
    paging->bytes_read = paging->bytes_read_when_quiet = bytes_read_from_disk();
}

static void review(Paging *paging, Time now)
{
    size_t bytes_read = bytes_read_from_disk();
    if (bytes_read != paging->bytes_read) {
        paging->bytes_read = bytes_read;
        paging->last_read_at = now;
    } else if (now - paging->last_read_at > QUIET_SPELL) {
        paging->bytes_read_when_quiet = bytes_read;
    }
    MDB_envinfo information;
    MDB_stat tree;
    mdb_env_info(paging->environment, &information);
    mdb_env_stat(paging->environment, &tree);
    size_t stored = (information.me_last_pgno + 1) * tree.ms_psize;
    size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize();
    bool is_short = bytes_read - paging->bytes_read_when_quiet > MIN(stored, memory);
    if (is_short != paging_is_short(paging)) {
        madvise(paging->map, information.me_mapsize, is_short ? MADV_RANDOM : MADV_NORMAL);
        paging->is_short = is_short;
    }
}

void paging_review(Paging *paging)
{
    if (!paging->environment || atomic_flag_test_and_set(&paging->is_being_reviewed)) {
        return;
    }
    Time now = clock_monotonic();
    if (now - paging->reviewed_at >= REVIEW_INTERVAL) {
        paging->reviewed_at = now;
        review(paging, now);
    }
    atomic_flag_clear(&paging->is_being_reviewed);
}

void paging_fetch(const char *start, size_t length)
{
    size_t into_page = (uintptr_t)start % (size_t)getpagesize();
    madvise((char *)start - into_page, into_page + length, MADV_WILLNEED);
}

void paging_follow(Window *window, const char *entry)
{
    size_t page = (size_t)getpagesize();
    uintptr_t beyond = (uintptr_t)entry - window->start;
    if (beyond < MAX(window->length, page)) {
        return;
    }
    bool is_in_order = beyond < window->length + SMALLEST_WINDOW;
    size_t longer = MIN(MAX(2 * window->length, SMALLEST_WINDOW), LARGEST_WINDOW);
    *window = (Window){(uintptr_t)entry - (uintptr_t)entry % page, is_in_order ? longer : 0};
    if (is_in_order) {
        paging_fetch(entry, window->length);
    }
}
