project(
  'scratchmle',
  meson_version: '>=1.4',
  default_options: ['buildtype=release'],
)

py = import('python').find_installation(pure: false)
caches = ['__pycache__']
foreach folder : [
  'base', 'base/formulas', 'course', 'course/checks', 'distributions',
  'distributions/mixture', 'fitting', 'inference', 'kernels', 'likelihood',
  'likelihood/autodiff', 'models', 'optimize', 'plot', 'profiling', 'raster', 'report',
]
  caches += folder / '__pycache__'
endforeach
install_subdir(
  'scratchmle',
  install_dir: py.get_install_dir(),
  exclude_files: ['kernels/meson.build'],
  exclude_directories: caches,
  install_tag: 'python-runtime',
)

# The course, for `scratchmle course` to write out, less what running it leaves behind.
leftovers = []
foreach folder : ['', 'exercises/', 'solutions/', 'solutions/exercises/']
  foreach name : ['__pycache__', '.ipynb_checkpoints', 'figures']
    leftovers += folder + name
  endforeach
endforeach
install_subdir(
  'tutorials',
  install_dir: py.get_install_dir() / 'scratchmle' / 'course',
  exclude_directories: leftovers,
  install_tag: 'python-runtime',
)

# Without a C compiler and Python's headers, the package installs with NumPy alone.
wanted = get_option('kernels')
if add_languages('c', required: wanted, native: false)
  cc = meson.get_compiler('c')
  python = py.dependency(required: wanted)
  if python.found() and cc.has_header('Python.h', dependencies: python, required: wanted)
    add_languages('cython', native: false)
    subdir('scratchmle/kernels')
  endif
endif
