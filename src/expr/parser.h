/* parser.h: what the parsers of conditions, updates and projections share.
 *
 * AWS reports bad syntax and redundant parentheses as it meets them, and then runs its checks one
 * after another over the whole expression. We make one pass: those two end it, and any other fault
 * is held back unless one that AWS would report sooner is held already. */
#pragma once
#include "expr/lexer.h"
#include "expr/operator.h"
#include "expr/placeholders.h"

typedef enum {
    FAULT_FUNCTION_NAME,
    FAULT_FUNCTION_USE,
    FAULT_WORD, /* A reserved word, or an index out of range. */
    FAULT_SECTION,
    FAULT_PATH, /* An undefined name, or too many steps. */
    FAULT_VALUE,
    FAULT_OVERLAP,
    FAULT_ACTION,
    FAULT_OPERAND,
    FAULT_OPERATOR_COUNT
} Fault;

typedef struct {
    Scope *scope;
    Placeholders *placeholders;
    bool is_update;
    Slice text;
    const char *previous; /* Where the token before `token` starts. */
    Token token;
    size_t operators;
    size_t depth;
    Error held;
    int held_rank;
} Parser;

/* Runs `parse` over all of `text`. Errors open with the name of the request's `member`. */
MUST_USE bool parser_run(Parser *parser, const char *member, bool (*parse)(Parser *, void *result),
                         void *result);

static inline void parser_advance(Parser *parser)
{
    parser->previous = parser->token.text.data;
    parser->token = token_at(token_end(parser->token), parser->text.data + parser->text.length);
}

static inline bool parser_accept(Parser *parser, TokenKind kind)
{
    TRY(parser->token.kind == kind);
    parser_advance(parser);
    return true;
}

/* A syntax error at the current token. Evaluates to false. */
#define parser_refuse(parser) (parser_set_syntax_error(parser), false)
void parser_set_syntax_error(Parser *parser);

MUST_USE static inline bool parser_expect(Parser *parser, TokenKind kind)
{
    return parser_accept(parser, kind) || parser_refuse(parser);
}

/* Runs `check` only if its failure would be the one to report, and holds that failure back. So a
 * check never sees the stand-ins that an earlier fault left in the tree. */
#define CHECK(parser, fault, check)                                                                \
    do {                                                                                           \
        if (parser_would_report(parser, fault) && !(check))                                        \
            parser_hold(parser, fault);                                                            \
    } while (0)
bool parser_would_report(const Parser *parser, Fault fault);
void parser_hold(Parser *parser, Fault fault);

typedef bool ParseStep(Parser *parser, Node *node);

/* Parses what an operator encloses. All recursion passes through here, which bounds it. */
MUST_USE bool parse_nested(Parser *parser, ParseStep *parse, Node *node);

/* Any number of "(", then what `begin` parses, then as many ")". Before each, `extend` (if not
 * NULL) may make the node the first operand of a larger one. Takes no stack for each "(". */
MUST_USE bool parse_group(Parser *parser, ParseStep *begin, ParseStep *extend, Node *node);

MUST_USE bool parse_path(Parser *parser, Path *path);
MUST_USE bool parse_value(Parser *parser, Node *node);

/* A path, a value or a call, perhaps in parentheses. */
MUST_USE bool parse_operand(Parser *parser, Node *node);

/* "(a, b, ...)", each appended to `operands` as a Node. */
MUST_USE bool parse_operand_list(Parser *parser, Buffer *operands);

/* Makes the node, and counts and checks it. */
MUST_USE bool parser_make(Parser *parser, NodeKind kind, const Node *operands, size_t count,
                          Node *node);
