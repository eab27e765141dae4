#include "base/log.h"

#include "base/clock.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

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
    TimeText stamp = clock_format(clock_real(), "%Y-%m-%dT%H:%M:%SZ");
    fprintf(stderr, "%s %s %s\n", stamp.text, names[level], text);
}
