check = dependency('check', required: false)
if not check.found()
  subdir_done()
endif

suites = ['base', 'engine', 'library', 'model', 'numbers', 'scan', 'stage', 'stats']
unit_sources = ['main.c']
foreach suite : suites
  unit_sources += 'test_' + suite + '.c'
endforeach

unit_tests = executable(
  'unit_tests',
  unit_sources,
  dependencies: [check, test_common],
  override_options: test_options,
)
foreach suite : suites
  test(suite, unit_tests, env: {'CK_RUN_SUITE': suite}, timeout: 600)
endforeach
