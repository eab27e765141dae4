#include "api/backups/transfer.h"

#include "api/arn.h"
#include "api/shapes.h"
#include "base/hash.h"

#include <ctype.h>

static bool is_bucket_name(Slice text)
{
    return text.length >= 2 && name_pattern.matches(text) && isalnum(text.data[0]) &&
           isalnum(text.data[text.length - 1]);
}

static bool is_account(Slice text)
{
    uint64_t number;
    return text.length == strlen(ACCOUNT) && slice_to_unsigned(text, &number);
}

static bool is_token(Slice text)
{
    return text.length > 0 && !memchr(text.data, '$', text.length);
}

static const Pattern bucket_pattern = {"^[a-z0-9A-Z]+[\\.\\-\\w]*[a-z0-9A-Z]+$", is_bucket_name};
static const Pattern account_pattern = {"[0-9]{12}", is_account};
static const Pattern token_pattern = {"^[^\\$]+$", is_token};

const Shape bucket_shape = {SHAPE_STRING, .maximum = AT(255), .pattern = &bucket_pattern};
const Shape bucket_owner_shape = {SHAPE_STRING, .pattern = &account_pattern};
const Shape bucket_prefix_shape = TEXT(0, 1024);
const Shape copy_token_shape = {SHAPE_STRING, .maximum = AT(1024), .pattern = &token_pattern};

void put_text_if_given(Buffer *out, const char *name, Slice text)
{
    if (text.data) {
        json_put_text(out, name, text);
    }
}

bool text_of_tree(Scope *scope, const Json *json, Slice *text)
{
    Buffer out = buffer_in(scope);
    json_put_tree(&out, NULL, json);
    return buffer_finish(&out, text);
}

bool digest_request(Call *call, uint64_t *digest)
{
    Slice request;
    TRY(text_of_tree(call->scope, call->body, &request));
    *digest = hash_bytes(request);
    return true;
}
