#include "db/copies/export/export_lines.h"

#include "base/json_write.h"
#include "db/copies/export/export_filter.h"
#include "db/schema/key_encoding.h"
#include "db/schema/key_range.h"
#include "expr/condition.h"

/* A file ends after this much has been read for it, before any filter. */
#define FILE_MAX_BYTES (4 * MEGABYTE)

/* It also ends after about this much of the table, so that a step is short even if few of the
 * items have changed. */
#define FILE_MAX_TABLE_BYTES (32 * MEGABYTE)

typedef struct {
    Buffer text;
    Tally totals;
    size_t bytes_read;
    Slice next; /* Absent once the span is done. */
} Draft;

typedef struct {
    const Export *export;
    ExportFilter filter;
    Slice end;
    Draft kept;  /* After the last page's transaction. */
    Draft draft; /* Starts again from `kept` if a transaction is repeated. */
} Writer;

bool export_check_current(Transaction *transaction, const Export *export)
{
    const Export *stored;
    TRY(CATALOG_GET(transaction, &export_entry, export->id, &stored));
    return (stored && stored->stage == export->stage) ||
           fail(transaction->scope, ERROR_INTERNAL, "The export has moved on");
}

static bool put_image(Scope *scope, Writer *writer, const char *name, Record *item)
{
    Buffer *out = &writer->draft.text;
    if (!item) {
        return true;
    }
    writer->draft.totals.bytes += item->size;
    json_begin_value(out, name);
    if (writer->filter.projection) {
        return projection_write(scope, writer->filter.projection, item, out);
    }
    buffer_append(out, item->json);
    return true;
}

static bool put_change(Scope *scope, Writer *writer, const ViewEntry *entry)
{
    Buffer *out = &writer->draft.text;
    const KeySchema *key = &writer->export->key;
    buffer_append_text(out, "\"Metadata\":{\"WriteTimestampMicros\":{\"N\":\"");
    buffer_append_decimal(out, entry->written);
    buffer_append_text(out, "\"}}");
    json_open_object(out, "Keys");
    for (size_t i = 0; i < key->count; i++) {
        const Record *either = entry->item ? entry->item : entry->before;
        json_put_raw(out, NULL, record_member(either, key->attributes[i].name));
    }
    json_close_object(out);
    return put_image(scope, writer, "NewImage", entry->item) &&
           (writer->export->without_old_images ||
            put_image(scope, writer, "OldImage", entry->before));
}

static bool put_line(Scope *scope, Writer *writer, const ViewEntry *entry)
{
    Draft *draft = &writer->draft;
    const Node *condition = writer->filter.condition;
    bool passes = true;
    draft->bytes_read += entry->item ? entry->item->bytes.length : 0;
    draft->bytes_read += entry->before ? entry->before->bytes.length : 0;
    TRY(!condition || condition_holds(scope, condition, entry->item, &passes));
    if (!passes) {
        return true;
    }
    draft->totals.count++;
    json_open_object(&draft->text, NULL);
    TRY(writer->export->since ? put_change(scope, writer, entry)
                              : put_image(scope, writer, "Item", entry->item));
    buffer_append_text(&draft->text, "}\n");
    return true;
}

static bool is_full(const Draft *draft)
{
    return draft->bytes_read >= FILE_MAX_BYTES;
}

static bool put_page(Transaction *transaction, void *context)
{
    Writer *writer = context;
    const Export *export = writer->export;
    Draft *draft = &writer->draft;
    KeySpan span = {writer->kept.next, writer->end};
    ViewPage page;
    *draft = writer->kept;
    TRY(export_check_current(transaction, export));
    TRY(export->since ? view_changes(transaction, &export->source, export->since, span, &page)
                      : view_page(transaction, &export->source, span, &page));
    for (size_t i = 0; i < page.count; i++) {
        TRY(put_line(transaction->scope, writer, &page.entries[i]));
        if (is_full(draft)) {
            TRY(key_next(transaction->scope, page.entries[i].key, &page.next));
            break;
        }
    }
    draft->next = (Slice){0};
    return !page.next.data || scope_copy(draft->text.scope, page.next, &draft->next) ||
           out_of_memory(transaction->scope);
}

/* Each page's memory goes with its transaction. */
static bool put_pages(const Task *reader, Writer *writer)
{
    Scope page_scope = {0};
    Task page_reader = *reader;
    page_reader.scope = &page_scope;
    bool succeeded;
    do {
        scope_reset(&page_scope);
        succeeded =
            task_run_like(&page_reader, put_page, writer) || fail_as(reader->scope, &page_scope);
        writer->kept = writer->draft;
    } while (succeeded && writer->kept.next.data && !is_full(&writer->kept));
    scope_free(&page_scope);
    return succeeded;
}

/* Keys start with a hash, so a share of the hashes is a share of the table. `end` is absent if
 * the share that starts at keys.low takes in the rest of the keys. */
static bool end_of_share(Scope *scope, const Export *export, KeySpan keys, Slice *end)
{
    uint64_t shares = (uint64_t)MAX(export->table_bytes, 0) / FILE_MAX_TABLE_BYTES + 1;
    uint64_t hash = keys.low.length ? big_endian_read(keys.low.data, KEY_HASH_BYTES) : 0;
    hash += KEY_HASH_COUNT / shares;
    Buffer bytes = buffer_in(scope);
    buffer_append_big_endian(&bytes, hash, KEY_HASH_BYTES);
    TRY(buffer_finish(&bytes, end));
    if (hash >= KEY_HASH_COUNT || (keys.high.length && slice_compare(*end, keys.high) >= 0)) {
        *end = (Slice){0};
    }
    return true;
}

bool export_read_lines(const Task *reader, const Export *export, Slice position, ExportLines *lines)
{
    Scope *scope = reader->scope;
    Writer writer = {.export = export};
    TRY(export_filter_read(scope, export, &writer.filter));
    KeySpan keys = {position.data ? position : writer.filter.keys.low, writer.filter.keys.high};
    Slice next_share;
    TRY(end_of_share(scope, export, keys, &next_share));
    writer.end = next_share.data ? next_share : keys.high;
    writer.kept = (Draft){.text = buffer_in(scope), .next = keys.low};
    TRY(put_pages(reader, &writer));
    lines->totals = writer.kept.totals;
    lines->next = writer.kept.next.data ? writer.kept.next : next_share;
    return buffer_finish(&writer.kept.text, &lines->text);
}
