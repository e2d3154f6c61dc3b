unit_tests += {'entries': files('entries_test.c')}
unit_tests += {'finder': files('finder_test.c')}
unit_tests += {'config_file': files('config_file_test.c')}
