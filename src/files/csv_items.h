/* csv_items.h: CSV rows as items. Every cell is a string, unless its column has a type. */
#pragma once
#include "files/csv_rows.h"
#include "value/value.h"

typedef struct {
    Slice name;
    ValueType type; /* A scalar's. */
} Column;

typedef struct {
    const Column *columns;
    size_t count;
} Columns;

/* Gives each name its type in `typed`, if it has one, and refuses a name that is repeated. */
MUST_USE bool csv_columns(Scope *scope, const CsvRow *header, Columns typed, Columns *columns);

/* For a file as a person saved it: skips to past the header, which is the first row that names the
 * first `needed` of `typed`, and finds the delimiter by it. The header's names lose the spaces
 * around them, and are spelled as in `typed` if they differ only in case. */
MUST_USE bool csv_find_header(Scope *scope, Input *input, Columns typed, size_t needed,
                              char *delimiter, CsvRow *header);

/* An empty cell makes no attribute. */
MUST_USE bool csv_item(Scope *scope, Columns columns, const CsvRow *row, Value *item);
