unit_tests += {'rules': files('rules_test.c')}
unit_tests += {'finder': files('finder_test.c')}
