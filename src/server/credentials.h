/* credentials.h: the access keys of a credentials file, and what each may do.
 *
 * Credentials never change once read, so threads share them, each holding a reference. */
#pragma once
#include "db/schema/grant.h"

#define CREDENTIALS_MAX_KEY_ID 128

typedef struct Credentials Credentials;

typedef struct {
    Grant grant;
    Slice secret;
} AccessKey;

/* Gives the caller one reference. A failure's message names the line, but never quotes it. */
MUST_USE bool credentials_read(Scope *scope, const char *path, Credentials **credentials);

/* Both take NULL. */
Credentials *credentials_retain(Credentials *credentials);
void credentials_release(Credentials *credentials);

size_t credentials_count(const Credentials *credentials);

/* NULL if there is no such key. */
const AccessKey *credentials_find(const Credentials *credentials, Slice key_id);
