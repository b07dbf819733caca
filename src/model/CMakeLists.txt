nbodymark_module(model
  SOURCES consensus.cpp formula.cpp model.cpp search.cpp
  PRIVATE nbodymark::core nbodymark::stats Eigen3::Eigen OpenMP::OpenMP_CXX)
