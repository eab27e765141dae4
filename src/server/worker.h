/* worker.h: a thread that serves its share of the connections.
 *
 * Everything here is called from the thread that started the worker. */
#pragma once
#include "server/credentials.h"
#include "server/service.h"

typedef struct Worker Worker;

/* `credentials` may be NULL. The worker lives in `scope`. */
MUST_USE bool worker_start(Scope *scope, Service *service, size_t number, Credentials *credentials,
                           Worker **worker);

size_t worker_connection_count(const Worker *worker);

/* Takes over the socket. A surplus connection is told that there are too many, and closed. */
void worker_add_connection(Worker *worker, int socket, bool surplus);

MUST_USE bool worker_replace_credentials(Worker *worker, Credentials *credentials);

/* Tells it to answer the requests under way and then stop. */
void worker_drain(Worker *worker);

/* Waits until a draining worker has stopped, and frees what it held. */
void worker_join(Worker *worker);
