/* Views handle named requests, never keys. One table binds the keys and makes the help. */
#pragma once

#include <glib.h>

typedef enum {
    REQUEST_NONE,
    REQUEST_DOWN,
    REQUEST_UP,
    REQUEST_PAGE_DOWN,
    REQUEST_PAGE_UP,
    REQUEST_HALF_DOWN,
    REQUEST_HALF_UP,
    REQUEST_WHEEL_DOWN,
    REQUEST_WHEEL_UP,
    REQUEST_FIRST,
    REQUEST_LAST,
    REQUEST_LEFT,
    REQUEST_RIGHT,
    REQUEST_LIST_DOWN,
    REQUEST_LIST_UP,
    REQUEST_SEARCH,
    REQUEST_FIND_NEXT,
    REQUEST_FIND_PREVIOUS,
    REQUEST_NEXT_DENIAL,
    REQUEST_PREVIOUS_DENIAL,
    REQUEST_NEXT_QUESTION,
    REQUEST_PREVIOUS_QUESTION,
    REQUEST_NEXT_MEMORY,
    REQUEST_PREVIOUS_MEMORY,
    REQUEST_NEXT_GATE,
    REQUEST_PREVIOUS_GATE,
    REQUEST_ENTER,
    REQUEST_SWITCH,
    REQUEST_MAXIMISE,
    REQUEST_TAB_DETAILS,
    REQUEST_TAB_CONTEXT,
    REQUEST_TAB_REQUEST,
    REQUEST_TAB_RESPONSE,
    REQUEST_PAGER,
    REQUEST_FOLD,
    REQUEST_FOLD_ALL,
    REQUEST_UNFOLD_ALL,
    REQUEST_FILTER,
    REQUEST_FILTER_VERDICT,
    REQUEST_SORT,
    REQUEST_REVERSE,
    REQUEST_FOLLOW,
    REQUEST_RUNS,
    REQUEST_TIMELINE,
    REQUEST_MEMORY,
    REQUEST_RESULTS,
    REQUEST_COMPARE,
    REQUEST_RELOAD,
    REQUEST_HELP,
    REQUEST_CANCEL,
    REQUEST_CLOSE,
    REQUEST_QUIT,
} Request;

#define MAX_KEYS_PER_REQUEST 3

typedef struct {
    Request request; /* REQUEST_NONE heads a group */
    int keys[MAX_KEYS_PER_REQUEST];
    const char *help; /* NULL ends the table */
} Binding;

extern const Binding bindings[];

/* `key` is as from screen_read_key. */
Request keys_request(int key);
/* "j, Down". */
char *keys_describe(const Binding *binding);
