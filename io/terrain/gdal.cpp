#include "io/terrain/gdal.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/base/error.hpp"

namespace vs {
namespace {

/// These read their pixels from the file itself. Others, such as VRT and WMS, go wherever the file tells them to.
constexpr auto local_drivers = std::to_array<std::string_view>(
    {"GTiff",   "JP2OpenJPEG", "NITF", "PNG",  "JPEG", "PNM",   "AAIGrid", "HFA", "ENVI", "EHdr",   "SRTMHGT",
     "USGSDEM", "DTED",        "XYZ",  "GSAG", "GSBG", "GS7BG", "SAGA",    "RST", "BT",   "netCDF", "MEM"});

void* open_library() {
    constexpr int flags = RTLD_LAZY | RTLD_LOCAL;
    if (const char* chosen = std::getenv("VOXELSCOPE_GDAL")) {
        if (void* library = dlopen(chosen, flags)) return library;
        throw Error("terrain needs GDAL, and VOXELSCOPE_GDAL does not name it: {}", dlerror());
    }
    // The number rises with each release: 30 is GDAL 3.4.
    for (int number = 50; number >= 30; --number) {
        if (void* library = dlopen(fmt::format("libgdal.so.{}", number).c_str(), flags)) return library;
    }
    throw Error("terrain needs GDAL 3.4 or later, and it is not installed; on Debian, install libgdal-dev");
}

Gdal load() {
    void* library = open_library();
    Gdal api;
    const auto find = [&]<class Function>(Function& function, const char* name) {
        function = reinterpret_cast<Function>(dlsym(library, name));
        if (function == nullptr) throw Error("terrain needs GDAL 3.4 or later, and the one here has no {}", name);
    };
#define VS_FIND(name) find(api.name, #name);
    VS_GDAL_FUNCTIONS(VS_FIND)
#undef VS_FIND
    api.CPLSetErrorHandler(api.CPLQuietErrorHandler);
    api.CPLSetConfigOption("GDAL_DRIVER_PATH", "disable");
    api.CPLSetConfigOption("GDAL_CACHEMAX", "256");
    api.OSRSetPROJEnableNetwork(0);
    api.GDALAllRegister();
    for (int index = api.GDALGetDriverCount() - 1; index >= 0; --index) {
        GDALDriverH driver = api.GDALGetDriver(index);
        if (std::ranges::count(local_drivers, api.GDALGetDriverShortName(driver)) != 0) continue;
        api.GDALDeregisterDriver(driver);
        api.GDALDestroyDriver(driver);
    }
    return api;
}

}  // namespace

const Gdal& gdal() {
    static const Gdal api = load();
    return api;
}

}  // namespace vs
