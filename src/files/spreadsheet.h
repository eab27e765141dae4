/* spreadsheet.h: items in DynamoDB's JSON as CSV for people, without their types.
 *
 * Name the key's columns, add every item's, then write the header and the rows. A function's own
 * `scope` holds its error and need not outlast it. Errors in writing are left in the FILE. */
#pragma once
#include "base/buffer.h"
#include "base/json.h"

#include <stdio.h>

typedef struct {
    FILE *out;
    Buffer columns; /* Slice: the key's attributes, then the others in order. */
    size_t key_count;
} Spreadsheet;

MUST_USE bool spreadsheet_add_key(Scope *scope, Spreadsheet *sheet, Slice name);
MUST_USE bool spreadsheet_add_columns(Scope *scope, Spreadsheet *sheet, const Json *item);
MUST_USE bool spreadsheet_write_header(Scope *scope, const Spreadsheet *sheet);
MUST_USE bool spreadsheet_write_row(Scope *scope, const Spreadsheet *sheet, const Json *item);
