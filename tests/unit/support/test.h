/* test.h: cmocka, with tests that register themselves and share one main.
 *
 *     TEST(sum_keeps_every_digit) { ... }
 *
 * Each test gets a fresh `scope`. A program's one argument is a pattern of tests to run. */
#pragma once
#include "base/scope.h"

#include <setjmp.h>
#include <stdarg.h>

/* cmocka has a fail of its own. */
#pragma push_macro("fail")
#undef fail
#include <cmocka.h>
#undef fail_msg
#pragma pop_macro("fail")

#define fail_test(...) (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__))

void register_test(const char *name, void (*run)(Scope *scope));

#define TEST(name)                                                                                 \
    static void name(Scope *scope);                                                                \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        register_test(#name, name);                                                                \
    }                                                                                              \
    static void name(__attribute__((unused)) Scope *scope)

/* JSON without the escapes. */
#define JSON(...) #__VA_ARGS__

/* Stops the test, showing the scope's error, unless `call` succeeds. */
#define MUST(scope, call) expect_success(scope, call, __FILE__, __LINE__)
void expect_success(const Scope *scope, bool succeeded, const char *file, int line);

/* `call` must fail with that type, and with a message that holds `words`. */
#define MUST_FAIL(scope, call, type, words)                                                        \
    expect_failure(scope, call, type, words, __FILE__, __LINE__)
void expect_failure(const Scope *scope, bool succeeded, ErrorType type, const char *words,
                    const char *file, int line);

#define assert_slice_equal(slice, text) expect_slice(slice, slice_of(text), __FILE__, __LINE__)
void expect_slice(Slice got, Slice wanted, const char *file, int line);

/* A repeatable sequence for property tests: the next number below `bound`. */
uint64_t random_below(uint64_t *seed, uint64_t bound);
