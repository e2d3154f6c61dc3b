cli_sources = files(
  'command.c',
  'commands.c',
  'install.c',
  'main.c',
  'show.c',
)
