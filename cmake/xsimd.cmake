# Sets XSIMD_INCLUDE_DIR. The pythran wheel is the one place on PyPI that ships a current xsimd.
find_path(XSIMD_INCLUDE_DIR xsimd/xsimd.hpp
  HINTS "${Python_SITELIB}" ${CMAKE_PREFIX_PATH} PATH_SUFFIXES pythran)

set(xsimd_major 0)
set(xsimd_config "${XSIMD_INCLUDE_DIR}/xsimd/config/xsimd_config.hpp")
if(EXISTS "${xsimd_config}")
  file(STRINGS "${xsimd_config}" xsimd_major REGEX "define XSIMD_VERSION_MAJOR")
  string(REGEX MATCH "[0-9]+" xsimd_major "${xsimd_major}")
endif()
if(xsimd_major LESS 14)
  message(FATAL_ERROR "greyfast needs the headers of xsimd 14 or later, and they are not at "
    "${XSIMD_INCLUDE_DIR}. Set XSIMD_INCLUDE_DIR to the folder that holds xsimd/xsimd.hpp; "
    "docs/c-api.md says where to get it.")
endif()
