/* projection.h: the parts of an item that a read asks for. */
#pragma once
#include "base/buffer.h"
#include "expr/tree.h"
#include "value/record.h"

typedef struct {
    const Path *paths; /* Sorted, step by step. */
    size_t count;
} Projection;

/* Sorts `paths` in place. Refuses paths that overlap or conflict. */
MUST_USE bool projection_make(Scope *scope, Path *paths, size_t count,
                              const Projection **projection);

/* Appends the projected item as a JSON value. Whole attributes are copied without decoding. */
MUST_USE bool projection_write(Scope *scope, const Projection *projection, Record *item,
                               Buffer *out);

/* The projected item as a map, which may be empty. */
MUST_USE bool projection_apply(Scope *scope, const Projection *projection, Record *item,
                               Value *projected);

/* Takes from the front of `rest` the paths that share their step at `depth`. */
Projection projection_take_branch(Projection *rest, size_t depth);
