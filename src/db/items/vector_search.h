/* vector_search.h: the nearest items in a vector index, found exactly by reading them all. */
#pragma once
#include "db/core/transaction.h"
#include "db/schema/table.h"
#include "expr/tree.h"
#include "value/record.h"

#define SEARCH_MAX_RESULTS 100

typedef struct {
    const Table *table;
    const Index *index;
    const float *vector;    /* Of the index's dimensions. */
    const Value *partition; /* The HASH attribute's value, if the index has one. */
    const Node *filter;     /* On the search schema's attributes. May be NULL. */
    size_t wanted;
} Search;

typedef struct {
    double score;
    Slice key; /* The item's. */
    Record *item;
} Neighbour;

typedef struct {
    Neighbour nearest[SEARCH_MAX_RESULTS]; /* Best first. */
    size_t count;
    size_t scanned;
} Neighbours;

MUST_USE bool vector_search(Transaction *transaction, const Search *search, Neighbours *found);
