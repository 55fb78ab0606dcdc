core_sources += files(
  'diagnostics.c',
  'document.c',
  'groups.c',
  'object.c',
  'print.c',
  'write.c',
)
