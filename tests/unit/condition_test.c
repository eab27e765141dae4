#include "expr/condition.h"
#include "expr/key_condition.h"
#include "expr/parse.h"
#include "expr/reserved.h"
#include "support/expr.h"

// clang-format off
static const char item[] = JSON({
    "a": {"S": "abc"}, "n": {"N": "2"}, "b": {"B": "AAEC"}, "t": {"BOOL": true},
    "ss": {"SS": ["a", "b"]}, "ns": {"NS": ["1", "10"]}, "a.b": {"N": "3"}, "u": {"S": "é😀"},
    "l": {"L": [{"N": "1"}, {"M": {"x": {"N": "1"}}}]}, "m": {"M": {"k": {"L": [{"S": "a"}]}}}
});
// clang-format on

static bool parse(Scope *scope, Slice text, const Node **condition)
{
    return parse_condition(scope, common_placeholders(scope), "FilterExpression", text, condition);
}

static bool holds(Scope *scope, Slice text, Record *record)
{
    const Node *condition;
    bool result;
    MUST(scope, parse(scope, text, &condition));
    MUST(scope, condition_holds(scope, condition, record, &result));
    return result;
}

static void expect_each(Scope *scope, const char *const *texts, size_t count, Record *record,
                        bool wanted)
{
    for (size_t i = 0; i < count; i++) {
        if (holds(scope, slice_of(texts[i]), record) != wanted) {
            fail_test("%s should be %s", texts[i], wanted ? "true" : "false");
        }
    }
}

static void expect_refusal(Scope *scope, Slice text, const char *words)
{
    const Node *condition;
    MUST_FAIL(scope, parse(scope, text, &condition), ERROR_VALIDATION, words);
}

TEST(conditions_that_hold)
{
    static const char *const texts[] = {"n = :2",
                                        "n < :10",
                                        ":10 > n",
                                        "n <> :a",
                                        "gone <> :1",
                                        "gone <> lost",
                                        "a >= :a",
                                        "n BETWEEN :2 AND :10",
                                        "n in (:a, :1, :2)",
                                        "ss = :ab",
                                        "ss IN (ns, :ones, ns, :ab)",
                                        "l[1] IN (m, m, gone, :map)",
                                        "size(l) IN (size(a), size(ss))",
                                        "l[1] = :map",
                                        "m.k[0] = :a",
                                        "#dot = :3",
                                        "begins_with(a, :a)",
                                        "begins_with(b, :bytes)",
                                        "contains(a, :bc)",
                                        "contains(a, :empty)",
                                        "contains(ss, :a)",
                                        "contains(ns, :10)",
                                        "contains(l, :map)",
                                        "contains(:ab, m.k[0])",
                                        "size(a) = :3",
                                        "size(u) = :3",
                                        "size(b) > size(l)",
                                        "size (m) = :1",
                                        "attribute_type(n, :N)",
                                        "attribute_exists(l[1].x)",
                                        "attribute_not_exists(a.b)",
                                        "NOT n = :1 AND n = :2",
                                        "n = :2 OR n = :1 AND n = :3",
                                        "(n) = (:2)",
                                        "((n) = :2 AND (t = :true))"};
    Record record = record_of(scope, item);
    expect_each(scope, texts, COUNT_OF(texts), &record, true);
}

TEST(conditions_that_do_not_hold)
{
    static const char *const texts[] = {"gone = lost",
                                        "gone < :1",
                                        "a < :1",
                                        "a > :1",
                                        "ss <= ns",
                                        "n BETWEEN :3 AND :10",
                                        "gone IN (:1)",
                                        "m IN (:map, :map, l[1])",
                                        "begins_with(n, :a)",
                                        "contains(ns, :a)",
                                        "contains(m, :a)",
                                        "contains(ss, :ab)",
                                        "size(n) >= :0",
                                        "size(gone) = :0",
                                        "attribute_type(a, :N)",
                                        "attribute_exists(l[2])",
                                        "attribute_exists(l.x)",
                                        "attribute_exists(m[0])",
                                        "(n = :2 OR n = :1) AND n = :3"};
    Record record = record_of(scope, item);
    expect_each(scope, texts, COUNT_OF(texts), &record, false);
}

TEST(a_string_is_as_long_as_its_utf16)
{
    for (size_t times = 0; times < 20; times++) {
        Slice start = repeated(scope, "{\"s\":{\"S\":\"", "é€😀ab", times, "");
        Slice text;
        MUST(scope,
             scope_format(scope, &text, "%s\"},\"n\":{\"N\":\"%zu\"}}", start.data, 6 * times));
        Record record = record_of(scope, text.data);
        assert_true(holds(scope, SLICE("size(s) = n"), &record));
    }
}

TEST(an_absent_item_has_no_attributes)
{
    assert_true(holds(scope, SLICE("attribute_not_exists(a) AND a <> :a"), NULL));
    assert_false(holds(scope, SLICE("attribute_exists(a) OR a = :a OR size(a) = :0"), NULL));
}

TEST(faults_read_as_on_aws)
{
    static const char *const cases[][2] = {
        {"", "Invalid FilterExpression: The expression can not be empty;"},
        {"a =", "Syntax error; token: \"<EOF>\", near: \"=\""},
        {"a = = :1", "token: \"=\", near: \"= = :1\""},
        {"attribute_exists(_x)", "token: \"_\", near: \"(_x\""},
        {"é = :1", "token: \"é\", near: \"é =\""},
        {"a AND b = :1", "token: \"AND\", near: \"a AND b\""},
        {"(a = :1) = :1", "token: \"=\", near: \") = :1\""},
        {"((a = :1))", "The expression has redundant parentheses;"},
        {"a = ((:1))", "The expression has redundant parentheses;"},
        {"Size(a) = :1", "Invalid function name; function: Size"},
        {"size(a)", "not allowed to be used this way in an expression; function: size"},
        {"contains(a, :a) = :true", "used this way in an expression; function: contains"},
        {"list_append(a, b) = :1", "not allowed in a condition expression"},
        {"a.Status = :1", "reserved keyword: Status"},
        {"#x = :1", "not defined; attribute name: #x"},
        {"a = :x", "not defined; attribute value: :x"},
        {"a[2147483648] = :1", "allowable range; index: [2147483648]"},
        {"contains(a)", "operator or function: contains, number of operands: 1"},
        {"attribute_exists(:a)", "requires a document path"},
        {"a[0] = #a[0]", "operator: =, first operand: [a, [0]]"},
        {"a < :true", "operator or function: <, operand type: BOOL"},
        {"begins_with(a, :1)", "operator or function: begins_with, operand type: N"},
        {"attribute_type(a, :a)", "Invalid attribute type name found; type: a,"},
        {"a BETWEEN :10 AND :3", "{N:10}, upper bound operand: AttributeValue: {N:3}"},
        {"a BETWEEN :1 AND :a", "requires same data type"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_refusal(scope, slice_of(cases[i][0]), cases[i][1]);
    }
}

TEST(of_two_faults_the_one_that_aws_checks_first_is_reported)
{
    expect_refusal(scope, SLICE("name = :x AND nope(a) AND"), "Syntax error");
    expect_refusal(scope, SLICE("(a)between(((b.c)).d)and(c)"), "redundant");
    expect_refusal(scope, SLICE("nope(a) AND ((a = :1))"), "redundant");
    expect_refusal(scope, SLICE("name = :1 AND size(a) AND nope(a)"), "function name");
    expect_refusal(scope, SLICE("a = :x AND name = :1"), "reserved");
    expect_refusal(scope, SLICE("a = :x AND begins_with(b, :1)"), "not defined");
    expect_refusal(scope, SLICE("begins_with(b, :1) AND a = :x"), "operand type");
}

TEST(limits_are_exact)
{
    assert_true(holds(scope, repeated(scope, "", "NOT ", 299, "a = :1"), NULL));
    expect_refusal(scope, repeated(scope, "", "NOT ", 300, "a = :1"), "operator count: 301");
    assert_false(holds(scope, repeated(scope, "a IN (", ":1,", 99, ":1)"), NULL));
    expect_refusal(scope, repeated(scope, "a IN (", ":1,", 100, ":1)"), "operands: 101");
    assert_false(holds(scope, repeated(scope, "a", ".a", 31, "=:1"), NULL));
    expect_refusal(scope, repeated(scope, "a", ".a", 32, "=:1"), "nesting levels: 33");
    assert_false(holds(scope, repeated(scope, "a=:1", " ", 4092, ""), NULL));
    expect_refusal(scope, repeated(scope, "a=:1", " ", 4093, ""), "expression size: 4097");
}

TEST(deep_nesting_is_refused_and_spares_the_stack)
{
    Slice closed = repeated(scope, "a=:1", ")", 2000, "");
    expect_refusal(scope, repeated(scope, "", "(", 2000, closed.data), "redundant");
    expect_refusal(scope, repeated(scope, "", "(", 4096, ""), "Syntax error");
    expect_refusal(scope, repeated(scope, "", "NOT(", 1024, ""), "too many operators");
    expect_refusal(scope, repeated(scope, "", "size(", 800, ""), "too many operators");
    expect_refusal(scope, repeated(scope, "", "a=b OR(", 580, ""), "too many operators");
}

TEST(reserved_words_are_found_in_any_case)
{
    static const char *const reserved[] = {"abort",       "ZONE",       "Partition",
                                           "partitioned", "partitions", "as"};
    static const char *const others[] = {"a", "aborts", "zones", "partitio", "name_", "pk"};
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        assert_true(is_reserved_in_expressions(slice_of(reserved[i])));
        assert_false(is_reserved_in_expressions(slice_of(others[i])));
    }
}

static void expect_bad_placeholders(Scope *scope, const char *names, const char *values,
                                    const char *words)
{
    Placeholders *placeholders;
    MUST_FAIL(scope,
              placeholders_read(scope, names ? json_of(scope, names) : NULL,
                                values ? json_of(scope, values) : NULL, &placeholders) &&
                  placeholders_check_all_used(scope, placeholders),
              ERROR_VALIDATION, words);
}

TEST(placeholders_are_checked)
{
    expect_bad_placeholders(scope, "{}", "{}", "ExpressionAttributeNames must not be empty");
    expect_bad_placeholders(scope, "{\"#a-b\":\"x\"}", NULL, "Syntax error; key: \"#a-b\"");
    expect_bad_placeholders(scope, "{\"#a\":\"\"}", NULL, "Empty attribute name for key #a");
    expect_bad_placeholders(scope, NULL, "{\":v\":{\"N\":\"x\"}}", ": x for key :v");
    expect_bad_placeholders(scope, "{\"#b\":\"x\",\"#a\":\"x\"}", NULL, "keys: {#a, #b}");
    expect_bad_placeholders(scope, repeated(scope, "{\"#", "k", 255, "\":\"x\"}").data, NULL,
                            "size of key: 256");
    expect_bad_placeholders(scope, NULL,
                            repeated(scope, "{\":v\":{\"S\":\"", "x", 2 * MEGABYTE, "\"}}").data,
                            "exceeds max size");
}

static bool key_conditions(Scope *scope, const char *text, KeyConditions *conditions)
{
    const Node *condition;
    return parse(scope, slice_of(text), &condition) &&
           key_conditions_of(scope, condition, conditions);
}

TEST(key_conditions_put_the_attribute_first)
{
    const Node *condition;
    KeyConditions found;
    MUST(scope, parse(scope, SLICE("(:1 <= s) AND #a BETWEEN :2 AND :3"), &condition));
    MUST(scope, key_conditions_of(scope, condition, &found));
    assert_int_equal(found.count, 2);
    assert_int_equal(found.conditions[0].comparison, NODE_GREATER_OR_EQUAL);
    assert_slice_equal(found.conditions[0].value->bytes, "1");
    assert_slice_equal(found.conditions[1].name, "a");
    assert_slice_equal(found.conditions[1].upper->bytes, "3");
}

TEST(key_conditions_refuse_what_is_not_a_range)
{
    static const char *const cases[][2] = {
        {"a = :1 OR b = :1", "Invalid operator used in KeyConditionExpression: OR"},
        {"a <> :1", "KeyConditionExpression: <>"},
        {"contains(a, :a)", "KeyConditionExpression: contains"},
        {"size(a) = :1", "nested operations"},
        {"a.b = :1", "nested attributes"},
        {"a = b", "Multiple attribute names"},
        {":1 = :1", "No key attribute specified"},
        {"begins_with(:a, a)", "as its first operand"},
        {"a > :1 AND #a < :3", "one condition per key"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        KeyConditions found;
        MUST_FAIL(scope, key_conditions(scope, cases[i][0], &found), ERROR_VALIDATION, cases[i][1]);
    }
}

/* Writes a formula with only the parentheses that precedence needs, and returns its truth. */
static bool write_formula(Buffer *out, uint64_t *seed, int depth, uint64_t context)
{
    enum {
        OR,
        AND,
        NOT,
        LEAF
    };
    uint64_t form = depth == 0 ? LEAF : random_below(seed, 4);
    bool truth = random_below(seed, 2);
    buffer_append_text(out, form < context ? "(" : "");
    if (form == LEAF) {
        buffer_append_text(out, truth ? "n BETWEEN :1 AND :3" : "(n) IN (:1, :3)");
    } else if (form == NOT) {
        buffer_append_text(out, "NOT ");
        truth = !write_formula(out, seed, depth - 1, NOT);
    } else {
        bool first = write_formula(out, seed, depth - 1, form);
        buffer_append_text(out, form == AND ? " and " : " OR ");
        bool second = write_formula(out, seed, depth - 1, form);
        truth = form == AND ? first && second : first || second;
    }
    buffer_append_text(out, form < context ? ")" : "");
    return truth;
}

TEST(random_formulas_follow_precedence)
{
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++, scope_reset(scope)) {
        Record record = record_of(scope, item);
        Buffer text = buffer_in(scope);
        bool truth = write_formula(&text, &seed, 6, 0);
        assert_int_equal(holds(scope, buffer_slice(&text), &record), truth);
    }
}

TEST(random_tokens_are_refused_or_can_be_evaluated)
{
    static const char *const tokens[] = {"a",
                                         "l[1]",
                                         "#x",
                                         ":1",
                                         ":a",
                                         ":x",
                                         "=",
                                         "<",
                                         "(",
                                         "(",
                                         ")",
                                         ")",
                                         ",",
                                         "AND",
                                         "NOT",
                                         "IN",
                                         "BETWEEN",
                                         "size(",
                                         "contains(",
                                         "attribute_type(",
                                         "attribute_exists(",
                                         "f(",
                                         "n = :1"};
    uint64_t seed = 2;
    size_t accepted = 0;
    for (int round = 0; round < 50000; round++, scope_reset(scope)) {
        Buffer text = buffer_in(scope);
        for (uint64_t left = 1 + random_below(&seed, 7); left > 0; left--) {
            buffer_format(&text, "%s ", tokens[random_below(&seed, COUNT_OF(tokens))]);
        }
        const Node *condition;
        if (parse(scope, buffer_slice(&text), &condition)) {
            Record record = record_of(scope, item);
            holds(scope, buffer_slice(&text), &record);
            accepted++;
        } else {
            assert_int_equal(scope->error.type, ERROR_VALIDATION);
        }
    }
    assert_true(accepted > 100);
}

TEST(a_filter_of_very_many_operands_shortens_a_page)
{
    const Node *filter;
    Slice list = repeated(scope, "n IN (", "a,", 99, "a) OR ");
    MUST(scope, parse(scope, repeated(scope, "", list.data, 1, "n = a"), &filter));
    assert_int_equal(condition_item_limit(filter), SIZE_MAX);
    MUST(scope, parse(scope, repeated(scope, "", list.data, 18, "n = a"), &filter));
    assert_in_range(condition_item_limit(filter), 10000, 20000);
}
