core_sources += files(
  'declare.c',
  'evaluate.c',
  'items.c',
  'parse.c',
  'time.c',
)
