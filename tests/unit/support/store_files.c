#include "support/store_files.h"

#include "support/test.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define RETURNED_FALSE 99

static char root[] = "/tmp/stator-test-XXXXXX";
static bool has_root;

static int remove_file(const char *path, const struct stat *file, int type, struct FTW *place)
{
    (void)file;
    (void)type;
    (void)place;
    return remove(path);
}

static void remove_root(void)
{
    nftw(root, remove_file, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_directory(Scope *scope)
{
    if (!has_root) {
        has_root = mkdtemp(root) && atexit(remove_root) == 0;
    }
    const char *directory = mkdtemp((char *)path_in(scope, root, "XXXXXX"));
    assert_non_null(directory);
    return directory;
}

const char *path_in(Scope *scope, const char *directory, const char *name)
{
    Slice path;
    MUST(scope, scope_format(scope, &path, "%s/%s", directory, name));
    return path.data;
}

Store *open_store(Scope *scope, const char *directory)
{
    Store *store = NULL;
    MUST(scope, store_open(scope, &(StoreOptions){.location = directory}, &store));
    return store;
}

StoreKey numbered_key(Scope *scope, size_t number)
{
    StoreKey key = {.space = 1};
    MUST(scope, scope_format(scope, &key.bytes, "key-%06zu", number));
    return key;
}

typedef struct {
    Scope *scope;
    size_t end;
    size_t step;
    Slice value;
} Filling;

static bool fill(StoreTransaction *transaction, void *context)
{
    const Filling *filling = context;
    for (size_t i = 0; i < filling->end; i += filling->step) {
        TRY(store_put(transaction, numbered_key(filling->scope, i), filling->value));
    }
    return true;
}

bool put_numbered(Scope *scope, Store *store, size_t end, size_t step, Slice value)
{
    return in_store(scope, store, STORE_WRITE, fill, &(Filling){scope, end, step, value});
}

Slice repeated_byte(Scope *scope, char byte, size_t length)
{
    char *bytes = scope_take(scope, length);
    assert_non_null(bytes);
    return (Slice){memset(bytes, byte, length), length};
}

int status_of_child(bool (*function)(Scope *scope, const char *directory), const char *directory)
{
    (void)fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        Scope scope = {0};
        bool succeeded = function(&scope, directory);
        if (!succeeded) {
            print_error("in the child: %.*s\n", SLICE_FORMAT(scope.error.message));
        }
        _exit(succeeded ? 0 : RETURNED_FALSE);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}
