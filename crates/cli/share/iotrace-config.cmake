# find_package(iotrace) gives the targets iotrace::iotrace and iotrace::static_hdf5, and IOTRACE_LIBRARY.
get_filename_component(_iotrace_lib "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
set(IOTRACE_LIBRARY "${_iotrace_lib}/libiotrace.so")

if(NOT TARGET iotrace::iotrace)
  # Options go before all libraries, so iotrace precedes MPI and HDF5 wherever it is named.
  add_library(iotrace::iotrace INTERFACE IMPORTED)
  set_property(TARGET iotrace::iotrace PROPERTY INTERFACE_LINK_OPTIONS
    "-L${_iotrace_lib}/iotrace-link" "LINKER:-rpath,${_iotrace_lib}" "-liotrace")
  set_property(TARGET iotrace::iotrace PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${_iotrace_lib}/iotrace-link")

  add_library(iotrace::static_hdf5 INTERFACE IMPORTED)
  set_property(TARGET iotrace::static_hdf5 PROPERTY INTERFACE_LINK_LIBRARIES iotrace::iotrace)
  set_property(TARGET iotrace::static_hdf5 PROPERTY INTERFACE_LINK_OPTIONS
    "LINKER:@${_iotrace_lib}/iotrace-link/static-hdf5.flags" "-liotrace-static-hdf5")
endif()
unset(_iotrace_lib)
