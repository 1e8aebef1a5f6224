/* The symbols of a static HDF5 that libiotrace wraps or calls. `iotrace config` reads these lists too. */

/* In every version. */
#define WRAPPED(X) \
    X(H5Aread) X(H5Awrite) X(H5Dclose) X(H5Dcreate2) X(H5Dcreate_anon) X(H5Dflush) X(H5Dopen2) X(H5Dread) \
    X(H5Drefresh) X(H5Dset_extent) X(H5Dwrite) X(H5Fclose) X(H5Fcreate) X(H5Fflush) X(H5Fopen) X(H5Freopen) \
    X(H5Idec_ref) X(H5Oclose) X(H5Oflush) X(H5Olink) X(H5Oopen) X(H5Oopen_by_idx) X(H5Orefresh) X(H5close) \
    X(H5Aclose) X(H5Acreate2) X(H5Acreate_by_name) X(H5Aopen) X(H5Aopen_by_name) X(H5Gclose) X(H5Gcreate2) X(H5Gopen2)

/* Each is in the same member of the archive as a symbol of WRAPPED or of PULLED. */
#define WRAPPED_IF_PRESENT(X) \
    X(H5Aread_async) X(H5Awrite_async) X(H5Dclose_async) X(H5Dcreate1) X(H5Dcreate_async) X(H5Dopen1) \
    X(H5Dopen_async) X(H5Dread_async) X(H5Dread_chunk) X(H5Dread_chunk1) X(H5Dread_chunk2) X(H5Dread_multi) \
    X(H5Dread_multi_async) X(H5Dset_extent_async) X(H5Dwrite_async) X(H5Dwrite_chunk) X(H5Dwrite_multi) \
    X(H5Dwrite_multi_async) X(H5Fclose_async) X(H5Fcreate_async) X(H5Fflush_async) X(H5Fopen_async) \
    X(H5Freopen_async) X(H5Oclose_async) X(H5Oflush_async) X(H5Oopen_async) X(H5Oopen_by_addr) \
    X(H5Oopen_by_idx_async) X(H5Oopen_by_token) X(H5Orefresh_async) X(H5Aclose_async) \
    X(H5Acreate_async) X(H5Aopen_async) X(H5Gclose_async) X(H5Gcreate_async) X(H5Gopen_async) \
    X(H5Gcreate1) X(H5Gopen1)

/* In every version. */
#define CALLED(X) \
    X(H5Aget_storage_size) X(H5Dget_create_plist) X(H5Dget_space) X(H5Dget_type) X(H5Eauto_is_v2) \
    X(H5Eclear2) X(H5Eget_auto2) X(H5Eset_auto2) X(H5Fget_name) X(H5Iget_name) X(H5Iget_type) X(H5Iis_valid) \
    X(H5Pclose) X(H5Pget_chunk) X(H5Pget_layout) X(H5Pget_nfilters) X(H5Pget_virtual_count) \
    X(H5Pget_virtual_vspace) X(H5Sclose) X(H5Sget_regular_hyperslab) X(H5Sget_select_npoints) \
    X(H5Sget_select_type) X(H5Sget_simple_extent_dims) X(H5Sget_simple_extent_npoints) \
    X(H5Sis_regular_hyperslab) X(H5Tclose) X(H5Tget_size) X(H5get_libversion) X(H5Dget_access_plist) \
    X(H5Pfill_value_defined) X(H5Pget_chunk_cache) X(H5Pget_fill_time) X(H5Pget_filter2) X(H5Tequal)

/* Used together with others that depend on the version or the build. */
#define CALLED_IF_PRESENT(X) \
    X(H5Dget_chunk_storage_size) X(H5Eget_auto1) X(H5Eset_auto1) X(H5FDdriver_query) \
    X(H5P_LST_FILE_ACCESS_ID_g) X(H5Pexist) X(H5Pget) X(H5Pget_all_coll_metadata_ops) X(H5Pget_driver) \
    X(H5Pget_dxpl_mpio) X(H5Pget_mpio_actual_io_mode) X(H5Pget_mpio_no_collective_cause)

/* A weak reference takes no member out of an archive, so the linker is asked for these neighbours. It
 * minds their absence only if code refers to them, which is why H5Dextend is not wrapped. */
#define PULLED(X) \
    X(H5Dextend) X(H5Eprint1) X(H5Gget_objinfo) X(H5Oget_info1)
