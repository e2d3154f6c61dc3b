/* The fuzz targets. Each gives any bytes to one parser, and aborts if a property of the result does
 * not hold. libfuzzer.c runs one under libFuzzer; seeded_test.c runs them all for a moment. */
#pragma once

#include <glib.h>

typedef struct {
    const char *name; /* of its folder under tests/fuzz/seeds/ too */
    void (*run)(GBytes *input);
} FuzzTarget;

/* Ends with a row whose name is NULL. */
extern const FuzzTarget fuzz_targets[];

void fuzz_bedrock(GBytes *input);
void fuzz_chat(GBytes *input);
void fuzz_gemini(GBytes *input);
void fuzz_http(GBytes *input);
void fuzz_import(GBytes *input);
void fuzz_interactions(GBytes *input);
void fuzz_lock(GBytes *input);
void fuzz_messages(GBytes *input);
void fuzz_policy(GBytes *input);
void fuzz_profile(GBytes *input);
void fuzz_redact(GBytes *input);
void fuzz_rescan(GBytes *input);
void fuzz_responses(GBytes *input);
void fuzz_scenario(GBytes *input);
void fuzz_sse(GBytes *input);
void fuzz_tap(GBytes *input);
void fuzz_target(GBytes *input);
void fuzz_trace(GBytes *input);

/* The pieces of `input` between separators, as GBytes. Each is a copy of its exact size, so that
 * AddressSanitizer sees a read past its end. */
GPtrArray *fuzz_split(GBytes *input, char separator);

/* A path at which there is no file, in a folder that is removed at exit. */
char *fuzz_path(const char *name);
/* The same, with `content` written there. */
char *fuzz_write(const char *name, GBytes *content);

/* Reads a trace in every way that the commands do. Returns whether it is whole. */
gboolean fuzz_read_trace(const char *path);
