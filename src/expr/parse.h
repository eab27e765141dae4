/* parse.h: expression text to trees, with every check that needs no table.
 *
 * `member` names the request member, such as "FilterExpression", for error messages. */
#pragma once
#include "expr/placeholders.h"
#include "expr/projection.h"
#include "expr/update.h"

MUST_USE bool parse_condition(Scope *scope, Placeholders *placeholders, const char *member,
                              Slice text, const Node **condition);

MUST_USE bool parse_update(Scope *scope, Placeholders *placeholders, Slice text,
                           const Update **update);

MUST_USE bool parse_projection(Scope *scope, Placeholders *placeholders, Slice text,
                               const Projection **projection);
