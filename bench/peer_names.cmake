# Links to nbodymark-sweep under the names of other tools' programs. They stay out of bin/, so that
# they shadow a site's own only once their folder is put on PATH.
set(links_folder ${PROJECT_BINARY_DIR}/libexec/nbodymark)

function(nbodymark_links subfolder)
  file(MAKE_DIRECTORY ${links_folder}/${subfolder})
  file(RELATIVE_PATH target ${links_folder}/${subfolder} ${PROJECT_BINARY_DIR}/bin/nbodymark-sweep)
  foreach(name ${ARGN})
    file(CREATE_LINK ${target} ${links_folder}/${subfolder}/${name} SYMBOLIC)
  endforeach()
endfunction()

function(nbodymark_osu_links subfolder)
  list(TRANSFORM ARGN PREPEND osu_)
  nbodymark_links("" ${ARGN})
  nbodymark_links(mpi/${subfolder} ${ARGN})
endfunction()

nbodymark_osu_links(startup init hello)
nbodymark_osu_links(pt2pt latency latency_mt latency_mp multi_lat bw bibw mbw_mr)
nbodymark_osu_links(one-sided put_latency get_latency put_bw get_bw put_bibw acc_latency
                    get_acc_latency fop_latency cas_latency)
foreach(name allgather allgatherv allreduce alltoall alltoallv alltoallw barrier bcast gather gatherv
             reduce reduce_scatter reduce_scatter_block scatter scatterv)
  nbodymark_osu_links(collective ${name} i${name})
endforeach()
nbodymark_links("" IMB-MPI1 IMB-NBC IMB-RMA IMB-EXT)
foreach(name all_gather all_reduce alltoall alltoallv broadcast gather hypercube reduce
             reduce_scatter scatter sendrecv)
  nbodymark_links("" ${name}_perf ${name}_perf_mpi)
endforeach()

configure_file(get_local_rank ${links_folder}/get_local_rank COPYONLY)

install(DIRECTORY ${links_folder} DESTINATION libexec USE_SOURCE_PERMISSIONS)
