/* expr.h: what the tests of expressions and statements share. */
#pragma once
#include "expr/placeholders.h"
#include "support/test.h"
#include "value/record.h"

Json *json_of(Scope *scope, const char *text);
Record record_of(Scope *scope, const char *item);

/* #a, #dot and #name, and a value of each type, named as in support/expr.c. */
Placeholders *common_placeholders(Scope *scope);

/* `start`, then `middle` so many times, then `end`. */
Slice repeated(Scope *scope, const char *start, const char *middle, size_t times, const char *end);
