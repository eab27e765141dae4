#include "files/csv_header.h"

#include "base/buffer.h"

#define DELIMITERS ",;\t|"
#define HEADER_MAX_ROW 50
#define HEADER_MAX_OFFSET (256 * KILOBYTE)

/* Returns whether the row has that name. One that matches exactly comes first. */
static bool respell(CsvRow *row, Slice name)
{
    Slice *alike = NULL;
    for (Slice *cell = row->cells; cell < row->cells + row->count; cell++) {
        if (slice_equals(*cell, name)) {
            return true;
        }
        if (!alike && slice_equals_any_case(*cell, name)) {
            alike = cell;
        }
    }
    if (alike) {
        *alike = name;
    }
    return alike != NULL;
}

static bool is_header(CsvHeader *header, Columns typed, size_t needed)
{
    CsvRow *row = &header->row;
    header->is_spaced = row->count > 1;
    for (size_t i = 0; i < row->count; i++) {
        header->is_spaced &= i == 0 || slice_starts_with(row->cells[i], SLICE(" "));
        row->cells[i] = slice_trim(row->cells[i]);
    }
    for (size_t i = 0; i < typed.count; i++) {
        TRY(respell(row, typed.columns[i].name) || i >= needed);
    }
    return true;
}

/* With the wrong delimiter the text may not parse, which only means that it has no header. */
static bool look_for_header(Scope *scope, Input *ahead, Columns typed, size_t needed,
                            CsvHeader *header)
{
    int64_t end = ahead->bytes + (int64_t)HEADER_MAX_OFFSET;
    for (int i = 0; i < HEADER_MAX_ROW && ahead->bytes < end; i++) {
        TRY(csv_next_row(scope, ahead, header->delimiter, &header->row) && header->row.count > 0);
        if (is_header(header, typed, needed)) {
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

bool csv_find_header(Scope *scope, Input *input, Columns typed, size_t needed, CsvHeader *header)
{
    *header = (CsvHeader){0};
    TRY(input_fill(scope, input, HEADER_MAX_OFFSET + CSV_ROW_MAX_LENGTH));
    Input after = *input;
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        CsvHeader found = {.delimiter = *delimiter};
        Input ahead = *input;
        ahead.ended = true;
        if (look_for_header(scope, &ahead, typed, needed, &found) &&
            found.row.count > header->row.count) {
            *header = found;
            after = ahead;
        }
    }
    after.ended = input->ended;
    *input = after;
    return header->row.count > 0 || refuse_headless(scope, typed, needed);
}
