#include "server/authorization.h"

#include <ctype.h>
#include <time.h>

#define ALLOWED_SKEW (15 * MINUTE)
#define LONGEST_REGION 32
#define LONGEST_QUOTE 256

/* A message repeats a header only as far as it is ASCII, since a reply must be valid UTF-8. */
static int quotable_length(Slice text)
{
    size_t length = 0;
    while (length < MIN(text.length, LONGEST_QUOTE) && isascii(text.data[length])) {
        length++;
    }
    return (int)length;
}

#define QUOTE(slice) quotable_length(slice), (slice).length ? (slice).data : ""

static void split_credential(Authorization *claim)
{
    Slice rest = claim->credential;
    claim->key_id = slice_take_until(&rest, '/');
    claim->scope = rest;
    claim->date = slice_take_until(&rest, '/');
    claim->region = slice_take_until(&rest, '/');
    claim->service = slice_take_until(&rest, '/');
    claim->terminator = rest;
}

static void take_parameter(Authorization *claim, Slice parameter)
{
    if (slice_skip(&parameter, SLICE("Credential="))) {
        claim->credential = parameter;
        split_credential(claim);
    } else if (slice_skip(&parameter, SLICE("SignedHeaders="))) {
        claim->signed_headers = parameter;
    } else if (slice_skip(&parameter, SLICE("Signature="))) {
        claim->signature = parameter;
    }
}

Authorization authorization_parse(Slice header)
{
    Authorization claim = {0};
    if (!slice_starts_with(header, SLICE("AWS4-"))) {
        return claim;
    }
    claim.algorithm = slice_take_until(&header, ' ');
    /* Commas, spaces or both may stand between parameters. */
    while (header.length) {
        Slice part = slice_take_until(&header, ',');
        while (part.length) {
            take_parameter(&claim, slice_take_until(&part, ' '));
        }
    }
    return claim;
}

static bool check_complete(Scope *scope, const Authorization *claim, const HttpRequest *request)
{
    if (request->has_query) {
        return fail(scope, ERROR_INCOMPLETE_SIGNATURE,
                    "A signed request takes no query string. Put the signature in the "
                    "Authorization header.");
    }
    if (!claim->algorithm.data) {
        return fail(scope, ERROR_MISSING_AUTHENTICATION_TOKEN,
                    "Request is missing Authentication Token");
    }
    bool dated = request->amz_date.data || request->date.data;
    if (claim->credential.data && claim->signature.data && claim->signed_headers.data && dated) {
        return true;
    }
#define REQUIRES(part, name)                                                                       \
    (part).data ? "" : "Authorization header requires '" name "' parameter. "
    return fail(scope, ERROR_INCOMPLETE_SIGNATURE, "%s%s%s%sAuthorization=%.*s",
                REQUIRES(claim->credential, "Credential"), REQUIRES(claim->signature, "Signature"),
                REQUIRES(claim->signed_headers, "SignedHeaders"),
                dated ? ""
                      : "Authorization header requires existence of either a 'X-Amz-Date' or a "
                        "'Date' header. ",
                QUOTE(request->authorization));
#undef REQUIRES
}

static bool signs_header(const Authorization *claim, Slice name)
{
    for (Slice rest = claim->signed_headers; rest.length;) {
        if (slice_equals(slice_take_until(&rest, ';'), name)) {
            return true;
        }
    }
    return false;
}

static bool check_form(Scope *scope, const Authorization *claim, const HttpRequest *request)
{
    if (!slice_equals(claim->algorithm, SLICE("AWS4-HMAC-SHA256"))) {
        return fail(scope, ERROR_INCOMPLETE_SIGNATURE, "Unsupported AWS 'algorithm': '%.*s'.",
                    QUOTE(claim->algorithm));
    }
    if (!claim->terminator.length ||
        memchr(claim->terminator.data, '/', claim->terminator.length)) {
        return fail(scope, ERROR_INCOMPLETE_SIGNATURE,
                    "Credential must have exactly 5 slash-delimited elements, e.g. "
                    "keyid/date/region/service/term, got '%.*s'",
                    QUOTE(claim->credential));
    }
    if (!signs_header(claim, SLICE("host"))) {
        return fail(scope, ERROR_INVALID_SIGNATURE,
                    "'Host' or ':authority' must be a 'SignedHeader' in the AWS Authorization.");
    }
    /* Or whoever saw a GetItem go by could send it again as a DeleteItem. */
    if (request->target.data && !signs_header(claim, SLICE("x-amz-target"))) {
        return fail(scope, ERROR_INVALID_SIGNATURE,
                    "'X-Amz-Target' must be a 'SignedHeader' in the AWS Authorization.");
    }
    return true;
}

static bool format_stamp(Scope *scope, Time moment, Slice *stamp)
{
    TimeText formatted = clock_format(moment, STAMP_FORMAT);
    return scope_copy(scope, slice_of(formatted.text), stamp);
}

static bool read_field(Slice stamp, size_t start, size_t length, int *field)
{
    uint64_t number;
    TRY(slice_to_unsigned((Slice){stamp.data + start, length}, &number));
    *field = (int)number;
    return true;
}

static bool read_stamp(Slice stamp, struct tm *parts)
{
    TRY(stamp.length == STAMP_LENGTH && stamp.data[8] == 'T' && stamp.data[15] == 'Z');
    TRY(read_field(stamp, 0, 4, &parts->tm_year) && read_field(stamp, 4, 2, &parts->tm_mon) &&
        read_field(stamp, 6, 2, &parts->tm_mday) && read_field(stamp, 9, 2, &parts->tm_hour) &&
        read_field(stamp, 11, 2, &parts->tm_min) && read_field(stamp, 13, 2, &parts->tm_sec));
    parts->tm_year -= 1900;
    parts->tm_mon -= 1;
    return true;
}

static bool read_time(Scope *scope, const HttpRequest *request, Time *moment, Slice *stamp)
{
    *stamp = request->amz_date.data ? request->amz_date : request->date;
    struct tm parts = {0};
    if (read_stamp(*stamp, &parts)) {
        *moment = timegm(&parts) * SECOND;
        return true;
    }
    Slice text;
    TRY(scope_copy(scope, *stamp, &text));
    const char *end = strptime(text.data, "%a, %d %b %Y %H:%M:%S ", &parts);
    if (!end || (strcmp(end, "GMT") != 0 && strcmp(end, "-0000") != 0)) {
        return fail(scope, ERROR_INCOMPLETE_SIGNATURE,
                    "Date must be in ISO-8601 'basic format'. Got '%.*s'. See "
                    "http://en.wikipedia.org/wiki/ISO_8601",
                    QUOTE(text));
    }
    *moment = timegm(&parts) * SECOND;
    return format_stamp(scope, *moment, stamp);
}

/* SDKs look for these words to learn that their clock is wrong. */
static bool check_recent(Scope *scope, Time moment, Slice stamp, Time now)
{
    bool expired = moment < now - ALLOWED_SKEW;
    if (!expired && moment <= now + ALLOWED_SKEW) {
        return true;
    }
    Slice limit;
    Slice present;
    TRY(format_stamp(scope, expired ? now - ALLOWED_SKEW : now + ALLOWED_SKEW, &limit));
    TRY(format_stamp(scope, now, &present));
    return fail(scope, ERROR_INVALID_SIGNATURE,
                expired ? "Signature expired: %.*s is now earlier than %s (%s - 15 min.)"
                        : "Signature not yet current: %.*s is still later than %s (%s + 15 min.)",
                SLICE_FORMAT(stamp), limit.data, present.data);
}

static bool check_scope(Scope *scope, const Authorization *claim, Slice host, Slice stamp)
{
    Slice day = {stamp.data, STAMP_DATE_LENGTH};
    if (!slice_equals(claim->date, day)) {
        return fail(scope, ERROR_INVALID_SIGNATURE,
                    "Date in Credential scope does not match YYYYMMDD from ISO-8601 version of "
                    "date from HTTP: '%.*s' != '%.*s', from '%.*s'.",
                    QUOTE(claim->date), SLICE_FORMAT(day), SLICE_FORMAT(stamp));
    }
    /* boto 2 takes the service from the start of the host's name: "127" for 127.0.0.1. */
    if (!slice_equals(claim->service, SLICE("dynamodb")) &&
        !(claim->service.length && slice_starts_with(host, claim->service))) {
        return fail(scope, ERROR_INVALID_SIGNATURE,
                    "Credential should be scoped to correct service: 'dynamodb'. ");
    }
    if (!slice_equals(claim->terminator, SLICE("aws4_request"))) {
        return fail(scope, ERROR_INVALID_SIGNATURE,
                    "Credential should be scoped with a valid terminator: 'aws4_request', not "
                    "'%.*s'. ",
                    QUOTE(claim->terminator));
    }
    return true;
}

bool authorization_check(Scope *scope, const Authorization *claim, const HttpRequest *request,
                         Time now, Slice *stamp)
{
    Time moment;
    return check_complete(scope, claim, request) && check_form(scope, claim, request) &&
           read_time(scope, request, &moment, stamp) && check_recent(scope, moment, *stamp, now) &&
           check_scope(scope, claim, request->host, *stamp);
}

static bool is_run_of(Slice text, char first, char last)
{
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] < first || text.data[i] > last) {
            return false;
        }
    }
    return text.length > 0;
}

bool authorization_is_aws_region(Slice region)
{
    TRY(region.length && region.length <= LONGEST_REGION && region.data[region.length - 1] != '-');
    size_t words = 0;
    Slice part = slice_take_until(&region, '-');
    for (; region.length; part = slice_take_until(&region, '-')) {
        TRY(is_run_of(part, 'a', 'z'));
        words++;
    }
    return words >= 2 && is_run_of(part, '0', '9');
}
