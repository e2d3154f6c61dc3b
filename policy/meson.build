sources += files(
  'folders.c',
  'hook.c',
  'layers.c',
  'placeholder.c',
  'rules.c',
  'scrub.c',
  'settings.c',
  'survey.c',
  'toml.c',
)
