core_sources += files(
  'engine.c',
  'rejects.c',
  'transform.c',
  'turns.c',
  'window.c',
  'worker.c',
)
