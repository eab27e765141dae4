#include "expr/tree.h"

bool path_make(Scope *scope, const PathStep *steps, size_t count, Path *path)
{
    PathStep *copies;
    TRY(copies = scope_take(scope, count * sizeof *copies));
    for (size_t i = 0; i < count; i++) {
        copies[i] = steps[i];
    }
    *path = (Path){copies, count};
    return true;
}

bool path_of_name(Scope *scope, Slice name, Path *path)
{
    return path_make(scope, &(PathStep){.name = name}, 1, path);
}

int path_step_compare(PathStep a, PathStep b)
{
    if (a.name.data && b.name.data) {
        /* One placeholder can stand for a long name in hundreds of paths. */
        bool is_same = a.name.data == b.name.data && a.name.length == b.name.length;
        return is_same ? 0 : slice_compare(a.name, b.name);
    }
    if (a.name.data || b.name.data) {
        return a.name.data ? -1 : 1;
    }
    return (a.index > b.index) - (a.index < b.index);
}

int path_compare(Path a, Path b)
{
    for (size_t i = 0; i < a.count && i < b.count; i++) {
        int order = path_step_compare(a.steps[i], b.steps[i]);
        if (order) {
            return order;
        }
    }
    return (a.count > b.count) - (a.count < b.count);
}

void path_describe(Buffer *out, Path path)
{
    for (size_t i = 0; i < path.count; i++) {
        buffer_append_text(out, i ? ", " : "[");
        if (path.steps[i].name.data) {
            buffer_append(out, path.steps[i].name);
        } else {
            buffer_format(out, "[%u]", path.steps[i].index);
        }
    }
    buffer_append_byte(out, ']');
}

const Value *path_step_into(const Value *container, PathStep step)
{
    if (!container || container->type != (step.name.data ? VALUE_MAP : VALUE_LIST)) {
        return NULL;
    }
    if (step.name.data) {
        return value_find(container, step.name);
    }
    return step.index < container->count ? &container->elements[step.index] : NULL;
}

bool path_find(Scope *scope, Path path, Record *item, const Value **value)
{
    *value = NULL;
    TRY(!item || record_get(scope, item, path.steps[0].name, value));
    for (size_t i = 1; i < path.count; i++) {
        *value = path_step_into(*value, path.steps[i]);
    }
    return true;
}

bool node_make(Scope *scope, NodeKind kind, const Node *operands, size_t count, Node *node)
{
    Node *copies;
    TRY(copies = scope_take(scope, count * sizeof *copies));
    for (size_t i = 0; i < count; i++) {
        copies[i] = operands[i];
    }
    *node = (Node){.kind = kind, .count = count, .operands = copies};
    return true;
}

bool node_each_path(const Node *node, bool (*visit)(void *context, Path path), void *context)
{
    if (node_is_leaf(node)) {
        return node->kind == NODE_VALUE || visit(context, node->path);
    }
    for (size_t i = 0; i < node->count; i++) {
        TRY(node_each_path(&node->operands[i], visit, context));
    }
    return true;
}
