#include "base/layout.h"

#include "base/base64.h"
#include "base/json.h"
#include "base/json_write.h"

const Layout text_layout = LAYOUT(Slice, {"text", FIELD_TEXT, 0, NULL, 0});

static void write_struct(Buffer *out, const char *name, const Layout *layout, const char *source);

static void write_list(Buffer *out, const Field *field, const char *source)
{
    const char *elements = *(const char *const *)(source + field->offset);
    size_t count = *(const size_t *)(source + field->count_offset);
    json_open_array(out, field->name);
    for (size_t i = 0; i < count; i++) {
        write_struct(out, NULL, field->layout, elements + i * field->layout->size);
    }
    json_close_array(out);
}

static void write_field(Buffer *out, const Field *field, const char *source)
{
    const void *place = source + field->offset;
    int64_t number = 0;
    switch (field->kind) {
    case FIELD_BOOLEAN:
        number = *(const bool *)place;
        break;
    case FIELD_ENUM:
        number = *(const unsigned *)place;
        break;
    case FIELD_INTEGER:
        number = *(const int64_t *)place;
        break;
    case FIELD_TEXT:
    case FIELD_BYTES:
        if (((const Slice *)place)->data) {
            (field->kind == FIELD_TEXT ? json_put_text : json_put_base64)(out, field->name,
                                                                          *(const Slice *)place);
        }
        break;
    case FIELD_STRUCT:
        write_struct(out, field->name, field->layout, place);
        break;
    case FIELD_LIST:
        write_list(out, field, source);
        break;
    }
    if (number) {
        json_put_integer(out, field->name, number);
    }
}

static void write_struct(Buffer *out, const char *name, const Layout *layout, const char *source)
{
    json_open_object(out, name);
    for (const Field *field = layout->fields; field->name; field++) {
        write_field(out, field, source);
    }
    json_close_object(out);
}

bool layout_write(Scope *scope, const Layout *layout, const void *source, Slice *text)
{
    Buffer out = buffer_in(scope);
    write_struct(&out, NULL, layout, source);
    return buffer_finish(&out, text);
}

static bool read_struct(Scope *scope, const Layout *layout, const Json *json, char *target);

static bool read_list(Scope *scope, const Field *field, const Json *json, char *target)
{
    char *next;
    TRY(next = scope_take_zeroed(scope, json->count, field->layout->size));
    *(char **)(target + field->offset) = next;
    *(size_t *)(target + field->count_offset) = json->count;
    JSON_EACH(element, json) {
        TRY(read_struct(scope, field->layout, element, next));
        next += field->layout->size;
    }
    return true;
}

static bool read_field(Scope *scope, const Field *field, const Json *json, char *target)
{
    void *place = target + field->offset;
    switch (field->kind) {
    case FIELD_BOOLEAN:
        *(bool *)place = json_integer(json, 0) != 0;
        break;
    case FIELD_ENUM:
        *(unsigned *)place = (unsigned)json_integer(json, 0);
        break;
    case FIELD_INTEGER:
        *(int64_t *)place = json_integer(json, 0);
        break;
    case FIELD_TEXT:
        *(Slice *)place = json_text(json);
        break;
    case FIELD_BYTES:
        return base64_read(scope, json_text(json), place);
    case FIELD_STRUCT:
        return read_struct(scope, field->layout, json, place);
    case FIELD_LIST:
        return read_list(scope, field, json, target);
    }
    return true;
}

static bool read_struct(Scope *scope, const Layout *layout, const Json *json, char *target)
{
    for (const Field *field = layout->fields; field->name; field++) {
        const Json *member = json_member(json, field->name);
        TRY(!member || read_field(scope, field, member, target));
    }
    return true;
}

void *layout_read(Scope *scope, const Layout *layout, Slice text)
{
    Json *json;
    char *target = scope_take_zeroed(scope, 1, layout->size);
    bool done =
        target && json_parse(scope, text, &json) && read_struct(scope, layout, json, target);
    return done ? target : NULL;
}

void *layout_copy(Scope *scope, const Layout *layout, const void *source)
{
    Slice text;
    return layout_write(scope, layout, source, &text) ? layout_read(scope, layout, text) : NULL;
}
