/* The embedded engine on a file that has been damaged or is not fit to open. */
#include "store/lmdb/entries.h"
#include "support/store_files.h"
#include "support/test.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define KEY_END 1200 /* Even numbers are present. */
#define KEY_LENGTH 10

typedef struct {
    char *bytes;
    size_t size;
} File;

static off_t size_of(const char *path)
{
    struct stat file;
    assert_int_equal(stat(path, &file), 0);
    return file.st_size;
}

/* The store's own map shows each change at once. */
static File map_data_file(Scope *scope, const char *directory)
{
    const char *path = path_in(scope, directory, "data.mdb");
    File file = {.size = size_of(path)};
    int descriptor = open(path, O_RDWR);
    file.bytes = mmap(NULL, file.size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    assert_true(file.bytes != MAP_FAILED);
    close(descriptor);
    return file;
}

static char *find_text(File file, const char *after, const char *text)
{
    return memmem(after, file.bytes + file.size - after, text, strlen(text));
}

static bool get_three(StoreTransaction *transaction, void *lookups)
{
    return store_get_many(transaction, lookups, 3);
}

typedef struct {
    StoreRange range;
    StorePage page;
} Collection;

static bool collect(StoreTransaction *transaction, void *context)
{
    Collection *collection = context;
    return store_collect(transaction, &collection->range, SIZE_MAX, &collection->page);
}

TEST(a_damaged_value_fails_only_the_reads_that_meet_it)
{
    const char *directory = scratch_directory(scope);
    Store *store = open_store(scope, directory);
    MUST(scope, put_numbered(scope, store, 3, 1, SLICE("sound")));
    MUST(scope, put_one(scope, store, numbered_key(scope, 1), SLICE("victim")));
    File file = map_data_file(scope, directory);
    *find_text(file, file.bytes, "victim") ^= 1;

    Slice value;
    MUST_FAIL(scope, get_one(scope, store, numbered_key(scope, 1), &value), ERROR_DAMAGED, "");
    MUST_FAIL(scope, in_store(scope, store, STORE_READ, collect, &(Collection){.range.space = 1}),
              ERROR_DAMAGED, "");
    StoreLookup lookups[3];
    for (size_t i = 0; i < 3; i++) {
        lookups[i].key = numbered_key(scope, i);
    }
    MUST(scope, in_store(scope, store, STORE_READ, get_three, lookups));
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(lookups[i].failed, i == 1);
        assert_int_equal(lookups[i].value.length, i == 1 ? 0 : strlen("sound"));
    }
    assert_int_equal(scope->error.type, ERROR_DAMAGED);

    MUST(scope, put_one(scope, store, numbered_key(scope, 1), SLICE("mended")));
    MUST(scope, get_one(scope, store, numbered_key(scope, 1), &value));
    munmap(file.bytes, file.size);
    store_close(store);
}

/* Reads around a number, each of which must be right or fail. Returns how many failed. */
static size_t read_around(Scope *scope, Store *store, size_t middle)
{
    size_t failures = 0;
    for (size_t number = MAX(middle, 8) - 8; number < MIN(middle + 8, KEY_END - 6); number++) {
        Slice value;
        if (get_one(scope, store, numbered_key(scope, number), &value)) {
            assert_int_equal(value.data != NULL, number % 2 == 0);
        } else {
            failures++;
        }
        for (int backward = 0; backward <= 1; backward++) {
            Collection six = {.range = {1, numbered_key(scope, number).bytes,
                                        numbered_key(scope, number + 6).bytes,
                                        .backward = backward}};
            if (in_store(scope, store, STORE_READ, collect, &six)) {
                assert_int_equal(six.page.count, 3);
            } else {
                failures++;
            }
        }
    }
    assert_true(failures == 0 || scope->error.type == ERROR_DAMAGED);
    scope_reset(scope);
    return failures;
}

TEST(a_damaged_key_in_a_leaf_or_a_branch_never_gives_a_wrong_answer)
{
    const char *directory = scratch_directory(scope);
    Store *store = open_store(scope, directory);
    MUST(scope, put_numbered(scope, store, KEY_END, 2, repeated_byte(scope, '.', 200)));
    File file = map_data_file(scope, directory);
    uint64_t seed = 1;
    size_t failures = 0;
    for (char *key = file.bytes; (key = find_text(file, key + 1, "key-"));) {
        uint64_t number;
        if (!slice_to_unsigned((Slice){key + 4, KEY_LENGTH - 4}, &number)) {
            continue;
        }
        for (int trial = 0; trial < 4; trial++) {
            char *byte = key + KEY_LENGTH - 1 - random_below(&seed, trial ? 2 : KEY_LENGTH + 3);
            char bit = (char)(1 << random_below(&seed, 8));
            *byte ^= bit;
            failures += read_around(scope, store, number);
            *byte ^= bit;
        }
    }
    assert_true(failures > KEY_END);
    assert_int_equal(read_around(scope, store, KEY_END / 2), 0);
    munmap(file.bytes, file.size);
    store_close(store);
}

static bool reopen(Scope *scope, const char *directory)
{
    Store *store;
    TRY(store_open(scope, &(StoreOptions){.location = directory}, &store));
    store_close(store);
    return true;
}

TEST(a_truncated_file_is_refused_and_left_alone)
{
    const char *directory = scratch_directory(scope);
    Store *store = open_store(scope, directory);
    MUST(scope, put_numbered(scope, store, 1000, 1, repeated_byte(scope, '.', 500)));
    store_close(store);
    const char *path = path_in(scope, directory, "data.mdb");
    const off_t sizes[] = {size_of(path) - 1, size_of(path) / 2, 8192, 5000, 100, 0};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_int_equal(truncate(path, sizes[i]), 0);
        MUST_FAIL(scope, reopen(scope, directory), ERROR_DAMAGED, "truncated");
        assert_int_equal(size_of(path), sizes[i]);
    }
}

static MDB_env *open_with_lmdb(const char *directory)
{
    MDB_env *environment;
    assert_int_equal(mdb_env_create(&environment), 0);
    assert_int_equal(mdb_env_open(environment, directory, 0, 0600), 0);
    return environment;
}

typedef struct {
    Scope *scope;
    size_t count;
} Churn;

static bool put_and_take_back(StoreTransaction *transaction, void *context)
{
    const Churn *churn = context;
    Slice value = repeated_byte(churn->scope, '.', 500);
    for (size_t i = 0; i < churn->count; i++) {
        TRY(store_put(transaction, numbered_key(churn->scope, i), value));
    }
    for (size_t i = churn->count; i--;) {
        TRY(store_delete(transaction, numbered_key(churn->scope, i)));
    }
    return true;
}

static bool ends_early(Scope *scope, const char *directory)
{
    MDB_env *environment = open_with_lmdb(directory);
    MDB_envinfo information;
    mdb_env_info(environment, &information);
    mdb_env_close(environment);
    return (size_t)size_of(path_in(scope, directory, "data.mdb")) <=
           information.me_last_pgno * sysconf(_SC_PAGESIZE);
}

TEST(a_sound_file_that_ends_before_its_last_page_opens)
{
    const char *directory = scratch_directory(scope);
    Churn churn = {scope, 100};
    do {
        assert_true(churn.count < 10000);
        Store *store = open_store(scope, directory);
        MUST(scope, in_store(scope, store, STORE_WRITE, put_and_take_back, &churn));
        store_close(store);
        churn.count *= 2;
    } while (!ends_early(scope, directory));
    MUST(scope, reopen(scope, directory));
}

static void write_number_with_lmdb(Scope *scope, const char *directory, Slice path, uint64_t number)
{
    MDB_env *environment = open_with_lmdb(directory);
    LmdbTransaction transaction = {.base.scope = scope};
    assert_int_equal(mdb_txn_begin(environment, NULL, 0, &transaction.handle), 0);
    MDB_dbi database;
    assert_int_equal(mdb_dbi_open(transaction.handle, NULL, 0, &database), 0);
    assert_int_equal(mdb_cursor_open(transaction.handle, database, &transaction.cursor), 0);
    MUST(scope, entry_write_number(&transaction, path, number));
    assert_int_equal(mdb_txn_commit(transaction.handle), 0);
    mdb_env_close(environment);
}

TEST(another_programs_file_or_a_newer_format_is_refused)
{
    const char *directory = scratch_directory(scope);
    write_number_with_lmdb(scope, directory, SLICE("theirs"), 1);
    MUST_FAIL(scope, reopen(scope, directory), ERROR_DAMAGED, "not stator's");
    write_number_with_lmdb(scope, directory, FORMAT_PATH, STORE_FORMAT + 1);
    MUST_FAIL(scope, reopen(scope, directory), ERROR_INTERNAL, "use a newer stator");
}
