/* The grammar of conditions, filters and key conditions:
 *
 *   or         = and {"OR" and}
 *   and        = unary {"AND" unary}
 *   unary      = "NOT" unary | "(" or ")" | call | operand comparison
 *   comparison = comparator operand | "BETWEEN" operand "AND" operand | "IN" operand-list
 *
 * Only its ")" tells whether a "(" held a condition or an operand. So each rule may yield an
 * operand, and whatever needs a condition asks for one. */
#include "expr/parse.h"
#include "expr/parser.h"

static bool parse_unary(Parser *parser, Node *node);

static bool require_condition(Parser *parser, const Node *node)
{
    if (node->kind == NODE_SIZE) {
        CHECK(parser, FAULT_FUNCTION_USE, operator_refuse_use(parser->scope, NODE_SIZE));
    }
    return !node_is_leaf(node) || parser_refuse(parser);
}

static bool extend_in(Parser *parser, Node *node)
{
    Buffer operands = buffer_in(parser->scope);
    BUFFER_PUSH(&operands, *node);
    TRY(parse_operand_list(parser, &operands));
    return parser_make(parser, NODE_IN, BUFFER_ELEMENTS(&operands, Node),
                       BUFFER_COUNT(&operands, Node), node);
}

static bool extend_comparison(Parser *parser, Node *node)
{
    Token token = parser->token;
    bool is_operand = node_is_leaf(node) || operator_is_function(node->kind);
    if (!token_is_comparison(token) || !is_operand) {
        return true;
    }
    parser_advance(parser);
    NodeKind kind = token_comparison(token);
    if (kind == NODE_IN) {
        return extend_in(parser, node);
    }
    Node operands[3] = {*node};
    TRY(parse_operand(parser, &operands[1]));
    if (kind == NODE_BETWEEN) {
        TRY(parser_expect(parser, TOKEN_AND) && parse_operand(parser, &operands[2]));
    }
    return parser_make(parser, kind, operands, kind == NODE_BETWEEN ? 3 : 2, node);
}

static bool extend_chain(Parser *parser, TokenKind joiner, ParseStep *parse_next, Node *node)
{
    while (parser->token.kind == joiner) {
        Node operands[2] = {*node};
        TRY(require_condition(parser, &operands[0]));
        parser_advance(parser);
        TRY(parse_nested(parser, parse_next, &operands[1]));
        TRY(require_condition(parser, &operands[1]));
        TRY(parser_make(parser, joiner == TOKEN_AND ? NODE_AND : NODE_OR, operands, 2, node));
    }
    return true;
}

static bool parse_and(Parser *parser, Node *node)
{
    return parse_unary(parser, node) && extend_chain(parser, TOKEN_AND, parse_unary, node);
}

static bool extend_fully(Parser *parser, Node *node)
{
    return extend_comparison(parser, node) && extend_chain(parser, TOKEN_AND, parse_unary, node) &&
           extend_chain(parser, TOKEN_OR, parse_and, node);
}

static bool parse_unary(Parser *parser, Node *node)
{
    if (parser_accept(parser, TOKEN_NOT)) {
        return parse_nested(parser, parse_unary, node) && require_condition(parser, node) &&
               parser_make(parser, NODE_NOT, node, 1, node);
    }
    TRY(parser->token.kind == TOKEN_OPEN ? parse_group(parser, parse_unary, extend_fully, node)
                                         : parse_operand(parser, node));
    return extend_comparison(parser, node);
}

static bool parse_root(Parser *parser, void *root)
{
    return parse_unary(parser, root) && extend_fully(parser, root) &&
           require_condition(parser, root);
}

bool parse_condition(Scope *scope, Placeholders *placeholders, const char *member, Slice text,
                     const Node **condition)
{
    Parser parser = {.scope = scope, .placeholders = placeholders, .text = text};
    Node *root;
    TRY(root = NEW(scope, Node, 1));
    *condition = root;
    return parser_run(&parser, member, parse_root, root);
}
