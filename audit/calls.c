#include "audit/calls.h"

#include "base/builtin.h"
#include "base/document.h"

extern const Builtin builtin_calls[];

static cJSON *read_list(const char *key)
{
    g_autoptr(Document) document = document_parse(builtin_calls->name, builtin_calls->data,
                                                  builtin_calls->len, &schema_any, NULL);
    return json_copy(json_member(document->root, key));
}

GStrv calls_list_everyday(void)
{
    g_autoptr(cJSON) list = read_list("everyday");
    return json_strv(list);
}

cJSON *calls_list_risky(void)
{
    return read_list("risky");
}
