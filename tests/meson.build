cmocka = dependency('cmocka', required: false)
if not cmocka.found()
  subdir_done()
endif

# Test name to source files. Tests run in the source root.
unit_tests = {}
foreach folder : folders + ['fuzz']
  subdir(folder)
endforeach

foreach name, test_sources : unit_tests
  program = executable(
    name + '_test',
    test_sources,
    dependencies: [core, cmocka],
    build_by_default: false,
  )
  test(
    name,
    program,
    workdir: meson.project_source_root(),
    env: {'XDG_DATA_HOME': meson.current_build_dir() / 'data'},
    timeout: 300,
  )
endforeach
