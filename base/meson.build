sources += files(
  'builtin.c',
  'document.c',
  'error.c',
  'json.c',
  'output.c',
  'pattern.c',
  'schema.c',
  'temp_folder.c',
  'text.c',
  'unified.c',
  'verdict.c',
  'yaml_print.c',
)
