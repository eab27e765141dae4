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

static bool take_step(Resolver *resolver)
{
    return ++resolver->steps < MAX_STEPS && resolver->out.length < MAX_LENGTH;
}

/* These return false for what is not known. */
static bool append_value(Resolver *resolver, const Json *json);
static bool append_text(Resolver *resolver, Slice text);

/* As slice_take_until, but passes over any ${...}. */
static Slice take_outermost(Slice *rest, char separator)
{
    size_t length = 0;
    for (int depth = 0; length < rest->length && (depth > 0 || rest->data[length] != separator);
         length++) {
        depth += (rest->data[length] == '{') - (rest->data[length] == '}');
    }
    Slice taken = {rest->data, length};
    *rest = slice_from(*rest, MIN(length + 1, rest->length));
    return taken;
}

/* A path may hold variables, as `custom.${sls:stage}.table` does. */
static bool append_at_path(Resolver *resolver, Slice path)
{
    size_t start = resolver->out.length;
    TRY(append_text(resolver, path) && buffer_finish(&resolver->out, &path));
    const Json *json = resolver->template;
    for (path = slice_from(path, start); path.length > 0;) {
        json = json_find(json, slice_take_until(&path, '.'));
    }
    resolver->out.length = start;
    return append_value(resolver, json);
}

static bool append_parameter(Resolver *resolver, Slice name)
{
    const Json *parameter = json_find(json_member(resolver->template, "Parameters"), name);
    return append_value(resolver, json_member(parameter, "Default"));
}

static bool append_variable(Resolver *resolver, Slice name)
{
    if (slice_skip(&name, SLICE("'")) || slice_skip(&name, SLICE("\""))) {
        char quote = name.data[-1];
        return append_text(resolver, take_outermost(&name, quote));
    }
    if (slice_starts_with(name, SLICE("${"))) {
        return append_text(resolver, name);
    }
    if (slice_equals(name, SLICE("sls:stage"))) {
        const Json *stage = json_member(json_member(resolver->template, "provider"), "stage");
        return stage ? append_value(resolver, stage) : append_text(resolver, SLICE("dev"));
    }
    return slice_skip(&name, SLICE("self:")) ? append_at_path(resolver, name)
                                             : append_parameter(resolver, name);
}

/* The first that is known of a list such as `opt:stage, 'dev'`. */
static bool append_first(Resolver *resolver, Slice choices)
{
    size_t start = resolver->out.length;
    while (choices.length > 0) {
        if (append_variable(resolver, slice_trim(take_outermost(&choices, ',')))) {
            return true;
        }
        resolver->out.length = start;
    }
    return false;
}

static bool append_text(Resolver *resolver, Slice text)
{
    TRY(text.data && take_step(resolver));
    for (const char *opening; (opening = memmem(text.data, text.length, "${", 2));) {
        Slice before = {text.data, (size_t)(opening - text.data)};
        buffer_append(&resolver->out, before);
        text = slice_from(text, before.length + 2);
        TRY(append_first(resolver, take_outermost(&text, '}')));
    }
    buffer_append(&resolver->out, text);
    return true;
}

static bool append_value(Resolver *resolver, const Json *json)
{
    const Json *reference = json_member(json, "Ref");
    const Json *substitution = json_member(json, "Fn::Sub");
    if (reference) {
        return take_step(resolver) && append_parameter(resolver, json_text(reference));
    }
    return append_text(resolver, json_text(substitution ? substitution : json));
}

bool template_resolve(Scope *scope, const Json *template, const Json *json, Slice *text)
{
    if (!template) {
        *text = json_text(json);
        return true;
    }
    Resolver resolver = {template, buffer_in(scope), 0};
    *text = (Slice){0};
    return append_value(&resolver, json) ? buffer_finish(&resolver.out, text)
                                         : !resolver.out.failed;
}
