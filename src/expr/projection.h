/* projection.h: the parts of an item that a read asks for, or that an update changes. */
#pragma once
#include "expr/tree.h"

/* Paths as a tree, in which those that begin alike share their first steps. */
typedef struct ItemPart ItemPart;
struct ItemPart {
    PathStep step;         /* That leads here. */
    const ItemPart *parts; /* Sorted by step: all names or all indexes. */
    size_t count;          /* 0 where a path ends. */
    size_t position;       /* In the projection, of the path that ends here. */
};

typedef struct {
    const Path *paths; /* Sorted. */
    size_t count;
    ItemPart root;
    const Slice *flat_names; /* One for each path, or NULL unless it is flat. */
} Projection;

/* Sorts `paths` in place. Refuses paths that overlap or conflict. */
MUST_USE bool projection_make(Scope *scope, Path *paths, size_t count,
                              const Projection **projection);

/* The same for a SELECT: projection_write puts the value of each path at the top of the item,
 * under its name in `names`. */
MUST_USE bool projection_make_flat(Scope *scope, Path *paths, const Slice *names, size_t count,
                                   const Projection **projection);

/* The projected item as a map, which may be empty. */
MUST_USE bool projection_apply(Scope *scope, const Projection *projection, Record *item,
                               Value *projected);

/* Appends the projected item as a JSON value. Whole attributes are copied without decoding. */
MUST_USE bool projection_write(Scope *scope, const Projection *projection, Record *item,
                               Buffer *out);
