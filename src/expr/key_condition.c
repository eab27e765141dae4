#include "expr/key_condition.h"

#include "expr/operator.h"

#define INVALID_CONDITION "Invalid condition in KeyConditionExpression: "

NodeKind comparison_mirrored(NodeKind comparison)
{
    switch (comparison) {
    case NODE_LESS:
        return NODE_GREATER;
    case NODE_LESS_OR_EQUAL:
        return NODE_GREATER_OR_EQUAL;
    case NODE_GREATER:
        return NODE_LESS;
    case NODE_GREATER_OR_EQUAL:
        return NODE_LESS_OR_EQUAL;
    default:
        return comparison;
    }
}

static bool check_operator(Scope *scope, const Node *node)
{
    NodeKind kind = node->kind;
    bool is_one_sided = kind == NODE_BETWEEN || kind == NODE_BEGINS_WITH;
    bool orders = kind >= NODE_LESS && kind <= NODE_GREATER_OR_EQUAL;
    if (kind != NODE_EQUAL && !orders && !is_one_sided) {
        return invalid(scope, "Invalid operator used in KeyConditionExpression: %s",
                       operator_name(kind));
    }
    return !is_one_sided || node->operands[0].kind == NODE_PATH ||
           invalid(scope,
                   INVALID_CONDITION "%s operator must have the key attribute as its first operand",
                   operator_name(kind));
}

static bool find_attribute(Scope *scope, const Node *node, const Node **attribute)
{
    *attribute = NULL;
    for (const Node *operand = node->operands; operand < node->operands + node->count; operand++) {
        if (operand->kind == NODE_VALUE) {
            continue;
        }
        if (operand->kind != NODE_PATH) {
            return invalid(scope, "KeyConditionExpressions cannot contain nested operations");
        }
        if (*attribute) {
            return invalid(scope,
                           INVALID_CONDITION "Multiple attribute names used in one condition");
        }
        if (operand->path.count > 1) {
            return invalid(scope,
                           "KeyConditionExpressions cannot have conditions on nested attributes");
        }
        *attribute = operand;
    }
    return *attribute || invalid(scope, INVALID_CONDITION "No key attribute specified");
}

static bool add_conditions(Scope *scope, const Node *node, KeyConditions *conditions)
{
    if (node->kind == NODE_AND) {
        for (size_t i = 0; i < node->count; i++) {
            TRY(add_conditions(scope, &node->operands[i], conditions));
        }
        return true;
    }
    const Node *attribute;
    TRY(check_operator(scope, node) && find_attribute(scope, node, &attribute));
    Slice name = attribute->path.steps[0].name;
    /* OPERATORS_MAX keeps this short. */
    for (size_t i = 0; i < conditions->count; i++) {
        if (slice_equals(name, conditions->conditions[i].name)) {
            return invalid(scope, "Invalid KeyConditionExpression: KeyConditionExpressions must "
                                  "only contain one condition per key");
        }
    }
    bool comes_first = attribute == node->operands;
    conditions->conditions[conditions->count++] =
        (KeyCondition){.name = name,
                       .comparison = comes_first ? node->kind : comparison_mirrored(node->kind),
                       .value = node->operands[comes_first].value,
                       .upper = node->kind == NODE_BETWEEN ? node->operands[2].value : NULL};
    return true;
}

static size_t count_conditions(const Node *node)
{
    if (node->kind != NODE_AND) {
        return 1;
    }
    size_t count = 0;
    for (size_t i = 0; i < node->count; i++) {
        count += count_conditions(&node->operands[i]);
    }
    return count;
}

bool key_conditions_of(Scope *scope, const Node *condition, KeyConditions *conditions)
{
    *conditions = (KeyConditions){0};
    TRY(conditions->conditions = NEW(scope, KeyCondition, count_conditions(condition)));
    return add_conditions(scope, condition, conditions);
}
