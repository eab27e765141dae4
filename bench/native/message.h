/* message.h: loopback sockets, and finding where an HTTP message on one ends.
 *
 * Only for the benchmarks' own traffic: one message at a time, with a Content-Length, and with a
 * head that arrives in one piece. */
#pragma once
#include "base/common.h"

#include <netinet/in.h>
#include <string.h>

typedef struct {
    size_t unread; /* Bytes of the body still to come. Zero between messages. */
    bool is_ok;    /* The last message began as a reply with status 200. */
} Message;

typedef enum {
    MESSAGE_PARTIAL,
    MESSAGE_COMPLETE,
    MESSAGE_BROKEN, /* The connection has closed, or the head is not as described above. */
} Progress;

/* Reads what has arrived, and discards it. */
Progress message_receive(Message *message, int socket);

/* A TCP socket that sends without delay. `flags` are as for socket(2). Exits on failure. */
int loopback_socket(int flags);
struct sockaddr_in loopback_address(const char *port);
