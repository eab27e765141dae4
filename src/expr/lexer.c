#include "expr/lexer.h"

static TokenKind kind_of_word(Slice word)
{
    switch (word.data[0] | ' ') {
    case 'a':
        return word_is(word, SLICE("and"))   ? TOKEN_AND
               : word_is(word, SLICE("add")) ? TOKEN_ADD
                                             : TOKEN_WORD;
    case 'b':
        return word_is(word, SLICE("between")) ? TOKEN_BETWEEN : TOKEN_WORD;
    case 'd':
        return word_is(word, SLICE("delete")) ? TOKEN_DELETE : TOKEN_WORD;
    case 'i':
        return word_is(word, SLICE("in")) ? TOKEN_IN : TOKEN_WORD;
    case 'n':
        return word_is(word, SLICE("not")) ? TOKEN_NOT : TOKEN_WORD;
    case 'o':
        return word_is(word, SLICE("or")) ? TOKEN_OR : TOKEN_WORD;
    case 'r':
        return word_is(word, SLICE("remove")) ? TOKEN_REMOVE : TOKEN_WORD;
    case 's':
        return word_is(word, SLICE("set")) ? TOKEN_SET : TOKEN_WORD;
    default:
        return TOKEN_WORD;
    }
}

Token word_between(const char *start, const char *end)
{
    Token word = token_between(TOKEN_WORD, start, end);
    word.kind = kind_of_word(word.text);
    return word;
}

Token symbol_at(const char *cursor, const char *end)
{
    static const uint8_t kinds[256] = {
        ['='] = TOKEN_EQUAL,         ['<'] = TOKEN_LESS,  ['>'] = TOKEN_GREATER,
        ['('] = TOKEN_OPEN,          [')'] = TOKEN_CLOSE, ['['] = TOKEN_OPEN_BRACKET,
        [']'] = TOKEN_CLOSE_BRACKET, [','] = TOKEN_COMMA, ['.'] = TOKEN_DOT,
        ['+'] = TOKEN_PLUS,          ['-'] = TOKEN_MINUS};
    TokenKind kind = kinds[(unsigned char)*cursor];
    const char *next = cursor + 1;
    if (kind == TOKEN_LESS && next < end && *next == '>') {
        return token_between(TOKEN_NOT_EQUAL, cursor, next + 1);
    }
    if ((kind == TOKEN_LESS || kind == TOKEN_GREATER) && next < end && *next == '=') {
        return token_between(kind == TOKEN_LESS ? TOKEN_LESS_OR_EQUAL : TOKEN_GREATER_OR_EQUAL,
                             cursor, next + 1);
    }
    /* An unknown character is quoted in an error, so it must stay whole. */
    while (next < end && (*next & 0xC0) == 0x80) {
        next++;
    }
    return token_between(kind ? kind : TOKEN_UNKNOWN, cursor, next);
}

Token token_at(const char *cursor, const char *end)
{
    cursor = skip_blanks(cursor, end);
    if (cursor == end) {
        return token_between(TOKEN_END, end, end);
    }
    if (is_letter(*cursor)) {
        return word_between(cursor, skip_word(cursor + 1, end));
    }
    if (*cursor == '#' || *cursor == ':') {
        const char *after = skip_word(cursor + 1, end);
        TokenKind kind = *cursor == '#' ? TOKEN_NAME_PLACEHOLDER : TOKEN_VALUE_PLACEHOLDER;
        return token_between(after > cursor + 1 ? kind : TOKEN_UNKNOWN, cursor, after);
    }
    if (is_digit(*cursor)) {
        return token_between(TOKEN_NUMBER, cursor,
                             *cursor == '0' ? cursor + 1 : skip_digits(cursor, end));
    }
    return symbol_at(cursor, end);
}
