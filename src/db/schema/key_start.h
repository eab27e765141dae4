/* key_start.h: the range of a Query or a Scan, going on from its ExclusiveStartKey. */
#pragma once
#include "db/schema/table.h"
#include "expr/key_condition.h"

#define BAD_START "The provided starting key is invalid"

typedef struct {
    uint32_t number;
    uint32_t total;
} Segment;

/* `start` is a map of key attributes, or NULL to begin at the beginning. */
MUST_USE bool key_range_of_query(Scope *scope, const Table *table, const Index *index,
                                 const KeyConditions *conditions, const Value *start, bool backward,
                                 StoreRange *range);
MUST_USE bool key_range_of_scan(Scope *scope, const Table *table, const Index *index,
                                Segment segment, const Value *start, StoreRange *range);
