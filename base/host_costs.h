/* What the host's side of the work costs on one machine. These are measured directly, not fitted.
 */
#pragma once

#define WG_HOST_COSTS(X)                                                                           \
    X(to_device_bytes_per_us) /* These two: large copies of pinned memory. */                      \
    X(to_host_bytes_per_us)                                                                        \
    X(mapped_read_bytes_per_us) /* These two: a kernel that streams through host memory. */        \
    X(mapped_write_bytes_per_us)                                                                   \
    X(launch_call_us) /* Of the host's time. */                                                    \
    /* From the start of one empty kernel to the next: with a wait between them, queued in a */    \
    /* stream, and in a graph. */                                                                  \
    X(waited_launch_us)                                                                            \
    X(queued_launch_us)                                                                            \
    X(graph_launch_us)

/* All 0 if they were not measured. */
struct wg_host_costs {
#define WG_HOST_COST_FIELD(name) double name;
    WG_HOST_COSTS(WG_HOST_COST_FIELD)
#undef WG_HOST_COST_FIELD
};
