sources += files(
  'builtin.c',
  'document.c',
  'error.c',
  'json.c',
  'schema.c',
  'text.c',
  'verdict.c',
  'yaml_print.c',
)
