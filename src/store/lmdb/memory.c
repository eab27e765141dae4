/* Writing straight into the map spares every system call, but raises SIGBUS if the file system
 * fills, and a container's /dev/shm holds 64 MB. A memfd has no such limit. LMDB wants its data
 * and lock files side by side, so for a moment a directory holds links to two memfds. */
#include "store/lmdb/memory.h"

#include "store/lmdb/environment.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* ThreadSanitizer cannot see how LMDB keeps readers off the pages being written. */
#ifdef __SANITIZE_THREAD__
#define MEMORY_FLAGS MDB_NOSYNC
#else
#define MEMORY_FLAGS (MDB_NOSYNC | MDB_WRITEMAP)
#endif

#define NAME_SIZE 64

static const char *const file_names[] = {"data.mdb", "lock.mdb"};

/* Links the files from `index` on, opens the environment, and leaves no link behind. */
static int open_through_links(const char *directory, size_t index, MDB_env **environment)
{
    if (index == COUNT_OF(file_names)) {
        size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
        return environment_open(directory, MEMORY_FLAGS, memory, environment);
    }
    int file = memfd_create("stator", MFD_CLOEXEC);
    if (file < 0) {
        return errno;
    }
    char target[NAME_SIZE];
    char link[2 * NAME_SIZE];
    (void)snprintf(target, sizeof target, "/proc/self/fd/%d", file);
    (void)snprintf(link, sizeof link, "%s/%s", directory, file_names[index]);
    int code =
        symlink(target, link) == 0 ? open_through_links(directory, index + 1, environment) : errno;
    unlink(link);
    close(file);
    return code;
}

bool memory_environment_open(Scope *scope, MDB_env **environment)
{
    char in_memory[] = "/dev/shm/stator-XXXXXX";
    char on_disk[] = "/tmp/stator-XXXXXX";
    const char *directory = mkdtemp(in_memory) ? in_memory : mkdtemp(on_disk);
    if (!directory) {
        return fail(scope, ERROR_INTERNAL,
                    "cannot make a store in memory: %s. Make /dev/shm or /tmp writable",
                    strerror(errno));
    }
    int code = open_through_links(directory, 0, environment);
    rmdir(directory);
    if (code != 0) {
        return fail(scope, ERROR_INTERNAL, "cannot make a store in memory: %s", mdb_strerror(code));
    }
    return environment_initialize(scope, *environment);
}
