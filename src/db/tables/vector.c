#include "db/tables/vector.h"

#include "base/hash.h"
#include "db/schema/key.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define BAD_VECTOR "One or more parameter values were invalid. "

bool vector_component(const Value *value, float *component)
{
    /* Canonical text has no exponent: at most a sign, "0.", 129 zeros and 38 digits. */
    char text[176];
    TRY(value->type == VALUE_NUMBER && value->bytes.length < sizeof text);
    memcpy(text, value->bytes.data, value->bytes.length);
    text[value->bytes.length] = '\0';
    *component = strtof(text, NULL);
    return isfinite(*component);
}

static bool has_shape(const Index *index, const Value *vector)
{
    return vector && vector->type == VALUE_LIST && vector->count == index->dimensions;
}

/* Appends the components. False, with no error, if one is unfit. */
static bool pack(const Value *vector, Buffer *out)
{
    for (size_t i = 0; i < vector->count; i++) {
        float component;
        TRY(vector_component(&vector->elements[i], &component));
        BUFFER_PUSH(out, component);
    }
    return true;
}

bool vector_check_item(Scope *scope, const Index *index, Record *item)
{
    const Value *vector;
    TRY(record_get(scope, item, index->attribute, &vector));
    if (vector && vector->type != VALUE_LIST) {
        return invalid(scope,
                       BAD_VECTOR
                       "Invalid type for parameter %.*s, Expected: 32-bit floating point "
                       "number list IndexName: %.*s",
                       SLICE_FORMAT(index->attribute), SLICE_FORMAT(index->name));
    }
    if (vector && !has_shape(index, vector)) {
        return invalid(scope,
                       BAD_VECTOR "Invalid size for parameter %.*s, Expected: %" PRId64
                                  ", Actual: %" PRIu32 " IndexName: %.*s",
                       SLICE_FORMAT(index->attribute), index->dimensions, vector->count,
                       SLICE_FORMAT(index->name));
    }
    for (size_t i = 0; vector && i < vector->count; i++) {
        /* A number too short to overflow needs no converting. */
        const Value *element = &vector->elements[i];
        float component;
        if (element->type != VALUE_NUMBER ||
            (element->bytes.length > 38 && !vector_component(element, &component))) {
            return invalid(scope,
                           BAD_VECTOR "Invalid type for parameter %.*s[%zu], Expected: 32-bit "
                                      "floating point number, Actual: %s. IndexName: %.*s",
                           SLICE_FORMAT(index->attribute), i, value_type_name(element->type),
                           SLICE_FORMAT(index->name));
        }
    }
    return true;
}

bool vector_project(Scope *scope, const Table *table, const Index *index, Record *item,
                    Record *projected)
{
    Record whole;
    return record_change(scope, item, &(Attribute){.name = index->attribute}, 1, &whole) &&
           index_project(scope, table, index, &whole, projected);
}

static size_t packed_size(const Index *index)
{
    return index->attribute.length + sizeof(float) * (size_t)index->dimensions;
}

static bool append_filters(Scope *scope, const Index *index, const KeyValues *key, Buffer *out)
{
    Attribute *attributes;
    size_t count = 0;
    TRY(attributes = NEW(scope, Attribute, index->key.count));
    for (size_t i = 0; i < index->key.count; i++) {
        if (key->values[i]) {
            attributes[count++] = (Attribute){index->key.attributes[i].name, *key->values[i]};
        }
    }
    Value map;
    Record filters;
    TRY(value_make_map(scope, attributes, count, &map) && record_build(scope, &map, &filters));
    buffer_append(out, filters.bytes);
    return true;
}

bool vector_entry(Scope *scope, const Table *table, const Index *index, Slice item_key,
                  Record *item, IndexEntry *entry)
{
    const Value *vector;
    KeyValues key;
    TRY(record_get(scope, item, index->attribute, &vector));
    TRY(key_values_of_item(scope, &index->key, item, &key));
    KeySchema partition = {index->key.attributes, index->key.partition_count,
                           index->key.partition_count};
    Buffer value = buffer_in(scope);
    if (!has_shape(index, vector) || !key_values_fit(&partition, &key) || !pack(vector, &value)) {
        return true;
    }

    Record projected;
    TRY(vector_project(scope, table, index, item, &projected));
    buffer_append_big_endian(&value, hash_bytes(projected.json), VECTOR_DIGEST_BYTES);
    TRY(append_filters(scope, index, &key, &value));
    entry->size = projected.size + packed_size(index);

    Buffer bytes = buffer_in(scope);
    if (partition.count > 0) {
        key_append(&bytes, &partition, &key, partition.count);
    }
    buffer_append(&bytes, item_key);
    return buffer_finish(&bytes, &entry->key) && buffer_finish(&value, &entry->value);
}

static bool is_first_on_its_attribute(const Table *table, const Index *index)
{
    for (const Index *earlier = table->indexes; earlier < index; earlier++) {
        TRY(earlier->kind != INDEX_VECTOR || !slice_equals(earlier->attribute, index->attribute));
    }
    return true;
}

bool vector_billed_size(Scope *scope, const Table *table, Record *item, size_t *size)
{
    *size = item ? item->size : 0;
    for (size_t i = 0; item && i < table->index_count; i++) {
        const Index *index = &table->indexes[i];
        const Value *vector;
        if (index->kind == INDEX_VECTOR && is_first_on_its_attribute(table, index)) {
            TRY(record_get(scope, item, index->attribute, &vector));
            if (has_shape(index, vector)) {
                *size = *size - index->attribute.length - value_size(vector) + packed_size(index);
            }
        }
    }
    return true;
}
