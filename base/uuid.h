/* A GPU's UUID as text. */
#pragma once

#include <stdio.h>

/* Writes the driver's 16 bytes as wg_device.uuid has them. */
static inline void wg_uuid_format(const char bytes[16], char *text)
{
    text += sprintf(text, "GPU");
    for (unsigned i = 0; i < 16; i++) {
        int starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        text += sprintf(text, "%s%02x", starts_group ? "-" : "", (unsigned char)bytes[i]);
    }
}
