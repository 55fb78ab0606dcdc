core_sources += files(
  'declare.c',
  'evaluate.c',
  'items.c',
  'parse.c',
  'short_integers.c',
  'time.c',
  'time_format.c',
)
