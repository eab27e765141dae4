/* stream.h: a table's changes, in order, for 24 hours.
 *
 * A stream has a fixed number of shards, each for a range of partition hashes. A shard's next
 * position is read and written in the write's own transaction, so a record commits with its
 * write and no reader can pass one that has yet to commit. A stream outlives its table. */
#pragma once
#include "db/core/catalog.h"
#include "db/core/jobs.h"
#include "db/tables/change.h"

#define STREAM_RETENTION DAY
#define STREAM_FIRST_POSITION 1

typedef struct {
    Slice table_name;
    StreamSetting setting;
    KeySchema key;
    Time created;
    Time closed; /* Zero while it is enabled. */
    Policy policy;
} Stream;

/* Named TABLE/LABEL. */
extern const CatalogKind stream_entry;
extern const Layout stream_layout;
extern const JobKind trim_job;

/* Completes table->stream, which is enabled but has no space yet. */
MUST_USE bool stream_open(Transaction *transaction, Table *table);
MUST_USE bool stream_close(Transaction *transaction, const Table *table);

/* Enters a stream that has its space in the catalog, and starts trimming it. */
MUST_USE bool stream_add(Transaction *transaction, const Stream *stream);
MUST_USE bool stream_drop(Transaction *transaction, const Stream *stream);

/* NULL if there is none. The grant must cover the table. */
MUST_USE bool stream_look_up(Transaction *transaction, Slice table_name, Slice label,
                             const Stream **stream);

/* The names of those that the grant covers: of one table, unless `table_name` is absent, and
 * after one stream, unless `after_table` is. */
MUST_USE bool stream_list(Transaction *transaction, Slice table_name, Slice after_table,
                          Slice after_label, Names *names);

MUST_USE bool stream_save(Transaction *transaction, const Stream *stream);

MUST_USE bool stream_append(Transaction *transaction, const Change *change);

typedef enum {
    EVENT_INSERT,
    EVENT_MODIFY,
    EVENT_REMOVE
} Event;

typedef struct {
    uint64_t position;
    Time moment;
    Event event;
    bool by_expiry;
    size_t size;
    Slice keys; /* JSON, as are the images, which are empty where the record has none. */
    Slice new_image;
    Slice old_image;
} StreamRecord;

typedef struct {
    uint64_t oldest; /* The first position not yet trimmed. */
    uint64_t next;   /* The one that the next record will take. */
} ShardBounds;

MUST_USE bool stream_bounds(Transaction *transaction, const Stream *stream, uint32_t shard,
                            ShardBounds *bounds);

/* Records from `position` on: at most `limit`, and none after the one that passes 1 MB. */
MUST_USE bool stream_read(Transaction *transaction, const Stream *stream, uint32_t shard,
                          uint64_t position, size_t limit, StreamRecord **records, size_t *count);
