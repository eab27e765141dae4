/* placeholders.h: a request's #names and :values, and which of them were used. */
#pragma once
#include "base/json.h"
#include "value/value.h"

typedef struct Placeholders Placeholders;

/* From ExpressionAttributeNames and ExpressionAttributeValues, either of which may be NULL.
 * Checks their keys, values and limits. */
MUST_USE bool placeholders_read(Scope *scope, const Json *names, const Json *values,
                                Placeholders **placeholders);

/* Call once all of the request's expressions are parsed. */
MUST_USE bool placeholders_check_all_used(Scope *scope, const Placeholders *placeholders);

/* What a #name or a :value stands for, which then counts as used. A name comes as a string.
 * NULL if it is not defined. */
const Value *placeholders_use(Placeholders *placeholders, Slice key);
