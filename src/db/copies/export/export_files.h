/* export_files.h: an export's files, in AWS's layout. They are written outside any transaction,
 * and writing one again changes nothing. */
#pragma once
#include "db/copies/export/export.h"

typedef struct {
    /* After a data file. */
    StoreEntry note; /* To keep in the export's space. Absent if no file was needed. */
    Slice next;      /* Absent after the last. */

    Tally totals; /* After the manifests. */
} ExportProgress;

/* Refuses a bucket or a prefix under which the files cannot be named. Touches no file. */
MUST_USE bool export_check_keys(Scope *scope, const Database *database, const Export *export);

/* By the export's stage: the data file that starts at `position`, or the manifests. */
MUST_USE bool export_write_files(const Task *reader, const Export *export, Slice position,
                                 ExportProgress *progress);

/* The key of the summary, which is the last file written. */
MUST_USE bool export_manifest_key(Scope *scope, const Export *export, Slice *key);

/* The ExportViewType of an incremental export. */
const char *export_view_name(const Export *export);
