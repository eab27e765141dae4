/* transfer.h: what the requests and replies of exports and imports share. */
#pragma once
#include "api/call.h"

extern const Shape bucket_shape;
extern const Shape bucket_owner_shape;
extern const Shape bucket_prefix_shape;
extern const Shape copy_token_shape; /* ClientToken. */

void put_text_if_given(Buffer *out, const char *name, Slice text);

/* For a member that is stored as it came, to be echoed. */
MUST_USE bool text_of_tree(Scope *scope, const Json *json, Slice *text);

/* Tells a repeat of a request from another with the same ClientToken. */
MUST_USE bool digest_request(Call *call, uint64_t *digest);
