#include "db/tables/stream.h"

#include "db/core/space.h"
#include "db/schema/key_encoding.h"
#include "value/value_json.h"

/* In a stream's space:
 *
 *   shard(4)              -> the next position(8)
 *   shard(4) position(8)  -> moment(8) event(1) by_expiry(1) size(4), the lengths(4) of the keys
 *                            and of the new image, and then the keys, new image and old image
 *
 * A shard is written as the lowest partition hash that it serves. */
#define POSITION_BYTES 8
#define HEADER_BYTES 22

/* clang-format off */
const Layout stream_layout = LAYOUT(Stream,
    FIELD("table", Stream, table_name),
    STRUCT_FIELD("setting", Stream, setting, &stream_setting_layout),
    STRUCT_FIELD("key", Stream, key, &key_schema_layout),
    FIELD("created", Stream, created),
    FIELD("closed", Stream, closed),
    STRUCT_FIELD("policy", Stream, policy, &policy_layout));
/* clang-format on */

const CatalogKind stream_entry = {.tag = 's', .layout = &stream_layout};

/* The catalog */

static bool name_of(Scope *scope, Slice table_name, Slice label, Slice *name)
{
    return scope_format(scope, name, "%.*s/%.*s", SLICE_FORMAT(table_name), SLICE_FORMAT(label));
}

bool stream_look_up(Transaction *transaction, Slice table_name, Slice label, const Stream **stream)
{
    Slice name;
    return grant_check_table(transaction->scope, transaction->grant, table_name) &&
           name_of(transaction->scope, table_name, label, &name) &&
           CATALOG_GET(transaction, &stream_entry, name, stream);
}

bool stream_list(Transaction *transaction, Slice table_name, Slice after_table, Slice after_label,
                 Names *names)
{
    Slice after = {0};
    TRY(!after_table.data || name_of(transaction->scope, after_table, after_label, &after));
    TRY(catalog_list(transaction, &stream_entry, after, names));
    size_t kept = 0;
    for (size_t i = 0; i < names->count; i++) {
        Slice rest = names->names[i];
        Slice table = slice_take_until(&rest, '/');
        if (grant_covers_table(transaction->grant, table) &&
            (!table_name.data || slice_equals(table, table_name))) {
            names->names[kept++] = names->names[i];
        }
    }
    names->count = kept;
    return true;
}

bool stream_save(Transaction *transaction, const Stream *stream)
{
    Slice name;
    return name_of(transaction->scope, stream->table_name, stream->setting.label, &name) &&
           catalog_put(transaction, &stream_entry, name, stream);
}

/* The time of opening, or the first later millisecond that no earlier stream has taken. */
static bool choose_label(Transaction *transaction, Slice table_name, Slice *label)
{
    const Stream *taken;
    Time moment = transaction_now(transaction);
    do {
        Buffer text = buffer_in(transaction->scope);
        clock_append_iso(&text, moment);
        TRY(buffer_finish(&text, label) && stream_look_up(transaction, table_name, *label, &taken));
        moment += MILLISECOND;
    } while (taken);
    return true;
}

bool stream_open(Transaction *transaction, Table *table)
{
    StreamSetting *setting = &table->stream;
    setting->shard_count = table_partition_count(table);
    TRY(space_create(transaction, &setting->space));
    TRY(choose_label(transaction, table->name, &setting->label));
    Stream stream = {table->name, *setting, table->primary.key,
                     .created = transaction_now(transaction)};
    return stream_add(transaction, &stream);
}

bool stream_add(Transaction *transaction, const Stream *stream)
{
    Job job = {.space = stream->setting.space};
    return stream_save(transaction, stream) &&
           name_of(transaction->scope, stream->table_name, stream->setting.label, &job.subject) &&
           job_start(transaction, &trim_job, &job);
}

bool stream_drop(Transaction *transaction, const Stream *stream)
{
    Slice name;
    return name_of(transaction->scope, stream->table_name, stream->setting.label, &name) &&
           catalog_delete(transaction, &stream_entry, name) &&
           space_drop(transaction, stream->setting.space);
}

bool stream_close(Transaction *transaction, const Table *table)
{
    const Stream *stream;
    TRY(stream_look_up(transaction, table->name, table->stream.label, &stream));
    if (!stream) {
        return true;
    }
    Stream closed = *stream;
    closed.closed = transaction_now(transaction);
    return stream_save(transaction, &closed);
}

/* Shards */

/* Of a record or, for position 0, of the shard's next position. */
static bool key_of(Scope *scope, const StreamSetting *stream, uint32_t shard, uint64_t position,
                   StoreKey *key)
{
    Buffer bytes = buffer_in(scope);
    buffer_append_big_endian(&bytes, KEY_HASH_COUNT * shard / stream->shard_count, KEY_HASH_BYTES);
    buffer_append_big_endian(&bytes, position, position ? POSITION_BYTES : 0);
    key->space = stream->space;
    return buffer_finish(&bytes, &key->bytes);
}

static bool next_position(Transaction *transaction, StoreKey head, uint64_t *position)
{
    Slice stored;
    TRY(store_get(transaction->store, head, &stored));
    *position = stored.data ? big_endian_read(stored.data, POSITION_BYTES) : STREAM_FIRST_POSITION;
    return true;
}

static bool collect(Transaction *transaction, const Stream *stream, uint32_t shard,
                    uint64_t position, size_t limit, size_t max_bytes, StorePage *page)
{
    StoreKey low;
    StoreKey high;
    TRY(key_of(transaction->scope, &stream->setting, shard, position, &low));
    TRY(key_of(transaction->scope, &stream->setting, shard, UINT64_MAX, &high));
    StoreRange range = {low.space, low.bytes, high.bytes, .expected = limit};
    return store_collect(transaction->store, &range, max_bytes, page);
}

/* Records */

static bool encode_keys(Scope *scope, const Change *change, Slice *json, size_t *size)
{
    const KeySchema *schema = &change->table->primary.key;
    Attribute attributes[KEY_MAX_ATTRIBUTES];
    for (size_t i = 0; i < schema->count; i++) {
        const Value *value;
        TRY(record_get(scope, change->after ? change->after : change->before,
                       schema->attributes[i].name, &value));
        attributes[i] = (Attribute){schema->attributes[i].name, *value};
    }
    Value keys;
    Buffer out = buffer_in(scope);
    TRY(value_make_map(scope, attributes, schema->count, &keys));
    item_write(&out, NULL, &keys);
    *size = item_size(&keys);
    return buffer_finish(&out, json);
}

static bool encode_record(Transaction *transaction, const Change *change, Slice *bytes)
{
    static const Record none;
    StreamView view = change->table->stream.view;
    bool has_new = change->after && (view == VIEW_NEW_IMAGE || view == VIEW_NEW_AND_OLD_IMAGES);
    bool has_old = change->before && (view == VIEW_OLD_IMAGE || view == VIEW_NEW_AND_OLD_IMAGES);
    const Record *new_image = has_new ? change->after : &none;
    const Record *old_image = has_old ? change->before : &none;
    Slice keys;
    size_t keys_size;
    TRY(encode_keys(transaction->scope, change, &keys, &keys_size));

    Buffer out = buffer_in(transaction->scope);
    buffer_append_big_endian(&out, (uint64_t)transaction_now(transaction), 8);
    buffer_append_byte(&out, !change->before ? EVENT_INSERT
                             : change->after ? EVENT_MODIFY
                                             : EVENT_REMOVE);
    buffer_append_byte(&out, change->cause == CAUSE_EXPIRY);
    buffer_append_big_endian(&out, keys_size + new_image->size + old_image->size, 4);
    buffer_append_big_endian(&out, keys.length, 4);
    buffer_append_big_endian(&out, new_image->json.length, 4);
    buffer_append(&out, keys);
    buffer_append(&out, new_image->json);
    buffer_append(&out, old_image->json);
    return buffer_finish(&out, bytes);
}

static StreamRecord decode_record(StoreEntry entry)
{
    const char *header = entry.value.data;
    Slice keys = {header + HEADER_BYTES, big_endian_read(header + 14, 4)};
    Slice new_image = {keys.data + keys.length, big_endian_read(header + 18, 4)};
    return (StreamRecord){
        .position = big_endian_read(entry.key.data + KEY_HASH_BYTES, POSITION_BYTES),
        .moment = (Time)big_endian_read(header, 8),
        .event = (Event)header[8],
        .by_expiry = header[9],
        .size = big_endian_read(header + 10, 4),
        .keys = keys,
        .new_image = new_image,
        .old_image = slice_from(entry.value, HEADER_BYTES + keys.length + new_image.length)};
}

bool stream_append(Transaction *transaction, const Change *change)
{
    Scope *scope = transaction->scope;
    const StreamSetting *stream = &change->table->stream;
    uint32_t shard = key_hash_range(change->key, stream->shard_count);
    StoreKey head;
    StoreKey key;
    uint64_t position;
    Slice record;
    TRY(key_of(scope, stream, shard, 0, &head) && next_position(transaction, head, &position));
    TRY(key_of(scope, stream, shard, position, &key) &&
        encode_record(transaction, change, &record));

    Buffer next = buffer_in(scope);
    buffer_append_big_endian(&next, position + 1, POSITION_BYTES);
    return !next.failed && store_put(transaction->store, key, record) &&
           store_put(transaction->store, head, buffer_slice(&next));
}

bool stream_bounds(Transaction *transaction, const Stream *stream, uint32_t shard,
                   ShardBounds *bounds)
{
    StoreKey head;
    StorePage first;
    TRY(key_of(transaction->scope, &stream->setting, shard, 0, &head));
    TRY(next_position(transaction, head, &bounds->next));
    TRY(collect(transaction, stream, shard, STREAM_FIRST_POSITION, 1, SIZE_MAX, &first));
    bounds->oldest = first.count ? decode_record(first.entries[0]).position : bounds->next;
    return true;
}

bool stream_read(Transaction *transaction, const Stream *stream, uint32_t shard, uint64_t position,
                 size_t limit, StreamRecord **records, size_t *count)
{
    StorePage page;
    TRY(collect(transaction, stream, shard, position, limit, MEGABYTE, &page));
    TRY(*records = NEW(transaction->scope, StreamRecord, page.count));
    for (*count = 0; *count < page.count; ++*count) {
        (*records)[*count] = decode_record(page.entries[*count]);
    }
    return true;
}

/* Trimming */

/* Deletes some of the shard's old records, and brings the job's due time forward to the next. */
static bool trim_shard(Transaction *transaction, const Stream *stream, uint32_t shard, Job *job)
{
    StorePage page;
    TRY(collect(transaction, stream, shard, STREAM_FIRST_POSITION,
                STEP_MAX_ITEMS / stream->setting.shard_count,
                STEP_MAX_BYTES / stream->setting.shard_count, &page));
    Time now = transaction_now(transaction);
    for (size_t i = 0; i < page.count; i++) {
        Time due = decode_record(page.entries[i]).moment + STREAM_RETENTION;
        if (due > now) {
            job->due = MIN(job->due, due);
            return true;
        }
        TRY(store_delete(transaction->store, (StoreKey){job->space, page.entries[i].key}));
    }
    job->due = page.complete ? job->due : now;
    return true;
}

static bool trim(Transaction *transaction, Job *job)
{
    const Stream *stream;
    TRY(CATALOG_GET(transaction, &stream_entry, job->subject, &stream));
    if (!stream || stream->setting.space != job->space) {
        job->finished = true;
        return true;
    }
    Time now = transaction_now(transaction);
    job->due = (stream->closed ? stream->closed : now) + STREAM_RETENTION;
    if (job->due <= now) {
        job->finished = true;
        return stream_drop(transaction, stream);
    }
    for (uint32_t shard = 0; shard < stream->setting.shard_count; shard++) {
        TRY(trim_shard(transaction, stream, shard, job));
    }
    return true;
}

const JobKind trim_job = {.name = "trim", .step = trim};
