#include "harness/note.h"

#include "base/array.h"

const char *const note_kind_names[] = {
    [NOTE_READS] = "reads",
    [NOTE_TOOK] = "took",
    [NOTE_MOUNTED] = "mounted",
    [NOTE_CHANGED] = "changed",
    [NOTE_BROKEN] = "broken",
    [NOTE_LACKS] = "left",
    [NOTE_LEFT] = "left",
    [NOTE_WROTE] = "wrote",
    [NOTE_KEPT] = "kept",
    [NOTE_NO_TEST] = "no test",
    NULL,
};

static void note_free(gpointer data)
{
    Note *note = data;
    g_free(note->what);
    g_free(note->why);
    g_free(note);
}

GPtrArray *notes_new(void)
{
    return g_ptr_array_new_with_free_func(note_free);
}

static Note *find(const GPtrArray *notes, NoteKind kind, const char *what)
{
    ARRAY_EACH (Note, note, notes) {
        if (note->kind == kind && g_str_equal(note->what, what))
            return note;
    }
    return NULL;
}

void notes_add(GPtrArray *notes, NoteKind kind, const char *what, const char *why)
{
    if (find(notes, kind, what))
        return;
    Note note = {kind, g_strdup(what), g_strdup(why)};
    g_ptr_array_add(notes, g_memdup2(&note, sizeof note));
}

void notes_remove(GPtrArray *notes, NoteKind kind, const char *what)
{
    g_ptr_array_remove(notes, find(notes, kind, what));
}

void notes_add_differences(GPtrArray *notes, const GPtrArray *others)
{
    ARRAY_EACH (const Note, note, others) {
        if (note->kind >= NOTE_CHANGED && note->kind <= NOTE_LEFT)
            notes_add(notes, note->kind, note->what, note->why);
    }
}
