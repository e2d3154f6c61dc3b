#include "recorder/import/import.h"

#include <stdio.h>

#include "base/error.h"
#include "base/pattern.h"
#include "recorder/import/earlier.h"
#include "trace/store.h"

struct Importer {
    SessionVisitor visitor;
    const char *output;
    ImportListener *listener;
    void *data;
    Earlier *earlier;
    /* Of the file in hand. */
    char *source;
    gboolean holds_several;
};

static gboolean wants(SessionVisitor *visitor, const char *id, const char *stamp)
{
    Importer *importer = (Importer *)visitor;
    importer->holds_several = id != NULL;
    const char *trace = earlier_find_unchanged(importer->earlier, importer->source, id, stamp);
    if (trace)
        importer->listener(&(Imported){.outcome = IMPORT_UNCHANGED, .trace = trace},
                           importer->data);
    return !trace;
}

static char *choose_path(const Importer *importer, const EventStart *start, GError **error)
{
    if (!importer->output)
        return trace_store_new_path(start->harness ? start->harness : "agent", error);
    gboolean is_folder = g_file_test(importer->output, G_FILE_TEST_IS_DIR);
    if (!is_folder && importer->holds_several &&
        g_file_test(importer->output, G_FILE_TEST_EXISTS)) {
        error_set(error, ERROR_INPUT,
                  "%s has another session, %s; give -o a folder, to get a trace of each",
                  importer->source, start->session_id);
        return NULL;
    }
    if (!is_folder)
        return g_strdup(importer->output);
    g_autofree char *stem = pattern_capture("([^/]*?)(\\.(jsonl?|db)[^/]*)?\\z", importer->source);
    g_autofree char *id =
        g_strdup_printf("-%.100s", importer->holds_several ? start->session_id : "");
    g_strcanon(id, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '-');
    g_autofree char *name = g_strconcat(stem, importer->holds_several ? id : "", NULL);
    g_autofree char *start_of_path = g_build_filename(importer->output, name, NULL);
    char *path = g_strconcat(start_of_path, TRACE_SUFFIX, NULL);
    /* Transcripts from different folders may have one name. */
    for (guint number = 2; g_file_test(path, G_FILE_TEST_EXISTS) && !trace_store_test(path);
         number++) {
        g_free(path);
        path = g_strdup_printf("%s-%u" TRACE_SUFFIX, start_of_path, number);
    }
    return path;
}

/* The earlier trace stays until the new one is whole. */
static gboolean replace_trace(Transcript *transcript, const char *path, GPtrArray *warnings,
                              GError **error)
{
    g_autofree char *next = g_strconcat(path, ".new", NULL);
    trace_store_discard(next);
    gboolean is_replaced =
        transcript_write(transcript, next, warnings, error) &&
        (rename(next, path) == 0 || error_set_errno(error, ERROR_RUN, "cannot replace %s", path));
    trace_store_discard(next);
    return is_replaced;
}

static void take(SessionVisitor *visitor, Transcript *transcript)
{
    Importer *importer = (Importer *)visitor;
    gboolean can_replace = FALSE;
    const char *known = earlier_find_session(importer->earlier, transcript, &can_replace);
    if (known && !can_replace) {
        importer->listener(&(Imported){.outcome = IMPORT_UNCHANGED, .trace = known},
                           importer->data);
        return;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *trace =
        known ? g_strdup(known) : choose_path(importer, &transcript->start, &error);
    if (!trace ||
        !(known ? replace_trace : transcript_write)(transcript, trace, warnings, &error)) {
        importer->listener(&(Imported){.outcome = IMPORT_FAILED, .error = error}, importer->data);
        return;
    }
    earlier_add(importer->earlier, trace);
    Imported imported = {.outcome = known ? IMPORT_UPDATED : IMPORT_NEW,
                         .trace = trace,
                         .transcript = transcript,
                         .warnings = warnings};
    importer->listener(&imported, importer->data);
}

Importer *importer_new(const char *output, ImportListener *listener, void *data)
{
    g_autofree char *store = trace_store_folder();
    Importer *importer = g_new(Importer, 1);
    *importer = (Importer){.visitor = {wants, take},
                           .output = output,
                           .listener = listener,
                           .data = data,
                           .earlier = earlier_new(output ? output : store)};
    return importer;
}

void importer_free(Importer *importer)
{
    if (!importer)
        return;
    earlier_free(importer->earlier);
    g_free(importer->source);
    g_free(importer);
}

SessionsOutcome importer_add(Importer *importer, const char *path, GError **error)
{
    g_free(importer->source);
    importer->source = g_canonicalize_filename(path, NULL);
    return sessions_read(path, &importer->visitor, error);
}
