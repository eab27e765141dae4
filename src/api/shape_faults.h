/* shape_faults.h: collecting the constraints that a request breaks, and wording them. */
#pragma once
#include "api/shape.h"
#include "base/buffer.h"

#define ONE_OF "Member must satisfy enum value set: "

/* A place in a request. Exactly one of `member`, `key` and `position` is set. */
typedef struct Place Place;
struct Place {
    const Place *parent; /* NULL at the top. */
    Slice member;
    Slice key;
    size_t position; /* From 1. */
};

typedef struct {
    Scope *scope;
    size_t count;
    Buffer listed;
    Buffer alone;
    bool only_older; /* The request is one that the current validator passes on. */
} Faults;

/* `json` is NULL for a member that is missing. `rule` follows "failed to satisfy constraint: ". */
void faults_add(Faults *faults, const Place *place, const Shape *shape, const Json *json,
                Wording wording, const char *rule, ...) PRINTF_LIKE(6);

/* Fails with the faults, if there are any. */
MUST_USE bool faults_report(Faults *faults);
