libraries += dependency('libzip')

core_sources += files(
  'cursor.c',
  'decimal.c',
  'inspect.c',
  'print.c',
  'safetensors.c',
  'stats.c',
  'store.c',
  'verify.c',
  'view.c',
)
