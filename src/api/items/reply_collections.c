/* reply_collections.c: the sizes of the item collections that writes touched. */
#include "api/items/parameters.h"
#include "api/items/reply.h"
#include "db/schema/key_encoding.h"
#include "db/tables/change.h"
#include "value/value_json.h"

static bool has_collection(const Write *write)
{
    return write->kind != WRITE_CHECK && !write->error.type &&
           table_first_index(write->table, INDEX_LOCAL);
}

static bool wants_collections(const Call *call)
{
    return slice_equals(body_text(call, "ReturnItemCollectionMetrics"), SLICE("SIZE"));
}

static bool put_collection(Call *call, Transaction *transaction, const char *name, Write *write)
{
    Slice attribute = write->table->primary.key.attributes[0].name;
    const Value *key = value_find(&write->key, attribute);
    int64_t size;
    TRY(write->kind != WRITE_PUT || record_get(call->scope, &write->item, attribute, &key));
    TRY(collection_size(transaction, write->table, write->stored_key, &size));

    Buffer *out = &call->reply;
    json_open_object(out, name);
    json_open_object(out, "ItemCollectionKey");
    json_put_name(out, attribute);
    value_write(out, NULL, key);
    json_close_object(out);
    int gigabytes = (int)(MAX(size, 0) >> 30);
    buffer_format(out, ",\"SizeEstimateRangeGB\":[%d.0,%d.0]", gigabytes, gigabytes + 1);
    json_close_object(out);
    return true;
}

bool reply_collection(Call *call, Transaction *transaction, Write *write)
{
    return !has_collection(write) || !wants_collections(call) ||
           put_collection(call, transaction, "ItemCollectionMetrics", write);
}

static bool same_table(const Write *a, const Write *b)
{
    return a->table->primary.space == b->table->primary.space;
}

static bool same_collection(const Write *a, const Write *b)
{
    return same_table(a, b) &&
           slice_equals(key_partition(a->stored_key), key_partition(b->stored_key));
}

/* Whether `write` has a collection to report, and no earlier write like it has. */
static bool is_first(const Write *writes, const Write *write,
                     bool (*alike)(const Write *, const Write *))
{
    TRY(has_collection(write));
    for (const Write *earlier = writes; earlier < write; earlier++) {
        if (has_collection(earlier) && alike(earlier, write)) {
            return false;
        }
    }
    return true;
}

static bool put_table(Call *call, Transaction *transaction, Write *first, const Write *end)
{
    json_put_name(&call->reply, call_table_label(call, first->table));
    json_open_array(&call->reply, NULL);
    for (Write *write = first; write < end; write++) {
        if (same_table(first, write) && is_first(first, write, same_collection)) {
            TRY(put_collection(call, transaction, NULL, write));
        }
    }
    json_close_array(&call->reply);
    return true;
}

bool reply_collections(Call *call, Transaction *transaction, Write *writes, size_t count)
{
    if (!wants_collections(call)) {
        return true;
    }
    bool opened = false;
    for (Write *write = writes; write < writes + count; write++) {
        if (!is_first(writes, write, same_table)) {
            continue;
        }
        if (!opened) {
            json_open_object(&call->reply, "ItemCollectionMetrics");
            opened = true;
        }
        TRY(put_table(call, transaction, write, writes + count));
    }
    if (opened) {
        json_close_object(&call->reply);
    }
    return true;
}
