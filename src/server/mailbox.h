/* mailbox.h: how other threads get a worker to do something.
 *
 * libmicrohttpd is called only on the worker's own thread. Resuming a connection from another
 * would not wake a loop that is ours. */
#pragma once
#include "base/common.h"

#include <pthread.h>

/* Embedded in whatever it is about. */
typedef struct Letter Letter;
struct Letter {
    void (*open)(Letter *letter);
    Letter *next;
};

typedef struct {
    int bell; /* Readable while letters wait. */
    pthread_mutex_t lock;
    Letter *first;
    Letter **end;
} Mailbox;

/* Close it even if this fails. */
MUST_USE bool mailbox_open(Mailbox *mailbox);
void mailbox_close(Mailbox *mailbox);

/* From any thread. */
void mailbox_post(Mailbox *mailbox, Letter *letter, void (*open)(Letter *letter));

/* Opens the waiting letters, oldest first. */
void mailbox_deliver(Mailbox *mailbox);
