/* pace.c: sends a pool of requests at a fixed rate, which wrk cannot do, and prints latencies.
 *
 * Usage: bench_pace PORT POOL RATE SECONDS. It prints a line once connected, and ends early when
 * its standard input closes. A latency counts from when the request was due, so a stall is
 * charged to every request that it holds up. */
#include "message.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    CONNECTIONS = 32
};

typedef struct {
    int socket;
    Message reply;
    double due;
} Connection;

/* Requests, each followed by a NUL. */
typedef struct {
    const char *start;
    const char *next;
    const char *end;
} Pool;

typedef struct {
    int poller;
    Connection connections[CONNECTIONS];
    Connection *idle[CONNECTIONS];
    size_t idle_count;
    double *latencies;
    size_t sent;
    size_t answered;
    size_t wanted;
} Pacer;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static Pool open_pool(const char *path)
{
    int file = open(path, O_RDONLY);
    if (file < 0) {
        err(1, "%s", path);
    }
    size_t length = (size_t)lseek(file, 0, SEEK_END);
    const char *start = mmap(NULL, length, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
    if (start == MAP_FAILED) {
        err(1, "%s", path);
    }
    close(file);
    return (Pool){start, start, start + length};
}

static void watch(const Pacer *pacer, int descriptor, Connection *connection)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = connection};
    if (epoll_ctl(pacer->poller, EPOLL_CTL_ADD, descriptor, &event) < 0) {
        err(1, "epoll_ctl");
    }
}

static void connect_all(Pacer *pacer, const char *port)
{
    struct sockaddr_in address = loopback_address(port);
    for (size_t i = 0; i < CONNECTIONS; i++) {
        Connection *connection = &pacer->connections[i];
        connection->socket = loopback_socket(0);
        if (connect(connection->socket, (struct sockaddr *)&address, sizeof(address)) < 0) {
            err(1, "connect");
        }
        watch(pacer, connection->socket, connection);
        pacer->idle[pacer->idle_count++] = connection;
    }
}

static void send_next(Pacer *pacer, Pool *pool, double due)
{
    Connection *connection = pacer->idle[--pacer->idle_count];
    size_t length = strlen(pool->next);
    if (send(connection->socket, pool->next, length, MSG_NOSIGNAL) != (ssize_t)length) {
        err(1, "send");
    }
    connection->due = due;
    pacer->sent++;
    pool->next = pool->next + length + 1 < pool->end ? pool->next + length + 1 : pool->start;
}

static void receive(Pacer *pacer, Connection *connection)
{
    Progress progress = message_receive(&connection->reply, connection->socket);
    if (progress == MESSAGE_PARTIAL) {
        return;
    }
    if (progress == MESSAGE_BROKEN || !connection->reply.is_ok) {
        errx(1, "a request failed");
    }
    pacer->latencies[pacer->answered++] = seconds_now() - connection->due;
    pacer->idle[pacer->idle_count++] = connection;
}

/* Polls without sleeping: waking up would take longer than the gap between two requests. */
static void run(Pacer *pacer, Pool *pool, double rate)
{
    double start = seconds_now();
    while (pacer->answered < pacer->wanted) {
        double due = start + (double)pacer->sent / rate;
        if (pacer->sent < pacer->wanted && pacer->idle_count && due <= seconds_now()) {
            send_next(pacer, pool, due);
        }
        struct epoll_event events[CONNECTIONS + 1];
        int ready = epoll_wait(pacer->poller, events, COUNT_OF(events), 0);
        for (int i = 0; i < ready; i++) {
            if (events[i].data.ptr) {
                receive(pacer, events[i].data.ptr);
            } else { /* Told to end: what is already due still counts. */
                pacer->wanted = MIN(pacer->wanted, (size_t)((seconds_now() - start) * rate) + 1);
            }
        }
    }
}

static int compare_latencies(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double percentile_ms(const Pacer *pacer, double share)
{
    return pacer->latencies[(size_t)((double)pacer->answered * share)] * 1e3;
}

int main(int count, char **arguments)
{
    if (count != 5) {
        errx(2, "usage: bench_pace PORT POOL RATE SECONDS");
    }
    Pool pool = open_pool(arguments[2]);
    double rate = strtod(arguments[3], NULL);
    Pacer pacer = {.poller = epoll_create1(0)};
    pacer.wanted = (size_t)(rate * strtod(arguments[4], NULL)) + 1;
    pacer.latencies = calloc(pacer.wanted, sizeof(double));
    if (!pacer.latencies) {
        err(1, "calloc");
    }
    connect_all(&pacer, arguments[1]);
    watch(&pacer, STDIN_FILENO, NULL);
    puts("ready");
    (void)fflush(stdout);

    run(&pacer, &pool, rate);
    qsort(pacer.latencies, pacer.answered, sizeof(double), compare_latencies);
    printf("{\"requests\": %zu, \"latencies\": [%f, %f, %f]}\n", pacer.answered,
           percentile_ms(&pacer, 0.5), percentile_ms(&pacer, 0.99), percentile_ms(&pacer, 0.999));
    free(pacer.latencies);
    return 0;
}
