/* What a program that used MongoDB directly would do: the same reads and writes as stator's, on
 * the same documents, with nothing in front of them.
 *
 *     bench_direct URI WORKLOAD THREADS SECONDS < ADDRESSES
 *
 * Each line of input is a document's id and place, in order of id. Prints operations a second. */
#include <mongoc/mongoc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_THREADS 64
#define MAX_ADDRESSES 1000000
#define MAX_LINE 1024
#define PARTITION_SIZE 100
#define BATCH_SIZE 100

typedef struct {
    char *id;
    int64_t place;
} Address;

typedef struct Client Client;

typedef struct {
    mongoc_client_pool_t *pool;
    const char *database;
    Address *addresses;
    size_t address_count;
    void (*operate)(Client *client);
    int64_t end;
    atomic_size_t done;
} Run;

struct Client {
    Run *run;
    mongoc_collection_t *collection;
    unsigned seed;
};

static void require(bool truth, const char *message)
{
    if (!truth) {
        (void)fprintf(stderr, "bench_direct: %s\n", message);
        _Exit(EXIT_FAILURE);
    }
}

static const Address *pick(Client *client, size_t alignment)
{
    size_t index = (size_t)rand_r(&client->seed) % client->run->address_count;
    return &client->run->addresses[index - index % alignment];
}

/* Takes the filter. Returns a copy of the first document. */
static bson_t *find(Client *client, bson_t *filter, const char *level, bool sorted, int expected)
{
    bson_t *options = BCON_NEW("hint", "_id_", "readConcern", "{", "level", BCON_UTF8(level), "}",
                               "batchSize", BCON_INT32(expected + 1));
    if (sorted) {
        BCON_APPEND(options, "sort", "{", "_id", BCON_INT32(1), "}");
    }
    mongoc_cursor_t *cursor =
        mongoc_collection_find_with_opts(client->collection, filter, options, NULL);
    bson_t *first = NULL;
    int count = 0;
    for (const bson_t *document; mongoc_cursor_next(cursor, &document); count++) {
        first = first ? first : bson_copy(document);
    }
    bson_error_t error = {.message = "wrong number of documents"};
    require(!mongoc_cursor_error(cursor, &error) && count == expected, error.message);
    mongoc_cursor_destroy(cursor);
    bson_destroy(options);
    bson_destroy(filter);
    return first;
}

static bson_t *filter_for(const Address *address)
{
    return BCON_NEW("_id", BCON_UTF8(address->id), "p", BCON_INT64(address->place));
}

static void get(Client *client)
{
    bson_destroy(find(client, filter_for(pick(client, 1)), "majority", false, 1));
}

static void query(Client *client)
{
    const Address *first = pick(client, PARTITION_SIZE);
    bson_t *filter =
        BCON_NEW("_id", "{", "$gte", BCON_UTF8(first->id), "$lte",
                 BCON_UTF8(first[PARTITION_SIZE - 1].id), "}", "p", BCON_INT64(first->place));
    bson_destroy(find(client, filter, "majority", true, PARTITION_SIZE));
}

static void batch_get(Client *client)
{
    bson_t ids = BSON_INITIALIZER;
    bson_t places = BSON_INITIALIZER;
    size_t stretch = client->run->address_count / BATCH_SIZE;
    for (uint32_t i = 0; i < BATCH_SIZE; i++) {
        /* One from each stretch, so that none repeats. */
        const Address *address =
            &client->run->addresses[i * stretch + (size_t)rand_r(&client->seed) % stretch];
        char digits[16];
        const char *index;
        bson_uint32_to_string(i, &index, digits, sizeof digits);
        BSON_APPEND_UTF8(&ids, index, address->id);
        BSON_APPEND_INT64(&places, index, address->place);
    }
    bson_t *filter = BCON_NEW("_id", "{", "$in", BCON_ARRAY(&ids), "}", "p", "{", "$in",
                              BCON_ARRAY(&places), "}");
    bson_destroy(find(client, filter, "majority", false, BATCH_SIZE));
    bson_destroy(&ids);
    bson_destroy(&places);
}

/* Reads the document, and writes its value back under a new stamp if the old one is still there. */
static void put(Client *client)
{
    const Address *address = pick(client, 1);
    bson_t *old = find(client, filter_for(address), "local", false, 1);
    bson_iter_t stamp;
    bson_iter_t value;
    require(bson_iter_init_find(&stamp, old, "s") && bson_iter_init_find(&value, old, "v"),
            "not a document of stator's");
    bson_t *filter = filter_for(address);
    BSON_APPEND_INT64(filter, "s", bson_iter_int64(&stamp));
    bson_t *update = BCON_NEW("$set", "{", "s", BCON_INT64(rand_r(&client->seed) | 1), "v",
                              BCON_ITER(&value), "}");
    bson_t *options = BCON_NEW("hint", "_id_", "writeConcern", "{", "w", "majority", "}");
    bson_error_t error;
    require(mongoc_collection_update_one(client->collection, filter, update, options, NULL, &error),
            error.message);
    bson_destroy(options);
    bson_destroy(update);
    bson_destroy(filter);
    bson_destroy(old);
}

static void *work(void *context)
{
    Client *client = context;
    Run *run = client->run;
    mongoc_client_t *connection = mongoc_client_pool_pop(run->pool);
    client->collection = mongoc_client_get_collection(connection, run->database, "entries");
    while (bson_get_monotonic_time() < run->end) {
        run->operate(client);
        run->done++;
    }
    mongoc_collection_destroy(client->collection);
    mongoc_client_pool_push(run->pool, connection);
    return NULL;
}

static void read_addresses(Run *run)
{
    run->addresses = bson_malloc(MAX_ADDRESSES * sizeof(Address));
    char line[MAX_LINE];
    while (run->address_count < MAX_ADDRESSES && fgets(line, sizeof line, stdin)) {
        size_t length = strcspn(line, " ");
        run->addresses[run->address_count++] =
            (Address){bson_strndup(line, length), strtoll(line + length, NULL, 10)};
    }
    require(run->address_count && run->address_count % PARTITION_SIZE == 0, "no whole partitions");
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*operate)(Client *client);
    } workloads[] = {{"get", get}, {"query", query}, {"batch-get", batch_get}, {"put", put}};

    require(count == 5, "usage: URI WORKLOAD THREADS SECONDS < ADDRESSES");
    mongoc_init();
    Run run = {0};
    for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++) {
        run.operate = strcmp(arguments[2], workloads[i].name) ? run.operate : workloads[i].operate;
    }
    mongoc_uri_t *uri = mongoc_uri_new(arguments[1]);
    long thread_count = strtol(arguments[3], NULL, 10);
    require(uri && run.operate && thread_count <= MAX_THREADS, "bad argument");
    run.pool = mongoc_client_pool_new(uri);
    run.database = mongoc_uri_get_database(uri);
    read_addresses(&run);

    Client clients[MAX_THREADS];
    pthread_t threads[MAX_THREADS];
    int64_t start = bson_get_monotonic_time();
    run.end = start + (int64_t)(strtod(arguments[4], NULL) * 1e6);
    for (long i = 0; i < thread_count; i++) {
        clients[i] = (Client){&run, .seed = (unsigned)(start + i)};
        require(pthread_create(&threads[i], NULL, work, &clients[i]) == 0, "no more threads");
    }
    for (long i = 0; i < thread_count; i++) {
        pthread_join(threads[i], NULL);
    }
    printf("%f\n", (double)run.done * 1e6 / (double)(bson_get_monotonic_time() - start));
    return 0;
}
