#include "api/tables/definition.h"

#include "api/shapes.h"
#include "api/tables/settings.h"
#include "api/tables/vector_definition.h"

#define MAX_DEFINITIONS 512 /* Far more than the keys of all indexes can use. */
#define MAX_INCLUDED_IN_ALL 100

const char *const projection_names[] = {"ALL", "INCLUDE", "KEYS_ONLY", NULL};

/* clang-format off */
const Shape attribute_type_shape = ENUMERATION("B", "N", "S");
const Shape key_attribute_name_shape = TEXT(1, 255);

static const Shape definition_shape = STRUCTURE("AttributeDefinition",
    NEEDED("AttributeName", &key_attribute_name_shape),
    NEEDED("AttributeType", &attribute_type_shape));
const Shape attribute_definitions_shape = LIST_OF(&definition_shape, .maximum = AT(MAX_DEFINITIONS));

static const Shape key_element_shape = STRUCTURE("KeySchemaElement",
    NEEDED("AttributeName", &key_attribute_name_shape),
    NEEDED("KeyType", &(const Shape)ENUMERATION("HASH", "RANGE")));
const Shape table_key_schema_shape = LIST_OF(&key_element_shape, .minimum = AT(1), .maximum = AT(2));
static const Shape global_key_schema_shape = LIST_OF(&key_element_shape, .minimum = AT(1));

const Shape projection_shape = STRUCTURE("Projection",
    MEMBER("ProjectionType", (&(const Shape){.kind = SHAPE_STRING, .choices = projection_names})),
    MEMBER("NonKeyAttributes", &(const Shape)LIST_OF(&key_attribute_name_shape, .minimum = AT(1),
                                                     .maximum = AT(20))));

const Shape local_index_shape = STRUCTURE("LocalSecondaryIndex",
    NEEDED("IndexName", &name_shape),
    NEEDED("KeySchema", &table_key_schema_shape),
    NEEDED("Projection", &projection_shape));

#define GLOBAL_INDEX_MEMBERS                                                                       \
    NEEDED("IndexName", &name_shape),                                                              \
    NEEDED("KeySchema", &global_key_schema_shape),                                                 \
    NEEDED("Projection", &projection_shape),                                                       \
    THROUGHPUT_MEMBERS

const Shape global_index_shape = STRUCTURE("GlobalSecondaryIndex", GLOBAL_INDEX_MEMBERS);
const Shape added_index_shape = STRUCTURE("CreateGlobalSecondaryIndexAction", GLOBAL_INDEX_MEMBERS);
/* clang-format on */

/* Definitions */

static KeySchema definitions_of(const Table *table)
{
    return (KeySchema){.attributes = table->definitions, .count = table->definition_count};
}

bool read_definitions(Scope *scope, const Json *json, Table *table)
{
    KeySchema known = definitions_of(table);
    KeySchema given = {0};
    TRY(given.attributes = NEW(scope, KeyAttribute, json_count(json)));
    TRY(table->definitions = NEW(scope, KeyAttribute, known.count + json_count(json)));
    for (size_t i = 0; i < known.count; i++) {
        table->definitions[i] = known.attributes[i];
    }
    JSON_EACH(definition, json) {
        KeyAttribute attribute = {
            json_text(json_member(definition, "AttributeName")),
            value_type_named(json_text(json_member(definition, "AttributeType")))};
        const KeyAttribute *earlier = key_attribute_named(&known, attribute.name);
        if (key_attribute_named(&given, attribute.name)) {
            return invalid(scope, "Attribute Name is duplicated: %s", attribute.name.data);
        }
        if (attribute.name.length > 255) {
            return invalid(scope, INVALID_PARAMETER "A key attribute's name may hold 255 bytes");
        }
        if (earlier && earlier->type != attribute.type) {
            return invalid(scope,
                           INVALID_PARAMETER
                           "Attributes cannot be redefined. Please check that your "
                           "attribute has the same type as previously defined: %s",
                           attribute.name.data);
        }
        given.attributes[given.count++] = attribute;
        if (!earlier) {
            table->definitions[table->definition_count++] = attribute;
        }
    }
    return true;
}

void prune_definitions(Table *table)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->definition_count; i++) {
        Slice name = table->definitions[i].name;
        bool used = key_attribute_named(&table->primary.key, name);
        for (size_t j = 0; !used && j < table->index_count; j++) {
            used = key_attribute_named(&table->indexes[j].key, name);
        }
        if (used) {
            table->definitions[kept++] = table->definitions[i];
        }
    }
    table->definition_count = kept;
}

/* Keys */

static Slice element_name(const Json *element)
{
    return json_text(json_member(element, "AttributeName"));
}

static bool is_hash(const Json *element)
{
    return slice_equals(json_text(json_member(element, "KeyType")), SLICE("HASH"));
}

static bool refuse_undefined(Scope *scope, const Json *json, const Table *table)
{
    Buffer lists = buffer_in(scope);
    JSON_EACH(element, json) {
        buffer_format(&lists, "%s%s", element == json->first ? "" : ", ",
                      element_name(element).data);
    }
    buffer_append_text(&lists, "], AttributeDefinitions: [");
    for (size_t i = 0; i < table->definition_count; i++) {
        buffer_format(&lists, "%s%.*s", i ? ", " : "", SLICE_FORMAT(table->definitions[i].name));
    }
    Slice text;
    TRY(buffer_finish(&lists, &text));
    return invalid(scope,
                   INVALID_PARAMETER
                   "Some index key attributes are not defined in AttributeDefinitions. Keys: [%s]",
                   text.data);
}

bool check_key_defined(Scope *scope, const Json *json, const Table *table)
{
    KeySchema defined = definitions_of(table);
    JSON_EACH(element, json) {
        TRY(key_attribute_named(&defined, element_name(element)) ||
            refuse_undefined(scope, json, table));
    }
    return true;
}

static bool check_key_order(Scope *scope, const Json *json, IndexKind kind, KeySchema *key)
{
    if (!is_hash(json->first)) {
        return invalid(scope,
                       "Invalid KeySchema: The first KeySchemaElement is not a HASH key type");
    }
    size_t position = 0;
    JSON_EACH(element, json) {
        if (is_hash(element) && key->partition_count++ != position) {
            return invalid(scope, INVALID_PARAMETER "All HASH key attributes must precede RANGE "
                                                    "key attributes in the KeySchema");
        }
        position++;
    }
    if (kind != INDEX_GLOBAL && key->partition_count > 1) {
        return invalid(scope,
                       "Invalid KeySchema: The second KeySchemaElement is not a RANGE key type");
    }
    bool too_many_hashes = key->partition_count > KEY_PART_MAX_ATTRIBUTES;
    if (too_many_hashes || key->count - key->partition_count > KEY_PART_MAX_ATTRIBUTES) {
        return invalid(scope,
                       INVALID_PARAMETER
                       "The KeySchema exceeds the maximum allowed number of %s key attributes",
                       too_many_hashes ? "HASH" : "RANGE");
    }
    return true;
}

static bool read_key(Scope *scope, const Json *json, const Table *table, Index *index)
{
    KeySchema defined = definitions_of(table);
    KeySchema *key = &index->key;
    TRY(check_key_defined(scope, json, table));
    TRY(key->attributes = NEW(scope, KeyAttribute, json->count));
    JSON_EACH(element, json) {
        const KeyAttribute *attribute = key_attribute_named(&defined, element_name(element));
        if (key_attribute_named(key, attribute->name)) {
            return invalid(scope, "%s",
                           json->count > 2
                               ? "The KeySchema contains multiple key attributes with the same name"
                               : "Both the Hash Key and the Range Key element in the KeySchema "
                                 "have the same name");
        }
        key->attributes[key->count++] = *attribute;
    }
    return check_key_order(scope, json, index->kind, key);
}

bool read_table_key(Scope *scope, const Json *json, Table *table)
{
    if (json->count > table->definition_count) {
        return invalid(scope, "Invalid KeySchema: Some index key attribute have no definition");
    }
    return read_key(scope, json, table, &table->primary);
}

/* Indexes */

static bool check_local_key(Scope *scope, const Table *table, const Index *index)
{
    Slice partition = index->key.attributes[0].name;
    Slice table_partition = table->primary.key.attributes[0].name;
    if (index->key.count < 2) {
        return invalid(scope,
                       INVALID_PARAMETER "Index KeySchema does not have a range key for index: %s",
                       index->name.data);
    }
    return slice_equals(partition, table_partition) ||
           invalid(scope,
                   INVALID_PARAMETER
                   "Index KeySchema does not have the same leading hash key as table "
                   "KeySchema for index: %s. index hash key: %.*s, table hash key: %.*s",
                   index->name.data, SLICE_FORMAT(partition), SLICE_FORMAT(table_partition));
}

bool read_index_projection(Scope *scope, const Json *json, Index *index)
{
    const Json *type = json_member(json, "ProjectionType");
    const Json *names = json_member(json, "NonKeyAttributes");
    if (!type) {
        return invalid(scope, INVALID_PARAMETER "Unknown ProjectionType: null");
    }
    index->projection = choice_of(type, projection_names, 0);
    if ((index->projection == PROJECT_INCLUDE) != (names != NULL)) {
        return invalid(scope, INVALID_PARAMETER "ProjectionType is %s, but NonKeyAttributes is %s",
                       type->text.data, names ? "specified" : "not specified");
    }
    TRY(index->included = NEW(scope, Slice, json_count(names)));
    JSON_EACH(name, names) {
        for (size_t i = 0; i < index->included_count; i++) {
            if (slice_equals(index->included[i], name->text)) {
                return invalid(scope, INVALID_PARAMETER "Duplicate element in NonKeyAttributes: %s",
                               name->text.data);
            }
        }
        index->included[index->included_count++] = name->text;
    }
    return true;
}

bool add_named_index(Scope *scope, Table *table, const Index *index)
{
    if (table_index_named(table, index->name)) {
        return invalid(scope, INVALID_PARAMETER "Duplicate index name: %.*s",
                       SLICE_FORMAT(index->name));
    }
    size_t included = index->included_count;
    for (size_t i = 0; i < table->index_count; i++) {
        included += table->indexes[i].included_count;
    }
    if (included > MAX_INCLUDED_IN_ALL) {
        return invalid(scope,
                       INVALID_PARAMETER "Number of projected attributes in all indexes exceeds "
                                         "limit of %d, number of projected attributes:%zu",
                       MAX_INCLUDED_IN_ALL, included);
    }
    return table_add_index(scope, table, index);
}

static bool check_index_count(Scope *scope, const Table *table, IndexKind kind)
{
    size_t count = table_count_indexes(table, kind);
    if (kind == INDEX_LOCAL) {
        return count <= MAX_LOCAL_INDEXES ||
               invalid(scope,
                       INVALID_PARAMETER
                       "Number of LocalSecondaryIndexes exceeds per-table limit of %d",
                       MAX_LOCAL_INDEXES);
    }
    return count <= MAX_GLOBAL_INDEXES ||
           fail(scope, table->primary.space ? ERROR_LIMIT_EXCEEDED : ERROR_VALIDATION,
                INVALID_PARAMETER "GlobalSecondaryIndex count exceeds the per-table limit of %d",
                MAX_GLOBAL_INDEXES);
}

bool read_index(Scope *scope, const Json *json, IndexKind kind, Table *table)
{
    if (kind == INDEX_VECTOR) {
        return read_vector_index(scope, json, table);
    }
    Index index = {.kind = kind, .name = json_text(json_member(json, "IndexName"))};
    TRY(read_key(scope, json_member(json, "KeySchema"), table, &index));
    TRY(kind != INDEX_LOCAL || check_local_key(scope, table, &index));
    TRY(read_index_projection(scope, json_member(json, "Projection"), &index));
    TRY(kind != INDEX_GLOBAL || read_throughput(scope, json, table, &index));
    return add_named_index(scope, table, &index) && check_index_count(scope, table, kind);
}

bool read_indexes(Scope *scope, const Json *list, IndexKind kind, Table *table)
{
    if (list && list->count == 0) {
        return invalid(scope, INVALID_PARAMETER "List of %s is empty", list->name.data);
    }
    if (list && kind == INDEX_LOCAL && table->primary.key.count < 2) {
        return invalid(scope,
                       INVALID_PARAMETER "Table KeySchema does not have a range key, which "
                                         "is required when specifying a LocalSecondaryIndex");
    }
    JSON_EACH(index, list) {
        TRY(read_index(scope, index, kind, table));
    }
    return true;
}
