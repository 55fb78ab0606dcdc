# Warnings in test code are not errors, even in CI.
test_options = ['werror=false']
test_common = declare_dependency(
  sources: files(
    'common/digest.c',
    'common/memory.c',
    'common/request.c',
    '../src/api/model.c',
    '../src/api/session.c',
    '../src/cli/settings.c',
  ),
  include_directories: include_directories('.'),
  dependencies: core,
)

subdir('fuzz')
if not get_option('fuzz')
  subdir('faults')
  subdir('unit')
endif
