/* server.h: the API over HTTP.
 *
 * The thread that calls server_run accepts connections and deals them out to workers, each a
 * thread with its own event loop. A connection stays with its worker. */
#pragma once
#include "db/database.h"

#define SERVER_MAX_THREADS 64

typedef struct Server Server;

typedef struct {
    const char *host;
    uint64_t port;    /* 0 picks a free one. */
    uint64_t threads; /* 0 gives one for each processor, within reason. */

    const char *credentials; /* A file. NULL verifies no signatures. */
    bool no_auth;            /* Without credentials, serve beyond loopback all the same. */
    const char *cors;        /* Origins with commas between, or "*". NULL sends no CORS headers. */
    const char *tls_certificate;
    const char *tls_key;

    uint64_t max_connections;
    uint64_t client_timeout; /* Seconds to start a request, to send its body, to take a reply. */
    uint64_t max_buffered;   /* Megabytes of large requests and replies in transit. */

    bool isolate_keys;    /* Each access key and region has a workspace of its own. */
    bool exit_with_stdin; /* Stop when standard input ends. */
    bool root_is_error;   /* GET / gets a 400, which is what DynamoDB Local's users wait for. */
} ServerOptions;

/* Checks the options, reads the files they name and takes the port. Call it before any other
 * thread starts. The server lives in `scope`. */
MUST_USE bool server_open(Scope *scope, const ServerOptions *options, Server **server);

/* Such as "http://127.0.0.1:8000". */
const char *server_url(const Server *server);

/* Starts the workers. The database and its store must outlive the server. */
MUST_USE bool server_start(Scope *scope, Server *server, Database *database, Store *store);

/* Accepts connections until told to stop. */
void server_run(Server *server);

/* Refuses new connections, answers the requests under way, and stops the workers. */
void server_close(Server *server);
