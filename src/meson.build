# Each folder adds to `core_sources`, and includes only from the folders listed before it.
core_sources = []
subdir('base')
subdir('tensor')
subdir('json')
subdir('csv')
subdir('field')
subdir('expr')
subdir('column')
subdir('output')
subdir('spec')
subdir('format')
subdir('engine')
subdir('fit')
subdir('tool')

configure_file(
  output: 'version.h',
  configuration: {'FEATCOL_VERSION': '"' + meson.project_version() + '"'},
)

core_library = static_library('featcol', core_sources, dependencies: libraries)
core = declare_dependency(
  link_with: core_library,
  dependencies: libraries,
  include_directories: include_directories('.'),
)

subdir('cli')
