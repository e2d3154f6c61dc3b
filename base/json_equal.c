#include "base/json_equal.h"

#include <string.h>

static int compare_keys(gconstpointer left, gconstpointer right)
{
    return strcmp((*(const cJSON *const *)left)->string, (*(const cJSON *const *)right)->string);
}

/* `first` and the members after it. Those of one key keep their order. */
static GPtrArray *sort_members(const cJSON *first)
{
    GPtrArray *members = g_ptr_array_new();
    for (; first; first = first->next)
        g_ptr_array_add(members, (cJSON *)first);
    g_ptr_array_sort(members, compare_keys);
    return members;
}

static gboolean equal_in_any_order(const cJSON *first_left, const cJSON *first_right)
{
    g_autoptr(GPtrArray) left = sort_members(first_left);
    g_autoptr(GPtrArray) right = sort_members(first_right);
    gboolean equal = left->len == right->len;
    for (guint i = 0; equal && i < left->len; i++)
        equal = compare_keys(&left->pdata[i], &right->pdata[i]) == 0 &&
                json_equal(left->pdata[i], right->pdata[i]);
    return equal;
}

gboolean json_equal(const cJSON *left, const cJSON *right)
{
    if (!json_first(left) || !json_first(right))
        return cJSON_Compare(left, right, TRUE);
    gboolean is_object = cJSON_IsObject(left);
    if (is_object != cJSON_IsObject(right))
        return FALSE;
    for (left = left->child, right = right->child; left && right;
         left = left->next, right = right->next) {
        if (is_object && strcmp(left->string, right->string) != 0)
            return equal_in_any_order(left, right);
        if (!json_equal(left, right))
            return FALSE;
    }
    return left == right;
}
