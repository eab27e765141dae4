/* definition.h: a table's keys and indexes, as CreateTable and its relatives give them. */
#pragma once
#include "api/call.h"
#include "db/schema/table.h"

#define MAX_LOCAL_INDEXES 5
#define MAX_GLOBAL_INDEXES 20

extern const Shape attribute_type_shape;
extern const Shape key_attribute_name_shape;
extern const Shape attribute_definitions_shape;
extern const Shape table_key_schema_shape;
extern const Shape projection_shape;
extern const Shape local_index_shape;
extern const Shape global_index_shape;
extern const Shape added_index_shape; /* The same members, as UpdateTable's Create. */

/* By ProjectionType, ending with NULL. */
extern const char *const projection_names[];

/* Adds AttributeDefinitions to the table's. */
MUST_USE bool read_definitions(Scope *scope, const Json *json, Table *table);

/* Drops the definitions that no key uses. */
void prune_definitions(Table *table);

/* Refuses a KeySchema with an attribute that the table does not define. */
MUST_USE bool check_key_defined(Scope *scope, const Json *json, const Table *table);

/* The table's own KeySchema, typed by its definitions. */
MUST_USE bool read_table_key(Scope *scope, const Json *json, Table *table);

MUST_USE bool read_index_projection(Scope *scope, const Json *json, Index *index);

/* Refuses a name that is taken, and too many projected attributes in all. */
MUST_USE bool add_named_index(Scope *scope, Table *table, const Index *index);

/* Adds one local, global or vector index. The table's key and billing mode are set already. */
MUST_USE bool read_index(Scope *scope, const Json *json, IndexKind kind, Table *table);

/* Adds a list of them, which may be NULL. */
MUST_USE bool read_indexes(Scope *scope, const Json *list, IndexKind kind, Table *table);

/* A whole new table from CreateTable's members, or from as many of them as `json` has. */
MUST_USE bool read_new_table(Call *call, const Json *json, Table *table);
