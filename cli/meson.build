cli_sources = files(
  'command.c',
  'commands.c',
  'doctor.c',
  'install.c',
  'main.c',
  'model.c',
  'proxy.c',
  'scenario.c',
  'serve.c',
  'show.c',
  'tap.c',
)
