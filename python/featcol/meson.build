shared_module(
  '_core',
  module_sources + api_sources,
  dependencies: [core, headers.partial_dependency(compile_args: true, includes: true).as_system()],
  link_args: '-Wl,--version-script=' + exports,
  name_prefix: '',
  name_suffix: 'abi3.so',
  install: wheel,
  install_dir: package_dir,
)

sources = [
  '__init__.py', '_columns.py', '_core.pyi', '_errors.py', '_features.py', '_files.py',
  '_jobs.py', '_producers.py', '_report.py', '_rows.py', '_sources.py', '_spec.py', '_stored.py',
  '_values.py', 'py.typed', 'sklearn.py', 'torch.py',
]
if wheel
  python.install_sources(sources, subdir: 'featcol')
else
  foreach name : sources
    configure_file(input: name, output: name, copy: true)
  endforeach
endif

subdir('spark')
