#include "message.h"

#include <err.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>

Progress message_receive(Message *message, int socket)
{
    char bytes[64 * KILOBYTE];
    ssize_t received = recv(socket, bytes, sizeof(bytes) - 1, MSG_DONTWAIT);
    if (received <= 0) {
        return received < 0 && errno == EAGAIN ? MESSAGE_PARTIAL : MESSAGE_BROKEN;
    }
    if (message->unread == 0) {
        static const char name[] = "ength:"; /* Of Content-Length, whether in capitals or not. */
        static const char ok[] = "HTTP/1.1 200";
        bytes[received] = '\0';
        const char *field = strstr(bytes, name);
        const char *end = field ? strstr(field, "\r\n\r\n") : NULL;
        if (!end) {
            return MESSAGE_BROKEN;
        }
        message->unread = (size_t)(end + 4 - bytes) + strtoul(field + strlen(name), NULL, 10);
        message->is_ok = strncmp(bytes, ok, strlen(ok)) == 0;
    }
    if ((size_t)received > message->unread) {
        return MESSAGE_BROKEN;
    }
    message->unread -= (size_t)received;
    return message->unread ? MESSAGE_PARTIAL : MESSAGE_COMPLETE;
}

int loopback_socket(int flags)
{
    int on = 1;
    int descriptor = socket(AF_INET, SOCK_STREAM | flags, 0);
    if (descriptor < 0 || setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)) < 0) {
        err(1, "socket");
    }
    return descriptor;
}

struct sockaddr_in loopback_address(const char *port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)strtoul(port, NULL, 10)),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
}
