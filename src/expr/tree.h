/* tree.h: the one tree for conditions, update operands and key conditions.
 *
 * Expressions, PartiQL and the older parameters of both APIs all build it. Placeholders are
 * resolved while parsing, so a tree holds only names and values. */
#pragma once
#include "value/value.h"

typedef struct {
    Slice name; /* Absent for a list index. */
    uint32_t index;
} PathStep;

/* The first step is always a name. */
typedef struct {
    const PathStep *steps;
    size_t count;
} Path;

typedef enum {
    /* Operands. */
    NODE_PATH,
    NODE_VALUE,
    NODE_SIZE,

    /* Conditions. */
    NODE_EQUAL,
    NODE_NOT_EQUAL,
    NODE_LESS,
    NODE_LESS_OR_EQUAL,
    NODE_GREATER,
    NODE_GREATER_OR_EQUAL,
    NODE_BETWEEN,
    NODE_IN,
    NODE_BEGINS_WITH,
    NODE_CONTAINS,
    NODE_EXISTS,
    NODE_NOT_EXISTS,
    NODE_HAS_TYPE,
    NODE_AND, /* Of any number of operands, as is NODE_OR. */
    NODE_OR,
    NODE_NOT,

    /* Operands of an update. */
    NODE_PLUS,
    NODE_MINUS,
    NODE_IF_NOT_EXISTS,
    NODE_LIST_APPEND
} NodeKind;

typedef struct Node Node;
struct Node {
    NodeKind kind;
    size_t count; /* Of operands. The subject of a comparison comes first. */
    union {
        const Node *operands; /* An array. */
        Path path;
        const Value *value;
    };
};

/* The path of one top-level attribute. */
MUST_USE bool path_of_name(Scope *scope, Slice name, Path *path);

/* Visits each path in a tree until `visit` returns false, and then returns false. */
bool node_each_path(const Node *node, bool (*visit)(void *context, Path path), void *context);
