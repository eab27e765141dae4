/* targets.c: the tables of a load, and which of them an item goes to. */
#include "cli/load/plan.h"
#include "db/tables/tables.h"
#include "files/yaml.h"

#include <strings.h>

static bool copy_table(Transaction *transaction, void *context)
{
    Target *target = context;
    Table *table;
    TRY(table_edit(transaction, target->schema.name, &table));
    target->table = table;
    return true;
}

/* A table that exists stays as it is, so its own definition is the one that items must fit. */
static bool add_target(Plan *plan, Schema schema)
{
    Scope *scope = plan->scope;
    const Json *description;
    TRY(client_describe(scope, plan->client, schema.name, &description));
    if (description) {
        schema.properties = description;
        schema.template = NULL;
    }
    TRY(schema.properties || invalid(scope,
                                     "There is no table %.*s. Give a file that defines it, or "
                                     "name another with --table",
                                     SLICE_FORMAT(schema.name)));
    Target target = {.schema = schema, .exists = description};
    Task task = {.database = plan->rehearsal.database,
                 .scope = scope,
                 .run = copy_table,
                 .context = &target};
    TRY(schema_create(scope, &plan->rehearsal, &schema) && task_run(&task));
    BUFFER_PUSH(&plan->targets, target);
    return !plan->targets.failed;
}

/* Schemas */

static bool read_yaml(Buffer *schemas, Source *source)
{
    Scope *scope = schemas->scope;
    Json *document;
    TRY(input_fill(scope, &source->input, INPUT_MAX_WINDOW));
    TRY(source->input.ended || invalid(scope, "This is too large for a template"));
    TRY(yaml_read(scope, source->input.window, &document, &source->line));
    source->line = 0;
    input_close(&source->input);
    return is_schema(document) ? schemas_find(schemas, document)
                               : invalid(scope, "This is not a template or a table's definition");
}

/* Schemas come before any items in a file. */
static bool read_json(Buffer *schemas, Source *source)
{
    for (;;) {
        Json *document;
        Slice text;
        Scope trial = {0};
        bool taken = source_next(&trial, source, &document, &text) ||
                     invalid(schemas->scope, "%.*s", SLICE_FORMAT(trial.error.message));
        bool found = taken && document && is_schema(document);
        scope_free(&trial);
        if (!found) {
            source->pending = text;
            return taken;
        }
        TRY(json_parse(schemas->scope, text, &document) && schemas_find(schemas, document));
    }
}

static bool read_source(Buffer *schemas, Source *source)
{
    if (source->format == FORMAT_CSV || source->is_exported) {
        return true;
    }
    size_t before = schemas->length;
    TRY(source_open(schemas->scope, source));
    TRY(source->format == FORMAT_YAML ? read_yaml(schemas, source) : read_json(schemas, source));
    /* There may be thousands of files of items, and any but a pipe can be opened again. */
    if (schemas->length == before && source->pending.data && source->size > 0) {
        input_close(&source->input);
        source->pending = (Slice){0};
    }
    return true;
}

bool plan_read_schemas(Plan *plan)
{
    Scope *scope = plan->scope;
    Buffer found = buffer_in(scope);
    for (size_t i = 0; i < BUFFER_COUNT(&plan->sources, Source); i++) {
        Source *source = plan_source(plan, i);
        TRY(read_source(&found, source) || source_blame(scope, source, scope));
        for (; plan->defined < BUFFER_COUNT(&found, Schema); plan->defined++) {
            BUFFER_ELEMENTS(&found, Schema)[plan->defined].source = i;
        }
    }
    for (size_t i = 0; i < BUFFER_COUNT(&found, Schema); i++) {
        Schema schema = BUFFER_ELEMENTS(&found, Schema)[i];
        if (plan->defined == 1 && plan->options->table) {
            schema.name = slice_of(plan->options->table);
        }
        TRY(add_target(plan, schema) ||
            invalid(scope, "%s, table %.*s: %.*s", plan_source(plan, schema.source)->path,
                    SLICE_FORMAT(schema.name), SLICE_FORMAT(scope->error.message)));
    }
    return true;
}

/* Choosing */

static Slice name_for_file(const Plan *plan, const Source *source)
{
    Slice stem = source->table_name;
    Slice name = stem;
    for (size_t i = 0; i < plan->defined; i++) {
        Slice defined = plan_target(plan, i)->schema.name;
        if (plan->defined == 1 || slice_equals(defined, stem)) {
            return defined;
        }
        if (defined.length == stem.length &&
            strncasecmp(defined.data, stem.data, stem.length) == 0) {
            name = defined;
        }
    }
    return name;
}

bool plan_choose_target(Scope *scope, Plan *plan, const Source *source, Slice named, size_t *number)
{
    Slice name = named.data ? named : name_for_file(plan, source);
    if (plan->options->table && (!named.data || plan->defined <= 1)) {
        name = slice_of(plan->options->table);
    }
    for (*number = 0; *number < BUFFER_COUNT(&plan->targets, Target); ++*number) {
        if (slice_equals(plan_target(plan, *number)->schema.name, name)) {
            return true;
        }
    }
    Schema schema = {0};
    TRY(name.length >= 3 || invalid(scope, "Name the table for these items with --table"));
    return (scope_copy(plan->scope, name, &schema.name) && add_target(plan, schema)) ||
           invalid(scope, "%.*s", SLICE_FORMAT(plan->scope->error.message));
}
