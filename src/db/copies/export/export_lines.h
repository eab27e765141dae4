/* export_lines.h: the text of one of an export's data files.
 *
 * It depends only on the export and on the position where it starts, whatever has been written
 * to the table since. So a file that is written again, after a crash or by another server, is
 * the same file. */
#pragma once
#include "db/copies/export/export.h"

typedef struct {
    Slice text;
    Tally totals;
    Slice next; /* Where the next file starts; absent after the last. */
} ExportLines;

/* Reads in many short transactions. `position` is absent for the first file. */
MUST_USE bool export_read_lines(const Task *reader, const Export *export, Slice position,
                                ExportLines *lines);

/* Fails if the stored export is in another stage than this copy: its sources may then be gone. */
MUST_USE bool export_check_current(Transaction *transaction, const Export *export);
