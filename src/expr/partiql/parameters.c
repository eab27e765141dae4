#include "expr/partiql/reader.h"
#include "expr/partiql/statement.h"
#include "value/number.h"
#include "value/value_json.h"

static bool check_number(Scope *scope, const Json *json)
{
    Slice text = json_text(json);
    Slice number;
    return !text.data ||
           (number_scale_fits(text) ? number_canonical(scope, text, &number)
                                    : invalid(scope, NOT_A_NUMBER ": %.*s", SLICE_FORMAT(text)));
}

/* Of a bad number and too much nesting, AWS reports whichever it meets first. */
static bool check_in_order(Scope *scope, const Json *json, size_t depth)
{
    TRY(value_check_depth(scope, depth) && check_number(scope, json_member(json, "N")));
    JSON_EACH(member, json_member(json, "NS")) {
        TRY(check_number(scope, member));
    }
    const Json *list = json_member(json, "L");
    JSON_EACH(child, list ? list : json_member(json, "M")) {
        TRY(check_in_order(scope, child, depth + 1));
    }
    return true;
}

static bool read_parameter(Scope *scope, const Json *json, Value *value)
{
    if (value_read(scope, json, VALUE_RULES_2012, value) &&
        value_check_depth(scope, value_depth(value))) {
        return true;
    }
    Error found = scope->error;
    TRY(found.type == ERROR_VALIDATION && check_in_order(scope, json, 1));
    scope->error = found;
    return false;
}

bool parameters_read(Scope *scope, const Json *parameters, Value *list)
{
    Value *values;
    TRY(values = scope_take(scope, json_count(parameters) * sizeof *values));
    *list = (Value){.type = VALUE_LIST, .elements = values};
    JSON_EACH(parameter, parameters) {
        TRY(read_parameter(scope, parameter, &values[list->count++]));
    }
    return true;
}
