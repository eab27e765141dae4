#include "cli/load/template.h"

#include "base/buffer.h"

/* Variables may refer to each other, and in circles. */
#define MAX_STEPS 200
#define MAX_LENGTH (4 * KILOBYTE)

typedef struct {
    const Json *template;
    Buffer out;
    int steps;
} Resolver;

/* These return false for what is not known. */
static bool append_value(Resolver *resolver, const Json *json);

static bool append_parameter(Resolver *resolver, Slice name)
{
    const Json *parameter = json_find(json_member(resolver->template, "Parameters"), name);
    return append_value(resolver, json_member(parameter, "Default"));
}

static bool append_variable(Resolver *resolver, Slice name)
{
    if (slice_skip(&name, SLICE("'")) || slice_skip(&name, SLICE("\""))) {
        buffer_append(&resolver->out, slice_take_until(&name, name.data[-1]));
        return true;
    }
    if (slice_equals(name, SLICE("sls:stage"))) {
        const Json *stage = json_member(json_member(resolver->template, "provider"), "stage");
        return stage ? append_value(resolver, stage) : append_variable(resolver, SLICE("'dev'"));
    }
    if (!slice_skip(&name, SLICE("self:"))) {
        return append_parameter(resolver, name);
    }
    const Json *json = resolver->template;
    while (name.length > 0) {
        json = json_find(json, slice_take_until(&name, '.'));
    }
    return append_value(resolver, json);
}

/* The first that is known of a list such as `opt:stage, 'dev'`. */
static bool append_first(Resolver *resolver, Slice choices)
{
    size_t start = resolver->out.length;
    while (choices.length > 0) {
        while (slice_skip(&choices, SLICE(" "))) {
        }
        if (append_variable(resolver, slice_take_until(&choices, ','))) {
            return true;
        }
        resolver->out.length = start;
    }
    return false;
}

static bool append_value(Resolver *resolver, const Json *json)
{
    TRY(json && ++resolver->steps < MAX_STEPS && resolver->out.length < MAX_LENGTH);
    if (json_member(json, "Ref")) {
        return append_parameter(resolver, json_text(json_member(json, "Ref")));
    }
    Slice rest = json_text(json_member(json, "Fn::Sub") ? json_member(json, "Fn::Sub") : json);
    TRY(rest.data);
    for (const char *opening; (opening = memmem(rest.data, rest.length, "${", 2));) {
        Slice before = {rest.data, (size_t)(opening - rest.data)};
        buffer_append(&resolver->out, before);
        rest = slice_from(rest, before.length + 2);
        TRY(append_first(resolver, slice_take_until(&rest, '}')));
    }
    buffer_append(&resolver->out, rest);
    return true;
}

bool template_resolve(Scope *scope, const Json *template, const Json *json, Slice *text)
{
    Resolver resolver = {template, buffer_in(scope), 0};
    *text = template ? (Slice){0} : json_text(json);
    return !template || !append_value(&resolver, json) || buffer_finish(&resolver.out, text);
}
