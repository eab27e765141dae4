/* clauses.h: a request's expressions, or the older parameters that stand for them, as trees. */
#pragma once
#include "api/call.h"
#include "expr/key_condition.h"
#include "expr/update.h"

typedef enum {
    UPDATE_EXPRESSION,
    CONDITION_EXPRESSION,
    PROJECTION_EXPRESSION,
    FILTER_EXPRESSION,
    KEY_CONDITION_EXPRESSION,

    ATTRIBUTES_TO_GET,
    QUERY_FILTER,
    SCAN_FILTER,
    ATTRIBUTE_UPDATES,
    EXPECTED,
    CONDITIONAL_OPERATOR,
    KEY_CONDITIONS,

    ATTRIBUTE_NAMES,
    ATTRIBUTE_VALUES,
    CLAUSE_MEMBER_COUNT
} ClauseMember;

typedef struct {
    const Json *given[CLAUSE_MEMBER_COUNT];

    /* NULL, or empty, where the request has none. */
    const Update *update;
    const Node *condition;
    const Projection *projection;
    const Node *filter;
    KeyConditions key_conditions;
} Clauses;

/* Adds the members that `parent` has to `given`. */
void clauses_collect(const Json *parent, Clauses *clauses);

/* Refuses expressions beside the older parameters. */
MUST_USE bool clauses_check_one_style(Scope *scope, const Clauses *clauses);

/* Fills in `given`, and refuses members that do not go together. `takers` ends the older message
 * about values that come without an expression, such as ": FilterExpression is null". */
MUST_USE bool clauses_find(Call *call, const Json *parent, const char *takers, Clauses *clauses);

/* These fill in the rest, in two steps or in one: AWS checks keys and items in between.
 * KeyConditions goes with the expressions. */
MUST_USE bool clauses_read_older(Call *call, Clauses *clauses);
MUST_USE bool clauses_read_expressions(Call *call, Clauses *clauses);
MUST_USE bool clauses_read(Call *call, Clauses *clauses);

/* All the steps, for a read by key. */
MUST_USE bool read_projection(Call *call, const Json *parent, const Projection **projection);
