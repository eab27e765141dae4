#include "api/tables/vector_index.h"

#include "api/tables/keys.h"
#include "db/tables/vector.h"

#define MAX_VECTOR_INDEXES 5

/* clang-format off */
const Shape distance_shape = ENUMERATION("COSINE", "DOT_PRODUCT", "EUCLIDEAN");

static const Shape search_element_shape = STRUCTURE("SearchSchemaElement",
    NEEDED("AttributeName", &key_attribute_name_shape),
    NEEDED("SearchSchemaElementType", &(const Shape)ENUMERATION("HASH", "INLINE_FILTER")));
const Shape search_schema_shape =
    LIST_OF(&search_element_shape, .minimum = AT(1), .maximum = AT(KEY_MAX_ATTRIBUTES));
/* clang-format on */

/* Appends the elements of one type. */
static bool read_elements(Scope *scope, const Json *schema, const char *type, const Table *table,
                          KeySchema *key)
{
    JSON_EACH(element, schema) {
        if (!slice_equals_text(member_text(element, "SearchSchemaElementType"), type)) {
            continue;
        }
        const KeyAttribute *attribute =
            definition_named(table, member_text(element, "AttributeName"));
        if (!attribute) {
            return invalid(scope, INVALID_PARAMETER
                           "One element in SearchSchema is not defined in attribute definitions");
        }
        if (key_attribute_named(key, attribute->name)) {
            return invalid(scope, INVALID_PARAMETER "SearchSchema names an attribute twice: %.*s",
                           SLICE_FORMAT(attribute->name));
        }
        key->attributes[key->count++] = *attribute;
    }
    return true;
}

static bool read_search_schema(Scope *scope, const Json *schema, const Table *table, KeySchema *key)
{
    TRY(key->attributes = NEW(scope, KeyAttribute, json_count(schema)));
    TRY(read_elements(scope, schema, "HASH", table, key));
    key->partition_count = key->count;
    if (key->partition_count > 1) {
        return invalid(scope, INVALID_PARAMETER "SearchSchema may have only one HASH element");
    }
    return read_elements(scope, schema, "INLINE_FILTER", table, key);
}

static bool check_attribute(Scope *scope, const Table *table, const Index *index)
{
    if (definition_named(table, index->attribute)) {
        return invalid(scope,
                       INVALID_PARAMETER "A vector attribute cannot be in AttributeDefinitions: %s",
                       index->attribute.data);
    }
    for (size_t i = 0; i < table->index_count; i++) {
        const Index *other = &table->indexes[i];
        if (other->kind == INDEX_VECTOR && slice_equals(other->attribute, index->attribute) &&
            other->dimensions != index->dimensions) {
            return invalid(scope,
                           INVALID_PARAMETER
                           "Conflicting attribute definition for '%s'. All VectorIndexes on "
                           "the same vector attribute must use the same dimensions.",
                           index->attribute.data);
        }
    }
    return true;
}

bool read_vector(Scope *scope, const Json *json, const Table *table, Index *index)
{
    index->attribute = member_text(json_member(json, "VectorAttribute"), "AttributeName");
    index->dimensions = json_integer(json_member(json, "Dimensions"), 0);
    index->distance = choice_of(json_member(json, "DistanceFunction"), distance_shape.choices, 0);
    if (!table->on_demand) {
        return invalid(scope, VECTORS_NEED_ON_DEMAND);
    }
    if (index->dimensions > VECTOR_MAX_DIMENSIONS) {
        return invalid(scope,
                       INVALID_PARAMETER "Number of dimensions must be between 1 and %d inclusive.",
                       VECTOR_MAX_DIMENSIONS);
    }
    if (table_count_indexes(table, INDEX_VECTOR) == MAX_VECTOR_INDEXES) {
        return invalid(scope,
                       INVALID_PARAMETER "VectorIndex count exceeds the per-table limit of %d",
                       MAX_VECTOR_INDEXES);
    }
    return read_search_schema(scope, json_member(json, "SearchSchema"), table, &index->key) &&
           check_attribute(scope, table, index);
}

void describe_vector(Buffer *out, const Index *index)
{
    json_open_object(out, "VectorAttribute");
    json_put_text(out, "AttributeName", index->attribute);
    json_close_object(out);
    json_put_integer(out, "Dimensions", index->dimensions);
    json_put_string(out, "DistanceFunction", distance_shape.choices[index->distance]);
    if (index->key.count == 0) {
        return;
    }
    json_open_array(out, "SearchSchema");
    for (size_t i = 0; i < index->key.count; i++) {
        json_open_object(out, NULL);
        json_put_text(out, "AttributeName", index->key.attributes[i].name);
        json_put_string(out, "SearchSchemaElementType",
                        i < index->key.partition_count ? "HASH" : "INLINE_FILTER");
        json_close_object(out);
    }
    json_close_array(out);
}
