core_sources += files('explain.c', 'find.c', 'outputs.c', 'values.c')
