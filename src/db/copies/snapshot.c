#include "db/copies/snapshot.h"

#include "db/copies/backup.h"
#include "db/core/faults.h"
#include "db/core/space.h"
#include "db/core/state.h"
#include "db/core/workspace.h"
#include "db/tables/history.h"
#include "db/tables/stream.h"
#include "db/tables/tables.h"

/* The tables' primary spaces and the streams' spaces are the snapshot's own copies, or zero for
 * none. Indexes are built again from the items. */
typedef struct {
    Time taken;
    Time clock_offset;
    Table *tables;
    size_t table_count;
    Stream *streams;
    size_t stream_count;
} Snapshot;

/* clang-format off */
static const Layout snapshot_layout = LAYOUT(Snapshot,
    FIELD("taken", Snapshot, taken),
    FIELD("clock_offset", Snapshot, clock_offset),
    LIST_FIELD("tables", Snapshot, tables, table_count, &table_layout),
    LIST_FIELD("streams", Snapshot, streams, stream_count, &stream_layout));
/* clang-format on */

/* Named NAME/WORKSPACE. */
static const CatalogKind snapshot_entry = {.tag = 'N', .global = true, .layout = &snapshot_layout};

/* The workspace as it stands, with its live spaces. */
static bool survey(Transaction *transaction, Snapshot *live)
{
    *live = (Snapshot){.taken = database_now(transaction->database),
                       .clock_offset = transaction->workspace->clock_offset};
    return CATALOG_GET_ALL(transaction, &table_entry, &live->tables, &live->table_count) &&
           CATALOG_GET_ALL(transaction, &stream_entry, &live->streams, &live->stream_count);
}

/* Emptying */

static bool empty(Transaction *transaction, const Snapshot *live, Time clock_offset)
{
    for (size_t i = 0; i < live->table_count; i++) {
        TRY(table_drop(transaction, &live->tables[i]));
    }
    for (size_t i = 0; i < live->stream_count; i++) {
        TRY(stream_drop(transaction, &live->streams[i]));
    }
    Workspace workspace = *transaction->workspace;
    TRY(!workspace.token_space || space_drop(transaction, workspace.token_space));
    workspace.token_space = 0;
    workspace.clock_offset = clock_offset;
    return workspace_save(transaction, &workspace) && jobs_wind_up(transaction);
}

/* Filling */

static bool read_space(Transaction *transaction, Space space, size_t *budget, StorePage *page)
{
    *page = (StorePage){.complete = true};
    StoreRange all = {.space = space, .expected = SIZE_MAX};
    TRY(!space || store_collect(transaction->store, &all, *budget, page));
    for (size_t i = 0; i < page->count; i++) {
        *budget -= MIN(*budget, page->entries[i].value.length);
    }
    return (page->complete && *budget > 0) ||
           fail(transaction->scope, ERROR_LIMIT_EXCEEDED,
                "A snapshot holds at most %zu MB. For more, use CreateBackup.",
                SNAPSHOT_MAX_BYTES / MEGABYTE);
}

/* Points `space` at a new one with the same keys. */
static bool copy_space(Transaction *transaction, size_t *budget, Space *space)
{
    StorePage page;
    TRY(read_space(transaction, *space, budget, &page) && space_create(transaction, space));
    for (size_t i = 0; i < page.count; i++) {
        TRY(store_put(transaction->store, (StoreKey){*space, page.entries[i].key},
                      page.entries[i].value));
    }
    return true;
}

static bool put_items(Transaction *transaction, Space from, const Table *table)
{
    StorePage page;
    size_t budget = SIZE_MAX;
    TRY(read_space(transaction, from, &budget, &page));
    for (size_t i = 0; i < page.count; i++) {
        Record item;
        TRY(record_open(transaction->scope, page.entries[i].value, &item));
        TRY(change_apply(transaction,
                         &(Change){table, page.entries[i].key, NULL, &item, CAUSE_COPY}));
    }
    return true;
}

/* The items go in before the stream and the history are on, so that they leave no trace there. */
static bool fill_table(Transaction *transaction, const Table *saved)
{
    Table *table;
    TRY(table = layout_copy(transaction->scope, &table_layout, saved));
    table->primary.status = STATUS_ACTIVE;
    table->stream = (StreamSetting){0};
    table->history = (History){0};
    table->origin = (Origin){0};
    TRY(table_create(transaction, table) && put_items(transaction, saved->primary.space, table));

    const Stream *stream;
    TRY(table_edit(transaction, saved->name, &table));
    TRY(stream_look_up(transaction, saved->name, saved->stream.label, &stream));
    table->id = saved->id;
    table->created = saved->created;
    table->on_demand_since = saved->on_demand_since;
    table->stream = saved->stream;
    table->stream.space = stream ? stream->setting.space : 0;
    return table_save(transaction, table) &&
           history_set_recovery(transaction, saved->name, saved->history.days);
}

static bool fill(Transaction *transaction, const Snapshot *snapshot)
{
    size_t budget = SIZE_MAX;
    for (size_t i = 0; i < snapshot->stream_count; i++) {
        Stream stream = snapshot->streams[i];
        TRY(copy_space(transaction, &budget, &stream.setting.space) &&
            stream_add(transaction, &stream));
    }
    for (size_t i = 0; i < snapshot->table_count; i++) {
        TRY(fill_table(transaction, &snapshot->tables[i]));
    }
    return true;
}

bool workspace_reset(Transaction *transaction, bool keep_tables)
{
    Snapshot live;
    TRY(backups_drop_workspace(transaction));
    Workspace plain = *transaction->workspace;
    plain.lag = 0;
    plain.expiry_held = false;
    TRY(workspace_save(transaction, &plain) && survey(transaction, &live) &&
        empty(transaction, &live, 0));
    fault_clear_all(transaction);
    if (!keep_tables) {
        return true;
    }
    /* Only the streams that are enabled stay, empty, under the ARNs that they had. */
    size_t kept = 0;
    for (size_t i = 0; i < live.stream_count; i++) {
        live.streams[i].setting.space = 0;
        if (!live.streams[i].closed) {
            live.streams[kept++] = live.streams[i];
        }
    }
    live.stream_count = kept;
    for (size_t i = 0; i < live.table_count; i++) {
        live.tables[i].primary.space = 0;
    }
    return fill(transaction, &live);
}

/* Snapshots */

static bool own_entry_name(Transaction *transaction, Slice name, Slice *entry_name)
{
    return scope_format(transaction->scope, entry_name, "%.*s/%.*s", SLICE_FORMAT(name),
                        SLICE_FORMAT(transaction->workspace->name));
}

static bool delete_entry(Transaction *transaction, Slice entry_name)
{
    const Snapshot *snapshot;
    TRY(CATALOG_GET(transaction, &snapshot_entry, entry_name, &snapshot));
    if (!snapshot) {
        return true;
    }
    for (size_t i = 0; i < snapshot->table_count; i++) {
        TRY(space_drop(transaction, snapshot->tables[i].primary.space));
    }
    for (size_t i = 0; i < snapshot->stream_count; i++) {
        TRY(space_drop(transaction, snapshot->streams[i].setting.space));
    }
    return catalog_delete(transaction, &snapshot_entry, entry_name);
}

bool snapshot_delete(Transaction *transaction, Slice name)
{
    Slice entry_name;
    return own_entry_name(transaction, name, &entry_name) && delete_entry(transaction, entry_name);
}

bool snapshot_take(Transaction *transaction, Slice name)
{
    Slice entry_name;
    Names all;
    TRY(own_entry_name(transaction, name, &entry_name) && delete_entry(transaction, entry_name));
    TRY(catalog_list(transaction, &snapshot_entry, (Slice){0}, &all));
    if (all.count >= SNAPSHOT_MAX_COUNT) {
        return fail(transaction->scope, ERROR_LIMIT_EXCEEDED,
                    "There are %d snapshots already. Delete one with Stator.DeleteSnapshot.",
                    SNAPSHOT_MAX_COUNT);
    }
    Snapshot snapshot;
    size_t budget = SNAPSHOT_MAX_BYTES;
    TRY(survey(transaction, &snapshot));
    for (size_t i = 0; i < snapshot.table_count; i++) {
        TRY(table_check_ready(transaction->scope, &snapshot.tables[i]));
        TRY(copy_space(transaction, &budget, &snapshot.tables[i].primary.space));
    }
    for (size_t i = 0; i < snapshot.stream_count; i++) {
        TRY(copy_space(transaction, &budget, &snapshot.streams[i].setting.space));
    }
    return workspace_save(transaction, transaction->workspace) &&
           catalog_put(transaction, &snapshot_entry, entry_name, &snapshot);
}

static bool find_snapshot(Transaction *transaction, Slice name, const Snapshot **found)
{
    Slice entry_name;
    TRY(own_entry_name(transaction, name, &entry_name));
    TRY(CATALOG_GET(transaction, &snapshot_entry, entry_name, found));
    Names later = {0};
    TRY(*found || catalog_list(transaction, &snapshot_entry, name, &later));
    for (size_t i = 0; i < later.count; i++) {
        const Snapshot *other;
        Slice rest = later.names[i];
        if (slice_equals(slice_take_until(&rest, '/'), name)) {
            TRY(CATALOG_GET(transaction, &snapshot_entry, later.names[i], &other));
            *found = !*found || (other && other->taken > (*found)->taken) ? other : *found;
        }
    }
    return *found || fail(transaction->scope, ERROR_RESOURCE_NOT_FOUND,
                          "There is no snapshot named %.*s", SLICE_FORMAT(name));
}

bool snapshot_restore(Transaction *transaction, Slice name)
{
    const Snapshot *snapshot;
    Snapshot live;
    return find_snapshot(transaction, name, &snapshot) && survey(transaction, &live) &&
           empty(transaction, &live, snapshot->clock_offset) && fill(transaction, snapshot);
}

bool workspace_delete(Transaction *transaction)
{
    const Workspace *stored;
    Slice name = transaction->workspace->name;
    TRY(CATALOG_GET(transaction, &workspace_entry, name, &stored));
    if (!stored) {
        fault_clear_all(transaction);
        return true;
    }
    Names all;
    TRY(workspace_reset(transaction, false) &&
        catalog_list(transaction, &snapshot_entry, (Slice){0}, &all));
    for (size_t i = 0; i < all.count; i++) {
        Slice owner = all.names[i];
        slice_take_until(&owner, '/');
        TRY(!slice_equals(owner, name) || delete_entry(transaction, all.names[i]));
    }
    return catalog_delete(transaction, &workspace_entry, name);
}
