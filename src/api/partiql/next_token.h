/* next_token.h: where a SELECT left off, as the NextToken that a client sends back. */
#pragma once
#include "api/call.h"
#include "db/schema/table.h"

typedef struct {
    size_t read; /* Among the plan's. */
    Slice after; /* The stored key that was read last, followed by a NUL. Empty to start afresh. */
} Position;

/* A token is good only for the same statement and parameters, on the very same table or index. */
MUST_USE bool next_token_write(Call *call, const Value *parameters, const Index *index,
                               Position position);

/* The start, if the request has no token. */
MUST_USE bool next_token_read(Call *call, const Value *parameters, const Index *index,
                              Position *position);

#define INVALID_TOKEN "Invalid NextToken"
