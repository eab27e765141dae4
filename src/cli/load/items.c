/* items.c: reading and checking every item of a load. */
#include "cli/load/plan.h"
#include "cli/progress.h"
#include "db/copies/import/import_items.h"
#include "files/json_items.h"
#include "value/value_json.h"

#include <inttypes.h>

#define ITEMS_PER_DRAWING 1024

typedef struct {
    Plan *plan;
    Scope scope; /* For one item. */
    size_t number;
    Source *source;
    Progress progress;
    int64_t bytes_before; /* Of earlier sources. */
} Reader;

static bool add_item(Reader *reader, size_t target, const Value *item)
{
    Plan *plan = reader->plan;
    Source *source = reader->source;
    StoreEntry entry;
    TRY(import_encode_item(&reader->scope, plan_target(plan, target)->table, item, &entry));
    Sorted sorted = {entry.key, entry.value, (uint32_t)target, (uint32_t)reader->number,
                     source->line};
    TRY(sorter_add(plan->sorter, &sorted) ||
        invalid(&reader->scope, "%.*s", SLICE_FORMAT(plan->scope->error.message)));
    if (++plan->items % ITEMS_PER_DRAWING == 0 && source->input.file) {
        progress_show(&reader->progress, reader->bytes_before + input_position(&source->input),
                      plan->items);
    }
    scope_reset(&reader->scope);
    return true;
}

/* JSON */

static bool read_json(Reader *reader)
{
    Scope *scope = &reader->scope;
    Source *source = reader->source;
    for (int64_t count = 0;; count++) {
        Json *json;
        Slice text;
        size_t target;
        Value item;
        TRY(source_next(scope, source, &json, &text));
        if (!json) {
            return !source->is_exported || count == source->exported_items ||
                   invalid(scope, "The file has %" PRId64 " items, and its manifest says %" PRId64,
                           count, source->exported_items);
        }
        TRY(plan_choose_target(scope, reader->plan, source, json_item_table(json), &target));
        TRY(json_item(scope, json, &item) && add_item(reader, target, &item));
    }
}

static bool read_model_data(Reader *reader, size_t target, const Json *owner)
{
    size_t number = 0;
    JSON_EACH(json, json_member(owner, "TableData")) {
        Value item;
        number++;
        TRY((item_read(&reader->scope, json, VALUE_RULES_2012, &item) &&
             add_item(reader, target, &item)) ||
            invalid(&reader->scope, "Item %zu of a TableData of %.*s: %.*s", number,
                    SLICE_FORMAT(plan_target(reader->plan, target)->schema.name),
                    SLICE_FORMAT(reader->scope.error.message)));
    }
    return true;
}

static bool read_models(Reader *reader)
{
    for (size_t i = 0; i < reader->plan->defined; i++) {
        const Schema *schema = &plan_target(reader->plan, i)->schema;
        const Json *model = schema->source == reader->number ? schema->model : NULL;
        TRY(read_model_data(reader, i, model));
        JSON_EACH(facet, json_member(model, "TableFacets")) {
            TRY(read_model_data(reader, i, facet));
        }
    }
    return true;
}

/* CSV */

static bool typed_columns(Scope *scope, const Table *table, const char *numbers, Columns *typed)
{
    Buffer columns = buffer_in(scope);
    TRY(import_typed_columns(scope, table, typed));
    buffer_append(&columns, (Slice){(const char *)typed->columns, typed->count * sizeof(Column)});
    for (Slice rest = slice_of(numbers); rest.length > 0;) {
        Column column = {slice_take_until(&rest, ','), VALUE_NUMBER};
        BUFFER_PUSH(&columns, column);
    }
    *typed = (Columns){BUFFER_ELEMENTS(&columns, Column), BUFFER_COUNT(&columns, Column)};
    return !columns.failed;
}

/* As where files have been joined. */
static bool repeats_header(const CsvRow *row, Columns columns)
{
    TRY(row->count == columns.count && row->count > 1);
    for (size_t i = 0; i < row->count; i++) {
        TRY(slice_equals(row->cells[i], columns.columns[i].name));
    }
    return true;
}

static bool read_rows(Reader *reader, size_t target, char delimiter, Columns columns)
{
    for (;;) {
        CsvRow row;
        Value item;
        bool taken = csv_next_row(&reader->scope, &reader->source->input, delimiter, &row);
        reader->source->line = row.line;
        if (!taken || row.count == 0) {
            return taken;
        }
        TRY(!repeats_header(&row, columns) || invalid(&reader->scope, "This repeats the header"));
        TRY(csv_item(&reader->scope, columns, &row, &item) && add_item(reader, target, &item));
    }
}

static bool read_header(Scope *scope, Reader *reader, const Table *table, char *delimiter,
                        Columns *columns)
{
    Source *source = reader->source;
    Columns typed;
    CsvRow header;
    TRY(typed_columns(scope, table, reader->plan->options->numbers, &typed));
    TRY(csv_find_header(scope, &source->input, typed, table->primary.key.count, delimiter,
                        &header));
    source->line = header.line;
    if (header.line > 1) {
        progress_clear(&reader->progress);
        (void)fprintf(stderr, "%s: the header is on line %" PRId64 "; what is above is skipped\n",
                      source->path, header.line);
    }
    return csv_columns(scope, &header, typed, columns);
}

static bool read_csv(Reader *reader)
{
    size_t target;
    char delimiter = ',';
    Columns columns;
    Scope header = {0};
    TRY(plan_choose_target(&reader->scope, reader->plan, reader->source, (Slice){0}, &target));
    const Table *table = plan_target(reader->plan, target)->table;
    bool succeeded = read_header(&header, reader, table, &delimiter, &columns)
                         ? read_rows(reader, target, delimiter, columns)
                         : invalid(&reader->scope, "%.*s", SLICE_FORMAT(header.error.message));
    scope_free(&header);
    return succeeded;
}

static bool read_source(Reader *reader)
{
    Source *source = reader->source;
    source->line = 0;
    TRY(read_models(reader));
    return source->format == FORMAT_YAML ||
           (source_open(&reader->scope, source) &&
            (source->format == FORMAT_CSV ? read_csv(reader) : read_json(reader)));
}

bool plan_read_items(Plan *plan)
{
    size_t count = BUFFER_COUNT(&plan->sources, Source);
    Reader reader = {plan, .progress = progress_begin("Checking", 0)};
    for (size_t i = 0; i < count; i++) {
        reader.progress.total += plan_source(plan, i)->size;
    }
    bool succeeded = true;
    for (; succeeded && reader.number < count; reader.number++) {
        reader.source = plan_source(plan, reader.number);
        succeeded = read_source(&reader) || source_blame(plan->scope, reader.source, &reader.scope);
        reader.bytes_before += reader.source->size;
        input_close(&reader.source->input);
    }
    progress_clear(&reader.progress);
    scope_free(&reader.scope);
    return succeeded && sorter_finish(plan->sorter);
}
