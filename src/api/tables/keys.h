/* keys.h: AttributeDefinitions and KeySchemas, as CreateTable and its relatives give them. */
#pragma once
#include "api/call.h"
#include "db/schema/table.h"

extern const Shape attribute_type_shape;
extern const Shape key_attribute_name_shape;
extern const Shape attribute_definitions_shape;
extern const Shape table_key_schema_shape; /* Also a local index's. */
extern const Shape global_key_schema_shape;

/* False for the table of a CreateTable, a restore or an import. */
static inline bool table_is_stored(const Table *table)
{
    return table->primary.space != 0;
}

/* Adds AttributeDefinitions to the table's. */
MUST_USE bool read_definitions(Scope *scope, const Json *json, Table *table);

/* NULL if the table defines no such attribute. */
const KeyAttribute *definition_named(const Table *table, Slice name);

/* Drops the definitions that no key uses. */
void prune_definitions(Table *table);

/* Refuses a KeySchema with an attribute that the table does not define. */
MUST_USE bool check_key_defined(Scope *scope, const Json *json, const Table *table);

/* Each reads a KeySchema, which the table's definitions give its types. */
MUST_USE bool read_table_key(Scope *scope, const Json *json, Table *table);
MUST_USE bool read_index_key(Scope *scope, const Json *json, const Table *table, Index *index);
