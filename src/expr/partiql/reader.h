/* reader.h: what the parts of the PartiQL parser share. The first fault ends the parse. */
#pragma once
#include "expr/lexer.h"
#include "expr/operator.h"

typedef struct {
    Scope *scope;
    Slice text;
    Token token;
    const Value *parameters; /* A list. */
    size_t parameters_used;
    bool in_update; /* Reading the value of a SET, not a condition. */
    size_t operators;
    size_t depth;
} Reader;

/* tokens.c */

Token statement_token_at(const char *cursor, const char *end);

/* Whether Java's BigDecimal could hold the number: AWS reads PartiQL's numbers with it. */
bool number_scale_fits(Slice number);

/* A string or a quoted name without its quotes. */
MUST_USE bool token_unquote(Scope *scope, Token token, Slice *text);

static inline Token reader_peek(const Reader *reader)
{
    return statement_token_at(token_end(reader->token), reader->text.data + reader->text.length);
}

static inline void reader_advance(Reader *reader)
{
    reader->token = reader_peek(reader);
}

static inline bool reader_accept(Reader *reader, TokenKind kind)
{
    TRY(reader->token.kind == kind);
    reader_advance(reader);
    return true;
}

static inline bool reader_is_at_word(const Reader *reader, const char *keyword)
{
    return reader->token.kind == TOKEN_WORD && word_is(reader->token.text, slice_of(keyword));
}

static inline bool reader_accept_word(Reader *reader, const char *keyword)
{
    return reader_is_at_word(reader, keyword) && reader_accept(reader, TOKEN_WORD);
}

/* reader.c */

/* A syntax error at the current token. Evaluates to false. Here and below, a NULL reason says that
 * the token cannot start a term. */
#define malformed(reader, reason) (reader_set_malformed(reader, reason), false)
void reader_set_malformed(Reader *reader, const char *reason);

MUST_USE static inline bool reader_expect(Reader *reader, TokenKind kind, const char *otherwise)
{
    return reader_accept(reader, kind) || malformed(reader, otherwise);
}

MUST_USE static inline bool reader_expect_word(Reader *reader, const char *keyword,
                                               const char *otherwise)
{
    return reader_accept_word(reader, keyword) || malformed(reader, otherwise);
}

/* As `invalid`, with the token's line, column and length after the message. */
#define invalid_at(reader, token, ...)                                                             \
    (scope_set_error((reader)->scope, ERROR_VALIDATION, __VA_ARGS__),                              \
     reader_add_position(reader, token), false)
void reader_add_position(Reader *reader, Token token);

#define PARAMETER_COUNT_MISMATCH "Number of parameters in request and statement don't match."

/* One of the operators that bind as "=" does, such as IN, IS or the NOT of NOT IN. */
bool reader_is_at_comparison(const Reader *reader);
bool reader_is_at_name(const Reader *reader);
bool reader_is_at_call(const Reader *reader);

/* `otherwise` is the reason if there is no name. */
MUST_USE bool reader_take_name(Reader *reader, const char *otherwise, Slice *name);
MUST_USE bool reader_take_path(Reader *reader, const char *otherwise, Path *path);

/* literal.c */

bool reader_is_at_literal(const Reader *reader);
MUST_USE bool reader_take_literal(Reader *reader, Value *value);
MUST_USE bool reader_take_item(Reader *reader, Value *item);

/* expression.c */

MUST_USE bool reader_take_condition(Reader *reader, const Node **condition);

/* What follows the "=" of a SET, which decides the action's kind and operand. */
MUST_USE bool reader_take_assignment(Reader *reader, Action *action);
