cli_sources = files(
  'command.c',
  'help.c',
  'job.c',
  'main.c',
  'run.c',
  'signals.c',
  'split.c',
  'summary.c',
)
