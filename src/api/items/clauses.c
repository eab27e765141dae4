#include "api/items/clauses.h"

#include "api/items/older_parameters.h"
#include "expr/parse.h"
#include "value/value_json.h"

static const Slice member_names[CLAUSE_MEMBER_COUNT] = {
    [UPDATE_EXPRESSION] = SLICE_INIT("UpdateExpression"),
    [CONDITION_EXPRESSION] = SLICE_INIT("ConditionExpression"),
    [PROJECTION_EXPRESSION] = SLICE_INIT("ProjectionExpression"),
    [FILTER_EXPRESSION] = SLICE_INIT("FilterExpression"),
    [KEY_CONDITION_EXPRESSION] = SLICE_INIT("KeyConditionExpression"),
    [ATTRIBUTES_TO_GET] = SLICE_INIT("AttributesToGet"),
    [QUERY_FILTER] = SLICE_INIT("QueryFilter"),
    [SCAN_FILTER] = SLICE_INIT("ScanFilter"),
    [ATTRIBUTE_UPDATES] = SLICE_INIT("AttributeUpdates"),
    [EXPECTED] = SLICE_INIT("Expected"),
    [CONDITIONAL_OPERATOR] = SLICE_INIT("ConditionalOperator"),
    [KEY_CONDITIONS] = SLICE_INIT("KeyConditions"),
    [ATTRIBUTE_NAMES] = SLICE_INIT("ExpressionAttributeNames"),
    [ATTRIBUTE_VALUES] = SLICE_INIT("ExpressionAttributeValues"),
};

static size_t count_given(const Clauses *clauses, ClauseMember first, ClauseMember last)
{
    size_t count = 0;
    for (ClauseMember member = first; member <= last; member++) {
        count += clauses->given[member] != NULL;
    }
    return count;
}

static size_t count_expressions(const Clauses *clauses)
{
    return count_given(clauses, UPDATE_EXPRESSION, KEY_CONDITION_EXPRESSION);
}

static void list_given(Buffer *out, const Clauses *clauses, ClauseMember first, ClauseMember last)
{
    const char *separator = "";
    for (ClauseMember member = first; member <= last; member++) {
        if (clauses->given[member]) {
            buffer_format(out, "%s%s", separator, member_names[member].data);
            separator = ", ";
        }
    }
}

bool clauses_check_one_style(Scope *scope, const Clauses *clauses)
{
    /* KeyConditions may go with any expression but its own. */
    ClauseMember last =
        clauses->given[KEY_CONDITION_EXPRESSION] ? KEY_CONDITIONS : CONDITIONAL_OPERATOR;
    if (count_expressions(clauses) == 0 || count_given(clauses, ATTRIBUTES_TO_GET, last) == 0) {
        return true;
    }
    Buffer lists = buffer_in(scope);
    list_given(&lists, clauses, ATTRIBUTES_TO_GET, last);
    buffer_append_text(&lists, "} Expression parameters: {");
    list_given(&lists, clauses, UPDATE_EXPRESSION, KEY_CONDITION_EXPRESSION);
    Slice text;
    TRY(buffer_finish(&lists, &text));
    return invalid(scope,
                   "Can not use both expression and non-expression parameters in the same "
                   "request: Non-expression parameters: {%s}",
                   text.data);
}

void clauses_collect(const Json *parent, Clauses *clauses)
{
    JSON_EACH(child, parent) {
        for (size_t i = 0; i < CLAUSE_MEMBER_COUNT; i++) {
            if (slice_equals(child->name, member_names[i])) {
                clauses->given[i] = child;
            }
        }
    }
}

bool clauses_find(Call *call, const Json *parent, const char *takers, Clauses *clauses)
{
    *clauses = (Clauses){0};
    clauses_collect(parent, clauses);
    TRY(clauses_check_one_style(call->scope, clauses));
    size_t expressions = count_expressions(clauses);
    if (clauses->given[ATTRIBUTE_NAMES] && expressions == 0) {
        return invalid(call->scope,
                       "ExpressionAttributeNames can only be specified when using expressions");
    }
    bool takes_values = expressions > (clauses->given[PROJECTION_EXPRESSION] ? 1U : 0U);
    if (clauses->given[ATTRIBUTE_VALUES] && !takes_values) {
        return invalid(call->scope,
                       "ExpressionAttributeValues can only be specified when using expressions%s",
                       call->wording == WORDING_CURRENT ? "" : takers);
    }
    return true;
}

static bool check_joiner(Scope *scope, const Json *const *given)
{
    size_t count = json_count(given[QUERY_FILTER]) + json_count(given[SCAN_FILTER]) +
                   json_count(given[EXPECTED]);
    return count > 1 ||
           invalid(scope, "ConditionalOperator %s",
                   count ? "can only be used when Filter or Expected has two or more elements"
                         : "cannot be used without Filter or Expected");
}

bool clauses_read_older(Call *call, Clauses *clauses)
{
    const Json *const *given = clauses->given;
    const Json *joiner = given[CONDITIONAL_OPERATOR];
    TRY(!given[QUERY_FILTER] || read_filter(call, given[QUERY_FILTER], joiner, &clauses->filter));
    TRY(!given[ATTRIBUTES_TO_GET] ||
        read_attributes_to_get(call, given[ATTRIBUTES_TO_GET], &clauses->projection));
    TRY(!given[SCAN_FILTER] || read_filter(call, given[SCAN_FILTER], joiner, &clauses->filter));
    TRY(!given[ATTRIBUTE_UPDATES] ||
        read_attribute_updates(call, given[ATTRIBUTE_UPDATES], &clauses->update));
    TRY(!given[EXPECTED] || read_expected(call, given[EXPECTED], joiner, &clauses->condition));
    return !joiner || check_joiner(call->scope, given);
}

/* AWS's current validator words a bad value as it would in an item. Returns false. */
static bool prefer_bad_value(Call *call, const Json *values)
{
    TRY(call->wording == WORDING_CURRENT);
    JSON_EACH(json, values) {
        Value value;
        TRY(value_read(call->scope, json, VALUE_RULES_CURRENT, &value));
    }
    return false;
}

static bool parse_if_given(Scope *scope, Placeholders *placeholders, const Json *expression,
                           const Node **condition)
{
    return !expression ||
           parse_condition(scope, placeholders, expression->name.data, expression->text, condition);
}

static bool parse_expressions(Call *call, Clauses *clauses)
{
    Scope *scope = call->scope;
    const Json *const *given = clauses->given;
    Placeholders *placeholders;
    const Node *key = NULL;
    TRY(placeholders_read(scope, given[ATTRIBUTE_NAMES], given[ATTRIBUTE_VALUES], &placeholders) ||
        prefer_bad_value(call, given[ATTRIBUTE_VALUES]));
    TRY(!given[UPDATE_EXPRESSION] ||
        parse_update(scope, placeholders, given[UPDATE_EXPRESSION]->text, &clauses->update));
    TRY(parse_if_given(scope, placeholders, given[CONDITION_EXPRESSION], &clauses->condition));
    TRY(parse_if_given(scope, placeholders, given[KEY_CONDITION_EXPRESSION], &key));
    TRY(parse_if_given(scope, placeholders, given[FILTER_EXPRESSION], &clauses->filter));
    TRY(!given[PROJECTION_EXPRESSION] ||
        parse_projection(scope, placeholders, given[PROJECTION_EXPRESSION]->text,
                         &clauses->projection));
    TRY(placeholders_check_all_used(scope, placeholders));
    return !key || key_conditions_of(scope, key, &clauses->key_conditions);
}

bool clauses_read_expressions(Call *call, Clauses *clauses)
{
    const Json *key = clauses->given[KEY_CONDITIONS];
    return (count_expressions(clauses) == 0 || parse_expressions(call, clauses)) &&
           (!key || read_key_conditions(call, key, &clauses->key_conditions));
}

bool clauses_read(Call *call, Clauses *clauses)
{
    return clauses_read_older(call, clauses) && clauses_read_expressions(call, clauses);
}

bool read_projection(Call *call, const Json *parent, const Projection **projection)
{
    Clauses clauses;
    TRY(clauses_find(call, parent, "", &clauses) && clauses_read(call, &clauses));
    *projection = clauses.projection;
    return true;
}
