sources += files(
  'checkout.c',
  'finder.c',
  'folders.c',
  'hook.c',
  'layers.c',
  'placeholder.c',
  'rules.c',
  'sanitise.c',
  'settings.c',
  'toml.c',
  'user_paths.c',
)
