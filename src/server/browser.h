/* browser.h: keeping web pages away from the data.
 *
 * A page of another origin cannot send X-Amz-Target unless a preflight allows it. A page that
 * rebinds its own name to our address needs no preflight, but its name stays in the Host header,
 * and each POST that it sends has an Origin. */
#pragma once
#include "server/http.h"
#include "server/server.h"

/* Fails with ERROR_ACCESS_DENIED if the request may have come through DNS rebinding. */
MUST_USE bool browser_check_host(Scope *scope, const ServerOptions *options,
                                 const HttpRequest *request);

/* What Access-Control-Allow-Origin should say. Absent if the request's origin is not allowed. */
Slice browser_allowed_origin(const ServerOptions *options, const HttpRequest *request);

/* Fails unless each of the comma-separated origins is one that a browser could send. */
MUST_USE bool browser_check_origins(Scope *scope, const char *origins);
