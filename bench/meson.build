executable(
  'serve',
  'serve.c',
  include_directories: include_directories('../src'),
  link_with: libfeatcol,
  build_by_default: not get_option('fuzz'),
)

executable(
  'featcol-timed',
  ['timed.c', cli_sources],
  dependencies: core,
  link_args: '-Wl,--wrap=fc_engine_run,--wrap=fc_turns_arrive,--wrap=fc_turns_pass',
  build_by_default: false,
)
