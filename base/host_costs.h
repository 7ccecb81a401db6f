/* What the host's side of the work costs on one machine. These are measured directly, not fitted.
 */
#pragma once

/* Each cost, with what sentences call it and its kin. */
#define WG_HOST_COSTS(X)                                                                           \
    X(to_device_bytes_per_us, "the link") /* These two: large copies of pinned memory. */          \
    X(to_host_bytes_per_us, "the link")                                                            \
    X(mapped_read_bytes_per_us, "the link") /* These two: a kernel that streams host memory. */    \
    X(mapped_write_bytes_per_us, "the link")                                                       \
    X(launch_call_us, "launches") /* Of the host's time. */                                        \
    /* From the start of one empty kernel to the next: with a wait between them, queued in a */    \
    /* stream, and in a graph. */                                                                  \
    X(waited_launch_us, "launches")                                                                \
    X(queued_launch_us, "launches")                                                                \
    X(graph_launch_us, "launches")                                                                 \
    /* A copy of a few bytes, until it is done; and large copies of pageable memory. */            \
    X(to_device_us, "copies")                                                                      \
    X(to_host_us, "copies")                                                                        \
    X(pageable_to_device_bytes_per_us, "copies")                                                   \
    X(pageable_to_host_bytes_per_us, "copies")                                                     \
    /* cudaHostRegister with cudaHostUnregister. */                                                \
    X(register_us, "pinning")                                                                      \
    X(register_bytes_per_us, "pinning")                                                            \
    /* To capture, instantiate, upload and destroy a graph, and what each kernel adds to that. */  \
    X(graph_build_us, "graphs")                                                                    \
    X(node_build_us, "graphs")                                                                     \
    X(graph_call_us, "graphs") /* From one launch of a graph of one kernel to the next. */

/* A cost that was not measured is 0. */
struct wg_host_costs {
#define WG_HOST_COST_FIELD(name, kin) double name;
    WG_HOST_COSTS(WG_HOST_COST_FIELD)
#undef WG_HOST_COST_FIELD
};
