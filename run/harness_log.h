/* The witness "log" of a run: what a harness prints about its calls. The profile's `witnesses.log`
 * says how to read that. Its transcripts are not read, since a step can write to them. */
#pragma once

#include "recorder/recorder.h"
#include "run/testbed.h"

/* One line of the harness's standard output, parsed. */
void harness_log_read_line(const Testbed *testbed, Recorder *recorder, const cJSON *line);
