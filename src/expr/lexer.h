/* lexer.h: expression text to tokens, one at a time. Tokens borrow from the text. */
#pragma once
#include "expr/tree.h"

typedef enum {
    TOKEN_END,
    TOKEN_UNKNOWN,
    TOKEN_WORD,
    TOKEN_NAME_PLACEHOLDER,
    TOKEN_VALUE_PLACEHOLDER,
    TOKEN_NUMBER,

    /* In the order of their NodeKinds. */
    TOKEN_EQUAL,
    TOKEN_NOT_EQUAL,
    TOKEN_LESS,
    TOKEN_LESS_OR_EQUAL,
    TOKEN_GREATER,
    TOKEN_GREATER_OR_EQUAL,
    TOKEN_BETWEEN,
    TOKEN_IN,

    TOKEN_AND,
    TOKEN_OR,
    TOKEN_NOT,

    /* In the order of their ActionKinds. */
    TOKEN_SET,
    TOKEN_REMOVE,
    TOKEN_ADD,
    TOKEN_DELETE,

    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_OPEN_BRACKET,
    TOKEN_CLOSE_BRACKET,
    TOKEN_COMMA,
    TOKEN_DOT,
    TOKEN_PLUS,
    TOKEN_MINUS,

    /* Only in PartiQL. */
    TOKEN_STRING,
    TOKEN_QUOTED_NAME,
    TOKEN_PARAMETER,
    TOKEN_OPEN_BRACE,
    TOKEN_CLOSE_BRACE,
    TOKEN_OPEN_BAG,
    TOKEN_CLOSE_BAG,
    TOKEN_COLON,
    TOKEN_SEMICOLON,
    TOKEN_STAR,
    TOKEN_OTHER_OPERATOR
} TokenKind;

typedef struct {
    TokenKind kind;
    Slice text;
} Token;

/* The first token from `cursor` on. */
Token token_at(const char *cursor, const char *end);

/* A keyword, or else TOKEN_WORD. */
Token word_between(const char *start, const char *end);

/* The symbol that starts exactly at `cursor`, which is before `end`. */
Token symbol_at(const char *cursor, const char *end);

static inline Token token_between(TokenKind kind, const char *start, const char *end)
{
    return (Token){kind, {start, (size_t)(end - start)}};
}

static inline const char *token_end(Token token)
{
    return token.text.data + token.text.length;
}

static inline bool token_is_comparison(Token token)
{
    return token.kind >= TOKEN_EQUAL && token.kind <= TOKEN_IN;
}

static inline NodeKind token_comparison(Token token)
{
    return NODE_EQUAL + (token.kind - TOKEN_EQUAL);
}

static inline bool token_is_action(Token token)
{
    return token.kind >= TOKEN_SET && token.kind <= TOKEN_DELETE;
}

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool is_letter(char byte)
{
    return (byte | ' ') >= 'a' && (byte | ' ') <= 'z';
}

static inline char to_lower_case(char byte)
{
    return (char)(is_letter(byte) ? byte | ' ' : byte);
}

static inline const char *skip_blanks(const char *cursor, const char *end)
{
    while (cursor < end &&
           (*cursor == ' ' || *cursor == '\t' || *cursor == '\n' || *cursor == '\r')) {
        cursor++;
    }
    return cursor;
}

static inline const char *skip_digits(const char *cursor, const char *end)
{
    while (cursor < end && is_digit(*cursor)) {
        cursor++;
    }
    return cursor;
}

static inline const char *skip_word(const char *cursor, const char *end)
{
    while (cursor < end && (is_letter(*cursor) || is_digit(*cursor) || *cursor == '_')) {
        cursor++;
    }
    return cursor;
}

/* Whether a word is `keyword`, in any case. */
static inline bool word_is(Slice word, Slice keyword)
{
    TRY(word.length == keyword.length);
    for (size_t i = 0; i < word.length; i++) {
        TRY((word.data[i] | ' ') == (keyword.data[i] | ' '));
    }
    return true;
}
