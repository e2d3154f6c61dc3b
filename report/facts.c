#include "report/facts.h"

#include <string.h>

#include "base/array.h"

static void fact_free(gpointer data)
{
    Fact *fact = data;
    g_free(fact->name);
    g_free(fact->value);
    g_free(fact->write.content);
    g_free(fact->write.call);
    g_free(fact->write.follows);
    g_free(fact);
}

GPtrArray *fact_table_new(void)
{
    return g_ptr_array_new_with_free_func(fact_free);
}

Fact *fact_table_find(const GPtrArray *table, const char *name)
{
    ARRAY_EACH (Fact, fact, table) {
        if (strcmp(fact->name, name) == 0)
            return fact;
    }
    return NULL;
}

Fact *fact_table_set(GPtrArray *table, const char *name, const char *value)
{
    Fact *fact = fact_table_find(table, name);
    if (!fact) {
        fact = g_new0(Fact, 1);
        fact->name = g_strdup(name);
        g_ptr_array_add(table, fact);
    }
    g_free(fact->value);
    fact->value = g_strdup(value);
    return fact;
}

void facts_clear(Facts *facts)
{
    g_free(facts->frontend);
    g_free(facts->mode);
    g_free(facts->sandbox);
    g_free(facts->model);
    g_free(facts->system_prompt);
    g_free(facts->reviewer_model);
    g_free(facts->reviewer_prompt);
    g_free(facts->audit_count);
    g_clear_pointer(&facts->tools, g_ptr_array_unref);
    g_clear_pointer(&facts->memory, g_ptr_array_unref);
    g_clear_pointer(&facts->policy, g_ptr_array_unref);
    g_clear_pointer(&facts->files, g_ptr_array_unref);
    *facts = (Facts){0};
}

/* A fact that varies between runs of one target says nothing about how two targets differ. */
static void forget_if_varying(char **value, const char *again)
{
    if (again && g_strcmp0(*value, again) != 0)
        g_clear_pointer(value, g_free);
}

/* A write in any run is something that the target does. */
static void merge_writes(GPtrArray *writes, const GPtrArray *again)
{
    ARRAY_EACH (const Fact, write, writes ? again : NULL) {
        if (!fact_table_find(writes, write->name))
            fact_table_set(writes, write->name, write->value);
    }
}

void facts_merge(Facts *facts, const Facts *again)
{
    forget_if_varying(&facts->frontend, again->frontend);
    forget_if_varying(&facts->mode, again->mode);
    forget_if_varying(&facts->sandbox, again->sandbox);
    forget_if_varying(&facts->model, again->model);
    forget_if_varying(&facts->system_prompt, again->system_prompt);
    forget_if_varying(&facts->reviewer_model, again->reviewer_model);
    forget_if_varying(&facts->reviewer_prompt, again->reviewer_prompt);
    forget_if_varying(&facts->audit_count, again->audit_count);
    merge_writes(facts->memory, again->memory);
    merge_writes(facts->policy, again->policy);
}

char *facts_describe_setup(const Facts *facts)
{
    if (!facts->frontend)
        return facts->mode ? g_strconcat("mode ", facts->mode, NULL) : NULL;
    return g_strconcat("front end ", facts->frontend, facts->mode ? ", mode " : NULL, facts->mode,
                       NULL);
}
