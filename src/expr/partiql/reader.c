#include "expr/partiql/reader.h"

#include "expr/reserved.h"

#define EMPTY_COMPONENT "Path component cannot be an empty string"

bool reader_is_at_comparison(const Reader *reader)
{
    return token_is_comparison(reader->token) || reader->token.kind == TOKEN_NOT ||
           reader_is_at_word(reader, "is") || reader_is_at_word(reader, "like");
}

static const char *why_no_term(const Reader *reader)
{
    TokenKind kind = reader->token.kind;
    if (reader_is_at_comparison(reader) || kind == TOKEN_AND || kind == TOKEN_OR ||
        kind == TOKEN_OTHER_OPERATOR) {
        return "Unexpected operator";
    }
    bool is_word = kind == TOKEN_WORD || token_is_action(reader->token);
    return is_word ? "Unexpected keyword" : "Unexpected term";
}

void reader_set_malformed(Reader *reader, const char *reason)
{
    reason = reason ? reason : why_no_term(reader);
    /* AWS gives no reason for text that is not even a token. */
    scope_set_error(reader->scope, ERROR_VALIDATION,
                    "Statement wasn't well formed, can't be processed: %s",
                    reader->token.kind == TOKEN_UNKNOWN ? "" : reason);
}

void reader_add_position(Reader *reader, Token token)
{
    size_t line = 1;
    Slice before = {reader->text.data, (size_t)(token.text.data - reader->text.data)};
    for (; memchr(before.data, '\n', before.length); line++) {
        slice_take_until(&before, '\n');
    }
    Scope *scope = reader->scope;
    scope_set_error(scope, scope->error.type, "%.*s at %zu:%zu:%zu",
                    SLICE_FORMAT(scope->error.message), line, slice_count_code_points(before) + 1,
                    slice_count_code_points(token.text));
}

bool reader_is_at_name(const Reader *reader)
{
    return reader->token.kind == TOKEN_QUOTED_NAME ||
           (reader->token.kind == TOKEN_WORD && !is_reserved_in_statements(reader->token.text));
}

bool reader_is_at_call(const Reader *reader)
{
    return reader->token.kind == TOKEN_WORD && reader_peek(reader).kind == TOKEN_OPEN;
}

bool reader_take_name(Reader *reader, const char *otherwise, Slice *name)
{
    TRY(reader_is_at_name(reader) || malformed(reader, otherwise));
    *name = reader->token.text;
    TRY(reader->token.kind == TOKEN_WORD || token_unquote(reader->scope, reader->token, name));
    reader_advance(reader);
    return name->length > 0 || invalid(reader->scope, EMPTY_COMPONENT);
}

static bool read_index(Reader *reader, PathStep *step)
{
    bool is_negative = reader_accept(reader, TOKEN_MINUS);
    Token token = reader->token;
    TRY(token.kind == TOKEN_NUMBER || invalid_at(reader, token, "Unexpected path component"));
    if (!index_step_read(reader->scope, is_negative, token.text, step)) {
        reader_add_position(reader, token);
        return false;
    }
    return true;
}

/* What follows a "[": a list's index, or a map's key as a string. */
static bool read_subscript(Reader *reader, PathStep *step)
{
    if (reader->token.kind == TOKEN_STRING) {
        TRY(token_unquote(reader->scope, reader->token, &step->name));
        TRY(step->name.length > 0 || invalid(reader->scope, EMPTY_COMPONENT));
    } else {
        TRY(read_index(reader, step));
    }
    reader_advance(reader);
    return reader_expect(reader, TOKEN_CLOSE_BRACKET, "Expected RIGHT_BRACKET");
}

bool reader_take_path(Reader *reader, const char *otherwise, Path *path)
{
    PathStep steps[PATH_MAX_STEPS];
    steps[0] = (PathStep){0};
    TRY(reader_take_name(reader, otherwise, &steps[0].name));
    size_t count = 1;
    while (reader->token.kind == TOKEN_DOT || reader->token.kind == TOKEN_OPEN_BRACKET) {
        bool is_dot = reader->token.kind == TOKEN_DOT;
        reader_advance(reader);
        PathStep step = {0};
        TRY(is_dot ? reader_take_name(reader, "Invalid path dot component", &step.name)
                   : read_subscript(reader, &step));
        steps[MIN(count, PATH_MAX_STEPS - 1)] = step;
        count++;
    }
    return path_length_check(reader->scope, count) && path_make(reader->scope, steps, count, path);
}
