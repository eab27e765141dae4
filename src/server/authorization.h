/* authorization.h: what a request claims about who signed it, and when. Nothing is verified. */
#pragma once
#include "base/clock.h"
#include "server/http.h"

/* A time such as 20150830T123600Z, its length, and that of its date. */
#define STAMP_FORMAT "%Y%m%dT%H%M%SZ"
#define STAMP_LENGTH 16
#define STAMP_DATE_LENGTH 8

/* Borrows from the header. Whatever the header lacks is absent. */
typedef struct {
    Slice algorithm;
    Slice credential;
    Slice signed_headers;
    Slice signature;

    /* The credential is key_id/scope, and the scope is date/region/service/terminator. */
    Slice key_id;
    Slice scope;
    Slice date;
    Slice region;
    Slice service;
    Slice terminator;
} Authorization;

Authorization authorization_parse(Slice header);

/* Fails as AWS does unless the claim is complete, well scoped and recent. `stamp` is the time of
 * signing as it was signed. */
MUST_USE bool authorization_check(Scope *scope, const Authorization *claim,
                                  const HttpRequest *request, Time now, Slice *stamp);

/* Whether the text has the form of us-east-1 or us-gov-west-1. */
bool authorization_is_aws_region(Slice region);
