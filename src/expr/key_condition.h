/* key_condition.h: a condition as a Query needs it: one comparison for each attribute. */
#pragma once
#include "expr/tree.h"

typedef struct {
    Slice name;
    NodeKind comparison; /* Of the attribute with `value`. */
    const Value *value;
    const Value *upper; /* For NODE_BETWEEN. */
} KeyCondition;

typedef struct {
    KeyCondition *conditions;
    size_t count;
} KeyConditions;

/* Flattens a parsed KeyConditionExpression, refusing what one may not hold. */
MUST_USE bool key_conditions_of(Scope *scope, const Node *condition, KeyConditions *conditions);

/* The comparison that holds of (b, a) when `comparison` holds of (a, b). */
NodeKind comparison_mirrored(NodeKind comparison);
