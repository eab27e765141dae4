/* What belongs to a space as a whole: its tallies, and its end. */
#include "base/buffer.h"
#include "store/lmdb/operations.h"

/* About a millisecond's worth. */
#define DROP_ENTRIES 2000
#define DROP_BYTES (16 * MEGABYTE)

bool lmdb_get_tally(StoreTransaction *base, StoreKey name, Tally *tally)
{
    Path path;
    path_of_tally(&path, name);
    *tally = (Tally){0};
    return entry_read_fixed(lmdb_transaction(base), path_slice(&path), tally, sizeof *tally);
}

bool lmdb_add_to_tally(StoreTransaction *base, StoreKey name, Tally change)
{
    Tally tally;
    TRY(lmdb_get_tally(base, name, &tally));
    tally.count += change.count;
    tally.bytes += change.bytes;
    Path path;
    path_of_tally(&path, name);
    Slice value = {(const char *)&tally, sizeof tally};
    return tally.count || tally.bytes
               ? entry_write(lmdb_transaction(base), path_slice(&path), value)
               : entry_delete(lmdb_transaction(base), path_slice(&path));
}

bool lmdb_find_space(StoreTransaction *base, Space *space, bool *found)
{
    Path prefix;
    path_of_space(&prefix, *space);
    RawEntry first;
    TRY(entry_seek(base->scope, lmdb_transaction(base)->cursor, path_slice(&prefix), false,
                   &first));
    *found = first.path.data;
    if (*found) {
        *space = big_endian_read(first.path.data + 1, (size_t)first.path.data[0]);
    }
    return true;
}

/* Verifies nothing, so that dropping a table is a way to be rid of damage. */
bool lmdb_drop_space(StoreTransaction *base, Space space, bool *empty)
{
    MDB_cursor *cursor = lmdb_transaction(base)->cursor;
    Path prefix;
    path_of_space(&prefix, space);
    *empty = false;
    for (size_t count = 0, bytes = 0; count < DROP_ENTRIES && bytes < DROP_BYTES; count++) {
        RawEntry entry = {.path = path_slice(&prefix)};
        TRY(entry_step(base->scope, cursor, MDB_SET_RANGE, &entry));
        if (!slice_starts_with(entry.path, path_slice(&prefix))) {
            *empty = true;
            break;
        }
        bytes += entry.sealed.length;
        TRY(lmdb_check(base->scope, mdb_cursor_del(cursor, 0)));
    }
    return true;
}
