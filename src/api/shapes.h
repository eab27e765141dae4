/* shapes.h: the shapes that many operations share. */
#pragma once
#include "api/shape.h"

extern const Pattern name_pattern;

extern const Shape empty_shape; /* A request with no members. */
extern const Shape string_shape;
extern const Shape boolean_shape;
extern const Shape long_shape;
extern const Shape time_shape;

extern const Shape name_shape;            /* Of an index or a backup, or a table's and no ARN. */
extern const Shape table_name_shape;      /* A name or an ARN. */
extern const Shape item_table_name_shape; /* The same, as the item operations word its faults. */

extern const Shape value_shape;
extern const Shape value_list_shape;
extern const Shape item_shape; /* Values by name: also a key, or ExpressionAttributeValues. */
extern const Shape attribute_names_shape; /* ExpressionAttributeNames. */
extern const Shape attributes_to_get_shape;

extern const Shape return_capacity_shape;
extern const Shape return_metrics_shape;
extern const Shape return_on_failure_shape;
extern const Shape client_token_shape;

/* API 2011-12-05. */
extern const Shape key_2011_shape;
extern const Shape attributes_to_get_2011_shape;
