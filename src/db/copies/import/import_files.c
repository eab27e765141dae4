#include "db/copies/import/import_files.h"

#include "base/log.h"
#include "db/copies/import/import_items.h"
#include "files/bucket.h"
#include "files/json_stream.h"
#include "value/value_json.h"

#include <inttypes.h>

#define LOGGED_ERRORS 100

typedef struct {
    BucketListing listing;
    size_t object;

    /* The open object. */
    Input input;
    Scope header_scope;
    CsvLayout layout;
    JsonStream stream;
    int64_t line;
} Cursor;

typedef struct {
    Scope *scope;
    BucketFolder bucket;
    const Import *import;
    const Table *table;
    Cursor *cursor;
    ImportProgress *progress;
} Reading;

/* A row, or a line's text. */
typedef struct {
    CsvRow row;
    Slice text;
    bool found;
} Piece;

static void close_cursor(void *state)
{
    Cursor *cursor = state;
    input_close(&cursor->input);
    scope_free(&cursor->header_scope);
}

static bool is_at_end(const Cursor *cursor)
{
    return cursor->object == cursor->listing.count;
}

static bool open_cursor(const Reading *reading, JobMemory *memory)
{
    Cursor *cursor;
    TRY(memory->state = cursor = NEW(&memory->scope, Cursor, 1));
    memory->release = close_cursor;
    TRY(bucket_list(&memory->scope, reading->bucket, reading->import->prefix, &cursor->listing));
    while (!is_at_end(cursor) &&
           slice_compare(cursor->listing.objects[cursor->object].key, reading->progress->key) < 0) {
        cursor->object++;
    }
    return true;
}

/* One object */

static bool take_piece(Scope *scope, const Reading *reading, Piece *piece)
{
    Cursor *cursor = reading->cursor;
    Slice delimiter = reading->import->delimiter.data ? reading->import->delimiter : SLICE(",");
    *piece = (Piece){0};
    bool taken = reading->import->is_csv
                     ? csv_next_row(scope, &cursor->input, delimiter.data[0], &piece->row)
                     : json_stream_next(scope, &cursor->stream, &cursor->input, &piece->text);
    cursor->line = reading->import->is_csv ? piece->row.line : cursor->stream.line;
    piece->found = piece->row.count > 0 || piece->text.data;
    return taken;
}

static bool read_header(Scope *scope, const Reading *reading)
{
    const Import *import;
    const Table *table;
    Columns typed;
    TRY(import = layout_copy(scope, import_entry.layout, reading->import));
    TRY(table = layout_copy(scope, &table_layout, reading->table));
    Piece header = {.row = {import->header, import->header_count}};
    TRY(import->header_count > 0 || take_piece(scope, reading, &header));
    return import_typed_columns(scope, table, &typed) &&
           csv_layout(scope, &header.row, typed, &reading->cursor->layout);
}

static bool skip_taken(const Reading *reading)
{
    Scope scope = {0};
    Piece piece = {.found = true};
    bool skipped = true;
    for (int64_t i = 0; skipped && piece.found && i < reading->progress->taken; i++) {
        scope_reset(&scope);
        skipped = take_piece(&scope, reading, &piece) || fail_as(reading->scope, &scope);
    }
    scope_free(&scope);
    return skipped;
}

static bool begin_object(const Reading *reading, int descriptor)
{
    Cursor *cursor = reading->cursor;
    cursor->stream = (JsonStream){0};
    cursor->line = 1;
    scope_reset(&cursor->header_scope);
    TRY(input_open(reading->scope, descriptor, reading->import->compression, &cursor->input));
    TRY(!reading->import->is_csv || read_header(&cursor->header_scope, reading) ||
        fail_as(reading->scope, &cursor->header_scope));
    return skip_taken(reading);
}

static void end_object(Cursor *cursor)
{
    input_close(&cursor->input);
    cursor->object++;
}

/* Counts the scope's error against the file. Fails if the fault is not the file's. */
static bool count_error(const Reading *reading)
{
    Scope *scope = reading->scope;
    ImportProgress *progress = reading->progress;
    TRY(scope->error.type == ERROR_VALIDATION || scope->error.type == ERROR_SERIALIZATION);
    TRY(progress->errors > 0 ||
        scope_format(scope, &progress->first_error, "%.*s, line %" PRId64 ": %.*s",
                     SLICE_FORMAT(progress->key), reading->cursor->line,
                     SLICE_FORMAT(scope->error.message)));
    /* The message may quote an item, so it stays out of the log. */
    if (progress->errors < LOGGED_ERRORS) {
        log_line(LOG_WARNING, "import %s: cannot import %.*s, line %" PRId64,
                 reading->import->id.data, SLICE_FORMAT(progress->key), reading->cursor->line);
    }
    progress->errors++;
    progress->processed++;
    return true;
}

static bool abandon_object(const Reading *reading)
{
    end_object(reading->cursor);
    return count_error(reading);
}

static bool open_object(const Reading *reading)
{
    ImportProgress *progress = reading->progress;
    Slice key = reading->cursor->listing.objects[reading->cursor->object].key;
    int descriptor;
    progress->taken = slice_equals(key, progress->key) ? progress->taken : 0;
    TRY(scope_copy(reading->scope, key, &progress->key));
    TRY(bucket_open(reading->scope, reading->bucket, key, &descriptor));
    return begin_object(reading, descriptor) || abandon_object(reading);
}

static bool decode(const Reading *reading, const Piece *piece, Value *item)
{
    Scope *scope = reading->scope;
    if (reading->import->is_csv) {
        return csv_item(scope, &reading->cursor->layout, &piece->row, item);
    }
    Json *line;
    TRY(json_stream_parse(scope, piece->text, &line));
    const Json *json = json_member(line, "Item");
    return json ? item_read(scope, json, VALUE_RULES_2012, item)
                : invalid(scope, "Expected an object with the member Item");
}

static bool read_item(const Reading *reading, Buffer *entries)
{
    Cursor *cursor = reading->cursor;
    ImportProgress *progress = reading->progress;
    int64_t start = cursor->input.bytes;
    Piece piece;
    if (!take_piece(reading->scope, reading, &piece)) {
        return abandon_object(reading);
    }
    progress->bytes += cursor->input.bytes - start;
    if (!piece.found) {
        end_object(cursor);
        return true;
    }
    Value item;
    StoreEntry entry;
    progress->taken++;
    if (!decode(reading, &piece, &item) ||
        !import_encode_item(reading->scope, reading->table, &item, &entry)) {
        return count_error(reading);
    }
    progress->processed++;
    progress->imported++;
    BUFFER_PUSH(entries, entry);
    return !entries->failed;
}

/* Between objects, the progress points just past the last, so that no error is counted twice. */
static bool mark_end(const Reading *reading)
{
    ImportProgress *progress = reading->progress;
    progress->taken = 0;
    return scope_format(reading->scope, &progress->key, "%.*s\x01", SLICE_FORMAT(progress->key));
}

bool import_read_files(const Task *reader, JobMemory *memory, const Import *import,
                       const Table *table, ImportProgress *progress, ImportBatch *batch)
{
    BucketFolder bucket = {database_options(reader->database)->bucket_directory, import->bucket};
    Reading reading = {reader->scope, bucket, import, table, .progress = progress};
    TRY(memory->state || open_cursor(&reading, memory) || fail_as(reader->scope, &memory->scope));
    Cursor *cursor = reading.cursor = memory->state;
    Buffer entries = buffer_in(reader->scope);
    int64_t last_byte = progress->bytes + (int64_t)reader->step.bytes;
    for (size_t i = 0; i < reader->step.items && progress->bytes < last_byte && !is_at_end(cursor);
         i++) {
        TRY(cursor->input.file ? read_item(&reading, &entries) : open_object(&reading));
        TRY(cursor->input.file || mark_end(&reading));
    }
    *batch = (ImportBatch){BUFFER_ELEMENTS(&entries, StoreEntry),
                           BUFFER_COUNT(&entries, StoreEntry), .is_last = is_at_end(cursor)};
    return true;
}
