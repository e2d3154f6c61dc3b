/* libFuzzer's entry points, for the target that FUZZ_TARGET names. scripts/fuzz runs this. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len);

static const FuzzTarget *target = fuzz_targets;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    while (target->name && g_strcmp0(target->name, g_getenv("FUZZ_TARGET")) != 0)
        target++;
    if (!target->name) {
        fputs("set FUZZ_TARGET to the name of a folder under tests/fuzz/seeds\n", stderr);
        exit(2);
    }
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    g_autoptr(GBytes) input = g_bytes_new(data, len);
    target->run(input);
    return 0;
}
