sources += files(
  'format.c',
  'identify.c',
  'model_request.c',
  'patch.c',
  'profile.c',
  'recognise.c',
  'record_format.c',
  'record_section.c',
  'render.c',
  'signs.c',
  'wrapped.c',
)

sources += custom_target(
  output: 'builtin_profiles.c',
  command: [embed, 'builtin_profiles', '@OUTPUT@', meson.current_source_dir() / 'builtin'],
  build_always_stale: true,
)
