unit_tests += {'rules': files('rules_test.c')}
unit_tests += {'finder': files('finder_test.c')}
unit_tests += {'config_file': files('config_file_test.c')}
