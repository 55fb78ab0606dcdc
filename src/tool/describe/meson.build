core_sources += files('grid.c')
