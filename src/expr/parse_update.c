/* The grammar of updates:
 *
 *   update  = section {section}
 *   section = "SET" path "=" sum, ... | "REMOVE" path, ... | ("ADD" | "DELETE") path value, ...
 *   sum     = operand [("+" | "-") operand] | "(" sum ")" */
#include "expr/parse.h"
#include "expr/parser.h"

static bool extend_sum(Parser *parser, Node *node)
{
    TokenKind sign = parser->token.kind;
    bool is_sum = node->kind == NODE_PLUS || node->kind == NODE_MINUS;
    if (is_sum || (sign != TOKEN_PLUS && sign != TOKEN_MINUS)) {
        return true;
    }
    parser_advance(parser);
    Node operands[2] = {*node};
    return parse_operand(parser, &operands[1]) &&
           parser_make(parser, sign == TOKEN_PLUS ? NODE_PLUS : NODE_MINUS, operands, 2, node);
}

static bool parse_action(Parser *parser, Action *action)
{
    TRY(parse_path(parser, &action->path));
    if (action->kind == ACTION_REMOVE) {
        return true;
    }
    Node *operand;
    TRY(action->operand = operand = NEW(parser->scope, Node, 1));
    if (action->kind == ACTION_SET) {
        return parser_expect(parser, TOKEN_EQUAL) &&
               parse_group(parser, parse_operand, extend_sum, operand) &&
               extend_sum(parser, operand);
    }
    TRY(parse_value(parser, operand));
    CHECK(parser, FAULT_ACTION, action_check(parser->scope, action));
    return true;
}

static bool parse_sections(Parser *parser, void *update)
{
    static const char *const names[] = {"SET", "REMOVE", "ADD", "DELETE"};
    bool seen[COUNT_OF(names)] = {false};
    Buffer actions = buffer_in(parser->scope);
    TRY(token_is_action(parser->token) || parser_refuse(parser));
    while (token_is_action(parser->token)) {
        ActionKind kind = ACTION_SET + (parser->token.kind - TOKEN_SET);
        CHECK(parser, FAULT_SECTION,
              !seen[kind] ||
                  invalid(parser->scope,
                          "The \"%s\" section can only be used once in an update expression;",
                          names[kind]));
        seen[kind] = true;
        parser_advance(parser);
        do {
            Action action = {.kind = kind};
            TRY(parse_action(parser, &action));
            BUFFER_PUSH(&actions, action);
        } while (parser_accept(parser, TOKEN_COMMA));
    }
    TRY(!actions.failed);
    CHECK(parser, FAULT_OVERLAP,
          update_make(parser->scope, BUFFER_ELEMENTS(&actions, Action),
                      BUFFER_COUNT(&actions, Action), false, update));
    return true;
}

bool parse_update(Scope *scope, Placeholders *placeholders, Slice text, const Update **update)
{
    Parser parser = {.scope = scope, .placeholders = placeholders, .text = text, .is_update = true};
    return parser_run(&parser, "UpdateExpression", parse_sections, (void *)update);
}
