/* Values as a statement writes them: 'text', 1.5, true, null, [list], {'map': 1}, <<set>>, ?. */
#include "expr/partiql/reader.h"
#include "value/number.h"

/* Where in a literal a value stands. The literal itself has no parent. */
typedef struct Place Place;
struct Place {
    const Place *parent;
    PathStep step;
    size_t depth;
};

static bool read_value(Reader *reader, const Place *place, Value *value);

static Place place_within(const Place *parent, PathStep step)
{
    /* Each attribute of an item, whose depth is 0, counts as a literal of its own. */
    return (Place){parent->depth ? parent : NULL, step, parent->depth + 1};
}

static void describe_place(Buffer *out, const Place *place)
{
    if (!place->parent) {
        buffer_append_text(out, "root");
        return;
    }
    describe_place(out, place->parent);
    if (place->step.name.data) {
        buffer_format(out, ".%.*s", SLICE_FORMAT(place->step.name));
    } else {
        buffer_format(out, "[%u]", place->step.index);
    }
}

/* Adds to a validation error the place that it concerns. */
static void add_place(Scope *scope, const char *preposition, const Place *place)
{
    Buffer where = buffer_in(scope);
    describe_place(&where, place);
    if (scope->error.type == ERROR_VALIDATION) {
        scope_set_error(scope, ERROR_VALIDATION, "%.*s %s %.*s", SLICE_FORMAT(scope->error.message),
                        preposition, SLICE_FORMAT(buffer_slice(&where)));
    }
}

static bool read_number(Reader *reader, const Place *place, Value *value)
{
    bool is_negative = !reader_accept(reader, TOKEN_PLUS) && reader_accept(reader, TOKEN_MINUS);
    Slice text = reader->token.text;
    TRY(reader_expect(reader, TOKEN_NUMBER, NULL));
    TRY(!is_negative || scope_format(reader->scope, &text, "-%.*s", SLICE_FORMAT(text)));
    *value = (Value){.type = VALUE_NUMBER};
    if (number_canonical(reader->scope, text, &value->bytes)) {
        return true;
    }
    add_place(reader->scope, "under", place);
    return false;
}

static bool read_string(Reader *reader, Slice *text)
{
    Token token = reader->token;
    return reader_expect(reader, TOKEN_STRING, NULL) && token_unquote(reader->scope, token, text);
}

static bool read_list(Reader *reader, const Place *place, TokenKind close, Value *list)
{
    Buffer elements = buffer_in(reader->scope);
    for (uint32_t count = 0; !reader_accept(reader, close); count++) {
        TRY(count == 0 ||
            reader_expect(reader, TOKEN_COMMA,
                          close == TOKEN_CLOSE_BAG ? "Expected RIGHT_DOUBLE_ANGLE_BRACKET"
                                                   : "Expected RIGHT_BRACKET"));
        Place within = place_within(place, (PathStep){.index = count});
        Value element;
        TRY(read_value(reader, &within, &element));
        BUFFER_PUSH(&elements, element);
    }
    return value_make_list(&elements, list);
}

static bool refuse_repeats(Scope *scope, const Value *list)
{
    Buffer message = buffer_in(scope);
    buffer_append_text(&message, INVALID_PARAMETER "Input collection [");
    for (size_t i = 0; i < list->count; i++) {
        buffer_format(&message, "%s%.*s", i ? ", " : "", SLICE_FORMAT(list->elements[i].bytes));
    }
    buffer_append_text(&message, "] contains duplicates.");
    return invalid_as(&message);
}

static bool read_set(Reader *reader, const Place *place, Value *set)
{
    Value list;
    TRY(read_list(reader, place, TOKEN_CLOSE_BAG, &list));
    TRY(list.count > 0 || invalid(reader->scope, "Empty bags are not supported"));
    ValueType type = list.elements[0].type;
    Value *members;
    TRY(members = NEW(reader->scope, Value, list.count));
    for (size_t i = 0; i < list.count; i++) {
        members[i] = list.elements[i];
        if (members[i].type != type || (type != VALUE_STRING && type != VALUE_NUMBER)) {
            return invalid(reader->scope, "Unsupported data type in Bag. DynamoDB only supports "
                                          "either numbers or strings in bags");
        }
    }
    return value_make_set(value_set_type(type), members, list.count, set) ||
           refuse_repeats(reader->scope, &list);
}

static bool read_map(Reader *reader, const Place *place, Value *map)
{
    Buffer attributes = buffer_in(reader->scope);
    while (!reader_accept(reader, TOKEN_CLOSE_BRACE)) {
        TRY(attributes.length == 0 || reader_expect(reader, TOKEN_COMMA, "Expected RIGHT_CURLY"));
        Attribute attribute;
        TRY(read_string(reader, &attribute.name));
        TRY(attribute.name.length > 0 ||
            invalid(reader->scope, INVALID_PARAMETER "Empty attribute name"));
        TRY(reader_expect(reader, TOKEN_COLON, "Expected COLON"));
        Place within = place_within(place, (PathStep){.name = attribute.name});
        TRY(read_value(reader, &within, &attribute.value));
        BUFFER_PUSH(&attributes, attribute);
    }
    return !attributes.failed &&
           value_make_map(reader->scope, BUFFER_ELEMENTS(&attributes, Attribute),
                          BUFFER_COUNT(&attributes, Attribute), map);
}

static bool take_parameter(Reader *reader, Value *value)
{
    TRY(reader->parameters_used < reader->parameters->count ||
        invalid(reader->scope, PARAMETER_COUNT_MISMATCH));
    *value = reader->parameters->elements[reader->parameters_used++];
    return true;
}

static bool read_word(Reader *reader, const Place *place, Value *value)
{
    Token word = reader->token;
    if (reader_is_at_literal(reader)) {
        *value = reader_is_at_word(reader, "null")
                     ? (Value){.type = VALUE_NULL}
                     : (Value){.type = VALUE_BOOLEAN, .boolean = reader_is_at_word(reader, "true")};
        reader_advance(reader);
        return true;
    }
    scope_set_error(reader->scope, ERROR_VALIDATION, "Unsupported data type: %.*s",
                    SLICE_FORMAT(word.text));
    add_place(reader->scope, "under key", place);
    reader_add_position(reader, word);
    return false;
}

static bool read_value(Reader *reader, const Place *place, Value *value)
{
    /* Only bounds the stack: a set's members may stand one level below the deepest value. */
    TRY(place->depth <= VALUE_MAX_DEPTH + 1 || value_check_depth(reader->scope, place->depth));
    if (reader_accept(reader, TOKEN_PARAMETER)) {
        return take_parameter(reader, value);
    }
    if (reader_accept(reader, TOKEN_OPEN_BRACKET)) {
        return read_list(reader, place, TOKEN_CLOSE_BRACKET, value);
    }
    if (reader_accept(reader, TOKEN_OPEN_BRACE)) {
        return read_map(reader, place, value);
    }
    if (reader_accept(reader, TOKEN_OPEN_BAG)) {
        return read_set(reader, place, value);
    }
    if (reader->token.kind == TOKEN_STRING) {
        *value = (Value){.type = VALUE_STRING};
        return read_string(reader, &value->bytes);
    }
    return reader->token.kind == TOKEN_WORD || reader->token.kind == TOKEN_QUOTED_NAME
               ? read_word(reader, place, value)
               : read_number(reader, place, value);
}

bool reader_is_at_literal(const Reader *reader)
{
    switch (reader->token.kind) {
    case TOKEN_PARAMETER:
    case TOKEN_STRING:
    case TOKEN_NUMBER:
    case TOKEN_OPEN_BRACKET:
    case TOKEN_OPEN_BRACE:
    case TOKEN_OPEN_BAG:
        return true;
    case TOKEN_PLUS:
    case TOKEN_MINUS:
        return reader_peek(reader).kind == TOKEN_NUMBER;
    default:
        return reader_is_at_word(reader, "true") || reader_is_at_word(reader, "false") ||
               reader_is_at_word(reader, "null");
    }
}

bool reader_take_literal(Reader *reader, Value *value)
{
    return read_value(reader, &(Place){.depth = 1}, value) &&
           value_check_depth(reader->scope, value_depth(value));
}

bool reader_take_item(Reader *reader, Value *item)
{
    TRY(read_value(reader, &(Place){.depth = 0}, item));
    TRY(item->type == VALUE_MAP || invalid(reader->scope, "The VALUE to insert must be a map"));
    return value_check_depth(reader->scope, value_depth(item) - 1);
}
