#include "store/lmdb/environment.h"

#include "base/random.h"
#include "store/lmdb/entries.h"
#include "store/lmdb/files.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SMALLEST_MAP (64 * MEGABYTE)

/* LMDB's list of free pages. */
#define FREE_DATABASE 0

/* Sanitizers, `ulimit -v` and some kernels allow less address space than we would like. Half of
 * what there is stays for the rest of the process. */
static size_t possible_map_size(size_t wanted)
{
    size_t size = SMALLEST_MAP;
    while (size < wanted) {
        size *= 2;
    }
    for (; size > SMALLEST_MAP; size /= 2) {
        void *trial = mmap(NULL, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (trial != MAP_FAILED) {
            munmap(trial, 2 * size);
            break;
        }
    }
    return size;
}

int environment_open(const char *path, unsigned flags, size_t size, MDB_env **environment)
{
    int code = mdb_env_create(environment);
    code = code ? code : mdb_env_set_mapsize(*environment, possible_map_size(size));
    /* The spare slots are for other processes, such as a backup. */
    code = code ? code : mdb_env_set_maxreaders(*environment, 4 * MAX_READERS);
    return code ? code : mdb_env_open(*environment, path, flags | MDB_NOTLS, S_IRUSR | S_IWUSR);
}

static bool begin(Scope *scope, MDB_env *environment, unsigned flags, LmdbTransaction *transaction)
{
    *transaction = (LmdbTransaction){.base.scope = scope};
    MDB_dbi database;
    int code = mdb_txn_begin(environment, NULL, flags, &transaction->handle);
    code = code ? code : mdb_dbi_open(transaction->handle, NULL, 0, &database);
    code = code ? code : mdb_set_compare(transaction->handle, database, path_compare_values);
    code = code ? code : mdb_cursor_open(transaction->handle, database, &transaction->cursor);
    return lmdb_check(scope, code);
}

bool environment_initialize(Scope *scope, MDB_env *environment)
{
    LmdbTransaction transaction;
    if (begin(scope, environment, 0, &transaction) &&
        entry_write_number(&transaction, FORMAT_PATH, STORE_FORMAT) &&
        entry_write_number(&transaction, SCHEMA_VERSION_PATH, random_number())) {
        return lmdb_check(scope, mdb_txn_commit(transaction.handle));
    }
    mdb_txn_abort(transaction.handle);
    return false;
}

static size_t count_free_pages(MDB_txn *handle, size_t first, size_t last)
{
    MDB_cursor *cursor;
    if (mdb_cursor_open(handle, FREE_DATABASE, &cursor) != 0) {
        return 0;
    }
    size_t count = 0;
    MDB_val commit;
    MDB_val list; /* Its length, and then page numbers. */
    while (mdb_cursor_get(cursor, &commit, &list, MDB_NEXT) == 0) {
        size_t length;
        memcpy(&length, list.mv_data, sizeof length);
        for (size_t i = 1; i <= length; i++) {
            size_t page;
            memcpy(&page, (const char *)list.mv_data + i * sizeof page, sizeof page);
            count += page >= first && page <= last;
        }
    }
    mdb_cursor_close(cursor);
    return count;
}

/* A child process looks, because the list may itself lie past the file's end, where reading it
 * raises SIGBUS. The child then exits with that signal's number. */
static bool are_pages_free(MDB_txn *handle, size_t first, size_t last)
{
    pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGBUS, _exit);
        (void)signal(SIGSEGV, _exit);
        _exit(count_free_pages(handle, first, last) != last - first + 1);
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* LMDB does not write pages that a transaction both took and freed, so a sound file may end
 * before its last page. */
static bool is_whole(MDB_env *environment)
{
    MDB_envinfo information;
    MDB_stat tree;
    int data;
    struct stat file;
    MDB_txn *handle;
    TRY(mdb_env_info(environment, &information) == 0 && mdb_env_stat(environment, &tree) == 0);
    TRY(mdb_env_get_fd(environment, &data) == 0 && fstat(data, &file) == 0);
    size_t pages = (size_t)file.st_size / tree.ms_psize;
    if (pages > information.me_last_pgno) {
        return true;
    }
    TRY(mdb_txn_begin(environment, NULL, MDB_RDONLY, &handle) == 0);
    /* If a server has committed meanwhile, it checked the file when it started. */
    bool is_sound = mdb_txn_id(handle) != information.me_last_txnid ||
                    are_pages_free(handle, pages, information.me_last_pgno);
    mdb_txn_abort(handle);
    return is_sound;
}

/* LMDB does not tell where its map is, but each page starts with its own number. */
static char *map_around(MDB_env *environment, const char *entry)
{
    MDB_stat tree;
    mdb_env_stat(environment, &tree);
    const char *page = entry - (uintptr_t)entry % tree.ms_psize;
    size_t number;
    memcpy(&number, page, sizeof number);
    return (char *)page - number * tree.ms_psize;
}

bool environment_verify(Scope *scope, MDB_env *environment, const char *name, char **map)
{
    if (!is_whole(environment)) {
        return fail(scope, ERROR_DAMAGED, "the data file in %s is truncated: restore a backup",
                    name);
    }
    LmdbTransaction transaction;
    RawEntry entry = {0};
    uint64_t format = 0;
    bool is_read = begin(scope, environment, MDB_RDONLY, &transaction) &&
                   entry_find(&transaction, FORMAT_PATH, &entry) &&
                   entry_open_fixed(scope, entry, &format, sizeof format);
    *map = is_read && format ? map_around(environment, entry.path.data) : NULL;
    mdb_cursor_close(transaction.cursor);
    mdb_txn_abort(transaction.handle);
    if (!is_read || format == 0) {
        return fail(scope, ERROR_DAMAGED,
                    "the data file in %s is damaged or is not stator's: restore a backup, or "
                    "choose another directory",
                    name);
    }
    return format == STORE_FORMAT ||
           fail(scope, ERROR_INTERNAL,
                "the data in %s has format %" PRIu64 ", and this stator reads format %d: "
                "use a newer stator",
                name, format, STORE_FORMAT);
}
