#include "expr/parser.h"

#include "expr/reserved.h"

#define EXPRESSION_MAX_LENGTH 4096

/* The lowest rank is reported, and of equal ranks the first in the text. A fault's rank is its
 * place in Fault, with these exceptions. */
static int rank_of(const Parser *parser, Fault fault)
{
    if (parser->is_update) { /* Words are checked before functions. */
        return fault == FAULT_WORD            ? FAULT_FUNCTION_NAME
               : fault == FAULT_FUNCTION_NAME ? FAULT_FUNCTION_USE
                                              : (int)fault;
    }
    /* A condition is checked clause by clause. */
    return fault == FAULT_VALUE || fault == FAULT_OPERAND ? FAULT_PATH : (int)fault;
}

bool parser_would_report(const Parser *parser, Fault fault)
{
    return parser->held.type == ERROR_NONE || rank_of(parser, fault) < parser->held_rank;
}

void parser_hold(Parser *parser, Fault fault)
{
    parser->held = parser->scope->error;
    parser->held_rank = rank_of(parser, fault);
    parser->scope->error = (Error){0};
}

void parser_set_syntax_error(Parser *parser)
{
    Token next = token_at(token_end(parser->token), parser->text.data + parser->text.length);
    Slice token = parser->token.kind == TOKEN_END ? SLICE("<EOF>") : parser->token.text;
    Slice near = {parser->previous, (size_t)(token_end(next) - parser->previous)};
    scope_set_error(parser->scope, ERROR_VALIDATION,
                    "Syntax error; token: \"%.*s\", near: \"%.*s\"", SLICE_FORMAT(token),
                    SLICE_FORMAT(near));
}

static bool report_held(Parser *parser)
{
    CHECK(parser, FAULT_OPERATOR_COUNT, operator_count_check(parser->scope, parser->operators));
    parser->scope->error = parser->held;
    return parser->held.type == ERROR_NONE;
}

static bool parse_whole(Parser *parser, bool (*parse)(Parser *, void *), void *result)
{
    Slice text = parser->text;
    TRY(text.length > 0 || invalid(parser->scope, "The expression can not be empty;"));
    if (text.length > EXPRESSION_MAX_LENGTH) {
        return invalid(
            parser->scope,
            "Expression size has exceeded the maximum allowed size; expression size: %zu",
            text.length);
    }
    parser->token = token_at(text.data, text.data + text.length);
    parser->previous = parser->token.kind == TOKEN_END ? text.data : parser->token.text.data;
    TRY(parse(parser, result));
    TRY(parser->token.kind == TOKEN_END || parser_refuse(parser));
    return report_held(parser);
}

bool parser_run(Parser *parser, const char *member, bool (*parse)(Parser *, void *), void *result)
{
    if (parse_whole(parser, parse, result)) {
        return true;
    }
    Scope *scope = parser->scope;
    TRY(scope->error.type == ERROR_VALIDATION);
    return invalid(scope, "Invalid %s: %.*s", member, SLICE_FORMAT(scope->error.message));
}

/* Nesting */

bool parse_nested(Parser *parser, ParseStep *parse, Node *node)
{
    if (++parser->depth > OPERATORS_MAX) {
        parser->operators = parser->depth;
        TRY(report_held(parser));
    }
    TRY(parse(parser, node));
    parser->depth--;
    return true;
}

bool parse_group(Parser *parser, ParseStep *begin, ParseStep *extend, Node *node)
{
    size_t open = 0;
    while (parser_accept(parser, TOKEN_OPEN)) {
        open++;
    }
    TRY(begin(parser, node));
    while (open-- > 0) {
        TRY(!extend || extend(parser, node));
        TRY(parser_expect(parser, TOKEN_CLOSE));
        if (open > 0 && parser->token.kind == TOKEN_CLOSE) {
            return invalid(parser->scope, "The expression has redundant parentheses;");
        }
    }
    return true;
}

/* Paths and values */

static bool parse_name(Parser *parser, PathStep *step)
{
    Slice word = parser->token.text;
    *step = (PathStep){.name = word};
    if (parser_accept(parser, TOKEN_WORD)) {
        CHECK(parser, FAULT_WORD,
              !is_reserved_in_expressions(word) ||
                  invalid(parser->scope,
                          "Attribute name is a reserved keyword; reserved keyword: %.*s",
                          SLICE_FORMAT(word)));
        return true;
    }
    TRY(parser_expect(parser, TOKEN_NAME_PLACEHOLDER));
    const Value *name = placeholders_use(parser->placeholders, word);
    step->name = name ? name->bytes : word;
    CHECK(parser, FAULT_PATH,
          name || invalid(parser->scope,
                          "An expression attribute name used in the document path is not defined; "
                          "attribute name: %.*s",
                          SLICE_FORMAT(word)));
    return true;
}

static bool parse_index(Parser *parser, PathStep *step)
{
    Slice digits = parser->token.text;
    TRY(parser_expect(parser, TOKEN_NUMBER));
    *step = (PathStep){0};
    CHECK(parser, FAULT_WORD, index_step_read(parser->scope, false, digits, step));
    return parser_expect(parser, TOKEN_CLOSE_BRACKET);
}

bool parse_path(Parser *parser, Path *path)
{
    PathStep steps[PATH_MAX_STEPS + 1]; /* The last takes all that are too many. */
    TRY(parse_name(parser, &steps[0]));
    size_t count = 1;
    for (;; count++) {
        PathStep *step = &steps[MIN(count, PATH_MAX_STEPS)];
        if (parser_accept(parser, TOKEN_DOT)) {
            TRY(parse_name(parser, step));
        } else if (parser_accept(parser, TOKEN_OPEN_BRACKET)) {
            TRY(parse_index(parser, step));
        } else {
            break;
        }
    }
    CHECK(parser, FAULT_PATH, path_length_check(parser->scope, count));
    return path_make(parser->scope, steps, MIN(count, PATH_MAX_STEPS), path);
}

bool parse_value(Parser *parser, Node *node)
{
    Slice key = parser->token.text;
    TRY(parser_expect(parser, TOKEN_VALUE_PLACEHOLDER));
    *node = (Node){.kind = NODE_VALUE, .value = placeholders_use(parser->placeholders, key)};
    CHECK(parser, FAULT_VALUE,
          node->value || invalid(parser->scope,
                                 "An expression attribute value used in expression is not defined; "
                                 "attribute value: %.*s",
                                 SLICE_FORMAT(key)));
    return true;
}

/* Operations */

bool parser_make(Parser *parser, NodeKind kind, const Node *operands, size_t count, Node *node)
{
    parser->operators++;
    TRY(node_make(parser->scope, kind, operands, count, node));
    if (!node_is_logical(node)) {
        CHECK(parser, FAULT_FUNCTION_USE, operation_check_nesting(parser->scope, node));
        CHECK(parser, FAULT_OPERAND, operation_check(parser->scope, node));
    }
    return true;
}

bool parse_operand_list(Parser *parser, Buffer *operands)
{
    TRY(parser_expect(parser, TOKEN_OPEN));
    do {
        Node operand;
        TRY(parse_nested(parser, parse_operand, &operand));
        BUFFER_PUSH(operands, operand);
    } while (parser_accept(parser, TOKEN_COMMA));
    return !operands->failed && parser_expect(parser, TOKEN_CLOSE);
}

static bool find_function(Parser *parser, Slice name, NodeKind *kind)
{
    if (!function_named(name, kind)) {
        return invalid(parser->scope, "Invalid function name; function: %.*s", SLICE_FORMAT(name));
    }
    return operator_is_for_updates(*kind) == parser->is_update ||
           invalid(parser->scope, "The function is not allowed in %s expression; function: %.*s",
                   parser->is_update ? "an update" : "a condition", SLICE_FORMAT(name));
}

static bool parse_call(Parser *parser, Node *node)
{
    NodeKind kind = NODE_SIZE;
    CHECK(parser, FAULT_FUNCTION_NAME, find_function(parser, parser->token.text, &kind));
    parser_advance(parser);
    Buffer operands = buffer_in(parser->scope);
    TRY(parse_operand_list(parser, &operands));
    return parser_make(parser, kind, BUFFER_ELEMENTS(&operands, Node),
                       BUFFER_COUNT(&operands, Node), node);
}

static bool is_at_call(const Parser *parser)
{
    const char *end = parser->text.data + parser->text.length;
    const char *next = skip_blanks(token_end(parser->token), end);
    return parser->token.kind == TOKEN_WORD && next < end && *next == '(';
}

bool parse_operand(Parser *parser, Node *node)
{
    if (parser->token.kind == TOKEN_VALUE_PLACEHOLDER) {
        return parse_value(parser, node);
    }
    if (parser->token.kind == TOKEN_OPEN) {
        return parse_group(parser, parse_operand, NULL, node);
    }
    if (is_at_call(parser)) {
        return parse_call(parser, node);
    }
    *node = (Node){.kind = NODE_PATH};
    return parse_path(parser, &node->path);
}
