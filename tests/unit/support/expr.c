#include "support/expr.h"

#include "value/value_json.h"

Json *json_of(Scope *scope, const char *text)
{
    Json *json;
    MUST(scope, json_parse(scope, slice_of(text), &json));
    return json;
}

Record record_of(Scope *scope, const char *item)
{
    Value value;
    Record record;
    MUST(scope, item_read(scope, json_of(scope, item), VALUE_RULES_2012, &value));
    MUST(scope, record_build(scope, &value, &record));
    return record;
}

Placeholders *common_placeholders(Scope *scope)
{
    const char *names = "{\"#a\": \"a\", \"#dot\": \"a.b\", \"#name\": \"name\"}";
    // clang-format off
    const char *values = JSON({
        ":0": {"N": "0"}, ":1": {"N": "1"}, ":2": {"N": "2.0"}, ":3": {"N": "3"}, ":10": {"N": "10"},
        ":a": {"S": "a"}, ":bc": {"S": "bc"}, ":abc": {"S": "abc"}, ":empty": {"S": ""},
        ":N": {"S": "N"}, ":bytes": {"B": "AAE="}, ":true": {"BOOL": true}, ":null": {"NULL": true},
        ":ab": {"SS": ["b", "a"]}, ":ones": {"NS": ["1"]}, ":list": {"L": [{"N": "9"}]},
        ":map": {"M": {"x": {"N": "1"}}}
    });
    // clang-format on
    Placeholders *placeholders;
    MUST(scope,
         placeholders_read(scope, json_of(scope, names), json_of(scope, values), &placeholders));
    return placeholders;
}

Slice repeated(Scope *scope, const char *start, const char *middle, size_t times, const char *end)
{
    Buffer out = buffer_in(scope);
    buffer_append_text(&out, start);
    while (times-- > 0) {
        buffer_append_text(&out, middle);
    }
    buffer_append_text(&out, end);
    Slice text;
    MUST(scope, buffer_finish(&out, &text));
    return text;
}
