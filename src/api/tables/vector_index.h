/* vector_index.h: the members that a vector index has in place of a KeySchema. */
#pragma once
#include "api/call.h"
#include "db/schema/table.h"

#define VECTORS_NEED_ON_DEMAND                                                                     \
    INVALID_PARAMETER "Vector indexes are only supported for PAY_PER_REQUEST tables"

extern const Shape search_schema_shape;
extern const Shape distance_shape;

MUST_USE bool read_vector(Scope *scope, const Json *json, const Table *table, Index *index);
void describe_vector(Buffer *out, const Index *index);
