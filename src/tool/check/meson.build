core_sources += files(
  'collisions.c',
  'compare.c',
  'data.c',
  'facts.c',
  'meaning.c',
  'report.c',
  'types.c',
  'unreachable.c',
  'warnings.c',
)
