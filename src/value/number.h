/* number.h: DynamoDB's exact decimals: 38 digits, from 1E-130 to 9.99...E+125.
 *
 * A number is held as the canonical text that replies carry: no exponent, no plus sign, no
 * needless zero. Equal numbers therefore have equal bytes. */
#pragma once
#include "base/scope.h"

#define NOT_A_NUMBER "The parameter cannot be converted to a numeric value"

/* Validates any spelling. The result may borrow from `text`. */
MUST_USE bool number_canonical(Scope *scope, Slice text, Slice *number);

int number_compare(Slice a, Slice b);

/* Exact. A result that cannot be stored is an error, never rounded. */
MUST_USE bool number_add(Scope *scope, Slice a, Slice b, Slice *sum);
MUST_USE bool number_subtract(Scope *scope, Slice a, Slice b, Slice *difference);

/* What the number adds to an item's size. */
size_t number_size(Slice number);

#define NUMBER_MAX_ENCODED 22

/* AWS's base-100 form, which sorts bytewise and feeds its key hash. Returns the length. */
size_t number_encode(Slice number, char encoded[NUMBER_MAX_ENCODED]);
