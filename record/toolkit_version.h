/* Which release of CUDA a folder holds, in the layouts of NVIDIA's installers, of pip and of conda.
 */
#pragma once

/* As the driver counts it, as 13000 for 13.0; 0 if the folder does not say. Conda installs a
 * toolkit in parts, whose versions may differ, and `conda_package` names the part that matters. */
int wg_toolkit_version(const char *root, const char *conda_package);
