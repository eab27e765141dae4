#include "expr/projection.h"

#include "base/json_write.h"
#include "value/value_json.h"

#include <stdlib.h>

/* Making */

typedef struct {
    Path path;
    size_t position; /* As the paths were written. */
} Placed;

/* In the order in which they are reported. */
typedef enum {
    CLASH_OVERLAP,  /* One path leads to the other. */
    CLASH_CONFLICT, /* They take one value for both a map and a list. */
    CLASH_NONE
} Clash;

static int compare_placed(const void *first, const void *second)
{
    const Placed *a = first;
    const Placed *b = second;
    int order = path_compare(a->path, b->path);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static Clash clash_of(Path a, Path b)
{
    for (size_t i = 0; i < a.count && i < b.count; i++) {
        if (path_step_compare(a.steps[i], b.steps[i]) != 0) {
            return !a.steps[i].name.data == !b.steps[i].name.data ? CLASH_NONE : CLASH_CONFLICT;
        }
    }
    return CLASH_OVERLAP;
}

static bool refuse_clash(Scope *scope, Clash clash, Path one, Path two)
{
    Buffer message = buffer_in(scope);
    buffer_format(&message,
                  "Two document paths %s with each other; must remove or rewrite one of these "
                  "paths; path one: ",
                  clash == CLASH_OVERLAP ? "overlap" : "conflict");
    path_describe(&message, one);
    buffer_append_text(&message, ", path two: ");
    path_describe(&message, two);
    return invalid_as(&message);
}

/* If any two paths clash, then two that sort side by side do. */
static bool check_clashes(Scope *scope, const Path *written, const Placed *sorted, size_t count)
{
    Clash worst = CLASH_NONE;
    size_t one = 0;
    size_t two = 0;
    for (size_t i = 1; i < count; i++) {
        Clash clash = clash_of(sorted[i - 1].path, sorted[i].path);
        size_t later = MAX(sorted[i - 1].position, sorted[i].position);
        if (clash < worst || (clash == worst && later < two)) {
            worst = clash;
            one = MIN(sorted[i - 1].position, sorted[i].position);
            two = later;
        }
    }
    return worst == CLASH_NONE || refuse_clash(scope, worst, written[one], written[two]);
}

bool projection_make(Scope *scope, Path *paths, size_t count, const Projection **projection)
{
    Placed *sorted;
    Projection *made;
    TRY(sorted = scope_take(scope, count * sizeof *sorted));
    TRY(made = NEW(scope, Projection, 1));
    for (size_t i = 0; i < count; i++) {
        sorted[i] = (Placed){paths[i], i};
    }
    qsort(sorted, count, sizeof *sorted, compare_placed);
    TRY(check_clashes(scope, paths, sorted, count));
    for (size_t i = 0; i < count; i++) {
        paths[i] = sorted[i].path;
    }
    *made = (Projection){paths, count};
    *projection = made;
    return true;
}

Projection projection_take_branch(Projection *rest, size_t depth)
{
    Projection branch = {rest->paths, 1};
    /* A path that ends here shares its step with no other, or they would overlap. */
    while (
        branch.count < rest->count && branch.paths->count > depth + 1 &&
        !path_step_compare(branch.paths->steps[depth], branch.paths[branch.count].steps[depth])) {
        branch.count++;
    }
    rest->paths += branch.count;
    rest->count -= branch.count;
    return branch;
}

/* Applying */

static bool make_list(Scope *scope, const Attribute *children, uint32_t count, Value *list)
{
    Value *elements;
    TRY(elements = NEW(scope, Value, count));
    for (size_t i = 0; i < count; i++) {
        elements[i] = children[i].value;
    }
    *list = (Value){.type = VALUE_LIST, .count = count, .elements = elements};
    return true;
}

/* The first `depth` steps of all `paths` led to `value`, or to nothing if it is NULL. `part` is
 * VALUE_ABSENT if the remaining steps find nothing. */
static bool project(Scope *scope, Projection paths, size_t depth, const Value *value, Value *part)
{
    if (!value || paths.paths->count == depth) {
        *part = value ? *value : (Value){0};
        return true;
    }
    Attribute *children;
    TRY(children = NEW(scope, Attribute, MIN(paths.count, value->count)));
    uint32_t count = 0;
    while (paths.count > 0) {
        Projection branch = projection_take_branch(&paths, depth);
        PathStep step = branch.paths->steps[depth];
        Value child;
        TRY(project(scope, branch, depth + 1, path_step_into(value, step), &child));
        if (child.type != VALUE_ABSENT) {
            children[count++] = (Attribute){step.name, child};
        }
    }
    *part = (Value){.type = count ? VALUE_MAP : VALUE_ABSENT, count, .attributes = children};
    return count == 0 || value->type == VALUE_MAP || make_list(scope, children, count, part);
}

static bool project_attribute(Scope *scope, Projection branch, Record *item, Attribute *attribute)
{
    const Value *whole;
    attribute->name = branch.paths->steps[0].name;
    return record_get(scope, item, attribute->name, &whole) &&
           project(scope, branch, 1, whole, &attribute->value);
}

bool projection_write(Scope *scope, const Projection *projection, Record *item, Buffer *out)
{
    json_open_object(out, NULL);
    for (Projection rest = *projection; rest.count > 0;) {
        Projection branch = projection_take_branch(&rest, 0);
        if (branch.paths->count == 1) {
            Slice member = record_member(item, branch.paths->steps[0].name);
            if (member.data) {
                json_put_raw(out, NULL, member);
            }
            continue;
        }
        Attribute part;
        TRY(project_attribute(scope, branch, item, &part));
        if (part.value.type != VALUE_ABSENT) {
            json_put_name(out, part.name);
            value_write(out, NULL, &part.value);
        }
    }
    json_close_object(out);
    return true;
}

bool projection_apply(Scope *scope, const Projection *projection, Record *item, Value *projected)
{
    Attribute *attributes;
    TRY(attributes = NEW(scope, Attribute, MIN(projection->count, item->count + 1)));
    uint32_t count = 0;
    for (Projection rest = *projection; rest.count > 0;) {
        TRY(project_attribute(scope, projection_take_branch(&rest, 0), item, &attributes[count]));
        count += attributes[count].value.type != VALUE_ABSENT;
    }
    *projected = (Value){.type = VALUE_MAP, .count = count, .attributes = attributes};
    return true;
}
