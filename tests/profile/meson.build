unit_tests += {
  'markers': files('markers_test.c'),
  'profile': files('profile_test.c'),
  'recognise': files('recognise_test.c'),
}
