/* client_token.h: remembering for ten minutes which transactions were applied. */
#pragma once
#include "db/core/jobs.h"

typedef struct {
    Slice text;
    uint64_t digest; /* Of the request that it came with. */
} ClientToken;

/* Records the token, which counts only if the transaction commits. `repeated` says that it was
 * there already. The same token with another request is an error. */
MUST_USE bool client_token_use(Transaction *transaction, const ClientToken *token, bool *repeated);

extern const JobKind token_job;
