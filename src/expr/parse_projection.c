#include "expr/parse.h"
#include "expr/parser.h"

static bool parse_paths(Parser *parser, void *projection)
{
    Buffer paths = buffer_in(parser->scope);
    do {
        Path path;
        TRY(parse_path(parser, &path));
        BUFFER_PUSH(&paths, path);
    } while (parser_accept(parser, TOKEN_COMMA));
    TRY(!paths.failed);
    CHECK(parser, FAULT_OVERLAP,
          projection_make(parser->scope, BUFFER_ELEMENTS(&paths, Path), BUFFER_COUNT(&paths, Path),
                          projection));
    return true;
}

bool parse_projection(Scope *scope, Placeholders *placeholders, Slice text,
                      const Projection **projection)
{
    Parser parser = {.scope = scope, .placeholders = placeholders, .text = text};
    return parser_run(&parser, "ProjectionExpression", parse_paths, (void *)projection);
}
