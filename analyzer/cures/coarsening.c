#include "analyzer/cures/coarsening.h"

#include <sys/param.h>

/* Registers that hold loaded values at one time: those of a warp's loads up to its first store. */
static uint32_t loaded_registers(const struct wg_kernel_analysis *analysis)
{
    const struct wg_warp *warp = analysis->by_site.typical;
    uint32_t registers = 0, most = analysis->geometry->registers / 2;
    for (uint32_t k = 0; warp && k < warp->request_count && registers < most; k++) {
        const struct wg_site *site =
            &analysis->trace->sites[analysis->trace->requests[warp->first_request + k].site];
        if (site->access == WG_ACCESS_LOAD && site->space == WG_SPACE_GLOBAL)
            registers += (site->width_bytes + 3) / 4;
        else if (registers > 0)
            break;
    }
    return MIN(registers, most);
}

bool wg_coarsen(const struct wg_kernel_analysis *analysis, uint32_t factor, struct wg_kernel *cured)
{
    cured->change.coarsening = MAX(cured->change.coarsening, 1) * factor;
    cured->geometry.registers += (factor - 1) * loaded_registers(analysis);
    return cured->geometry.registers <= WG_MOST_REGISTERS;
}
