/* indexes.h: a table's secondary indexes, as CreateTable and its relatives give them. */
#pragma once
#include "api/call.h"
#include "db/schema/table.h"

extern const Shape local_index_shape;
extern const Shape global_index_shape;
extern const Shape added_index_shape; /* The same members, as UpdateTable's Create. */
extern const Shape vector_index_shape;

/* By ProjectionType, ending with NULL. */
extern const char *const projection_names[];

/* Adds one local, global or vector index. The table's key and billing mode are set already. */
MUST_USE bool read_index(Scope *scope, const Json *json, IndexKind kind, Table *table);

/* For a list of indexes or of changes to them, which may be NULL. */
MUST_USE bool check_not_empty(Scope *scope, const Json *list);

/* Adds a list of indexes, which may be NULL. */
MUST_USE bool read_indexes(Scope *scope, const Json *list, IndexKind kind, Table *table);

/* Those that clients see as CREATING. */
size_t count_indexes_being_built(const Table *table);
