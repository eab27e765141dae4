/* PartiQL's parser and planner. tests/test_partiql.py runs whole statements. */
#include "expr/condition.h"
#include "expr/partiql/plan.h"
#include "support/expr.h"

static const KeyNames key = {SLICE_INIT("p"), SLICE_INIT("s"), VALUE_NUMBER, VALUE_STRING};

static bool parse(Scope *scope, Slice text, Statement *statement)
{
    return parse_statement(scope, text, &(Value){.type = VALUE_LIST}, statement);
}

static bool plan_where(Scope *scope, Slice where, Statement *select, Plan *plan)
{
    Slice text;
    return scope_format(scope, &text, "SELECT * FROM t WHERE %.*s", SLICE_FORMAT(where)) &&
           parse(scope, text, select) && plan_select(scope, select, &key, plan);
}

static void expect_refusal(Scope *scope, Slice text, const char *words)
{
    Statement statement;
    MUST_FAIL(scope, parse(scope, text, &statement), ERROR_VALIDATION, words);
}

TEST(literals_become_canonical_values)
{
    Statement insert;
    Record record;
    MUST(scope, parse(scope,
                      SLICE("/* a */ insert INTO \"t\"\"\" VALUE {'s': 'it''s', 'n': -.50e1, -- b\n"
                            "'l': [TRUE, null, {}], 'ns': <<10, 9>>};"),
                      &insert));
    MUST(scope, record_build(scope, &insert.item, &record));
    assert_slice_equal(insert.table, "t\"");
    assert_slice_equal(
        record.json, "{\"l\":{\"L\":[{\"BOOL\":true},{\"NULL\":true},{\"M\":{}}]},"
                     "\"n\":{\"N\":\"-5\"},\"ns\":{\"NS\":[\"9\",\"10\"]},\"s\":{\"S\":\"it's\"}}");
}

TEST(a_comment_ends_at_any_line_break)
{
    Statement select;
    MUST(scope, parse(scope, SLICE("SELECT\f*\vFROM t -- all?\rWHERE a = 1 -- no"), &select));
    assert_non_null(select.where);
}

TEST(a_name_may_hold_dollar_signs)
{
    Statement select;
    MUST(scope, parse(scope, SLICE("SELECT $a$$1.in$ FROM t$"), &select));
    assert_slice_equal(select.table, "t$");
    assert_slice_equal(select.projection->paths->steps[0].name, "$a$$1");
    assert_slice_equal(select.projection->paths->steps[1].name, "in$");
}

TEST(faults_read_as_on_aws)
{
    static const char *const cases[][2] = {
        {"SLECT * FROM t", "can't be processed: Expected data manipulation"},
        {"SELECT * FROM t WHERE", "Unexpected term"},
        {"SELECT * FROM t WHERE a = 1 AND", "Missing right-hand side"},
        {"SELECT * FROM t WHERE value = 1", "Unexpected keyword"},
        {"SELECT * FROM t WHERE m.inner = 1", "Invalid path dot component"},
        {"SELECT * FROM t WHERE a = 1)", "Unexpected token after expression"},
        {"SELECT * FROM t WHERE a = ?", "Number of parameters"},
        {"SELECT * FROM t WHERE a", "resolves to a boolean"},
        {"SELECT * FROM t WHERE a = b + 1", "Condition Expression. Operator: +"},
        {"SELECT * FROM t WHERE a < true", "operator or function: <, operand type: BOOL"},
        {"SELECT * FROM t\nWHERE 'é' = EXISTS(a)", "Unrecognized function: exists at 2:13:6"},
        {"SELECT * FROM t WHERE a[-1] = 1", "allowable range; index: [-1] at 1:26:1"},
        {"SELECT * FROM t WHERE a AND b = 1", "The arguments to AND/OR must be Expressions"},
        {"SELECT * FROM t WHERE size(a = 1) = 1", "used this way in an expression; function: ="},
        {"SELECT * FROM t x", "Aliasing is not supported"},
        {"SELECT m.k, k FROM t", "Duplicate identifiers in select clause: k"},
        {"INSERT INTO t VALUE {'l': [1, {'x': 1e126}]}", "supported range under root[1].x"},
        {"INSERT INTO t VALUE {'a': <<'x', 'x'>>}", "[x, x] contains duplicates."},
        {"INSERT INTO t VALUE {'a': <<'x', 1>>}", "Unsupported data type in Bag"},
        {"UPDATE t SET a = set_add(b, <<1>>)", "must equal the assignment value at 1:18:7"},
        {"UPDATE t SET a = b = 1", "Update Expression. Operator: ="},
        {"DELETE FROM t RETURNING ALL NEW *", "Invalid returning clause: RETURNING ALL NEW *."},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_refusal(scope, slice_of(cases[i][0]), cases[i][1]);
    }
}

TEST(deep_nesting_spares_the_stack)
{
    const char *start = "SELECT * FROM t WHERE ";
    Statement statement;
    Slice closed = repeated(scope, "a=1", ")", 4000, "");
    MUST(scope, parse(scope, repeated(scope, start, "(", 4000, closed.data), &statement));
    expect_refusal(scope, repeated(scope, start, "NOT ", 2000, "a=1"), "too many operators");
    expect_refusal(scope, repeated(scope, start, "size(", 1600, ""), "too many operators");
    expect_refusal(scope, repeated(scope, start, "a=1 OR ", 1000, "a=1"), "too many operators");
    expect_refusal(scope, repeated(scope, start, "[", 8000, ""), "Nesting Levels");
    expect_refusal(scope, repeated(scope, start, "<<", 4000, ""), "Nesting Levels");
}

TEST(conditions_on_the_partition_key_become_reads)
{
    static const struct {
        const char *where;
        size_t reads;
        bool filters;
    } cases[] = {
        {"p = 1", 1, false},
        {"'a' < s AND 1.0 = p", 1, false},
        {"p IN [1, 2] AND s IN ('a', 'b', 'c')", 6, false},
        {"p = 1 AND (begins_with(s, 'a') OR s > 'b') OR p = 2", 3, false},
        {"p = 1 AND s > 'a' AND s < 'c'", 1, true},
        {"p = 1 AND (x = 1 OR x = 2)", 1, true},
        {"p = 1 AND s <> 'a' OR p = 1 AND s = 'a'", 1, true},
        {"p = 1 AND (s = 'a' OR x = 1) AND (s = 'b' OR x = 2)", 1, true},
        {"p = 1 AND p = 2", 0, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Statement select;
        Plan plan = {0};
        MUST(scope, plan_where(scope, slice_of(cases[i].where), &select, &plan));
        assert_false(plan.scans);
        assert_int_equal(plan.count, cases[i].reads);
        assert_int_equal(plan.filter != NULL, cases[i].filters);
    }
}

TEST(reads_that_aws_will_not_plan_are_refused)
{
    static const char *const cases[][2] = {
        {"p IN [1, 1]", "Overlapping conditions"},
        {"p = 1 AND (s <= 'b' OR s >= 'b')", "Overlapping conditions"},
        {"p = 1 AND (s = 'a' OR x = 1)", "Overlapping conditions"},
        {"p = 'a' AND s = 1", "table's schema: Key s"},
        {"p.x = 1", "Key attributes must be scalars"},
        {"p IN [1,2,3,4,5,6,7,8] AND s IN ['a','b','c','d','e','f','g']", "Too many decomposed"},
        {"x = 1 ORDER BY s", "non-optional hash key"},
        {"p IN [1, 2] ORDER BY s", "Must have hash key in ORDER BY"},
        {"p = 1 ORDER BY x", "must be part of the primary key"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Statement select;
        Plan plan;
        MUST_FAIL(scope, plan_where(scope, slice_of(cases[i][0]), &select, &plan), ERROR_VALIDATION,
                  cases[i][1]);
    }
}

static const char *const sort_keys[] = {"a", "ab", "abc", "b", "bb", "c"};

static void write_where(Buffer *out, uint64_t *seed, int depth)
{
    static const char *const comparisons[] = {"=", "<", "<=", ">", ">=", "<>"};
    size_t low = random_below(seed, COUNT_OF(sort_keys));
    size_t high = low + random_below(seed, COUNT_OF(sort_keys) - low);
    uint64_t form = random_below(seed, depth ? 16 : 8);
    if (form < 2) {
        buffer_format(out, "s %s '%s'", comparisons[random_below(seed, 6)], sort_keys[low]);
    } else if (form < 4) {
        buffer_format(out, form == 2 ? "s BETWEEN '%s' AND '%s'" : "s IN ['%s', '%s']",
                      sort_keys[low], sort_keys[high]);
    } else if (form == 4) {
        buffer_format(out, "begins_with(s, '%s')", sort_keys[low]);
    } else if (form < 8) {
        buffer_format(out, "%s = %zu", form == 5 ? "x" : "p", low % 2);
    } else {
        buffer_append_text(out, form == 8 ? "NOT (" : "(");
        write_where(out, seed, depth - 1);
        buffer_append_text(out, form < 13 ? " AND " : " OR ");
        write_where(out, seed, depth - 1);
        buffer_append_text(out, ")");
    }
}

static bool matches(Scope *scope, const Node *condition, Record *item)
{
    bool holds = true;
    MUST(scope, !condition || condition_holds(scope, condition, item, &holds));
    return holds;
}

static bool is_in_read(Scope *scope, const KeyRead *read, Record *item)
{
    for (const KeyCondition *each = read->conditions; each < read->conditions + read->count;
         each++) {
        Node operands[] = {{.kind = NODE_PATH},
                           {NODE_VALUE, .value = each->value},
                           {NODE_VALUE, .value = each->upper}};
        MUST(scope, path_of_name(scope, each->name, &operands[0].path));
        TRY(matches(scope, &(Node){each->comparison, each->upper ? 3 : 2, {operands}}, item));
    }
    return true;
}

static void expect_each_match_once(Scope *scope, const Statement *select, const Plan *plan)
{
    for (size_t i = 0; i < 4 * COUNT_OF(sort_keys); i++) {
        Slice text;
        MUST(scope,
             scope_format(scope, &text,
                          "{\"p\":{\"N\":\"%zu\"},\"x\":{\"N\":\"%zu\"},\"s\":{\"S\":\"%s\"}}",
                          i % 2, i / 2 % 2, sort_keys[i / 4]));
        Record item = record_of(scope, text.data);
        int times = 0;
        for (size_t read = 0; read < plan->count; read++) {
            times +=
                is_in_read(scope, &plan->reads[read], &item) && matches(scope, plan->filter, &item);
        }
        assert_int_equal(times, matches(scope, select->where, &item));
    }
}

TEST(a_plan_finds_exactly_what_a_scan_would)
{
    uint64_t seed = 4;
    size_t planned = 0;
    for (int round = 0; round < 20000; round++, scope_reset(scope)) {
        Buffer where = buffer_in(scope);
        buffer_append_text(&where, round % 2 ? "p IN [0, 1] AND " : "");
        write_where(&where, &seed, 4);
        Statement select;
        Plan plan;
        if (plan_where(scope, buffer_slice(&where), &select, &plan) && !plan.scans) {
            expect_each_match_once(scope, &select, &plan);
            planned++;
        }
    }
    assert_true(planned > 5000);
}
