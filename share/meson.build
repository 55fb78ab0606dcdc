# What is installed beside the program.
fs = import('fs')
datadir = get_option('datadir')

install_data(
  'featcol.schema.json',
  '../python/featcol/spark/driver.py',
  rename: ['featcol.schema.json', 'featcol_spark.py'],
  install_dir: datadir / 'featcol',
)
install_subdir('../docs', install_dir: datadir / 'doc/featcol', strip_directory: true)
install_subdir('../recipes', install_dir: datadir / 'doc/featcol')
install_subdir('../specs', install_dir: datadir / 'doc/featcol')

# The generator has to run here, which it cannot in a build for another machine.
if not meson.can_run_host_binaries()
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
