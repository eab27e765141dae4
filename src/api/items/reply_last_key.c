/* reply_last_key.c: LastEvaluatedKey. */
#include "api/items/reply.h"
#include "value/value_json.h"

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
