#include "record/toolkit_version.h"

#include <ctype.h>
#include <dirent.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

static int header_version(const char *root, const char *folder)
{
    static const char definition[] = "#define CUDA_VERSION ";
    WG_AUTO_FREE char *path = wg_format("%s/%s/cuda.h", root, folder), *line = NULL;
    FILE *header = fopen(path, "re");
    size_t capacity = 0;
    long version = 0;
    while (header && version == 0 && getline(&line, &capacity, header) > 0)
        if (strncmp(line, definition, strlen(definition)) == 0)
            version = strtol(line + strlen(definition), NULL, 10);
    if (header)
        fclose(header);
    return (int)version;
}

/* Conda keeps a file such as cuda-cupti-12.2.142-h59595ed_0.json for each package. */
static int conda_version(const char *root, const char *package)
{
    WG_AUTO_FREE char *path = wg_format("%s/conda-meta", root), *prefix = wg_format("%s-", package);
    DIR *folder = opendir(path);
    long version = 0;
    for (struct dirent *entry; folder && version == 0 && (entry = readdir(folder));) {
        if (strncmp(entry->d_name, prefix, strlen(prefix)) != 0)
            continue;
        char *rest;
        long major = strtol(entry->d_name + strlen(prefix), &rest, 10);
        if (major > 0 && major < 100 && rest[0] == '.' && isdigit((unsigned char)rest[1]))
            version = major * 1000 + strtol(rest + 1, NULL, 10) % 100 * 10;
    }
    if (folder)
        closedir(folder);
    return (int)version;
}

int wg_toolkit_version(const char *root, const char *conda_package)
{
    int version = conda_version(root, conda_package);
    version = version ? version : header_version(root, "include");
    version = version ? version : header_version(root, "targets/x86_64-linux/include");
    return version ? version : conda_version(root, "cuda-version");
}
