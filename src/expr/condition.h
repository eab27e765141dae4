/* condition.h: deciding a condition or a filter. */
#pragma once
#include "expr/tree.h"
#include "value/record.h"

/* `item` is NULL when there is none. */
MUST_USE bool condition_holds(Scope *scope, const Node *condition, Record *item, bool *holds);
