/* update.h: from an item and a list of actions to the next item. */
#pragma once
#include "expr/projection.h"

typedef enum {
    ACTION_SET,
    ACTION_REMOVE,
    ACTION_ADD,
    ACTION_DELETE
} ActionKind;

typedef struct {
    ActionKind kind;
    Path path;
    const Node *operand; /* NULL for ACTION_REMOVE. */
} Action;

typedef struct {
    const Action *actions; /* Sorted by path, the order in which AWS finds their faults. */
    size_t count;
    const Projection *targets; /* The actions' paths: what UPDATED_OLD and UPDATED_NEW return. */

    /* From AttributeUpdates, where ADD also appends to a list and type errors read differently. */
    bool from_attribute_updates;
} Update;

/* Sorts `actions` in place. Refuses targets that overlap or conflict. */
MUST_USE bool update_make(Scope *scope, Action *actions, size_t count, bool from_attribute_updates,
                          const Update **update);

/* Every operand sees `old`, which for a new item holds just its key. Checks nesting, and stops
 * early on a value past the item size limit; the caller checks the finished item's size. */
MUST_USE bool update_apply(Scope *scope, const Update *update, Record *old, Record *updated);
