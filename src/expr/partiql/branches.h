/* branches.h: a WHERE clause as alternatives, each with what it demands of the key.
 *
 * Together the branches admit every item that the clause matches, and perhaps more. */
#pragma once
#include "expr/partiql/plan.h"

typedef struct {
    const Value *value; /* NULL for no bound. */
    bool excluded;
} Bound;

typedef struct {
    const Value *partition; /* NULL for any. */
    Bound lower;            /* Of the sort key. */
    Bound upper;
    bool is_prefix;   /* The sort key begins with the lower bound. */
    bool is_filtered; /* Admits items that the clause does not match. */
    bool is_empty;    /* Its demands contradict each other. */

    /* It says of a key something that one key condition cannot. AWS would scan, and so does not
     * check the types of its key values or whether branches overlap. */
    bool is_irregular;
} Branch;

typedef struct {
    Branch *each;
    size_t count;
    bool too_many; /* There would be more than PLAN_MAX_READS, so these are coarser. */
} Branches;

MUST_USE bool branches_of(Scope *scope, const Node *where, const KeyNames *key, Branches *branches);

bool branches_any(Branches branches, bool (*test)(const Branch *branch));

/* Whether every branch names its partition. */
bool branches_are_keyed(Branches branches);

bool is_key_name(const KeyNames *key, Slice name);

/* Which admits the smaller values. Values of different types order by type. */
int bound_compare_lower(Bound a, Bound b);
int bound_compare_upper(Bound a, Bound b);

/* Whether some value lies between the two. */
bool bounds_meet(Bound lower, Bound upper);

/* If `node` compares the attribute `name` with a value by "=", that value. */
const Value *equality_on(const Node *node, Slice name);
