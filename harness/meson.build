sources += files(
  'child.c',
  'driver.c',
  'drivers/claude_stream.c',
  'drivers/codex_app_server.c',
  'launch.c',
  'profile.c',
  'profile_format.c',
  'render.c',
  'signs.c',
  'target.c',
)

sources += custom_target(
  output: 'builtin_profiles.c',
  command: [embed, 'builtin_profiles', '@OUTPUT@', meson.current_source_dir() / 'profiles'],
  build_always_stale: true,
)
