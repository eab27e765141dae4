#include "db/copies/export/export_filter.h"

#include "db/schema/key_range.h"
#include "expr/parse.h"

typedef struct {
    Scope *scope;
    const KeySchema *key;
} Keyed;

static bool refuse_key(void *context, Path path)
{
    const Keyed *keyed = context;
    Slice name = path.steps[0].name;
    return !key_attribute_named(keyed->key, name) ||
           invalid(keyed->scope,
                   "Invalid FilterSpecification: With a KeyConditionExpression, the "
                   "FilterExpression cannot use the key attribute %.*s",
                   SLICE_FORMAT(name));
}

static bool narrow_keys(Scope *scope, const KeySchema *key, const Node *condition,
                        ExportFilter *filter)
{
    KeyConditions conditions;
    StoreRange range = {0};
    TRY(key_conditions_of(scope, condition, &conditions));
    TRY(key_range_of_conditions(scope, &(Index){.key = *key}, &conditions, &range));
    filter->keys = (KeySpan){range.low, range.high};
    return !filter->condition ||
           node_each_path(filter->condition, refuse_key, &(Keyed){scope, key});
}

bool export_filter_read(Scope *scope, const Export *export, ExportFilter *filter)
{
    *filter = (ExportFilter){0};
    if (!export->filter.data) {
        return true;
    }
    Json *json;
    TRY(json_parse(scope, export->filter, &json));
    const Json *keys = json_member(json, "KeyConditionExpression");
    const Json *condition = json_member(json, "FilterExpression");
    const Json *projection = json_member(json, "ProjectionExpression");
    if (!keys && !condition && !projection) {
        return invalid(scope, "Invalid Request: Invalid FilterSpecification: The specification "
                              "can not be empty");
    }
    if (condition && export->since) {
        return invalid(scope, "stator does not apply a FilterExpression to an incremental export, "
                              "where an item has two images. Use a KeyConditionExpression, or a "
                              "full export.");
    }
    Placeholders *known;
    const Node *on_keys = NULL;
    TRY(placeholders_read(scope, json_member(json, "ExpressionAttributeNames"),
                          json_member(json, "ExpressionAttributeValues"), &known));
    TRY(!keys || parse_condition(scope, known, keys->name.data, keys->text, &on_keys));
    TRY(!condition ||
        parse_condition(scope, known, condition->name.data, condition->text, &filter->condition));
    TRY(!projection || parse_projection(scope, known, projection->text, &filter->projection));
    TRY(placeholders_check_all_used(scope, known));
    return !on_keys || narrow_keys(scope, &export->key, on_keys, filter);
}
