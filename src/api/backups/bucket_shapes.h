/* bucket_shapes.h: the members that exports and imports share. */
#pragma once
#include "api/shape.h"

extern const Shape bucket_shape;
extern const Shape bucket_owner_shape;
extern const Shape bucket_prefix_shape;
extern const Shape copy_token_shape; /* ClientToken. */
