#include "api/shape_faults.h"

#include <ctype.h>

#define MAX_LISTED 10

static void append_member_name(Buffer *out, Slice name, bool as_spelled)
{
    buffer_append_byte(out, as_spelled ? name.data[0] : tolower((unsigned char)name.data[0]));
    buffer_append(out, slice_from(name, 1));
}

static void append_place(Buffer *out, const Place *place, bool as_spelled)
{
    if (place->parent) {
        append_place(out, place->parent, as_spelled);
        buffer_append_byte(out, '.');
    }
    if (place->member.data) {
        append_member_name(out, place->member, as_spelled);
    } else if (place->key.data) {
        buffer_format(out, "%.*s.member", SLICE_FORMAT(place->key));
    } else {
        buffer_format(out, "%zu.member", place->position);
    }
}

static const Shape *child_shape(const Shape *shape, const Json *child)
{
    for (const Member *member = shape ? shape->members : NULL; member && member->shape; member++) {
        if (slice_equals(member->name, child->name)) {
            return member->shape;
        }
    }
    return shape ? shape->element : NULL;
}

/* As Java prints it. `shape` is NULL inside what has not been checked. */
static void append_value(Buffer *out, const Shape *shape, const Json *json)
{
    static const char *const words[] = {"null", "false", "true"};
    if (json->type < JSON_ARRAY) {
        buffer_append(out, json->type < JSON_NUMBER ? slice_of(words[json->type]) : json->text);
        return;
    }
    bool is_structure = shape && shape->kind == SHAPE_STRUCTURE;
    const char *brackets = json->type == JSON_ARRAY ? "[]" : is_structure ? "()" : "{}";
    buffer_append_text(out, is_structure ? shape->name : "");
    buffer_append_byte(out, brackets[0]);
    JSON_EACH(child, json) {
        buffer_append_text(out, child == json->first ? "" : ", ");
        if (child->name.length) {
            append_member_name(out, child->name, !is_structure);
            buffer_append_byte(out, '=');
        }
        append_value(out, child_shape(shape, child), child);
    }
    buffer_append_byte(out, brackets[1]);
}

static void append_opening(Buffer *out, const Place *place, const Shape *shape, const Json *json,
                           Wording wording)
{
    buffer_append_text(out, "Value ");
    if (wording != WORDING_CURRENT && json) {
        buffer_append_byte(out, '\'');
        append_value(out, shape, json);
        buffer_append_text(out, "' ");
    } else if (wording != WORDING_CURRENT) {
        buffer_append_text(out, "null ");
    }
    buffer_append_text(out, "at '");
    append_place(out, place, wording == WORDING_CURRENT);
    buffer_append_text(out, "' failed to satisfy constraint: ");
}

void faults_add(Faults *faults, const Place *place, const Shape *shape, const Json *json,
                Wording wording, const char *rule, ...)
{
    va_list arguments;
    faults->only_older |= !json;
    if (shape->current_choices && faults->alone.length == 0) {
        buffer_format(&faults->alone, "Failed to satisfy constraint: " ONE_OF "%s",
                      shape->current_choices);
    } else if (wording != WORDING_OLDER && faults->alone.length == 0) {
        append_opening(&faults->alone, place, shape, json, wording);
        va_start(arguments, rule);
        buffer_format_list(&faults->alone, rule, arguments);
        va_end(arguments);
    }
    if (faults->count < MAX_LISTED) {
        buffer_append_text(&faults->listed, faults->count++ ? "; " : "");
        append_opening(&faults->listed, place, shape, json, WORDING_OLDER);
        va_start(arguments, rule);
        buffer_format_list(&faults->listed, rule, arguments);
        va_end(arguments);
    }
}

bool faults_report(Faults *faults)
{
    if (faults->count == 0) {
        return true;
    }
    bool alone = faults->alone.length > 0 && !faults->only_older;
    size_t count = alone ? 1 : faults->count;
    Slice text;
    TRY(buffer_finish(alone ? &faults->alone : &faults->listed, &text));
    return invalid(faults->scope, "%zu validation error%s detected: %.*s", count,
                   count == 1 ? "" : "s", SLICE_FORMAT(text));
}
