#include "collector/trace/transfers.h"

static Sanitizer_StreamHandle default_stream(CUcontext context)
{
    Sanitizer_StreamHandle stream = NULL;
    wg_sanitizer.sanitizerGetStreamHandle(context, NULL, &stream);
    return stream;
}

SanitizerResult wg_device_write(CUcontext context, void *device, const void *host, size_t size)
{
    Sanitizer_StreamHandle stream = default_stream(context);
    SanitizerResult result =
        wg_sanitizer.sanitizerMemcpyHostToDeviceAsync(device, (void *)host, size, stream);
    return result ? result : wg_sanitizer.sanitizerStreamSynchronize(stream);
}

SanitizerResult wg_device_read(CUcontext context, void *host, void *device, size_t size)
{
    if (size == 0)
        return SANITIZER_SUCCESS;
    return wg_sanitizer.sanitizerMemcpyDeviceToHost(host, device, size, default_stream(context));
}

SanitizerResult wg_device_zero(CUcontext context, void *device, size_t size)
{
    Sanitizer_StreamHandle stream = default_stream(context);
    SanitizerResult result = wg_sanitizer.sanitizerMemset(device, 0, size, stream);
    return result ? result : wg_sanitizer.sanitizerStreamSynchronize(stream);
}
