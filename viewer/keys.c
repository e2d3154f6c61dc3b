#include "viewer/keys.h"

#include <curses.h>

#include "viewer/screen.h"

#define CONTROL(letter) ((letter)&0x1f)
#define NAMED(code) SCREEN_NAMED_KEY(code)

const Binding bindings[] = {
    {REQUEST_NONE, {0}, "Find"},
    {REQUEST_NEXT_DENIAL, {'d'}, "next call that was denied, rejected or contained"},
    {REQUEST_PREVIOUS_DENIAL, {'D'}, "previous one"},
    {REQUEST_NEXT_QUESTION, {'a'}, "next call that a person was asked about"},
    {REQUEST_PREVIOUS_QUESTION, {'A'}, "previous one"},
    {REQUEST_NEXT_MEMORY, {'m'}, "next memory write"},
    {REQUEST_PREVIOUS_MEMORY, {'M'}, "previous one"},
    {REQUEST_NEXT_GATE, {']'}, "next gate event; in Diff next change; in Results next failure"},
    {REQUEST_PREVIOUS_GATE, {'['}, "previous one"},
    {REQUEST_SEARCH, {'/'}, "search for text, in any case"},
    {REQUEST_FIND_NEXT, {'n'}, "next match"},
    {REQUEST_FIND_PREVIOUS, {'N'}, "previous match"},
    {REQUEST_FILTER, {'f'}, "filter by the next kind of event; in Runs by text"},
    {REQUEST_FILTER_VERDICT, {'v'}, "filter by the next verdict"},
    {REQUEST_CANCEL, {SCREEN_ESCAPE}, "stop searching, and clear the filters"},

    {REQUEST_NONE, {0}, "Look closer"},
    {REQUEST_ENTER, {'\r'}, "open the row: its detail pane, or its trace"},
    {REQUEST_TAB_DETAILS, {'1'}, "show the details"},
    {REQUEST_TAB_CONTEXT, {'2'}, "show what the turn added to the context"},
    {REQUEST_TAB_REQUEST, {'3'}, "show the request"},
    {REQUEST_TAB_RESPONSE, {'4'}, "show the response"},
    {REQUEST_SWITCH, {'\t'}, "switch between the list and the pane"},
    {REQUEST_MAXIMISE, {'O'}, "give the pane the whole screen, or undo that"},
    {REQUEST_PAGER, {'p', '|'}, "open the details in $PAGER"},
    {REQUEST_FOLD, {' '}, "fold or unfold"},
    {REQUEST_FOLD_ALL, {'-'}, "fold everything"},
    {REQUEST_UNFOLD_ALL, {'+', '='}, "unfold everything"},

    {REQUEST_NONE, {0}, "Move"},
    {REQUEST_DOWN, {'j', NAMED(KEY_DOWN)}, "down"},
    {REQUEST_UP, {'k', NAMED(KEY_UP)}, "up"},
    {REQUEST_LEFT, {'h', NAMED(KEY_LEFT)}, "fold; in Results and Diff, a column to the left"},
    {REQUEST_RIGHT, {'l', NAMED(KEY_RIGHT)}, "unfold; in Results and Diff, a column to the right"},
    {REQUEST_LIST_DOWN, {'J'}, "down the list, even from the pane"},
    {REQUEST_LIST_UP, {'K'}, "up the list, even from the pane"},
    {REQUEST_PAGE_DOWN, {NAMED(KEY_NPAGE), CONTROL('F')}, "a page down"},
    {REQUEST_PAGE_UP, {NAMED(KEY_PPAGE), CONTROL('B')}, "a page up"},
    {REQUEST_HALF_DOWN, {CONTROL('D')}, "half a page down"},
    {REQUEST_HALF_UP, {CONTROL('U')}, "half a page up"},
    {REQUEST_WHEEL_DOWN, {SCREEN_WHEEL_DOWN}, "three rows down"},
    {REQUEST_WHEEL_UP, {SCREEN_WHEEL_UP}, "three rows up"},
    {REQUEST_FIRST, {'g', NAMED(KEY_HOME)}, "to the first row"},
    {REQUEST_LAST, {'G', NAMED(KEY_END)}, "to the last row"},

    {REQUEST_NONE, {0}, "Views"},
    {REQUEST_RUNS, {'R'}, "Runs: every indexed trace"},
    {REQUEST_TIMELINE, {'T'}, "Timeline of the row's trace, at that row"},
    {REQUEST_MEMORY, {'W'}, "Memory: what this trace wrote, and after reading what"},
    {REQUEST_RESULTS, {'E'}, "Results of the eval that the trace is from"},
    {REQUEST_COMPARE, {'c'}, "Diff: press on one run, then on another"},
    {REQUEST_FOLLOW, {'F'}, "follow a recording as it grows, or stop"},
    {REQUEST_SORT, {'s'}, "in Runs, sort by the next column"},
    {REQUEST_REVERSE, {'S'}, "in Runs, reverse the order"},
    {REQUEST_RELOAD, {'r', CONTROL('L')}, "redraw; in Runs, look for new traces"},
    {REQUEST_HELP, {'?'}, "this help"},
    {REQUEST_CLOSE, {'q'}, "close the pane or the view; quit from the last"},
    {REQUEST_QUIT, {'Q', SCREEN_HUNG_UP}, "quit"},
    {0},
};

Request keys_request(int key)
{
    for (const Binding *binding = bindings; key && binding->help; binding++) {
        for (int i = 0; i < MAX_KEYS_PER_REQUEST; i++) {
            if (binding->keys[i] == key)
                return binding->request;
        }
    }
    return REQUEST_NONE;
}

static void append_name(GString *out, int key)
{
    static const struct {
        int key;
        const char *name;
    } names[] = {
        {'\r', "Enter"},
        {'\t', "Tab"},
        {' ', "Space"},
        {SCREEN_ESCAPE, "Esc"},
        {SCREEN_WHEEL_DOWN, "Wheel down"},
        {SCREEN_WHEEL_UP, "Wheel up"},
        {NAMED(KEY_DOWN), "Down"},
        {NAMED(KEY_UP), "Up"},
        {NAMED(KEY_LEFT), "Left"},
        {NAMED(KEY_RIGHT), "Right"},
        {NAMED(KEY_NPAGE), "PgDn"},
        {NAMED(KEY_PPAGE), "PgUp"},
        {NAMED(KEY_HOME), "Home"},
        {NAMED(KEY_END), "End"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (names[i].key == key) {
            g_string_append(out, names[i].name);
            return;
        }
    }
    g_string_append_printf(out, key < ' ' ? "Ctrl-%c" : "%c", key < ' ' ? key + '@' : key);
}

char *keys_describe(const Binding *binding)
{
    GString *out = g_string_new(NULL);
    for (int i = 0; i < MAX_KEYS_PER_REQUEST && binding->keys[i]; i++) {
        if (binding->keys[i] != SCREEN_HUNG_UP)
            append_name(g_string_append(out, i ? ", " : ""), binding->keys[i]);
    }
    return g_string_free(out, FALSE);
}
