core_sources += files(
  'bind.c',
  'evaluate.c',
  'functions.c',
  'log1p.c',
  'parser.c',
)
