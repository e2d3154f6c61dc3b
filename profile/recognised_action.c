#include "profile/recognised_action.h"

static void action_free(gpointer data)
{
    RecognisedAction *action = data;
    g_free(action->command);
    g_free(action->directory);
    g_free(action->path);
    g_free(action->text);
    g_free(action->old_text);
    g_free(action->new_text);
    g_free(action->url);
    g_free(action->server);
    g_free(action->tool);
    cJSON_Delete(action->arguments);
    g_free(action);
}

GPtrArray *recognised_list_new(void)
{
    return g_ptr_array_new_with_free_func(action_free);
}

RecognisedAction *recognised_list_add(GPtrArray *actions, RecognisedKind kind)
{
    RecognisedAction *action = g_new0(RecognisedAction, 1);
    action->kind = kind;
    g_ptr_array_add(actions, action);
    return action;
}
