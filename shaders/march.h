// The ray march's parameters, for both C++ and GLSL. Every member is 16 bytes, so the two lay it out alike.
#ifndef VS_MARCH_H
#define VS_MARCH_H

const int march_tile = 8;
const int march_colours = 256;
const int march_tints = 16;
// A distorted lens is a table of directions with this many entries a side, over the whole view.
const int march_ray_side = 129;

// What is drawn of the volume. The first three are the values of MarchMode.
const int march_maximum = 0;
const int march_emission = 1;
const int march_surface = 2;
const int march_slice = 3;
const int march_nothing = 4;

struct MarchParameters {
    vec4 eye;       // grid coordinates; w: the distance to the nearest voxel
    vec4 right;     // the view's axes in the grid; w: the distance to the farthest voxel
    vec4 down;      // w: the depth of the overlay's near plane, in voxels
    vec4 forward;   // w: the side of the block of pixels that share a ray
    vec4 lens;      // focal lengths and centre, in pixels
    vec4 range;     // the colours' lowest value; 1 / log2(highest / lowest); opacity; the least value drawn
    vec4 backdrop;  // the picture behind the volume: its corner and size in the view; size 0 for none
    vec4 tint;      // the colour and strength of motion on that picture
    vec4 low;       // the corners of the part that is shown, as shares of the volume; w: the axis of a slice
    vec4 high;
    vec4 tints[march_tints];      // the colours of the codes in core/stages/show.hpp
    vec4 colours[march_colours];  // with the opacity curve in alpha
};

#endif
