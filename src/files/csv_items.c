#include "files/csv_items.h"

#include "base/json_write.h"
#include "value/value_json.h"

#include <stdlib.h>
#include <strings.h>

#define DELIMITERS ",;\t|"
#define HEADER_MAX_ROW 50
#define HEADER_MAX_OFFSET (256 * KILOBYTE)

static int compare_names(const void *a, const void *b)
{
    return slice_compare(*(const Slice *)a, *(const Slice *)b);
}

static bool check_distinct(Scope *scope, const CsvRow *header)
{
    Slice *names;
    TRY(names = NEW(scope, Slice, header->count));
    for (size_t i = 0; i < header->count; i++) {
        names[i] = header->cells[i];
    }
    qsort(names, header->count, sizeof *names, compare_names);
    for (size_t i = 1; i < header->count; i++) {
        TRY(names[i].length == 0 || !slice_equals(names[i - 1], names[i]) ||
            invalid(scope, "The header names two columns '%.*s'", SLICE_FORMAT(names[i])));
    }
    return true;
}

/* JSON's parser checks the encoding. */
static bool parse_written(Scope *scope, Buffer *out, Json **json)
{
    Slice text;
    return buffer_finish(out, &text) &&
           (json_parse(scope, text, json) ||
            (scope->error.type == ERROR_SERIALIZATION && invalid(scope, NOT_UTF8)));
}

bool csv_columns(Scope *scope, const CsvRow *header, Columns typed, Columns *columns)
{
    Column *all;
    Json *checked;
    Buffer names = buffer_in(scope);
    TRY(all = NEW(scope, Column, header->count));
    json_open_array(&names, NULL);
    for (size_t i = 0; i < header->count; i++) {
        all[i] = (Column){header->cells[i], VALUE_STRING};
        for (size_t j = typed.count; j-- > 0;) {
            all[i] = slice_equals(typed.columns[j].name, all[i].name) ? typed.columns[j] : all[i];
        }
        json_put_text(&names, NULL, all[i].name);
    }
    json_close_array(&names);
    *columns = (Columns){all, header->count};
    return parse_written(scope, &names, &checked) && check_distinct(scope, header);
}

/* Finding the header */

static Slice trimmed(Slice text)
{
    while (slice_skip(&text, SLICE(" "))) {
    }
    while (text.length > 0 && text.data[text.length - 1] == ' ') {
        text.length--;
    }
    return text;
}

/* Returns whether the row has that name. One that matches exactly comes first. */
static bool respell(CsvRow *row, Slice name)
{
    Slice *found = NULL;
    for (Slice *cell = row->cells; cell < row->cells + row->count; cell++) {
        bool is_alike =
            cell->length == name.length && strncasecmp(cell->data, name.data, name.length) == 0;
        found = slice_equals(*cell, name) || (is_alike && !found) ? cell : found;
    }
    if (found) {
        *found = name;
    }
    return found;
}

static bool is_header(CsvRow *row, Columns typed, size_t needed)
{
    for (size_t i = 0; i < row->count; i++) {
        row->cells[i] = trimmed(row->cells[i]);
    }
    for (size_t i = 0; i < typed.count; i++) {
        TRY(respell(row, typed.columns[i].name) || i >= needed);
    }
    return true;
}

/* With the wrong delimiter the text may not parse, which only means that it has no header. */
static bool look_for_header(Scope *scope, Input *ahead, char delimiter, Columns typed,
                            size_t needed, CsvRow *row)
{
    for (int i = 0; i < HEADER_MAX_ROW; i++) {
        TRY(csv_next_row(scope, ahead, delimiter, row) && row->count > 0);
        if (is_header(row, typed, needed)) {
            return true;
        }
    }
    return false;
}

static bool refuse_headless(Scope *scope, Columns typed, size_t needed)
{
    Buffer names = buffer_in(scope);
    for (size_t i = 0; i < needed; i++) {
        buffer_format(&names, "%s'%.*s'", i ? " and " : "", SLICE_FORMAT(typed.columns[i].name));
    }
    return invalid(scope,
                   "No header names the table's key, %.*s, in cells that are separated by "
                   "commas, semicolons, tabs or bars",
                   SLICE_FORMAT(buffer_slice(&names)));
}

bool csv_find_header(Scope *scope, Input *input, Columns typed, size_t needed, char *delimiter,
                     CsvRow *header)
{
    *header = (CsvRow){.line = 1};
    TRY(input_fill(scope, input, HEADER_MAX_OFFSET));
    Input after = *input;
    for (const char *candidate = DELIMITERS; *candidate; candidate++) {
        Input ahead = *input;
        ahead.ended = true;
        CsvRow row;
        if (look_for_header(scope, &ahead, *candidate, typed, needed, &row) &&
            row.count > header->count) {
            *header = row;
            *delimiter = *candidate;
            after = ahead;
        }
    }
    after.ended = input->ended;
    *input = after;
    return header->count > 0 || refuse_headless(scope, typed, needed);
}

/* Rows */

static bool read_cell(Scope *scope, const Json *json, Attribute *attribute)
{
    attribute->name = json->name;
    return check_attribute_name(scope, json->name) &&
           (value_read(scope, json, VALUE_RULES_2012, &attribute->value) ||
            invalid(scope, "The column '%s' has type %s and cannot hold '%.80s': %.*s",
                    json->name.data, json->first->name.data, json->first->text.data,
                    SLICE_FORMAT(scope->error.message)));
}

bool csv_item(Scope *scope, Columns columns, const CsvRow *row, Value *item)
{
    Buffer out = buffer_in(scope);
    TRY(row->count >= columns.count ||
        invalid(scope, "This row has %zu cells, and the header has %zu", row->count,
                columns.count));
    json_open_object(&out, NULL);
    for (size_t i = 0; i < row->count; i++) {
        if (row->cells[i].length == 0) {
            continue;
        }
        TRY((i < columns.count && columns.columns[i].name.length > 0) ||
            invalid(scope, "Cell %zu of this row has no name in the header", i + 1));
        json_put_name(&out, columns.columns[i].name);
        json_open_object(&out, NULL);
        json_put_text(&out, value_type_name(columns.columns[i].type), row->cells[i]);
        json_close_object(&out);
    }
    json_close_object(&out);

    Json *json;
    Attribute *attributes;
    size_t count = 0;
    TRY(parse_written(scope, &out, &json) && (attributes = NEW(scope, Attribute, json->count)));
    JSON_EACH(cell, json) {
        TRY(read_cell(scope, cell, &attributes[count++]));
    }
    return value_make_map(scope, attributes, count, item);
}
