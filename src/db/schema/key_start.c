#include "db/schema/key_start.h"

#include "db/schema/key.h"
#include "db/schema/key_range.h"

#include <inttypes.h>

/* Takes the first `count` of the index's key attributes from `start`. */
static bool read_start(Scope *scope, const Table *table, const Index *index, const Value *start,
                       size_t count, KeyValues *key)
{
    size_t expected = table->primary.key.count;
    for (size_t i = 0; i < index->key.count; i++) {
        expected += !key_attribute_named(&table->primary.key, index->key.attributes[i].name);
    }
    *key = (KeyValues){0};
    for (size_t i = 0; i < count; i++) {
        key->values[i] = value_find(start, index->key.attributes[i].name);
        if (!key->values[i] || start->count != expected) {
            return invalid(scope, BAD_START);
        }
        if (key->values[i]->type != index->key.attributes[i].type) {
            return invalid(scope, KEY_MISMATCH);
        }
    }
    return key_check_values(scope, &index->key, key);
}

static bool encode_start(Scope *scope, const Table *table, const Index *index, const Value *start,
                         Slice *bytes)
{
    KeyValues key;
    TRY(read_start(scope, table, index, start, index->key.count, &key));
    if (index->kind == INDEX_PRIMARY) {
        return key_encode_item(scope, table, &key, bytes);
    }
    KeyValues item_key;
    Slice item_bytes;
    if (!key_values_of_map(&table->primary.key, start, &item_key)) {
        return invalid(scope, BAD_START ": " KEY_MISMATCH);
    }
    return (key_check_values(scope, &table->primary.key, &item_key) ||
            invalid_within(scope, BAD_START ": ")) &&
           key_encode_item(scope, table, &item_key, &item_bytes) &&
           key_encode_entry(scope, table, index, &key, &item_key, item_bytes, bytes);
}

/* Asks whether the key would be in range if the query were of its partition. */
static bool refuse_outside(Scope *scope, const Index *index, const KeyConditions *conditions,
                           const Value *start, Slice bytes)
{
    KeySchema partition = {index->key.attributes, .count = index->key.partition_count};
    if (conditions->count == partition.count) {
        return invalid(scope, "The provided starting key is outside query boundaries based on "
                              "provided conditions");
    }
    KeyCondition moved[KEY_MAX_ATTRIBUTES];
    for (size_t i = 0; i < conditions->count; i++) {
        moved[i] = conditions->conditions[i];
        if (key_attribute_named(&partition, moved[i].name)) {
            moved[i].value = value_find(start, moved[i].name);
        }
    }
    StoreRange range;
    TRY(key_range_of_conditions(scope, index, &(KeyConditions){moved, conditions->count}, &range));
    return invalid(scope, "%s",
                   key_range_holds(&range, bytes)
                       ? "The query can return at most one row and cannot be restarted"
                       : "The provided starting key does not match the range key predicate");
}

bool key_range_of_query(Scope *scope, const Table *table, const Index *index,
                        const KeyConditions *conditions, const Value *start, bool backward,
                        StoreRange *range)
{
    /* AWS looks at the start's partition before the conditions, and at the rest after. */
    KeyValues partition;
    TRY(!start || read_start(scope, table, index, start, index->key.partition_count, &partition));
    TRY(key_range_of_conditions(scope, index, conditions, range));
    range->backward = backward;
    if (!start) {
        return true;
    }
    Slice bytes;
    TRY(encode_start(scope, table, index, start, &bytes));
    TRY(key_range_holds(range, bytes) || refuse_outside(scope, index, conditions, start, bytes));
    key_range_resume(range, bytes);
    return true;
}

bool key_range_of_scan(Scope *scope, const Table *table, const Index *index, Segment segment,
                       const Value *start, StoreRange *range)
{
    TRY(key_range_of_segment(scope, index, segment.number, segment.total, range));
    if (!start) {
        return true;
    }
    Slice bytes;
    TRY(index->kind == INDEX_PRIMARY
            ? key_of_request(scope, table, start, &bytes) || invalid_within(scope, BAD_START ": ")
            : encode_start(scope, table, index, start, &bytes));
    if (!key_range_holds(range, bytes)) {
        return invalid(scope,
                       BAD_START ": Invalid ExclusiveStartKey. Please use ExclusiveStartKey with "
                                 "correct Segment. TotalSegments: %" PRIu32 " Segment: %" PRIu32,
                       segment.total, segment.number);
    }
    key_range_resume(range, bytes);
    return true;
}
