// From a sensor's or a decoder's pixels to colours.
#pragma once
#include "../arrays.cuh"

// Bilinear interpolation of an RGGB mosaic. A thread makes one pixel.
KERNEL camera_demosaic(ushort4 *out, const unsigned short *raw, int width, int height)
{
    int x = thread_x(), y = thread_y();
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
        return;
    const unsigned short *p = raw + y * width + x;
    int own = p[0], across = (p[-1] + p[1]) / 2, along = (p[-width] + p[width]) / 2;
    int red, green, blue;
    if (x % 2 == y % 2) {
        int corners = (p[-width - 1] + p[-width + 1] + p[width - 1] + p[width + 1]) / 4;
        red = y % 2 ? corners : own, green = (across + along) / 2, blue = y % 2 ? own : corners;
    } else {
        red = y % 2 ? along : across, green = own, blue = y % 2 ? across : along;
    }
    out[y * width + x] = make_ushort4(red, green, blue, 65535);
}

// A batch of NV12 frames to the planes of floats that a network takes.
KERNEL camera_nv12(float *out, const unsigned char *frames, int width, int height)
{
    int x = thread_x(), y = thread_y();
    if (x >= width || y >= height)
        return;
    size_t plane = (size_t)width * height;
    const unsigned char *frame = frames + blockIdx.z * plane * 3 / 2;
    const unsigned char *chroma = frame + plane + y / 2 * width + x / 2 * 2;
    float luma = 1.164f * (frame[y * width + x] - 16), u = chroma[0] - 128, v = chroma[1] - 128;
    float *pixel = out + blockIdx.z * plane * 3 + y * width + x;
    pixel[0] = __saturatef((luma + 1.596f * v) / 255);
    pixel[plane] = __saturatef((luma - 0.392f * u - 0.813f * v) / 255);
    pixel[2 * plane] = __saturatef((luma + 2.017f * u) / 255);
}

inline void run_camera()
{
    const int width = 6000, height = 4000, batch = 8, pixels = batch * 1920 * 1080;
    Array<unsigned short> raw(width * height);
    Array<ushort4> colours(width * height);
    Array<unsigned char> frames(pixels * 3 / 2);
    Array<float> planes(pixels * 3);
    TIME(camera_demosaic, dim3(width / 16, height / 16), dim3(16, 16), colours, raw, width, height);
    TIME(camera_nv12, dim3(1920 / 32, 1080 / 8, batch), dim3(32, 8), planes, frames, 1920, 1080);
}
