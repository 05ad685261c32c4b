// GDAL's C interface, found at run time: linking it would load a hundred libraries at every start.
#pragma once

#include <cpl_string.h>
#include <gdal.h>
#include <ogr_srs_api.h>

// clang-format off
#define VS_GDAL_FUNCTIONS(each) \
    each(CPLErrorReset) each(CPLGetLastErrorMsg) each(CPLGetLastErrorType) each(CPLQuietErrorHandler) \
    each(CPLSetConfigOption) each(CPLSetErrorHandler) each(CSLDestroy) each(GDALAllRegister) each(GDALClose) \
    each(GDALCreate) each(GDALDeregisterDriver) each(GDALDestroyDriver) each(GDALGetDriver) each(GDALGetDriverByName) \
    each(GDALGetDriverCount) each(GDALGetDriverShortName) each(GDALGetFileList) each(GDALGetGeoTransform) \
    each(GDALGetMetadata) each(GDALGetRasterBand) each(GDALGetRasterCount) each(GDALGetRasterDataType) \
    each(GDALGetRasterNoDataValue) each(GDALGetRasterOffset) each(GDALGetRasterScale) each(GDALGetRasterUnitType) \
    each(GDALGetRasterXSize) each(GDALGetRasterYSize) each(GDALGetSpatialRef) each(GDALOpenEx) each(GDALRasterIO) \
    each(GDALSetMetadataItem) each(GDALSetRasterNoDataValue) each(OCTDestroyCoordinateTransformation) \
    each(OCTNewCoordinateTransformation) each(OCTTransformEx) each(OSRIsGeographic) each(OSRIsProjected) \
    each(OSRNewSpatialReference) each(OSRRelease) each(OSRSetAxisMappingStrategy) each(OSRSetPROJEnableNetwork) \
    each(OSRSetWellKnownGeogCS) each(VSIFree) each(VSIGetMemFileBuffer)
// clang-format on

namespace vs {

struct Gdal {
#define VS_DECLARE(name) decltype(&::name) name = nullptr;
    VS_GDAL_FUNCTIONS(VS_DECLARE)
#undef VS_DECLARE
};

/// Loads the library on the first call: the one that VOXELSCOPE_GDAL names, or else the system's. Throws an Error if
/// there is none.
const Gdal& gdal();

}  // namespace vs
