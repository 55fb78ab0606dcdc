core_sources += files(
  'grammar.c',
  'header.c',
  'names.c',
  'order.c',
  'reader.c',
  'scan.c',
  'shard.c',
  'source.c',
  'stream.c',
  'table.c',
  'titles.c',
  'unpack.c',
)
