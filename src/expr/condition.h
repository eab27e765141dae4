/* condition.h: deciding a condition or a filter. */
#pragma once
#include "expr/tree.h"

/* `item` is NULL when there is none. */
MUST_USE bool condition_holds(Scope *scope, const Node *condition, Record *item, bool *holds);

/* How many items one page may try against a filter, which may be NULL. Only a filter with very many
 * operands, or that searches large values of its own, makes it less than SIZE_MAX. */
size_t condition_item_limit(const Node *filter);
