# What is installed beside the program. All of it is made from the program's tables and docs/.
datadir = get_option('datadir')

describe = executable('describe', files('describe.c', 'json_schema.c'), dependencies: cli)

foreach format : ['guarantees', 'profile', 'routes', 'scenario', 'target']
  custom_target(
    output: format + '.schema.json',
    command: [describe, format],
    capture: true,
    install: true,
    install_dir: datadir / 'gatepost',
  )
endforeach

description = custom_target(output: 'commands.json', command: [describe, 'commands'], capture: true)

foreach shell, path : {
  'bash': ['bash-completion/completions', 'gatepost.bash'],
  'fish': ['fish/vendor_completions.d', 'gatepost.fish'],
  'zsh': ['zsh/site-functions', '_gatepost'],
}
  custom_target(
    output: path[1],
    command: [find_program('completions.py'), shell, description],
    capture: true,
    install: true,
    install_dir: datadir / path[0],
  )
endforeach

if find_program('lowdown', required: false).found()
  custom_target(
    output: ['man1', 'man5', 'man7'],
    command: [
      find_program('manual.py'),
      description,
      meson.project_source_root() / 'docs',
      '@OUTDIR@',
    ],
    build_always_stale: true,
    install: true,
    install_dir: [get_option('mandir'), get_option('mandir'), get_option('mandir')],
  )
else
  warning('lowdown is missing, so there will be no man pages')
endif
