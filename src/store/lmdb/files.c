/* A data file gets its name only once it is complete and synced, so one that exists but is empty
 * has been damaged. */
#include "store/lmdb/files.h"

#include "store/lmdb/environment.h"
#include "store/lmdb/failure.h"
#include "store/lmdb/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define DATA_FILE "data.mdb"
#define UNFINISHED_FILE "data.mdb.new"

/* LMDB's two header pages. */
#define SMALLEST_DATA_FILE 8192

/* The file system may be enlarged while we run. */
#define MAP_PER_DISK_BYTE 4
#define SMALLEST_DISK_MAP (64 * KILOBYTE * MEGABYTE)

static bool unusable(Scope *scope, const char *path, int code)
{
    return fail(scope, ERROR_INTERNAL,
                "cannot use %s as a data directory: %s. Choose a directory that you can write to",
                path, mdb_strerror(code));
}

static bool sync_directory(const char *path, const char *name)
{
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int synced = openat(directory, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool succeeded = fsync(synced) == 0;
    close(synced);
    close(directory);
    return succeeded;
}

/* Makes its parents too. Whatever goes wrong shows when the directory is opened. */
static int make_directory(Scope *scope, const char *path)
{
    int code = mkdir(path, S_IRWXU) == 0 ? 0 : errno;
    const char *slash = strrchr(path, '/');
    Slice parent;
    if (code == ENOENT && slash && scope_copy(scope, (Slice){path, slash - path}, &parent)) {
        code = make_directory(scope, parent.data);
        code = code || mkdir(path, S_IRWXU) == 0 ? code : errno;
    }
    if (code == 0) {
        /* Best effort: we may be allowed to pass through the parent but not to open it. */
        sync_directory(path, "..");
    }
    return code == EEXIST ? 0 : code;
}

static bool claim_directory(Scope *scope, const char *path, int *directory)
{
    int code = make_directory(scope, path);
    if (code != 0) {
        return unusable(scope, path, code);
    }
    *directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*directory >= 0 && flock(*directory, LOCK_EX | LOCK_NB) == 0) {
        return true;
    }
    return errno == EWOULDBLOCK ? fail(scope, ERROR_INTERNAL,
                                       "another stator is using %s: stop it, or choose another "
                                       "directory",
                                       path)
                                : unusable(scope, path, errno);
}

static bool has_data_file(int directory)
{
    return faccessat(directory, DATA_FILE, F_OK, 0) == 0 || errno != ENOENT;
}

static bool finish_data_file(Scope *scope, const char *path, int directory)
{
    return (renameat(directory, UNFINISHED_FILE, directory, DATA_FILE) == 0 &&
            fsync(directory) == 0) ||
           unusable(scope, path, errno);
}

static bool create_data_file(Scope *scope, const char *path, int directory)
{
    Slice unfinished;
    TRY(scope_format(scope, &unfinished, "%s/" UNFINISHED_FILE, path));
    unlinkat(directory, UNFINISHED_FILE, 0);
    MDB_env *environment = NULL;
    int code =
        environment_open(unfinished.data, MDB_NOSUBDIR | MDB_NOLOCK | MDB_NOSYNC, 0, &environment);
    bool is_written = (code == 0 || unusable(scope, path, code)) &&
                      environment_initialize(scope, environment) &&
                      lmdb_check(scope, mdb_env_sync(environment, true));
    mdb_env_close(environment);
    return is_written && finish_data_file(scope, path, directory);
}

static bool open_data_file(Scope *scope, const StoreOptions *options, LmdbFiles *files)
{
    const char *path = options->location;
    Slice name;
    TRY(scope_format(scope, &name, "%s/" DATA_FILE, path));
    files->data = open(name.data, (options->read_only ? O_RDONLY : O_RDWR) | O_CLOEXEC);
    struct stat file;
    struct statvfs disk;
    if (files->data < 0 || fstat(files->data, &file) != 0 || fstatvfs(files->data, &disk) != 0) {
        return errno == ENOENT ? fail(scope, ERROR_INTERNAL, "there is no stator data in %s", path)
                               : unusable(scope, path, errno);
    }
    size_t map = MAX(SMALLEST_DISK_MAP, MAP_PER_DISK_BYTE * disk.f_blocks * disk.f_frsize);
    int code =
        file.st_size < SMALLEST_DATA_FILE
            ? MDB_INVALID
            : environment_open(path, options->read_only ? MDB_RDONLY : 0, map, &files->environment);
    if (code == MDB_INVALID || code == MDB_VERSION_MISMATCH) {
        return fail(scope, ERROR_DAMAGED,
                    "the data file in %s is truncated or is not stator's: restore a backup, or "
                    "choose another directory",
                    path);
    }
    return code == 0 ? environment_verify(scope, files->environment, path, &files->map)
                     : unusable(scope, path, code);
}

bool lmdb_files_open(Scope *scope, const StoreOptions *options, LmdbFiles *files)
{
    const char *path = options->location;
    *files = (LmdbFiles){.is_in_memory = !path, .directory = -1, .data = -1};
    if (!path) {
        return memory_environment_open(scope, &files->environment);
    }
    if (!options->read_only) {
        TRY(claim_directory(scope, path, &files->directory));
        TRY(has_data_file(files->directory) || create_data_file(scope, path, files->directory));
    }
    return open_data_file(scope, options, files);
}

static void close_if_open(int descriptor)
{
    if (descriptor >= 0) {
        close(descriptor);
    }
}

void lmdb_files_close(LmdbFiles *files)
{
    mdb_env_close(files->environment);
    close_if_open(files->data);
    close_if_open(files->directory);
}

static bool is_disk_full(int data)
{
    struct stat file;
    return fstat(data, &file) == 0 && lmdb_is_full(posix_fallocate(data, file.st_size, MEGABYTE));
}

/* The code alone does not tell a failed write from a failed sync: a full disk can cause either,
 * and LMDB reports a short write as EIO. */
int lmdb_files_explain_commit(const LmdbFiles *files, int code)
{
    if (code == 0 || code == ENOMEM || code == MDB_BAD_TXN) {
        return code;
    }
    if (code == EIO && is_disk_full(files->data)) {
        code = ENOSPC;
    }
    if (!lmdb_is_full(code) || fdatasync(files->data) != 0) {
        lmdb_stop_process(code);
    }
    return code;
}

static bool copy_into(Scope *scope, MDB_env *environment, const char *path, int directory)
{
    if (has_data_file(directory)) {
        return fail(scope, ERROR_INTERNAL, "%s holds data already: choose a new directory", path);
    }
    unlinkat(directory, UNFINISHED_FILE, 0);
    int copy = openat(directory, UNFINISHED_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                      S_IRUSR | S_IWUSR);
    if (copy < 0) {
        return unusable(scope, path, errno);
    }
    int code = mdb_env_copyfd2(environment, copy, MDB_CP_COMPACT);
    code = code || fsync(copy) == 0 ? code : errno;
    close(copy);
    if (code != 0) {
        unlinkat(directory, UNFINISHED_FILE, 0);
        return fail(scope, ERROR_INTERNAL, "cannot copy to %s: %s", path, mdb_strerror(code));
    }
    return finish_data_file(scope, path, directory);
}

bool lmdb_files_copy(Scope *scope, const LmdbFiles *files, const char *destination)
{
    int directory = -1;
    bool succeeded = claim_directory(scope, destination, &directory) &&
                     copy_into(scope, files->environment, destination, directory);
    close_if_open(directory);
    return succeeded;
}
