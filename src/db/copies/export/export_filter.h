/* export_filter.h: which items an export holds, and how much of each. */
#pragma once
#include "db/copies/export/export.h"
#include "expr/projection.h"

typedef struct {
    KeySpan keys;
    const Node *condition; /* Both may be NULL. */
    const Projection *projection;
} ExportFilter;

/* From export->filter, which may be absent. */
MUST_USE bool export_filter_read(Scope *scope, const Export *export, ExportFilter *filter);
