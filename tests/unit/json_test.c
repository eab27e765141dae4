#include "base/json.h"
#include "base/json_write.h"
#include "support/test.h"

static const Json *parsed(Scope *scope, const char *text)
{
    Json *json;
    MUST(scope, json_parse(scope, slice_of(text), &json));
    return json;
}

TEST(malformed_documents_are_serialization_errors)
{
    static const char *const documents[] = {
        "",
        " ",
        "{",
        "{}}",
        "{} {}",
        "{}x",
        "[1,]",
        "[1 2]",
        "[tru]",
        "[nul]",
        "[nulll]",
        "[01]",
        "[1.]",
        "[-]",
        "[1x]",
        "{\"a\"}",
        "{\"a\":}",
        "{\"a\":1,}",
        "{1:2}",
        "[\"\\x\"]",
        "[\"\xff\"]",
        "[\"\\ud800\"]",
        "[\"\n\"]",
        "{\"a\":[}]}",
        "[\"\\udc00\"]",
        "{\"\\ud800\":1}",
        "\"text\"",
        "7",
        "[[]]]",
        "[{]}",
    };
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        Json *json;
        if (json_parse(scope, slice_of(documents[i]), &json)) {
            fail_test("accepted %s", documents[i]);
        }
        assert_int_equal(scope->error.type, ERROR_SERIALIZATION);
    }
}

TEST(numbers_keep_their_text_and_integers_saturate)
{
    const Json *json = parsed(scope, "{\"big\":123456789012345678901234567890 ,\"half\":1.5}");
    assert_slice_equal(json_text(json_member(json, "big")), "123456789012345678901234567890");
    assert_true(json_integer(json_member(json, "big"), 0) == INT64_MAX);
    assert_int_equal(json_integer(json_member(json, "half"), 0), 1);
}

TEST(the_last_of_a_repeated_name_wins_and_null_is_absent)
{
    const Json *json = parsed(scope, JSON({"a" : 1, "a" : 2, "b" : null}));
    assert_int_equal(json_integer(json_member(json, "a"), 0), 2);
    assert_null(json_member(json, "b"));
}

TEST(deep_nesting_is_refused_without_deep_recursion)
{
    size_t depth = 1000000;
    char *text = scope_take(scope, 2 * depth);
    memset(text, '[', depth);
    memset(text + depth, ']', depth);
    Json *json;
    MUST_FAIL(scope, json_parse(scope, (Slice){text, 2 * depth}, &json), ERROR_VALIDATION,
              "Nesting Levels");
}

TEST(any_text_survives_writing_and_parsing)
{
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        char bytes[40];
        Slice text = {bytes, random_below(&seed, sizeof bytes)};
        for (size_t i = 0; i < text.length; i++) {
            bytes[i] = (char)(random_below(&seed, 4) ? 'a' : random_below(&seed, 128));
        }
        Buffer out = buffer_in(scope);
        json_open_array(&out, NULL);
        json_put_text(&out, NULL, text);
        json_close_array(&out);
        Json *json;
        MUST(scope, json_parse(scope, buffer_slice(&out), &json));
        assert_true(slice_equals(json_text(json_first(json)), text));
    }
}
