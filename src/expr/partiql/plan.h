/* plan.h: which keys a statement's WHERE clause can match. */
#pragma once
#include "expr/key_condition.h"
#include "expr/partiql/statement.h"

#define PLAN_MAX_READS 50

/* Of the table or index that is read. Without a sort key, that name is absent. */
typedef struct {
    Slice partition_name;
    Slice sort_name;
    ValueType partition_type;
    ValueType sort_type;
} KeyNames;

/* One partition, or a range of one. */
typedef struct {
    KeyCondition conditions[2]; /* On the partition key, then perhaps on the sort key. */
    size_t count;
} KeyRead;

typedef struct {
    bool scans;
    const KeyRead *reads; /* Unless it scans. No two overlap. In the order of ORDER BY. */
    size_t count;
    bool backward;      /* Within each read. */
    const Node *filter; /* NULL if every row that is read matches. */
} Plan;

MUST_USE bool plan_select(Scope *scope, const Statement *select, const KeyNames *key, Plan *plan);

/* The key that a WHERE clause (or NULL) pins with "=" at its top level: a map, or VALUE_ABSENT
 * unless all of it is there. `has_more` is set if the clause says anything else. */
MUST_USE bool plan_item(Scope *scope, const Node *where, const KeyNames *key, Value *pinned,
                        bool *has_more);

/* Fails with PartiQL's words for a key value of the wrong type. */
MUST_USE bool key_type_check(Scope *scope, Slice name, ValueType type, const Value *value);
