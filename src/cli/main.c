/* main.c: choosing a subcommand and running it. */
#include "cli/commands.h"
#include "cli/serve.h"

#include <signal.h>

#define EXIT_FAILED 1
#define EXIT_MISUSED 2

static const Command *const commands[] = {
    &serve_command, &load_command, &dump_command, &backup_command, &check_command, &migrate_command,
};

static const Command *find_command(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0) {
            return commands[i];
        }
    }
    return NULL;
}

static void write_commands(FILE *out)
{
    fputs("Commands (serve is the default, and each takes --help):\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    }
}

static void write_help(const Command *command)
{
    command_write_help(command, stdout);
    if (command == &serve_command) {
        puts("The flags of DynamoDB Local and dynalite work too.\n");
        write_commands(stdout);
    }
}

static bool parse(Scope *scope, const Command *command, char **arguments, Invocation *invocation)
{
    if (command != &serve_command) {
        return command_parse(scope, command, arguments, invocation);
    }
    Dialect dialect;
    TRY(aliases_translate(scope, &arguments, &dialect));
    TRY(command_parse(scope, command, arguments, invocation));
    serve_set_dialect(invocation->settings, dialect);
    return true;
}

static int run(Scope *scope, const Command *command, char **arguments)
{
    Invocation invocation;
    if (!parse(scope, command, arguments, &invocation)) {
        fprintf(stderr, "stator: %.*s\nSee `stator %s --help`.\n",
                SLICE_FORMAT(scope->error.message), command->name);
        return EXIT_MISUSED;
    }
    if (invocation.wants_help) {
        write_help(command);
    } else if (invocation.wants_version) {
        puts("stator " STATOR_VERSION);
    } else if (!command->run(scope, invocation.settings, invocation.operands)) {
        fprintf(stderr, "stator: %.*s\n", SLICE_FORMAT(scope->error.message));
        return EXIT_FAILED;
    }
    return 0;
}

int main(int count, char **arguments)
{
    bool named = count > 1 && arguments[1][0] != '-';
    const Command *command = named ? find_command(arguments[1]) : &serve_command;
    if (!command) {
        fprintf(stderr, "stator: unknown command '%s'\n", arguments[1]);
        write_commands(stderr);
        return EXIT_MISUSED;
    }
    /* A file past its size limit should fail one write, not the process. */
    signal(SIGXFSZ, SIG_IGN);
    Scope scope = {0};
    int status = run(&scope, command, named ? arguments + 1 : arguments);
    scope_free(&scope);
    return status;
}
