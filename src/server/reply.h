/* reply.h: an answered request, onto the wire and into the log. */
#pragma once
#include "server/route.h"

#include <microhttpd.h>

#define REQUEST_ID_LENGTH 52

typedef struct {
    char text[REQUEST_ID_LENGTH + 1];
} RequestId;

/* Ids count up from a random start, so that none costs a system call. */
void request_id_start(RequestId *id);
void request_id_advance(RequestId *id);

/* The body is not copied: it must stay until the request is complete. */
MUST_USE bool reply_queue(struct MHD_Connection *http, const Route *route, const RequestId *id,
                          bool then_close);

void reply_log(const Route *route, const RequestId *id, Time elapsed);
