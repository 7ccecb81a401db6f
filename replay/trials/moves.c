/* Moves arrays into a candidate's layouts and back. An array that the kernel consumes gets a second
 * copy in the new layout, from which just the changed chunks are restored between timed launches.
 * L2 then holds what it would in a program that had that layout. */
#include "replay/trials/session.h"

/* Large arrays start on a page of their own, as they would from cudaMalloc. */
static size_t room_for(const struct wg_array_move *move)
{
    size_t alignment = move->moved_bytes >> 20 ? 2 << 20 : 512;
    return (move->moved_bytes + alignment - 1) / alignment * alignment;
}

static bool overlaps(const struct wg_chunk *chunk, uint64_t begin, uint64_t end)
{
    return chunk->address < end && begin < chunk->address + chunk->bytes;
}

static bool is_consumed(const struct wg_trial_session *session, struct wg_address_range array)
{
    for (size_t i = 0; i < session->consumed.count; i++)
        if (overlaps(&session->consumed_chunks[i], array.begin, array.end))
            return true;
    return false;
}

struct wg_error *wg_moves_reserve(struct wg_trial_session *session,
                                  const struct wg_candidate *candidate)
{
    size_t bytes = 0;
    for (const struct wg_array_move *move = candidate->moves;
         move < candidate->moves + candidate->edit.layout_count; move++)
        bytes += room_for(move) * (1 + is_consumed(session, move->array));
    return wg_buffer_reserve(&session->bench.moved, bytes);
}

struct wg_error *wg_moves_place(struct wg_trial_session *session,
                                const struct wg_candidate *candidate, struct wg_loaded *loaded,
                                uint64_t *addresses)
{
    WG_TRY(wg_moves_reserve(session, candidate));
    uint64_t next = session->bench.moved.address;
    loaded->move_count = candidate->edit.layout_count;
    for (uint32_t i = 0; i < loaded->move_count; i++) {
        const struct wg_array_move *move = &candidate->moves[i];
        uint64_t all = move->array.begin | move->lead_bytes | move->record_bytes |
                       move->field_bytes | move->record_step | move->field_step;
        addresses[i] = next;
        loaded->moves[i] =
            (struct wg_relayout){move->array.begin,  move->array.end,   next + move->lead_bytes,
                                 move->record_bytes, move->field_bytes, move->record_step,
                                 move->field_step,   all % 4 ? 1 : 4,   false};
        if (is_consumed(session, move->array)) {
            loaded->consumed_moves[i] = (struct wg_address_range){next, next + room_for(move)};
            next += room_for(move);
        }
        next += room_for(move);
    }
    return NULL;
}

static struct wg_error *relayout(struct wg_trial_session *session, struct wg_relayout move,
                                 bool back)
{
    size_t chunks = (move.end - move.begin + WG_CHUNK_BYTES_MAX - 1) / WG_CHUNK_BYTES_MAX;
    move.back = back;
    return wg_bench_launch(&session->bench, WG_HELPER_RELAYOUT, chunks, (void *[]){&move});
}

struct wg_error *wg_moves_begin(struct wg_trial_session *session, const struct wg_loaded *loaded)
{
    if (!loaded->move_count)
        return NULL;
    wg_memory_empty(&session->moved);
    for (uint32_t i = 0; i < loaded->move_count; i++) {
        struct wg_address_range own = loaded->consumed_moves[i];
        WG_TRY(relayout(session, loaded->moves[i], false));
        if (own.end)
            WG_CUDA_TRY(cuMemcpyAsync, own.end, own.begin, own.end - own.begin, NULL);
        wg_memory_add(&session->moved, own, own.end);
    }
    WG_TRY(wg_memory_settle(&session->moved));
    /* An access that escaped the rewrite must not find the old layout intact. */
    for (uint32_t i = 0; i < loaded->move_count; i++)
        WG_CUDA_TRY(cuMemsetD8, loaded->moves[i].begin, 0,
                    loaded->moves[i].end - loaded->moves[i].begin);
    return NULL;
}

static bool has_moved_whole(const struct wg_loaded *loaded, const struct wg_chunk *chunk)
{
    for (uint32_t i = 0; i < loaded->move_count; i++)
        if (chunk->address >= loaded->moves[i].begin &&
            chunk->address + chunk->bytes <= loaded->moves[i].end)
            return true;
    return false;
}

struct wg_error *wg_moves_end(struct wg_trial_session *session, const struct wg_loaded *loaded)
{
    if (!loaded->move_count)
        return NULL;
    for (uint32_t i = 0; i < loaded->move_count; i++)
        WG_TRY(relayout(session, loaded->moves[i], true));
    struct wg_memory *moved = &session->moved;
    WG_TRY(wg_memory_hash(moved));
    WG_AUTO_FREE struct wg_chunk *chunks = NULL;
    size_t count = 0;
    for (size_t i = 0; i < session->consumed.count; i++)
        if (!has_moved_whole(loaded, &session->consumed_chunks[i]))
            *WG_APPEND(chunks, count) = session->consumed_chunks[i];
    for (size_t i = 0; i < moved->count; i++)
        if (moved->now[i] != moved->before[i])
            *WG_APPEND(chunks, count) = moved->chunks[i];
    return wg_chunk_list_set(&session->consumed_when_moved, chunks, count);
}
