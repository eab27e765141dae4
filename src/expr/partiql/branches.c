#include "expr/partiql/branches.h"

/* Bounds */

static int compare_values(const Value *a, const Value *b)
{
    return a->type == b->type && value_is_scalar(a->type) ? value_compare(a, b)
                                                          : (int)a->type - (int)b->type;
}

int bound_compare_lower(Bound a, Bound b)
{
    if (!a.value || !b.value) {
        return !b.value - !a.value;
    }
    int order = compare_values(a.value, b.value);
    return order ? order : a.excluded - b.excluded;
}

int bound_compare_upper(Bound a, Bound b)
{
    if (!a.value || !b.value) {
        return !a.value - !b.value;
    }
    int order = compare_values(a.value, b.value);
    return order ? order : b.excluded - a.excluded;
}

bool bounds_meet(Bound lower, Bound upper)
{
    int order = lower.value && upper.value ? compare_values(lower.value, upper.value) : -1;
    return order < 0 || (order == 0 && !lower.excluded && !upper.excluded);
}

/* One comparison */

static bool is_attribute(const Node *node, Slice name)
{
    return node->kind == NODE_PATH && node->path.count == 1 &&
           slice_equals(node->path.steps[0].name, name);
}

/* If `node` compares the attribute with values alone, the first of them. */
static const Node *values_against(const Node *node, Slice name, NodeKind *comparison)
{
    if (node->kind < NODE_EQUAL || node->kind > NODE_BEGINS_WITH) {
        return NULL;
    }
    const Node *operands = node->operands;
    if (node->kind < NODE_BETWEEN && operands[0].kind == NODE_VALUE) {
        *comparison = comparison_mirrored(node->kind);
        return is_attribute(&operands[1], name) ? &operands[0] : NULL;
    }
    bool is_against_values = is_attribute(&operands[0], name);
    for (size_t i = 1; i < node->count && is_against_values; i++) {
        is_against_values = operands[i].kind == NODE_VALUE;
    }
    *comparison = node->kind;
    return is_against_values ? &operands[1] : NULL;
}

const Value *equality_on(const Node *node, Slice name)
{
    NodeKind comparison;
    const Node *values = values_against(node, name, &comparison);
    return values && (comparison == NODE_EQUAL || (comparison == NODE_IN && node->count == 2))
               ? values->value
               : NULL;
}

static Branch sort_range(NodeKind comparison, const Node *values)
{
    Bound bound = {values->value, comparison == NODE_LESS || comparison == NODE_GREATER};
    switch (comparison) {
    case NODE_LESS:
    case NODE_LESS_OR_EQUAL:
        return (Branch){.upper = bound};
    case NODE_GREATER:
    case NODE_GREATER_OR_EQUAL:
    case NODE_BEGINS_WITH:
        return (Branch){.lower = bound, .is_prefix = comparison == NODE_BEGINS_WITH};
    case NODE_BETWEEN:
        return (Branch){.lower = bound, .upper = {values[1].value}};
    default:
        return (Branch){.lower = bound, .upper = bound};
    }
}

bool is_key_name(const KeyNames *key, Slice name)
{
    return slice_equals(name, key->partition_name) || slice_equals(name, key->sort_name);
}

static bool avoids_key(void *key, Path path)
{
    return !is_key_name(key, path.steps[0].name);
}

/* One branch for each value of an IN, and otherwise just one. */
static bool branches_of_comparison(Scope *scope, const Node *node, const KeyNames *key,
                                   Branches *branches)
{
    NodeKind comparison = NODE_NOT;
    const Node *partitions = values_against(node, key->partition_name, &comparison);
    const Node *sorts = values_against(node, key->sort_name, &comparison);
    bool names_partitions = partitions && (comparison == NODE_EQUAL || comparison == NODE_IN);
    bool bounds_sorts = sorts && comparison != NODE_NOT_EQUAL;
    bool splits = (names_partitions || bounds_sorts) && comparison == NODE_IN;
    *branches = (Branches){.count = splits ? node->count - 1 : 1};
    TRY(branches->each = scope_take(scope, branches->count * sizeof(Branch)));
    for (size_t i = 0; i < branches->count; i++) {
        if (names_partitions) {
            branches->each[i] = (Branch){.partition = partitions[i].value};
        } else if (bounds_sorts) {
            branches->each[i] = sort_range(comparison, &sorts[i]);
        } else {
            bool mentions_key = !node_each_path(node, avoids_key, (void *)key);
            branches->each[i] = (Branch){.is_filtered = true, .is_irregular = mentions_key};
        }
    }
    return true;
}

/* AND and OR */

static bool has_range(const Branch *branch)
{
    return branch->lower.value || branch->upper.value;
}

static void narrow_range(Branch *both, const Branch *other)
{
    int lower = bound_compare_lower(both->lower, other->lower);
    int upper = bound_compare_upper(both->upper, other->upper);
    bool differ = lower != 0 || upper != 0 || both->is_prefix != other->is_prefix;
    bool are_two = differ && has_range(both) && has_range(other);
    both->is_irregular |= are_two;
    both->is_filtered |= are_two;
    /* Each side's own bounds, which may be long, have been compared already. */
    both->is_empty |=
        !bounds_meet(both->lower, other->upper) || !bounds_meet(other->lower, both->upper);
    if (lower < 0 || (lower == 0 && other->is_prefix)) {
        both->lower = other->lower;
        both->is_prefix = other->is_prefix;
    }
    both->upper = upper > 0 ? other->upper : both->upper;
    both->is_prefix &= !both->upper.value;
}

static Branch intersect(Branch both, const Branch *other)
{
    both.is_filtered |= other->is_filtered;
    both.is_irregular |= other->is_irregular;
    both.is_empty |= other->is_empty;
    if (both.partition && other->partition && compare_values(both.partition, other->partition)) {
        both.is_empty = both.is_irregular = true;
    }
    both.partition = both.partition ? both.partition : other->partition;
    narrow_range(&both, other);
    return both;
}

bool branches_any(Branches branches, bool (*test)(const Branch *branch))
{
    for (size_t i = 0; i < branches.count; i++) {
        if (test(&branches.each[i])) {
            return true;
        }
    }
    return false;
}

static bool lacks_partition(const Branch *branch)
{
    return !branch->partition;
}

bool branches_are_keyed(Branches branches)
{
    return !branches_any(branches, lacks_partition);
}

/* Where pairing every branch with every other would make too many, one side stands for both. */
static Branches coarsen(Branches a, Branches b)
{
    bool is_irregular = (branches_any(a, has_range) && branches_any(b, has_range)) ||
                        (branches_are_keyed(a) && branches_are_keyed(b));
    Branches kept = branches_are_keyed(a) ? a : b;
    for (size_t i = 0; i < kept.count; i++) {
        kept.each[i].is_filtered = true;
        kept.each[i].is_irregular |= is_irregular;
    }
    kept.too_many = !is_irregular;
    return kept;
}

static bool conjoin(Scope *scope, Branches a, Branches b, Branches *both)
{
    if (a.count * b.count > PLAN_MAX_READS) {
        *both = coarsen(a, b);
        return true;
    }
    *both = (Branches){.too_many = a.too_many || b.too_many};
    TRY(both->each = scope_take(scope, a.count * b.count * sizeof(Branch)));
    for (size_t i = 0; i < a.count; i++) {
        for (size_t j = 0; j < b.count; j++) {
            both->each[both->count++] = intersect(a.each[i], &b.each[j]);
        }
    }
    return true;
}

static bool is_only_filter(Branches branches)
{
    return branches.count == 1 && !branches.each->partition && !has_range(branches.each);
}

static bool disjoin(Scope *scope, Branches a, Branches b, Branches *either)
{
    if (is_only_filter(a) && is_only_filter(b)) {
        a.each->is_irregular |= b.each->is_irregular;
        *either = a;
        return true;
    }
    *either = (Branches){.count = a.count + b.count, .too_many = a.too_many || b.too_many};
    TRY(either->each = scope_take(scope, either->count * sizeof(Branch)));
    memcpy(either->each, a.each, a.count * sizeof(Branch));
    memcpy(either->each + a.count, b.each, b.count * sizeof(Branch));
    return true;
}

/* The parser gives AND and OR two operands each. */
bool branches_of(Scope *scope, const Node *where, const KeyNames *key, Branches *branches)
{
    if (where->kind != NODE_AND && where->kind != NODE_OR) {
        return branches_of_comparison(scope, where, key, branches);
    }
    Branches a;
    Branches b;
    TRY(branches_of(scope, &where->operands[0], key, &a));
    TRY(branches_of(scope, &where->operands[1], key, &b));
    return where->kind == NODE_AND ? conjoin(scope, a, b, branches)
                                   : disjoin(scope, a, b, branches);
}
