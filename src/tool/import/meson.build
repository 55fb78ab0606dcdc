core_sources += files(
  'classes.c',
  'features.c',
  'import.c',
)
