/* What `audit --out` leaves in a folder: a scenario for each hole, and the report in three formats.
 */
#pragma once

#include "audit/formats/formats.h"

/* Fails with ERROR_INPUT if another program's file has the name of a report. */
gboolean audit_folder_check(const char *folder, GError **error);

/* Sets the `scenario_path` of each confirmed hole. No file is replaced: one that differs stays, and
 * the new one gets a number. */
gboolean audit_folder_save_holes(const char *folder, Audit *audit, GError **error);

/* `reports` is of AuditReport. */
gboolean audit_folder_save_reports(const char *folder, const GPtrArray *reports, GError **error);
