#include "db/schema/key_encoding.h"

#include "value/number.h"

#include <nettle/md5.h>

#define TIE_BYTES 8

static Slice raw_bytes(const Value *value, char scratch[NUMBER_MAX_ENCODED])
{
    return value->type == VALUE_NUMBER ? (Slice){scratch, number_encode(value->bytes, scratch)}
                                       : value->bytes;
}

/* AWS salts its key hash with this word. */
static void append_hash(Buffer *out, const Value *const *values, size_t count, size_t length)
{
    static const char salt[] = "Outliers";
    struct md5_ctx context;
    md5_init(&context);
    md5_update(&context, strlen(salt), (const uint8_t *)salt);
    for (size_t i = 0; i < count; i++) {
        char scratch[NUMBER_MAX_ENCODED];
        Slice bytes = raw_bytes(values[i], scratch);
        md5_update(&context, bytes.length, (const uint8_t *)bytes.data);
    }
    uint8_t digest[MD5_DIGEST_SIZE];
    md5_digest(&context, sizeof digest, digest);
    buffer_append(out, (Slice){(const char *)digest, length});
}

void key_append_value_prefix(Buffer *out, const Value *value)
{
    char scratch[NUMBER_MAX_ENCODED];
    Slice bytes = raw_bytes(value, scratch);
    char *end = buffer_reserve(out, 2 * bytes.length);
    if (!end) {
        return;
    }
    for (size_t i = 0; i < bytes.length; i++) {
        *end++ = bytes.data[i];
        if (bytes.data[i] == '\0') {
            *end++ = (char)0xFF;
        }
    }
    out->length = (size_t)(end - out->data);
}

void key_append_value(Buffer *out, const Value *value)
{
    key_append_value_prefix(out, value);
    buffer_append(out, SLICE("\0\0"));
}

void key_append(Buffer *out, const KeySchema *schema, const KeyValues *key, size_t count)
{
    append_hash(out, key->values, schema->partition_count, KEY_HASH_BYTES);
    for (size_t i = 0; i < count; i++) {
        key_append_value(out, key->values[i]);
    }
}

bool key_encode_item(Scope *scope, const Table *table, const KeyValues *key, Slice *bytes)
{
    Buffer out = buffer_in(scope);
    key_append(&out, &table->primary.key, key, table->primary.key.count);
    return buffer_finish(&out, bytes);
}

bool key_encode_entry(Scope *scope, const Table *table, const Index *index, const KeyValues *key,
                      const KeyValues *item_key, Slice item_bytes, Slice *bytes)
{
    /* A local index breaks ties by the table's sort key, a global one by its whole key. */
    size_t skipped = index->kind == INDEX_LOCAL;
    Buffer out = buffer_in(scope);
    key_append(&out, &index->key, key, index->key.count);
    append_hash(&out, item_key->values + skipped, table->primary.key.count - skipped, TIE_BYTES);
    buffer_append(&out, item_bytes);
    return buffer_finish(&out, bytes);
}

bool key_after_prefix(Scope *scope, Slice prefix, Slice *after)
{
    while (prefix.length > 0 && prefix.data[prefix.length - 1] == (char)0xFF) {
        prefix.length--;
    }
    Buffer out = buffer_in(scope);
    if (prefix.length > 0) {
        prefix.length--;
        buffer_append(&out, prefix);
        buffer_append_byte(&out, (unsigned char)prefix.data[prefix.length] + 1);
    }
    return buffer_finish(&out, after);
}

Slice key_partition(Slice item_bytes)
{
    Slice values = slice_from(item_bytes, KEY_HASH_BYTES);
    const char *ending = memmem(values.data, values.length, "\0\0", 2);
    return (Slice){item_bytes.data, (size_t)(ending - item_bytes.data) + 2};
}

uint32_t key_hash_range(Slice bytes, uint32_t count)
{
    return (uint32_t)(big_endian_read(bytes.data, KEY_HASH_BYTES) * count / KEY_HASH_COUNT);
}
