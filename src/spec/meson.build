core_sources += files(
  'compile.c',
  'input.c',
  'plan.c',
  'resolver.c',
)
