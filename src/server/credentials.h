/* credentials.h: the access keys of a credentials file, and what each may do.
 *
 * Credentials never change once read, so threads share them, each holding a reference. */
#pragma once
#include "server/credentials_file.h"

typedef struct Credentials Credentials;

/* Gives the caller one reference. */
MUST_USE bool credentials_read(Scope *scope, const char *path, Credentials **credentials);

/* Both take NULL. */
Credentials *credentials_retain(Credentials *credentials);
void credentials_release(Credentials *credentials);

size_t credentials_count(const Credentials *credentials);

/* NULL if there is no such key. */
const AccessKey *credentials_find(const Credentials *credentials, Slice key_id);
