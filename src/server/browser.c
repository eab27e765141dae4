#include "server/browser.h"

static Slice without_port(Slice host)
{
    size_t end = host.length;
    while (end && host.data[end - 1] >= '0' && host.data[end - 1] <= '9') {
        end--;
    }
    return end && host.data[end - 1] == ':' ? (Slice){host.data, end - 1} : host;
}

/* No name in the DNS has this form, so nobody can rebind it. */
static bool is_address(Slice name)
{
    if (slice_starts_with(name, SLICE("["))) {
        return true;
    }
    for (size_t i = 0; i < name.length; i++) {
        if (name.data[i] != '.' && (name.data[i] < '0' || name.data[i] > '9')) {
            return false;
        }
    }
    return true;
}

static bool is_loopback(Slice name)
{
    const Slice domain = SLICE(".localhost");
    return (slice_starts_with(name, SLICE("127.")) && is_address(name)) ||
           slice_equals_any_case(name, SLICE("localhost")) || slice_equals(name, SLICE("[::1]")) ||
           (name.length > domain.length &&
            slice_equals_any_case(slice_from(name, name.length - domain.length), domain));
}

bool browser_check_host(Scope *scope, const ServerOptions *options, const HttpRequest *request)
{
    Slice name = without_port(request->host);
    if (options->credentials || !request->host.data || is_loopback(name)) {
        return true;
    }
    if (!options->no_auth) {
        return fail(scope, ERROR_ACCESS_DENIED,
                    "The Host header is not a loopback name. Connect to localhost or 127.0.0.1, "
                    "or start the server with --credentials or --no-auth");
    }
    return !request->origin.data || is_address(name) ||
           browser_allowed_origin(options, request).data ||
           fail(scope, ERROR_ACCESS_DENIED,
                "Without --credentials, a web page must reach the server as localhost or by its "
                "IP address, or have its origin listed in --cors");
}

Slice browser_allowed_origin(const ServerOptions *options, const HttpRequest *request)
{
    if (!request->origin.length) {
        return (Slice){0};
    }
    for (Slice rest = slice_of(options->cors); rest.length;) {
        Slice allowed = slice_trim(slice_take_until(&rest, ','));
        if (slice_equals(allowed, SLICE("*"))) {
            return allowed;
        }
        if (slice_equals_any_case(request->origin, allowed)) {
            return request->origin;
        }
    }
    return (Slice){0};
}

static bool is_origin(Slice text)
{
    Slice scheme = slice_take_until(&text, ':');
    return scheme.length && slice_skip(&text, SLICE("//")) && text.length &&
           !memchr(text.data, '/', text.length) && !memchr(text.data, '*', text.length);
}

bool browser_check_origins(Scope *scope, const char *origins)
{
    for (Slice rest = slice_of(origins); rest.length;) {
        Slice origin = slice_trim(slice_take_until(&rest, ','));
        if (!slice_equals(origin, SLICE("*")) && !is_origin(origin)) {
            return invalid(scope,
                           "--cors takes * or origins such as http://localhost:3000, with no "
                           "path or final slash, not '%.*s'",
                           SLICE_FORMAT(origin));
        }
    }
    return true;
}
