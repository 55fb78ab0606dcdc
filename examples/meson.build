install_data('server.c', install_dir: get_option('datadir') / 'doc/featcol/examples')

# The tests compile it against the installed library. This is for the linter.
executable(
  'server',
  'server.c',
  include_directories: include_directories('../src/public'),
  link_with: libfeatcol,
  dependencies: dependency('threads'),
  build_by_default: false,
)
