sources += files(
  'action_section.c',
  'format.c',
  'identify.c',
  'install_section.c',
  'launch_section.c',
  'model_request.c',
  'patch.c',
  'policy_section.c',
  'profile.c',
  'recognise.c',
  'recognised_action.c',
  'record_format.c',
  'record_section.c',
  'render.c',
  'replay_section.c',
  'sign_section.c',
  'signs.c',
  'wrapped.c',
)

sources += custom_target(
  output: 'builtin_profiles.c',
  command: [embed, 'builtin_profiles', '@OUTPUT@', meson.current_source_dir() / 'builtin'],
  build_always_stale: true,
)
