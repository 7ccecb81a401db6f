#include "tune/output_capture.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

enum { STREAMS = 3, TAIL_BYTES = 240 };

struct wg_error *wg_output_capture_begin(struct wg_output_capture *capture)
{
    capture->errors = tmpfile();
    if (!capture->errors)
        return wg_error_from_errno("cannot make a temporary file");
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int stream = 0; stream < STREAMS; stream++) {
        capture->saved[stream] = fcntl(stream, F_DUPFD_CLOEXEC, STREAMS);
        dup2(stream == STDERR_FILENO ? fileno(capture->errors) : nothing, stream);
    }
    close(nothing);
    return NULL;
}

static char *last_line(int descriptor)
{
    char tail[TAIL_BYTES];
    off_t size = lseek(descriptor, 0, SEEK_END);
    ssize_t end = pread(descriptor, tail, TAIL_BYTES, size > TAIL_BYTES ? size - TAIL_BYTES : 0);
    while (end > 0 && isspace((unsigned char)tail[end - 1]))
        end--;
    ssize_t start = end;
    while (start > 0 && tail[start - 1] != '\n')
        start--;
    return end > 0 ? wg_format("%.*s", (int)(end - start), tail + start) : wg_allocate(1, 1);
}

char *wg_output_capture_end(struct wg_output_capture *capture)
{
    for (int stream = 0; stream < STREAMS; stream++) {
        dup2(capture->saved[stream], stream);
        close(capture->saved[stream]);
    }
    char *line = last_line(fileno(capture->errors));
    fclose(capture->errors);
    return line;
}
