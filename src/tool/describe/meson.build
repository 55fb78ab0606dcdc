core_sources += files('grid.c', 'json.c', 'layout.c', 'parse_spec.c', 'text.c')
