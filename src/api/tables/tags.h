/* tags.h: a table's tags. */
#pragma once
#include "api/call.h"
#include "db/schema/table.h"

extern const Shape tags_shape;

/* Adds or replaces. `tags` may be NULL. */
MUST_USE bool read_tags(Scope *scope, const Json *tags, Table *table);
