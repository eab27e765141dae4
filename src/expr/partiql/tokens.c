#include "expr/partiql/reader.h"

static bool is_at(const char *cursor, const char *end, const char pair[2])
{
    return end - cursor >= 2 && cursor[0] == pair[0] && cursor[1] == pair[1];
}

static const char *skip_line(const char *cursor, const char *end)
{
    while (cursor < end && *cursor != '\n' && *cursor != '\r') {
        cursor++;
    }
    return cursor;
}

/* White space and comments. Stops at the start of a comment that never ends. */
static const char *skip_space(const char *cursor, const char *end)
{
    for (;;) {
        cursor = skip_blanks(cursor, end);
        const char *close;
        if (cursor < end && (*cursor == '\v' || *cursor == '\f')) {
            cursor++;
        } else if (is_at(cursor, end, "--")) {
            cursor = skip_line(cursor, end);
        } else if (is_at(cursor, end, "/*") &&
                   (close = memmem(cursor + 2, (size_t)(end - cursor) - 2, "*/", 2))) {
            cursor = close + 2;
        } else {
            return cursor;
        }
    }
}

/* A quote within is written twice. */
static Token quoted_at(TokenKind kind, const char *start, const char *end)
{
    const char *cursor = start;
    do {
        const char *close = memchr(cursor + 1, *start, (size_t)(end - cursor) - 1);
        if (!close) {
            return token_between(TOKEN_UNKNOWN, start, end);
        }
        cursor = close + 1;
    } while (cursor < end && *cursor == *start);
    return token_between(kind, start, cursor);
}

bool token_unquote(Scope *scope, Token token, Slice *text)
{
    char quote = token.text.data[0];
    Slice inside = {token.text.data + 1, token.text.length - 2};
    *text = inside;
    if (!memchr(inside.data, quote, inside.length)) {
        return true;
    }
    Buffer single = buffer_in(scope);
    for (size_t i = 0; i < inside.length; i += inside.data[i] == quote ? 2 : 1) {
        buffer_append_byte(&single, inside.data[i]);
    }
    return buffer_finish(&single, text);
}

bool number_scale_fits(Slice number)
{
    const char *end = number.data + number.length;
    const char *mark = number.data;
    while (mark < end && to_lower_case(*mark) != 'e') {
        mark++;
    }
    if (mark == end) {
        return true;
    }
    Slice digits = {mark + 1, (size_t)(end - mark) - 1};
    bool is_negative = !slice_skip(&digits, SLICE("+")) && slice_skip(&digits, SLICE("-"));
    const char *point = memchr(number.data, '.', (size_t)(mark - number.data));
    uint64_t decimals = point && is_negative ? (uint64_t)(mark - point) - 1 : 0;
    uint64_t exponent;
    return slice_to_unsigned(digits, &exponent) && exponent <= INT32_MAX - decimals;
}

static Token number_at(const char *start, const char *end)
{
    const char *cursor = skip_digits(start, end);
    if (cursor < end && *cursor == '.') {
        cursor = skip_digits(cursor + 1, end);
    }
    if (cursor == end || to_lower_case(*cursor) != 'e') {
        return token_between(TOKEN_NUMBER, start, cursor);
    }
    cursor++;
    cursor += cursor < end && (*cursor == '+' || *cursor == '-');
    Token number = token_between(TOKEN_NUMBER, start, skip_digits(cursor, end));
    number.kind = number_scale_fits(number.text) ? TOKEN_NUMBER : TOKEN_UNKNOWN;
    return number;
}

/* Unlike an expression's, it may hold a "$". */
static Token name_at(const char *start, const char *end)
{
    const char *cursor = skip_word(start, end);
    while (cursor < end && *cursor == '$') {
        cursor = skip_word(cursor + 1, end);
    }
    return word_between(start, cursor);
}

static Token statement_symbol_at(const char *cursor, const char *end)
{
    static const struct {
        char text[3];
        TokenKind kind;
    } pairs[] = {{"<<", TOKEN_OPEN_BAG},
                 {">>", TOKEN_CLOSE_BAG},
                 {"!=", TOKEN_NOT_EQUAL},
                 {"||", TOKEN_OTHER_OPERATOR},
                 {"/*", TOKEN_UNKNOWN}};
    static const uint8_t kinds[256] = {
        ['?'] = TOKEN_PARAMETER,      ['{'] = TOKEN_OPEN_BRACE,    ['}'] = TOKEN_CLOSE_BRACE,
        [':'] = TOKEN_COLON,          [';'] = TOKEN_SEMICOLON,     ['*'] = TOKEN_STAR,
        ['/'] = TOKEN_OTHER_OPERATOR, ['%'] = TOKEN_OTHER_OPERATOR};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        if (is_at(cursor, end, pairs[i].text)) {
            return token_between(pairs[i].kind, cursor, cursor + 2);
        }
    }
    TokenKind kind = kinds[(unsigned char)*cursor];
    return kind ? token_between(kind, cursor, cursor + 1) : symbol_at(cursor, end);
}

Token statement_token_at(const char *cursor, const char *end)
{
    cursor = skip_space(cursor, end);
    if (cursor == end) {
        return token_between(TOKEN_END, end, end);
    }
    if (is_letter(*cursor) || *cursor == '_' || *cursor == '$') {
        return name_at(cursor, end);
    }
    if (*cursor == '\'' || *cursor == '"') {
        return quoted_at(*cursor == '"' ? TOKEN_QUOTED_NAME : TOKEN_STRING, cursor, end);
    }
    if (is_digit(*cursor) || (*cursor == '.' && cursor + 1 < end && is_digit(cursor[1]))) {
        return number_at(cursor, end);
    }
    return statement_symbol_at(cursor, end);
}
