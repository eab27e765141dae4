/* listener.h: the socket that clients connect to. */
#pragma once
#include "base/scope.h"

typedef struct {
    int socket; /* Never blocks. The caller closes it. */
    bool loopback;
    Slice address; /* As in a URL: "127.0.0.1:8000" or "[::1]:8000". */
} Listener;

/* A failure's message says what the user can do about it. */
MUST_USE bool listener_open(Scope *scope, const char *host, uint64_t port, bool beyond_loopback,
                            Listener *listener);
