#include "base/log.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

static LogLevel threshold = LOG_WARNING;

void log_set_level(LogLevel level)
{
    threshold = level;
}

bool log_wants(LogLevel level)
{
    return level <= threshold;
}

void log_line(LogLevel level, const char *format, ...)
{
    static const char *const names[] = {"error", "warning", "info", "debug"};
    if (!log_wants(level)) {
        return;
    }
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *letter = text; *letter; letter++) {
        if (iscntrl((unsigned char)*letter)) {
            *letter = '?';
        }
    }
    time_t now = time(NULL);
    struct tm parts;
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    fprintf(stderr, "%s %s %s\n", stamp, names[level], text);
}
