unit_tests += {'profile': files('profile_test.c')}
