#include "server/signature.h"

#include "base/hash.h"

#include <nettle/base16.h>
#include <nettle/hmac.h>
#include <nettle/memops.h>
#include <stdlib.h>

#define HEX_DIGEST_SIZE BASE16_ENCODE_LENGTH((size_t)SHA256_DIGEST_SIZE)
#define CACHED_KEYS 128
#define LONGEST_CACHED_CREDENTIAL 256
#define USUAL_TEXT_SIZE 1024

/* Deriving a signing key costs more than all the rest, and a client keeps one for a day. */
typedef struct {
    const AccessKey *key;
    size_t length;
    char credential[LONGEST_CACHED_CREDENTIAL];
    struct hmac_sha256_ctx hmac;
} SigningKey;

struct Verifier {
    Credentials *credentials;
    SigningKey cache[CACHED_KEYS];
};

Verifier *verifier_create(Credentials *credentials)
{
    Verifier *verifier = calloc(1, sizeof *verifier);
    if (verifier) {
        verifier->credentials = credentials_retain(credentials);
    }
    return verifier;
}

void verifier_replace_credentials(Verifier *verifier, Credentials *credentials)
{
    Credentials *old = verifier->credentials;
    verifier->credentials = credentials_retain(credentials);
    memset(verifier->cache, 0, sizeof verifier->cache);
    credentials_release(old);
}

void verifier_destroy(Verifier *verifier)
{
    if (verifier) {
        credentials_release(verifier->credentials);
        free(verifier);
    }
}

static void hmac_digest_of(struct hmac_sha256_ctx *hmac, Slice text, uint8_t *digest)
{
    hmac_sha256_update(hmac, text.length, (const uint8_t *)text.data);
    hmac_sha256_digest(hmac, SHA256_DIGEST_SIZE, digest);
}

static bool derive(Scope *scope, Slice secret, const Authorization *claim,
                   struct hmac_sha256_ctx *hmac)
{
    Slice root;
    TRY(scope_format(scope, &root, "AWS4%.*s", SLICE_FORMAT(secret)));
    hmac_sha256_set_key(hmac, root.length, (const uint8_t *)root.data);
    const Slice steps[] = {claim->date, claim->region, claim->service, claim->terminator};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        uint8_t digest[SHA256_DIGEST_SIZE];
        hmac_digest_of(hmac, steps[i], digest);
        hmac_sha256_set_key(hmac, sizeof digest, digest);
    }
    return true;
}

static bool find_signing_key(Scope *scope, Verifier *verifier, const Authorization *claim,
                             SigningKey **result)
{
    Slice credential = claim->credential;
    SigningKey *slot = *result = &verifier->cache[hash_bytes(credential) % CACHED_KEYS];
    if (slot->key && slice_equals(credential, (Slice){slot->credential, slot->length})) {
        return true;
    }
    const AccessKey *key = credentials_find(verifier->credentials, claim->key_id);
    if (!key) {
        return fail(scope, ERROR_UNRECOGNIZED_CLIENT,
                    "The security token included in the request is invalid.");
    }
    TRY(derive(scope, key->secret, claim, &slot->hmac));
    slot->key = key;
    slot->length = credential.length <= sizeof slot->credential ? credential.length : 0;
    memcpy(slot->credential, credential.data, slot->length);
    return true;
}

static void append_line(Buffer *out, Slice text)
{
    buffer_append(out, text);
    buffer_append_byte(out, '\n');
}

static void append_digest_of(Buffer *out, Slice text)
{
    struct sha256_ctx hash;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&hash);
    sha256_update(&hash, text.length, (const uint8_t *)text.data);
    sha256_digest(&hash, sizeof digest, digest);
    char hex[HEX_DIGEST_SIZE];
    base16_encode_update(hex, sizeof digest, digest);
    buffer_append(out, (Slice){hex, sizeof hex});
}

/* The path is escaped again, on top of any escapes that it was sent with. */
static void append_path(Buffer *out, Slice path)
{
    for (size_t i = 0; i < path.length; i++) {
        unsigned char byte = (unsigned char)path.data[i];
        if ((byte >= '-' && byte <= '9') || (byte >= 'A' && byte <= 'Z') ||
            (byte >= 'a' && byte <= 'z') || byte == '_' || byte == '~') {
            buffer_append_byte(out, byte);
        } else {
            buffer_format(out, "%%%02X", byte);
        }
    }
}

/* Each run of spaces counts as one. */
static void append_header_value(Buffer *out, Slice value)
{
    buffer_append(out, slice_take_until(&value, ' '));
    while (value.length) {
        Slice word = slice_take_until(&value, ' ');
        if (word.length) {
            buffer_append_byte(out, ' ');
            buffer_append(out, word);
        }
    }
}

static void append_header(Buffer *out, const HttpRequest *request, Slice name)
{
    buffer_append(out, name);
    char separator = ':';
    for (size_t i = 0; i < request->header_count; i++) {
        if (slice_equals_any_case(request->headers[i].name, name)) {
            buffer_append_byte(out, separator);
            append_header_value(out, request->headers[i].value);
            separator = ',';
        }
    }
    append_line(out, separator == ':' ? SLICE(":") : SLICE(""));
}

static bool mismatch(Scope *scope)
{
    return fail(scope, ERROR_INVALID_SIGNATURE,
                "The request signature we calculated does not match the signature you provided. "
                "Check your AWS Secret Access Key and signing method. Consult the service "
                "documentation for details.");
}

static bool canonical_request(Scope *scope, const HttpRequest *request, Slice signed_headers,
                              Slice *canonical)
{
    Buffer out = buffer_in(scope);
    TRY(buffer_reserve(&out, USUAL_TEXT_SIZE));
    append_line(&out, request->method);
    append_path(&out, request->path);
    buffer_append(&out, SLICE("\n\n"));
    /* Counting them keeps one header, named over and over, from filling memory. */
    size_t count = 0;
    for (Slice rest = signed_headers; rest.length;) {
        if (++count > HTTP_MAX_HEADERS) {
            return mismatch(scope);
        }
        append_header(&out, request, slice_take_until(&rest, ';'));
    }
    buffer_append_byte(&out, '\n');
    append_line(&out, signed_headers);
    append_digest_of(&out, request->body);
    return buffer_finish(&out, canonical);
}

static bool string_to_sign(Scope *scope, const HttpRequest *request, const Authorization *claim,
                           Slice stamp, Slice *text)
{
    Slice canonical;
    TRY(canonical_request(scope, request, claim->signed_headers, &canonical));
    Buffer out = buffer_in(scope);
    append_line(&out, claim->algorithm);
    append_line(&out, stamp);
    append_line(&out, claim->scope);
    append_digest_of(&out, canonical);
    return buffer_finish(&out, text);
}

static bool sign(Scope *scope, struct hmac_sha256_ctx *hmac, const HttpRequest *request,
                 const Authorization *claim, Slice stamp, char hex[HEX_DIGEST_SIZE])
{
    Slice text;
    uint8_t digest[SHA256_DIGEST_SIZE];
    TRY(string_to_sign(scope, request, claim, stamp, &text));
    hmac_digest_of(hmac, text, digest);
    base16_encode_update(hex, sizeof digest, digest);
    return true;
}

bool signature_make(Scope *scope, Slice secret, const HttpRequest *request,
                    const Authorization *claim, Slice *signature)
{
    struct hmac_sha256_ctx hmac;
    char hex[HEX_DIGEST_SIZE];
    return derive(scope, secret, claim, &hmac) &&
           sign(scope, &hmac, request, claim, request->amz_date, hex) &&
           scope_copy(scope, (Slice){hex, sizeof hex}, signature);
}

static bool copy_grant(Scope *scope, const Grant *original, const Grant **result)
{
    Grant *grant;
    const char **patterns;
    TRY(grant = NEW(scope, Grant, 1));
    TRY(patterns = NEW(scope, const char *, original->table_pattern_count));
    for (size_t i = 0; i < original->table_pattern_count; i++) {
        Slice pattern;
        TRY(scope_copy(scope, slice_of(original->table_patterns[i]), &pattern));
        patterns[i] = pattern.data;
    }
    *grant = *original;
    grant->table_patterns = patterns;
    TRY(scope_copy(scope, original->key_id, &grant->key_id));
    *result = grant;
    return true;
}

bool signature_verify(Scope *scope, Verifier *verifier, const HttpRequest *request,
                      const Authorization *claim, Time now, const Grant **grant)
{
    Slice stamp;
    SigningKey *signing;
    char expected[HEX_DIGEST_SIZE];
    TRY(authorization_check(scope, claim, request, now, &stamp));
    TRY(find_signing_key(scope, verifier, claim, &signing));
    TRY(sign(scope, &signing->hmac, request, claim, stamp, expected));
    if (claim->signature.length != sizeof expected ||
        !memeql_sec(expected, claim->signature.data, sizeof expected)) {
        return mismatch(scope);
    }
    return copy_grant(scope, &signing->key->grant, grant);
}
