#include "support/test.h"

#include <assert.h>

#define MAX_TESTS 256

typedef struct {
    void (*run)(Scope *scope);
    Scope scope;
} Test;

static Test tests[MAX_TESTS];
static struct CMUnitTest rows[MAX_TESTS];
static size_t test_count;

static void run_registered(void **state)
{
    Test *test = *state;
    test->run(&test->scope);
    scope_free(&test->scope);
}

void register_test(const char *name, void (*run)(Scope *scope))
{
    assert(test_count < MAX_TESTS);
    tests[test_count].run = run;
    rows[test_count] = (struct CMUnitTest){name, run_registered, NULL, NULL, &tests[test_count]};
    test_count++;
}

void expect_success(const Scope *scope, bool succeeded, const char *file, int line)
{
    if (!succeeded) {
        print_error("error %d: %.*s\n", scope->error.type, SLICE_FORMAT(scope->error.message));
        _fail(file, line);
    }
}

void expect_failure(const Scope *scope, bool succeeded, ErrorType type, const char *words,
                    const char *file, int line)
{
    Slice message = scope->error.message.data ? scope->error.message : SLICE("");
    if (succeeded || scope->error.type != type ||
        !memmem(message.data, message.length, words, strlen(words))) {
        print_error("wanted error %d \"%s\", got %s %d \"%.*s\"\n", type, words,
                    succeeded ? "success after" : "error", scope->error.type,
                    SLICE_FORMAT(message));
        _fail(file, line);
    }
}

void expect_slice(Slice got, Slice wanted, const char *file, int line)
{
    if (!slice_equals(got, wanted)) {
        print_error("wanted %.*s\n   got %.*s\n", SLICE_FORMAT(wanted), SLICE_FORMAT(got));
        _fail(file, line);
    }
}

uint64_t random_below(uint64_t *seed, uint64_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (*seed >> 24) % bound;
}

int main(int count, char **arguments)
{
    if (count > 1) {
        cmocka_set_test_filter(arguments[1]);
    }
    return _cmocka_run_group_tests(arguments[0], rows, test_count, NULL, NULL);
}
