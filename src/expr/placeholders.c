#include "expr/placeholders.h"

#include "expr/lexer.h"
#include "value/value_json.h"

#define PLACEHOLDER_MAX_LENGTH 255
#define SUBSTITUTIONS_MAX_SIZE (2 * MEGABYTE)

typedef struct {
    const char *member;
    char sigil;
    Value map;
    bool *used; /* By position in the map. */
    size_t used_count;
} Substitutions;

struct Placeholders {
    Substitutions names;
    Substitutions values;
};

static bool check_key(Scope *scope, const Substitutions *substitutions, Slice key)
{
    if (key.length == 0) {
        return invalid(scope,
                       "%s contains invalid key: The expression attribute map contains an empty "
                       "key;",
                       substitutions->member);
    }
    if (key.length > PLACEHOLDER_MAX_LENGTH) {
        return invalid(scope,
                       "%s contains invalid key: The expression attribute map contains a key that "
                       "is too long; size of key: %zu",
                       substitutions->member, key.length);
    }
    if (key.data[0] != substitutions->sigil || key.length == 1 ||
        skip_word(key.data + 1, key.data + key.length) != key.data + key.length) {
        return invalid(scope, "%s contains invalid key: Syntax error; key: \"%.*s\"",
                       substitutions->member, SLICE_FORMAT(key));
    }
    return true;
}

static bool read_name(Scope *scope, const Json *json, Value *name)
{
    *name = (Value){.type = VALUE_STRING, .bytes = json_text(json)};
    return check_attribute_name(scope, name->bytes);
}

static bool read_entry(Scope *scope, const Substitutions *substitutions, const Json *json,
                       Attribute *entry)
{
    entry->name = json->name;
    if (substitutions->sigil == '#' ? read_name(scope, json, &entry->value)
                                    : value_read(scope, json, VALUE_RULES_2012, &entry->value)) {
        return true;
    }
    TRY(scope->error.type == ERROR_VALIDATION);
    return invalid(scope, "%s contains invalid value: %.*s for key %.*s", substitutions->member,
                   SLICE_FORMAT(scope->error.message), SLICE_FORMAT(json->name));
}

static bool read_substitutions(Scope *scope, const Json *json, Substitutions *substitutions)
{
    if (!json) {
        return true;
    }
    size_t count = json_count(json);
    TRY(count > 0 || invalid(scope, "%s must not be empty", substitutions->member));
    JSON_EACH(entry, json) {
        TRY(check_key(scope, substitutions, entry->name));
    }
    Attribute *entries;
    TRY(entries = scope_take(scope, count * sizeof *entries));
    TRY(substitutions->used = NEW(scope, bool, count));
    Attribute *next = entries;
    JSON_EACH(entry, json) {
        TRY(read_entry(scope, substitutions, entry, next++));
    }
    return value_make_map(scope, entries, count, &substitutions->map);
}

bool placeholders_read(Scope *scope, const Json *names, const Json *values,
                       Placeholders **placeholders)
{
    Placeholders *read;
    TRY(read = scope_take(scope, sizeof *read));
    read->names = (Substitutions){.member = "ExpressionAttributeNames", .sigil = '#'};
    read->values = (Substitutions){.member = "ExpressionAttributeValues", .sigil = ':'};
    TRY(read_substitutions(scope, names, &read->names));
    TRY(read_substitutions(scope, values, &read->values));
    if (item_size(&read->names.map) + item_size(&read->values.map) > SUBSTITUTIONS_MAX_SIZE) {
        return invalid(scope, "Combined size of ExpressionAttributeNames and "
                              "ExpressionAttributeValues exceeds max size");
    }
    *placeholders = read;
    return true;
}

const Value *placeholders_use(Placeholders *placeholders, Slice key)
{
    Substitutions *substitutions =
        key.data[0] == '#' ? &placeholders->names : &placeholders->values;
    const Value *value = value_find(&substitutions->map, key);
    if (value) {
        ptrdiff_t position = CONTAINER_OF(value, Attribute, value) - substitutions->map.attributes;
        substitutions->used_count += !substitutions->used[position];
        substitutions->used[position] = true;
    }
    return value;
}

static bool check_used(Scope *scope, const Substitutions *substitutions)
{
    if (substitutions->used_count == substitutions->map.count) {
        return true;
    }
    Buffer keys = buffer_in(scope);
    for (size_t i = 0; i < substitutions->map.count; i++) {
        if (!substitutions->used[i]) {
            buffer_append_text(&keys, keys.length ? ", " : "");
            buffer_append(&keys, substitutions->map.attributes[i].name);
        }
    }
    Slice unused;
    TRY(buffer_finish(&keys, &unused));
    return invalid(scope, "Value provided in %s unused in expressions: keys: {%s}",
                   substitutions->member, unused.data);
}

bool placeholders_check_all_used(Scope *scope, const Placeholders *placeholders)
{
    return check_used(scope, &placeholders->names) && check_used(scope, &placeholders->values);
}
