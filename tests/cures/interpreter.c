#include "tests/cures/interpreter.h"

#include <string.h>

#include "isa/ptx/graph.h"
#include "tests/cures/operations.h"

enum { VARIABLE_BASE = 0x100000, MAX_STEPS = 100000 };

struct step {
    struct operation operation;
    struct wg_ptx_access access;
    const struct wg_ptx_term *guard;
    bool accesses, non_coherent, is_max;
    uint64_t constants[8]; /* The values of the terms that are symbols or literals. */
    int indices[8];        /* Or their numbers among the thread's indices, from 1. */
};

struct thread {
    struct machine *machine;
    const uint8_t *arguments, *initial;
    uint64_t *registers;
    uint32_t indices[3 * WG_PTX_INDICES];
};

static struct wg_error *decode(const struct wg_ptx_code *code, size_t at, struct step *step)
{
    const struct wg_ptx_statement *statement = &code->statements[at];
    step->guard = wg_ptx_operand(statement, WG_PTX_GUARD);
    step->accesses = wg_ptx_decode_access(statement, &step->access);
    step->non_coherent = wg_ptx_has(statement, "nc");
    step->is_max = wg_ptx_has(statement, "max");
    for (uint32_t i = 0; i < statement->term_count && i < WG_COUNT(step->constants); i++) {
        const struct wg_ptx_term *term = &statement->terms[i];
        enum wg_ptx_index index;
        unsigned axis;
        if (wg_ptx_decode_index(term, &index, &axis))
            step->indices[i] = (int)(1 + 3 * index + axis);
        else if (term->kind == WG_PTX_LITERAL)
            step->constants[i] = strtoull(term->text + 2, NULL, 16);
        else if (term->kind == WG_PTX_SYMBOL && term->text[0] != '%')
            step->constants[i] = VARIABLE_BASE;
        for (uint32_t p = 0; term->kind == WG_PTX_SYMBOL && p < code->parameter_count; p++)
            if (!strcmp(term->text, code->parameters[p].name))
                step->constants[i] = code->parameters[p].offset;
    }
    return wg_ptx_is_pure(statement) || wg_ptx_is(statement, "mov")
               ? operation_decode(statement, &step->operation)
               : NULL;
}

static uint64_t value_of(const struct thread *thread, const struct wg_ptx_statement *statement,
                         const struct step *step, size_t i)
{
    const struct wg_ptx_term *term = &statement->terms[i];
    if (term->kind == WG_PTX_REGISTER)
        return thread->registers[term->id] + (uint64_t)term->value;
    return step->indices[i] ? thread->indices[step->indices[i] - 1]
                            : step->constants[i] + (uint64_t)term->value;
}

static uint8_t *locate(const struct thread *thread, const struct step *step, uint64_t address)
{
    struct machine *machine = thread->machine;
    if (step->access.space == WG_PTX_PARAM)
        return (uint8_t *)thread->arguments + address;
    if (address - VARIABLE_BASE < machine->variable_bytes)
        return (uint8_t *)machine->variable + (address - VARIABLE_BASE);
    if (address % step->access.bytes ||
        address - machine->base > machine->bytes - step->access.bytes)
        return NULL;
    machine->loads += step->access.reads;
    machine->stores += step->access.writes;
    return (step->non_coherent ? (uint8_t *)thread->initial : machine->memory) +
           (address - machine->base);
}

static bool access_memory(struct thread *thread, const struct wg_ptx_statement *statement,
                          const struct step *step)
{
    const struct wg_ptx_access *access = &step->access;
    size_t address = (size_t)(access->address - statement->terms), size = access->element_bytes;
    uint8_t *place = locate(thread, step, value_of(thread, statement, step, address));
    for (size_t i = 0; place && i < access->bytes / size; i++, place += size) {
        uint64_t old = 0,
                 given = access->writes ? value_of(thread, statement, step, address + 1 + i) : 0;
        memcpy(&old, place, size);
        if (address && statement->terms[i].kind == WG_PTX_REGISTER)
            thread->registers[statement->terms[i].id] = old;
        if (access->reads && access->writes)
            given = step->is_max ? (given > old ? given : old) : given + old;
        if (access->writes)
            memcpy(place, &given, size);
    }
    return place != NULL;
}

static struct wg_error *run_thread(const struct wg_ptx_graph *graph, const struct step *steps,
                                   struct thread *thread)
{
    const struct wg_ptx_code *code = graph->code;
    memset(thread->registers, 0xcd, code->register_count * sizeof *thread->registers);
    for (size_t at = 0, count = 0; at < code->count; at++) {
        const struct wg_ptx_statement *statement = &code->statements[at];
        const struct step *step = &steps[at];
        if (++count > MAX_STEPS)
            return wg_error_create("a thread does not end");
        if (statement->kind != WG_PTX_INSTRUCTION ||
            (step->guard &&
             (thread->registers[step->guard->id] & 1) == (*step->guard->before == '!')))
            continue;
        if (statement->effects & WG_PTX_ENDS)
            return NULL;
        if (statement->effects & WG_PTX_BRANCHES) {
            at = graph->blocks[graph->labelled[statement->terms[0].id]].begin;
        } else if (step->accesses) {
            if (!access_memory(thread, statement, step))
                return wg_error_create("%s is out of bounds or misaligned", statement->text);
        } else if (step->operation.kind) {
            uint64_t operands[3] = {0};
            for (size_t i = 1; i < statement->term_count && i <= 3; i++)
                operands[i - 1] = value_of(thread, statement, step, i);
            thread->registers[statement->terms[0].id] = operation_apply(&step->operation, operands);
        } else {
            return wg_error_create("cannot interpret %s", statement->text);
        }
    }
    return wg_error_create("a thread runs off the end");
}

static void place(uint32_t *indices, const uint32_t sizes[3], uint32_t number)
{
    for (unsigned axis = 0; axis < 3; number /= sizes[axis++]) {
        indices[axis] = number % sizes[axis];
        indices[3 + axis] = sizes[axis];
    }
}

static struct wg_error *run_grid(const struct wg_ptx_code *code, const uint32_t grid[3],
                                 const uint32_t block[3], struct thread thread)
{
    WG_CLEANUP(wg_arena_clear) struct wg_arena *arena = NULL;
    struct wg_ptx_graph graph;
    WG_TRY(wg_ptx_graph_build(code, &arena, &graph));
    struct step *steps = wg_arena_allocate(&arena, code->count, sizeof *steps);
    for (size_t at = 0; at < code->count; at++)
        WG_TRY(decode(code, at, &steps[at]));
    WG_ARENA_NEW(&arena, thread.registers, code->register_count);
    thread.initial = wg_arena_copy(&arena, thread.machine->memory, thread.machine->bytes, 1);
    uint32_t threads = block[0] * block[1] * block[2];
    for (uint32_t number = 0; number < threads * grid[0] * grid[1] * grid[2]; number++) {
        place(&thread.indices[3 * WG_PTX_TID], block, number % threads);
        place(&thread.indices[3 * WG_PTX_CTAID], grid, number / threads);
        WG_TRY(run_thread(&graph, steps, &thread));
    }
    return NULL;
}

struct wg_error *interpret(const char *ptx, const char *kernel, const uint32_t grid[3],
                           const uint32_t block[3], const uint8_t *arguments,
                           struct machine *machine)
{
    struct wg_ptx_module *module;
    struct wg_ptx_code *code = NULL;
    WG_TRY(wg_ptx_module_parse(ptx, strlen(ptx), &module));
    struct wg_error *error =
        wg_ptx_code_parse(module, wg_ptx_module_find(module, kernel, strlen(kernel)), &code);
    if (!error)
        error = run_grid(code, grid, block,
                         (struct thread){.machine = machine, .arguments = arguments});
    wg_ptx_code_destroy(code);
    wg_ptx_module_destroy(module);
    return error;
}
