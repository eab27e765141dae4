/* signature.h: computing Signature Version 4. */
#pragma once
#include "server/authorization.h"

#include <nettle/hmac.h>

/* In hexadecimal digits. */
#define SIGNATURE_LENGTH ((size_t)2 * SHA256_DIGEST_SIZE)

/* Good for any request with the same credential. One thread uses it at a time. */
typedef struct hmac_sha256_ctx SigningKey;

MUST_USE bool signing_key_derive(Scope *scope, Slice secret, const Authorization *claim,
                                 SigningKey *key);

/* `stamp` is the time of signing. */
MUST_USE bool signature_compute(Scope *scope, SigningKey *key, const HttpRequest *request,
                                const Authorization *claim, Slice stamp,
                                char hex[SIGNATURE_LENGTH]);

/* For a client: the signature that completes `claim`, for a request with an X-Amz-Date. */
MUST_USE bool signature_make(Scope *scope, Slice secret, const HttpRequest *request,
                             const Authorization *claim, Slice *signature);

/* Records AWS's error for a wrong signature, and returns false. */
bool signature_mismatch(Scope *scope);
