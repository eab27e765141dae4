/* Numbers, against a model: integers that count units of 10^-SCALE. */
#include "support/test.h"
#include "value/number.h"

#include <inttypes.h>
#include <stdio.h>

#define ROUNDS 20000
#define SCALE 9
#define UNIT 1000000000

static Slice canonical(Scope *scope, const char *text)
{
    Slice number;
    MUST(scope, number_canonical(scope, slice_of(text), &number));
    return number;
}

/* Up to 18 digits, often with zeros at either end. */
static int64_t random_units(uint64_t *seed)
{
    int64_t units = 0;
    for (uint64_t digits = random_below(seed, 19); digits > 0; digits--) {
        units = 10 * units + (int64_t)(random_below(seed, 3) ? random_below(seed, 10) : 0);
    }
    return random_below(seed, 2) ? units : -units;
}

/* The model's own canonical text. */
static const char *plain(Scope *scope, int64_t units)
{
    char *text = NEW(scope, char, 32);
    int length = snprintf(text, 32, "%s%" PRId64 ".%0*" PRId64, units < 0 ? "-" : "",
                          imaxabs(units) / UNIT, SCALE, imaxabs(units) % UNIT);
    while (text[length - 1] == '0') {
        length--;
    }
    text[length - (text[length - 1] == '.')] = '\0';
    return text;
}

/* The number times 10^shift, spelled with an exponent. */
static Slice shifted(Scope *scope, int64_t units, int shift)
{
    Slice text;
    MUST(scope, scope_format(scope, &text, "%+" PRId64 "00E%d", units, shift - SCALE - 2));
    return canonical(scope, text.data);
}

static int sign_of(int64_t number)
{
    return (number > 0) - (number < 0);
}

TEST(every_spelling_becomes_the_plain_one)
{
    static const char *const cases[][2] = {
        {"+5", "5"},     {".5", "0.5"},      {"5.", "5"},         {"1.e3", "1000"},  {"-0", "0"},
        {"-0.0e5", "0"}, {"007.100", "7.1"}, {"12E-4", "0.0012"}, {"-1.5e+1", "-15"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_slice_equal(canonical(scope, cases[i][0]), cases[i][1]);
    }
    uint64_t seed = 1;
    for (size_t round = 0; round < ROUNDS; round++, scope_reset(scope)) {
        int64_t units = random_units(&seed);
        assert_slice_equal(shifted(scope, units, 0), plain(scope, units));
    }
}

TEST(what_is_no_storable_number_is_refused)
{
    static const char *const cases[][2] = {
        {"", "converted"},
        {" 1", "converted"},
        {".", "converted"},
        {"1e", "converted"},
        {"1.2.3", "converted"},
        {"--1", "converted"},
        {"NaN", "converted"},
        {"1e9223372036854775808", "converted"},
        {"1e9223372036854775807", "overflow"},
        {"10e125", "overflow"},
        {"0e126", "overflow"},
        {"0.1e-130", "underflow"},
        {"100000000000000000000000000000000000001", "38 significant digits"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Slice number;
        MUST_FAIL(scope, number_canonical(scope, slice_of(cases[i][0]), &number), ERROR_VALIDATION,
                  cases[i][1]);
    }
}

TEST(sums_and_order_match_the_model_at_any_magnitude)
{
    uint64_t seed = 2;
    for (size_t round = 0; round < ROUNDS; round++, scope_reset(scope)) {
        int64_t a = random_units(&seed);
        int64_t b = random_below(&seed, 4) ? random_units(&seed) : a + random_units(&seed) % 3;
        int shift = (int)random_below(&seed, 231) - 115;
        Slice first = shifted(scope, a, shift);
        Slice second = shifted(scope, b, shift);
        Slice result;
        MUST(scope, number_add(scope, first, second, &result));
        assert_true(slice_equals(result, shifted(scope, a + b, shift)));
        MUST(scope, number_subtract(scope, first, second, &result));
        assert_true(slice_equals(result, shifted(scope, a - b, shift)));
        assert_int_equal(sign_of(number_compare(first, second)), sign_of(a - b));

        char bytes[2][NUMBER_MAX_ENCODED];
        Slice encoded[] = {{bytes[0], number_encode(first, bytes[0])},
                           {bytes[1], number_encode(second, bytes[1])}};
        assert_int_equal(sign_of(slice_compare(encoded[0], encoded[1])), sign_of(a - b));
        assert_int_equal(number_size(first), encoded[0].length);
    }
}

TEST(a_sum_is_exact_or_refused)
{
    Slice nines = canonical(scope, "99999999999999999999999999999999999999");
    Slice largest = canonical(scope, "9e125");
    Slice sum;
    MUST(scope, number_add(scope, nines, SLICE("1"), &sum));
    assert_true(slice_equals(sum, canonical(scope, "1e38")));
    MUST_FAIL(scope, number_add(scope, nines, SLICE("2"), &sum), ERROR_VALIDATION, "38 sig");
    MUST_FAIL(scope, number_add(scope, largest, canonical(scope, "1e-130"), &sum), ERROR_VALIDATION,
              "38 sig");
    MUST_FAIL(scope, number_add(scope, largest, largest, &sum), ERROR_VALIDATION, "overflow");
    MUST_FAIL(
        scope,
        number_subtract(scope, canonical(scope, "1.1e-130"), canonical(scope, "1e-130"), &sum),
        ERROR_VALIDATION, "underflow");
}
