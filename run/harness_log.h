/* The witness "log" of a run: what a harness prints, or keeps in its transcript, about its calls.
 * The profile's `witnesses.log` says how to read that. */
#pragma once

#include "recorder/recorder.h"
#include "run/testbed.h"

/* One line of the harness's standard output, parsed. */
void harness_log_read_line(const Testbed *testbed, Recorder *recorder, const cJSON *line);

/* Its files, once it has exited from a terminal, where it prints no such lines. A step can write to
 * them, so they count only where they say that a call ran. */
void harness_log_read_files(const Testbed *testbed, Recorder *recorder);
