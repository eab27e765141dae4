/* Two numbers with a space between them, held to the laws of arithmetic. */
#include "fuzz.h"

#include "value/number.h"

#include <stdlib.h>

static int sign(int order)
{
    return (order > 0) - (order < 0);
}

static long double approximate(Scope *scope, Slice number)
{
    require(scope, scope_copy(scope, number, &number));
    return strtold(number.data, NULL);
}

static bool read_number(Scope *scope, Slice text, Slice *number)
{
    Slice again = {0};
    TRY(number_canonical(scope, text, number));
    require(scope, number_canonical(scope, *number, &again));
    assert(slice_equals(*number, again));
    assert(number_size(*number) <= NUMBER_MAX_ENCODED);
    return true;
}

static void check_order(Scope *scope, Slice a, Slice b)
{
    int order = sign(number_compare(a, b));
    char first[NUMBER_MAX_ENCODED];
    char second[NUMBER_MAX_ENCODED];
    assert(order == -sign(number_compare(b, a)));
    assert((order == 0) == slice_equals(a, b));
    assert(order == sign(slice_compare((Slice){first, number_encode(a, first)},
                                       (Slice){second, number_encode(b, second)})));
    assert(order * (approximate(scope, a) - approximate(scope, b)) >= 0);
}

static void check_sum(Scope *scope, Slice a, Slice b)
{
    Slice sum;
    Slice other = {0};
    if (!number_add(scope, a, b, &sum)) {
        assert(!number_add(scope, b, a, &other));
        return;
    }
    require(scope, read_number(scope, sum, &other) && slice_equals(sum, other));
    require(scope, number_add(scope, b, a, &other) && slice_equals(sum, other));
    require(scope, number_subtract(scope, sum, b, &other) && slice_equals(a, other));
    assert(sign(number_compare(sum, a)) == sign(number_compare(b, SLICE("0"))));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Scope scope = {0};
    Slice rest = {(const char *)data, size};
    Slice a;
    Slice b;
    if (read_number(&scope, slice_take_until(&rest, ' '), &a) && read_number(&scope, rest, &b)) {
        check_order(&scope, a, b);
        check_sum(&scope, a, b);
    }
    scope_free(&scope);
    return 0;
}
