project(
  'gatepost',
  ['c', 'cpp'],
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: [
    'c_std=c11',
    'cpp_std=c++17',
    'warning_level=2',
    'werror=true',
    'buildtype=release',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGATEPOST_VERSION="@0@"'.format(meson.project_version()),
  '-Wno-unused-parameter', # callbacks have the signatures that their libraries give them
  '-Wformat=2',
  '-Wimplicit-fallthrough',
  '-Wmissing-prototypes',
  '-Wpointer-arith',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wundef',
  '-Wvla',
  language: 'c',
)

libraries = [dependency('threads'), cc.find_library('m'), cc.find_library('wslay')]
foreach name : [
  'glib-2.0',
  'libbrotlidec',
  'libcjson',
  'libcurl',
  'libuv',
  'libzstd',
  'ncursesw',
  'openssl',
  'sqlite3',
  'vterm',
  'yaml-0.1',
  'zlib',
]
  libraries += dependency(name, include_type: 'system')
endforeach

# For policy/config/toml_format.cpp. Loading the C++ library would slow every start of the program.
libraries += dependency('tomlplusplus', include_type: 'system').partial_dependency(
  compile_args: true,
  includes: true,
)
add_project_link_arguments('-static-libstdc++', '-static-libgcc', language: 'cpp')

embed = find_program('scripts/embed')

# Each folder adds its files. A folder may include only those before it: docs/architecture.md.
folders = [
  'base',
  'verdict',
  'net',
  'wire',
  'trace',
  'scenario',
  'sandbox',
  'profile',
  'policy',
  'harness',
  'recorder',
  'fakes',
  'report',
  'run',
  'replay',
  'evals',
  'audit',
  'history',
  'viewer',
]
sources = []
foreach folder : folders
  subdir(folder)
endforeach

core = declare_dependency(
  link_with: static_library('gatepost', sources, dependencies: libraries),
  include_directories: include_directories('.'),
  dependencies: libraries,
)

subdir('cli')
cli = declare_dependency(
  link_with: static_library('cli', cli_sources, dependencies: core),
  dependencies: core,
)
executable('gatepost', 'cli/main.c', dependencies: cli, install: true)

subdir('packaging')
subdir('tests')
