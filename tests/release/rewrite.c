/* Takes a profile through today's writer, which migrates it; or, if there is none, starts one. */
#include <stdio.h>
#include <unistd.h>

#include "db/writer.h"

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    bool exists = access(argv[1], F_OK) == 0;
    struct wg_error *error =
        wg_writer_publish(exists ? wg_writer_extend(argv[1]) : wg_writer_create(argv[1], false));
    if (!error)
        return 0;
    fprintf(stderr, "%s\n", error->message);
    wg_error_destroy(error);
    return 1;
}
