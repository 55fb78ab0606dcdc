executable(
  'serve',
  'serve.c',
  include_directories: include_directories('../src'),
  link_with: libfeatcol,
  build_by_default: not get_option('fuzz'),
)
