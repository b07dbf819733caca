# Everything that the build, the tests and the plots need, without root.
name: nbodymark
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - openmpi
  - cmake >=3.25
  - make
  - libhwloc
  - libhwy
  - fmt
  - cli11
  - nlohmann_json
  - eigen
  - gtest
  - matplotlib-base >=3.6
