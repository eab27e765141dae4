/* tree.h: the one tree for conditions, update operands and key conditions.
 *
 * Expressions, PartiQL and the older parameters of both APIs all build it. Placeholders are
 * resolved while parsing, so a tree holds only names and values. */
#pragma once
#include "base/buffer.h"
#include "value/record.h"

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

/* A path of a copy of `steps`. */
MUST_USE bool path_make(Scope *scope, const PathStep *steps, size_t count, Path *path);

/* The path of one top-level attribute. */
MUST_USE bool path_of_name(Scope *scope, Slice name, Path *path);

/* Visits each path in a tree until `visit` returns false, and then returns false. */
bool node_each_path(const Node *node, bool (*visit)(void *context, Path path), void *context);

/* Step by step, names before indexes. A path comes just before those that it leads to. */
int path_step_compare(PathStep a, PathStep b);
int path_compare(Path a, Path b);

/* As AWS's messages show a path: [a, b, [1]]. */
void path_describe(Buffer *out, Path path);

/* What one step into `container` finds, or NULL. `container` may be NULL. */
const Value *path_step_into(const Value *container, PathStep step);

/* NULL if the item, which may itself be NULL, has nothing there. */
MUST_USE bool path_find(Scope *scope, Path path, Record *item, const Value **value);

/* An operation on a copy of `operands`, among which `node` itself may be. */
MUST_USE bool node_make(Scope *scope, NodeKind kind, const Node *operands, size_t count,
                        Node *node);

static inline bool node_is_leaf(const Node *node)
{
    return node->kind == NODE_PATH || node->kind == NODE_VALUE;
}

static inline bool node_is_condition(const Node *node)
{
    return node->kind >= NODE_EQUAL && node->kind <= NODE_NOT;
}

static inline bool node_is_logical(const Node *node)
{
    return node->kind >= NODE_AND && node->kind <= NODE_NOT;
}

/* Fails with the buffer's text as a validation error. */
static inline bool invalid_as(Buffer *message)
{
    Slice text;
    return buffer_finish(message, &text) && invalid(message->scope, "%.*s", SLICE_FORMAT(text));
}
