nbodymark_module(analysis
  SOURCES comparison.cpp curves.cpp dataset.cpp latency_log.cpp latency_table.cpp log_line.cpp
          log_output.cpp log_reader.cpp matching.cpp model_data.cpp model_output.cpp
          model_requests.cpp model_study.cpp nccl_log.cpp nccl_run.cpp outliers.cpp
          report_table.cpp result_file.cpp scaling.cpp summary.cpp verdict.cpp
  PUBLIC nbodymark::model nbodymark::schema nbodymark::stats)
