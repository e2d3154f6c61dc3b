cli_sources = files(
  'command.c',
  'commands.c',
  'main.c',
)
