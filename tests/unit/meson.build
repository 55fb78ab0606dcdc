check = dependency('check', required: false)
if not check.found()
  subdir_done()
endif

unit_tests = executable(
  'unit_tests',
  ['main.c', 'test_base.c', 'test_engine.c', 'test_numbers.c', 'test_scan.c'],
  dependencies: [check, test_common],
  override_options: test_options,
)
foreach suite : ['base', 'engine', 'numbers', 'scan']
  test(suite, unit_tests, env: {'CK_RUN_SUITE': suite}, timeout: 600)
endforeach
