/* Ranges. Their cost is cache misses, so the cursor runs ahead of the visitor and prefetches. */
#include "base/buffer.h"
#include "store/lmdb/operations.h"

/* A value's first line is asked for earliest, since its page may be slow to translate. */
#define READ_AHEAD 16
#define VALUES_AHEAD 7

typedef struct {
    LmdbTransaction *transaction;
    const StoreRange *range;
    StoreVisitor *visit;
    void *context;
    size_t read_ahead;
    Trail *trail;    /* NULL if the range is too short to gain by one. */
    Buffer long_key; /* The pieces of the links that led to the tree being read. */
    bool stopped;
} Scan;

/* The part of a range that lies in one tree. */
typedef struct {
    size_t prefix_length;
    Path low;
    Path high;
    Slice low_rest; /* The bounds within a subtree, for a bound that is a link. */
    Slice high_rest;
    MDB_cursor *cursor;
} TreeRange;

static bool scan_tree(Scan *scan, uint64_t tree, Slice low, Slice high);

static void set_bounds(TreeRange *range, Space space, uint64_t tree, Slice low, Slice high)
{
    path_of_tree(&range->low, space, tree);
    path_of_tree(&range->high, space, tree);
    range->prefix_length = range->low.length;
    range->low_rest = path_add_piece(&range->low, low);
    range->high_rest = path_add_piece(&range->high, high);
    if (high.length == 0) {
        range->high.bytes[range->prefix_length - 1]++;
    } else if (range->high_rest.length) {
        /* Just past the link, as some keys behind it may be in range. */
        range->high.bytes[range->high.length++] = 0;
    }
}

static bool is_in_range(const TreeRange *range, RawEntry entry, bool backward)
{
    return entry.path.data && (backward ? path_compare(entry.path, path_slice(&range->low)) >= 0
                                        : path_compare(entry.path, path_slice(&range->high)) < 0);
}

static bool scan_link(Scan *scan, const TreeRange *range, RawEntry link)
{
    uint64_t tree = ROOT_TREE;
    TRY(entry_open_fixed(scan->transaction->base.scope, link, &tree, sizeof tree));
    bool is_low = slice_equals(link.path, path_slice(&range->low));
    bool is_high = slice_starts_with(path_slice(&range->high), link.path);
    size_t length = scan->long_key.length;
    buffer_append(&scan->long_key, (Slice){link.path.data + range->prefix_length, KEY_PIECE});
    TRY(!scan->long_key.failed);
    TRY(scan_tree(scan, tree, is_low ? range->low_rest : (Slice){0},
                  is_high ? range->high_rest : (Slice){0}));
    scan->long_key.length = length;
    return true;
}

static bool visit_entry(Scan *scan, const TreeRange *range, RawEntry raw)
{
    if (raw.path.length > range->prefix_length + KEY_PIECE) {
        return scan_link(scan, range, raw);
    }
    StoreEntry entry = {.key = slice_from(raw.path, range->prefix_length)};
    TRY(entry_open(scan->transaction, raw, &entry.value));
    size_t length = scan->long_key.length;
    if (length) {
        buffer_append(&scan->long_key, entry.key);
        TRY(!scan->long_key.failed);
        entry.key = buffer_slice(&scan->long_key);
        scan->long_key.length = length;
    }
    Visit visit = scan->visit(scan->context, entry);
    scan->stopped = visit == VISIT_STOP;
    return visit != VISIT_FAILED;
}

static bool walk(Scan *scan, const TreeRange *range)
{
    Scope *scope = scan->transaction->base.scope;
    bool backward = scan->range->backward;
    RawEntry next;
    TRY(entry_seek(scope, range->cursor, path_slice(backward ? &range->high : &range->low),
                   backward, &next));
    const char *page = NULL;
    Window window = {0};
    bool is_short_of_memory = paging_is_short(&scan->transaction->shared->paging);
    RawEntry ahead[READ_AHEAD];
    for (size_t found = 0, fetched = 0, visited = 0; !scan->stopped; visited++) {
        while (found - visited < scan->read_ahead && is_in_range(range, next, backward)) {
            if (scan->trail) {
                trail_follow(scan->trail, &page, next.path.data);
            }
            if (is_short_of_memory) {
                paging_follow(&window, next.sealed.data);
            }
            __builtin_prefetch(next.sealed.data);
            ahead[found++ % READ_AHEAD] = next;
            TRY(entry_step(scope, range->cursor, backward ? MDB_PREV : MDB_NEXT, &next));
        }
        if (visited == found) {
            /* A damaged path must not end the range early. */
            return entry_verify_path(scope, next);
        }
        while (fetched < MIN(visited + VALUES_AHEAD, found)) {
            prefetch_value(ahead[fetched++ % READ_AHEAD].sealed);
        }
        TRY(visit_entry(scan, range, ahead[visited % READ_AHEAD]));
    }
    return true;
}

static bool scan_tree(Scan *scan, uint64_t tree, Slice low, Slice high)
{
    TreeRange range;
    set_bounds(&range, scan->range->space, tree, low, high);
    TRY(lmdb_check(scan->transaction->base.scope,
                   mdb_cursor_open(scan->transaction->handle, MAIN_DATABASE, &range.cursor)));
    bool succeeded = walk(scan, &range);
    mdb_cursor_close(range.cursor);
    return succeeded;
}

bool lmdb_scan(StoreTransaction *base, const StoreRange *range, StoreVisitor *visit, void *context)
{
    Scan scan = {
        .transaction = lmdb_transaction(base),
        .range = range,
        .visit = visit,
        .context = context,
        .read_ahead = range->expected ? MIN(range->expected, READ_AHEAD) : READ_AHEAD,
        .long_key = buffer_in(base->scope),
    };
    if (scan.read_ahead > VALUES_AHEAD && !base->writes) {
        scan.trail = &scan.transaction->shared->trails[range->backward];
    }
    return scan_tree(&scan, range->tallies ? TALLY_TREE : ROOT_TREE, range->low, range->high);
}
