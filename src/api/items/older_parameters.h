/* older_parameters.h: the parameters that came before expressions, in both API versions. */
#pragma once
#include "api/call.h"
#include "expr/key_condition.h"
#include "expr/update.h"

extern const Shape condition_shape;
extern const Shape conditions_shape;
extern const Shape conditional_operator_shape;
extern const Shape expected_shape;
extern const Shape expected_2011_shape;
extern const Shape attribute_updates_shape;

/* `joiner` is ConditionalOperator, or NULL. With no entries the result is NULL. */
MUST_USE bool read_filter(Call *call, const Json *filter, const Json *joiner, const Node **node);
MUST_USE bool read_expected(Call *call, const Json *expected, const Json *joiner,
                            const Node **node);

MUST_USE bool read_key_condition(Call *call, const Json *json, KeyCondition *condition);
MUST_USE bool read_key_conditions(Call *call, const Json *json, KeyConditions *conditions);
MUST_USE bool read_attribute_updates(Call *call, const Json *json, const Update **update);
MUST_USE bool read_attributes_to_get(Call *call, const Json *json, const Projection **projection);
