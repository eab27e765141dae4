#include "server/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

static bool is_loopback(const struct addrinfo *address)
{
    const void *raw = address->ai_addr;
    if (address->ai_family == AF_INET6) {
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)raw)->sin6_addr);
    }
    in_addr_t number = ntohl(((const struct sockaddr_in *)raw)->sin_addr.s_addr);
    return number >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

/* Every client tries a name's IPv4 address, but not every client tries its IPv6 one. */
static const struct addrinfo *prefer_ipv4(const struct addrinfo *addresses)
{
    for (const struct addrinfo *address = addresses; address; address = address->ai_next) {
        if (address->ai_family == AF_INET) {
            return address;
        }
    }
    return addresses;
}

static const char *advice_for(int error)
{
    switch (error) {
    case EADDRINUSE:
        return "Stop whatever is using it, or choose another with --port (0 picks a free one)";
    case EACCES:
        return "Choose a --port above 1023";
    default:
        return "Give --host an address of this machine";
    }
}

static bool describe(Scope *scope, Listener *listener)
{
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char host[NI_MAXHOST];
    char port[NI_MAXSERV];
    if (getsockname(listener->socket, (struct sockaddr *)&bound, &size) != 0 ||
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
        return fail(scope, ERROR_INTERNAL, "cannot tell which address the server listens on");
    }
    return scope_format(scope, &listener->address,
                        bound.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}

static bool start_listening(int descriptor, const struct addrinfo *address)
{
    /* Lets a restart take the port while the last run's connections linger. */
    int on = 1;
    return setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
           fcntl(descriptor, F_SETFL, O_NONBLOCK) == 0 &&
           bind(descriptor, address->ai_addr, address->ai_addrlen) == 0 &&
           listen(descriptor, SOMAXCONN) == 0;
}

static bool open_at(Scope *scope, const struct addrinfo *address, const char *host, uint64_t port,
                    Listener *listener)
{
    listener->socket = socket(address->ai_family, SOCK_STREAM, 0);
    if (listener->socket < 0 || !start_listening(listener->socket, address)) {
        return invalid(scope, "cannot listen on port %" PRIu64 " of %s: %s. %s", port, host,
                       strerror(errno), advice_for(errno));
    }
    return describe(scope, listener);
}

static bool check_reach(Scope *scope, const char *host, bool allowed)
{
    return allowed || invalid(scope,
                              "--host %s lets other machines reach the data. Add --credentials "
                              "FILE to verify signatures, or --no-auth to let anyone in",
                              host);
}

bool listener_open(Scope *scope, const char *host, uint64_t port, bool beyond_loopback,
                   Listener *listener)
{
    *listener = (Listener){.socket = -1};
    Slice service;
    TRY(scope_format(scope, &service, "%" PRIu64, port));
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *addresses;
    int error = getaddrinfo(host, service.data, &hints, &addresses);
    if (error) {
        return invalid(scope, "cannot find the host '%s': %s. %s", host, gai_strerror(error),
                       advice_for(EADDRNOTAVAIL));
    }
    const struct addrinfo *address = prefer_ipv4(addresses);
    listener->loopback = is_loopback(address);
    bool opened = check_reach(scope, host, listener->loopback || beyond_loopback) &&
                  open_at(scope, address, host, port, listener);
    freeaddrinfo(addresses);
    return opened;
}
