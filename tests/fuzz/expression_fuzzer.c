/* One text, parsed as each kind of expression and evaluated on an item. */
#include "fuzz.h"

#include "expr/condition.h"
#include "expr/key_condition.h"
#include "expr/parse.h"
#include "value/value_json.h"

/* clang-format off */
#define JSON(...) SLICE_INIT(#__VA_ARGS__)
static const Slice context = JSON({
    "names": {"#s": "s", "#dot": "a.b"},
    "values": {":a": {"S": "a"}, ":t": {"S": "N"}, ":n": {"N": "1"}, ":m": {"N": "9E125"},
               ":b": {"B": "AA=="}, ":ss": {"SS": ["a"]}, ":ns": {"NS": ["3"]}, ":z": {"NULL": true},
               ":l": {"L": [{"L": []}]}, ":o": {"M": {"k": {"BOOL": true}}}},
    "item": {"pk": {"S": "a"}, "n": {"N": "5"}, "s": {"S": "text"}, "b": {"B": "AAE="},
             "ss": {"SS": ["a", "b"]}, "ns": {"NS": ["1"]}, "a.b": {"BOOL": false},
             "l": {"L": [{"N": "1"}, {"M": {"k": {"S": "y"}}}]}, "m": {"M": {"k": {"L": [{"S": "y"}]}}}}
});
/* clang-format on */

static bool try_condition(Scope *scope, Placeholders *placeholders, Slice text, Record *item)
{
    const Node *condition;
    bool holds;
    KeyConditions keys;
    TRY(parse_condition(scope, placeholders, "ConditionExpression", text, &condition));
    return condition_item_limit(condition) && condition_holds(scope, condition, item, &holds) &&
           condition_holds(scope, condition, NULL, &holds) &&
           key_conditions_of(scope, condition, &keys);
}

/* An update splices bytes, which must come out as if the item had been built whole. */
static bool try_update(Scope *scope, Placeholders *placeholders, Slice text, Record *item)
{
    const Update *update;
    Record updated;
    TRY(parse_update(scope, placeholders, text, &update) &&
        update_apply(scope, update, item, &updated));
    Value value;
    Record rebuilt = {0};
    require(scope, record_decode(scope, &updated, &value) && record_build(scope, &value, &rebuilt));
    assert(slice_equals(updated.bytes, rebuilt.bytes));
    return projection_apply(scope, update->targets, &updated, &value);
}

/* The two ways to project must agree. */
static bool try_projection(Scope *scope, Placeholders *placeholders, Slice text, Record *item)
{
    const Projection *projection;
    TRY(parse_projection(scope, placeholders, text, &projection));
    Buffer copied = buffer_in(scope);
    Buffer decoded = buffer_in(scope);
    Value value;
    require(scope, projection_write(scope, projection, item, &copied) &&
                       projection_apply(scope, projection, item, &value));
    item_write(&decoded, NULL, &value);
    assert(slice_equals(buffer_slice(&copied), buffer_slice(&decoded)));
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Scope lasting;
    static Placeholders *placeholders;
    static Record stored;
    if (!placeholders) {
        Json *json;
        Value item;
        require(&lasting,
                json_parse(&lasting, context, &json) &&
                    placeholders_read(&lasting, json_member(json, "names"),
                                      json_member(json, "values"), &placeholders) &&
                    item_read(&lasting, json_member(json, "item"), VALUE_RULES_2012, &item) &&
                    record_build(&lasting, &item, &stored));
    }
    Slice text = {(const char *)data, size};
    if (!is_utf8(text)) {
        return 0;
    }
    bool (*const kinds[])(Scope *, Placeholders *, Slice, Record *) = {try_condition, try_update,
                                                                       try_projection};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        Scope scope = {0};
        Record item;
        require(&scope, record_open(&scope, stored.bytes, &item));
        require(&scope, kinds[i](&scope, placeholders, text, &item) ||
                            (scope.error.type == ERROR_VALIDATION && is_utf8(scope.error.message)));
        scope_free(&scope);
    }
    return 0;
}
