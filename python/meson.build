# The package is put together in the build folder, where the tests import it. Only a wheel installs it.
wheel = get_option('wheel')
if wheel
  python = import('python').find_installation(pure: false)
  headers = python.dependency()
  package_dir = python.get_install_dir() / 'featcol'
else
  headers = dependency('python3', version: '>=3.11', required: false)
  package_dir = ''
endif
if not headers.found() or get_option('fuzz')
  subdir_done()
endif

module_sources = files(
  'core/check.c',
  'core/files.c',
  'core/job.c',
  'core/mailbox.c',
  'core/model.c',
  'core/module.c',
  'core/piece.c',
  'core/session.c',
  'core/values.c',
)
exports = meson.current_source_dir() / 'core/exports.map'
subdir('featcol')
