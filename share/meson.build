# What is installed beside the program.
fs = import('fs')
datadir = get_option('datadir')
if get_option('wheel')
  # pip puts a wheel's data right under the prefix.
  datadir = datadir / 'share'
endif

install_data(
  'featcol.schema.json',
  '../python/featcol/spark/driver.py',
  rename: ['featcol.schema.json', 'featcol_spark.py'],
  install_dir: datadir / 'featcol',
)

# The manual lies as it does in the source tree, so that its links and its examples work.
manual = datadir / 'doc/featcol'
install_data('../README.md', install_dir: manual)
# A wheel takes each source file once, so this one comes from a copy.
configure_file(input: 'featcol.schema.json', output: '@PLAINNAME@', copy: true, install_dir: manual / 'share')
foreach folder : ['data', 'docs', 'recipes', 'specs']
  install_subdir('..' / folder, install_dir: manual, exclude_directories: 'movielens/__pycache__')
endforeach

# The generator has to run here, which it cannot in a build for another machine.
if get_option('wheel') or not meson.can_run_host_binaries()
  subdir_done()
endif

command_sources = []
foreach source : cli_sources
  if fs.name(source) != 'main.c'
    command_sources += source
  endif
endforeach

generate = executable(
  'generate-help',
  'generate/completion.c',
  'generate/generate.c',
  'generate/man.c',
  'generate/schema.c',
  objects: featcol.extract_objects(command_sources),
  dependencies: core,
)

foreach kind, path : {
  'man': get_option('mandir') / 'man1/featcol.1',
  'bash': datadir / 'bash-completion/completions/featcol',
  'zsh': datadir / 'zsh/site-functions/_featcol',
}
  custom_target(
    kind,
    command: [generate, kind],
    capture: true,
    output: fs.name(path),
    install: true,
    install_dir: fs.parent(path),
  )
endforeach
