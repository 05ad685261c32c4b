# Clouds and terrain. Only GDAL's headers are needed to build: the library is loaded when a raster is first opened.
pkg_check_modules(lzf REQUIRED liblzf)
pkg_check_modules(gdal REQUIRED gdal)
list(TRANSFORM gdal_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE gdal_flags)
file(GLOB gdal_users CONFIGURE_DEPENDS io/terrain/*.cpp)
set_source_files_properties(${gdal_users} PROPERTIES COMPILE_OPTIONS "${gdal_flags}")
target_link_libraries(vs_io PRIVATE ${lzf_LINK_LIBRARIES} ${CMAKE_DL_LIBS})
vs_embed_shaders(vs_render points_splat.comp points_colour.comp points.vert points.frag terrain.vert terrain.frag)
