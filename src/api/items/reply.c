#include "api/items/reply.h"

#include "api/items/parameters.h"
#include "db/schema/key_encoding.h"
#include "db/tables/change.h"

static bool reply_last_key_2011(Call *call, const KeySchema *schema, Record *entry)
{
    for (size_t i = 0; i < schema->count; i++) {
        const Value *value;
        TRY(record_get(call->scope, entry, schema->attributes[i].name, &value));
        value_write(&call->reply, i == 0 ? "HashKeyElement" : "RangeKeyElement", value);
    }
    return true;
}

static void reply_key_attributes(Call *call, const KeySchema *schema, const KeySchema *except,
                                 const Record *entry)
{
    for (size_t i = 0; i < schema->count; i++) {
        Slice name = schema->attributes[i].name;
        if (!except || !key_attribute_named(except, name)) {
            json_put_raw(&call->reply, NULL, record_member(entry, name));
        }
    }
}

bool reply_last_key(Call *call, const Table *table, const Index *index, Record *entry)
{
    json_open_object(&call->reply, "LastEvaluatedKey");
    if (is_2011(call)) {
        TRY(reply_last_key_2011(call, &table->primary.key, entry));
    } else {
        reply_key_attributes(call, &table->primary.key, NULL, entry);
        reply_key_attributes(call, &index->key, &table->primary.key, entry);
    }
    json_close_object(&call->reply);
    return true;
}

/* Item collections */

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

/* Whether no earlier write has reported this one's table or, more narrowly, its collection. */
static bool is_first(const Write *writes, size_t position, bool of_collection)
{
    const Write *write = &writes[position];
    TRY(has_collection(write));
    for (const Write *earlier = writes; earlier < write; earlier++) {
        TRY(!has_collection(earlier) ||
            earlier->table->primary.space != write->table->primary.space ||
            (of_collection &&
             !slice_equals(key_partition(earlier->stored_key), key_partition(write->stored_key))));
    }
    return true;
}

bool reply_collections(Call *call, Transaction *transaction, Write *writes, size_t count)
{
    bool opened = false;
    for (size_t i = 0; i < count && wants_collections(call); i++) {
        if (!is_first(writes, i, false)) {
            continue;
        }
        if (!opened) {
            json_open_object(&call->reply, "ItemCollectionMetrics");
            opened = true;
        }
        json_put_name(&call->reply, call_table_label(call, writes[i].table));
        json_open_array(&call->reply, NULL);
        for (size_t j = i; j < count; j++) {
            if (writes[j].table->primary.space == writes[i].table->primary.space &&
                is_first(writes, j, true)) {
                TRY(put_collection(call, transaction, NULL, &writes[j]));
            }
        }
        json_close_array(&call->reply);
    }
    if (opened) {
        json_close_object(&call->reply);
    }
    return true;
}

/* Cancellations */

const char *reason_code(ErrorType type)
{
    switch (type) {
    case ERROR_NONE:
        return "None";
    case ERROR_CONDITION_FAILED:
        return "ConditionalCheckFailed";
    case ERROR_DUPLICATE_ITEM:
        return "DuplicateItem";
    case ERROR_ITEM_COLLECTION_TOO_LARGE:
        return "ItemCollectionSizeLimitExceeded";
    case ERROR_TRANSACTION_CONFLICT:
        return "TransactionConflict";
    case ERROR_THROUGHPUT_EXCEEDED:
        return "ProvisionedThroughputExceeded";
    case ERROR_THROTTLING:
        return "ThrottlingError";
    case ERROR_RESOURCE_NOT_FOUND:
        return "ResourceNotFound";
    case ERROR_ACCESS_DENIED:
        return "AccessDenied";
    case ERROR_VALIDATION:
        return "ValidationError";
    default:
        return "InternalServerError";
    }
}

bool reply_cancelled(Call *call, const Reason *reasons, size_t count)
{
    Buffer codes = buffer_in(call->scope);
    Buffer *out = &call->details;
    json_open_array(out, "CancellationReasons");
    for (size_t i = 0; i < count; i++) {
        const Error *error = &reasons[i].error;
        buffer_format(&codes, "%s%s", i ? ", " : "", reason_code(error->type));
        json_open_object(out, NULL);
        json_put_string(out, "Code", reason_code(error->type));
        if (error->type) {
            json_put_text(out, "Message", error->message);
        }
        if (error->type == ERROR_CONDITION_FAILED && reasons[i].item) {
            json_put_raw(out, "Item", reasons[i].item->json);
        }
        json_close_object(out);
    }
    json_close_array(out);
    Slice list;
    TRY(buffer_finish(&codes, &list));
    return fail(
        call->scope, ERROR_TRANSACTION_CANCELED,
        "Transaction cancelled, please refer cancellation reasons for specific reasons [%s]",
        list.data);
}

bool reply_gets_cancelled(Call *call, const Get *gets, size_t count)
{
    Error error = call->scope->error;
    for (size_t i = 0; i < count && cancels_transaction(error); i++) {
        if (gets[i].outcome == GET_UNPROCESSED) {
            Reason *reasons;
            TRY(reasons = NEW(call->scope, Reason, count));
            reasons[i].error = error;
            return reply_cancelled(call, reasons, count);
        }
    }
    return false;
}
