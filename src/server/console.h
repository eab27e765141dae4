/* console.h: the web console's files, compiled into the program. All of it is static.
 *
 * The files hold no data, so anyone may fetch them: the console is a client of the public API. */
#pragma once
#include "base/slice.h"

/* The Content-Security-Policy of every file. Only the console's own scripts run, they reach only
 * this server, no string can become markup, and no other site can frame the page. */
#define CONSOLE_SECURITY_POLICY                                                                    \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "                    \
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "            \
    "require-trusted-types-for 'script'; trusted-types 'none'"

typedef struct {
    const char *path;
    const char *content_type;
    Slice body;
} ConsoleFile;

/* The file at a request's path, such as "/console" or "/console/app.js", or NULL. */
const ConsoleFile *console_find(Slice path);
