/* shape_types.h: whether JSON is of a shape's type. The validator's first question. */
#pragma once
#include "api/shape.h"

/* Converts what AWS converts. `holder` is the kind of shape that this one is inside. */
MUST_USE bool shape_check_type(Scope *scope, const Shape *shape, ShapeKind holder, Json *json);
