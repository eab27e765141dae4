#include "store/lmdb/entries.h"

static bool require_intact(Scope *scope, bool is_intact)
{
    return lmdb_check(scope, is_intact ? 0 : MDB_CORRUPTED);
}

static bool is_intact(RawEntry entry, bool with_value)
{
    Seal stored;
    if (entry.sealed.length < sizeof stored || entry.path.length > MAX_PATH_LENGTH) {
        return false;
    }
    memcpy(&stored, entry.sealed.data, sizeof stored);
    Slice value = slice_from(entry.sealed, sizeof stored);
    Seal seal = seal_of_path(entry.path, value.length);
    return seal.path_check == stored.path_check &&
           (!with_value || seal_with_value(seal, value).value_check == stored.value_check);
}

bool entry_verify_path(Scope *scope, RawEntry entry)
{
    return require_intact(scope, !entry.path.data || is_intact(entry, false));
}

bool entry_open(LmdbTransaction *transaction, RawEntry entry, Slice *value)
{
    *value = (Slice){0};
    if (!entry.path.data) {
        return true;
    }
    Scope *scope = transaction->base.scope;
    if (entry.sealed.length > 2 * TRAIL_PAGE && paging_is_short(&transaction->shared->paging)) {
        paging_fetch(entry.sealed.data, entry.sealed.length);
    }
    TRY(require_intact(scope, is_intact(entry, true)));
    *value = slice_from(entry.sealed, sizeof(Seal));
    /* A later write may move or reuse the page. */
    return !transaction->base.writes || scope_copy(scope, *value, value);
}

bool entry_open_fixed(Scope *scope, RawEntry entry, void *value, size_t size)
{
    if (entry.path.data) {
        TRY(require_intact(scope,
                           entry.sealed.length == sizeof(Seal) + size && is_intact(entry, true)));
        memcpy(value, entry.sealed.data + sizeof(Seal), size);
    }
    return true;
}

/* A search that a damaged path misleads ends next to that path, or, if the damage is in a branch
 * page, between two entries that do not enclose what was sought. The cursor is on `after` and
 * moves to `before`. */
static bool verify_gap(Scope *scope, MDB_cursor *cursor, Slice path, RawEntry after,
                       RawEntry *before)
{
    *before = (RawEntry){0};
    TRY(entry_step(scope, cursor, after.path.data ? MDB_PREV : MDB_LAST, before));
    TRY(entry_verify_path(scope, *before) && entry_verify_path(scope, after));
    return require_intact(scope, (!before->path.data || path_compare(before->path, path) < 0) &&
                                     (!after.path.data || path_compare(after.path, path) >= 0));
}

bool entry_seek(Scope *scope, MDB_cursor *cursor, Slice path, bool backward, RawEntry *entry)
{
    RawEntry after = {.path = path};
    RawEntry before;
    TRY(entry_step(scope, cursor, MDB_SET_RANGE, &after));
    TRY(verify_gap(scope, cursor, path, after, &before));
    *entry = backward ? before : after;
    return backward || !after.path.data ||
           entry_step(scope, cursor, before.path.data ? MDB_NEXT : MDB_FIRST, entry);
}

bool entry_find(LmdbTransaction *transaction, Slice path, RawEntry *entry)
{
    Scope *scope = transaction->base.scope;
    entry->path = path;
    TRY(entry_step(scope, transaction->cursor, MDB_SET_RANGE, entry));
    if (path_compare(entry->path, path) == 0) {
        return true;
    }
    RawEntry after = *entry;
    RawEntry before;
    *entry = (RawEntry){0};
    return verify_gap(scope, transaction->cursor, path, after, &before);
}

bool entry_read_fixed(LmdbTransaction *transaction, Slice path, void *value, size_t size)
{
    RawEntry entry;
    return entry_find(transaction, path, &entry) &&
           entry_open_fixed(transaction->base.scope, entry, value, size);
}

bool entry_write(LmdbTransaction *transaction, Slice path, Slice value)
{
    Seal seal = seal_with_value(seal_of_path(path, value.length), value);
    MDB_val key = value_of_slice(path);
    MDB_val room = {.mv_size = sizeof seal + value.length};
    TRY(lmdb_check(transaction->base.scope,
                   mdb_cursor_put(transaction->cursor, &key, &room, MDB_RESERVE)));
    memcpy(room.mv_data, &seal, sizeof seal);
    if (value.length) {
        memcpy((char *)room.mv_data + sizeof seal, value.data, value.length);
    }
    return true;
}

bool entry_write_number(LmdbTransaction *transaction, Slice path, uint64_t number)
{
    return entry_write(transaction, path, (Slice){(const char *)&number, sizeof number});
}

bool entry_delete(LmdbTransaction *transaction, Slice path)
{
    RawEntry entry;
    TRY(entry_find(transaction, path, &entry));
    return !entry.path.data ||
           lmdb_check(transaction->base.scope, mdb_cursor_del(transaction->cursor, 0));
}
