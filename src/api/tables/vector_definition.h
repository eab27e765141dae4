/* vector_definition.h: a vector index, as CreateTable and UpdateTable give it. */
#pragma once
#include "api/call.h"
#include "db/schema/table.h"

#define VECTORS_NEED_ON_DEMAND                                                                     \
    INVALID_PARAMETER "Vector indexes are only supported for PAY_PER_REQUEST tables"

extern const Shape vector_index_shape;

MUST_USE bool read_vector_index(Scope *scope, const Json *json, Table *table);

/* The members that a vector index's description has in place of a KeySchema. */
void describe_vector(Buffer *out, const Index *index);
