#include "tune/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/formats/json/value.h"
#include "base/hash.h"
#include "base/memory.h"

enum { FORMAT = 1, MOST_LINE_BYTES = 4 << 20 };

struct wg_journal {
    char *path;
    FILE *file;
    const struct wg_domain *domain;
    bool is_needless; /* We made the file, and it has no trial yet. */
};

static json_t *heading_of(const struct wg_tune_target *target)
{
    json_t *command = json_array();
    for (char *const *word = target->command; *word; word++)
        json_array_append_new(command, wg_json_text(*word));
    return json_pack("{si so so}", "warpgauge_tune", FORMAT, "command", command, "kernels",
                     wg_json_text(target->kernels));
}

char *wg_journal_default_path(const struct wg_tune_target *target)
{
    json_auto_t *heading = heading_of(target);
    WG_AUTO_FREE char *text = json_dumps(heading, 0);
    return wg_format("warpgauge-tune-%08x.jsonl",
                     (unsigned)wg_hash(WG_HASH_START, text, strlen(text)));
}

json_t *wg_journal_entry(const struct wg_domain *domain, const struct wg_tune_trial *trial)
{
    json_t *values = json_object();
    for (size_t i = 0; i < domain->parameter_count; i++)
        json_object_set_new(values, domain->parameters[i].name,
                            wg_json_text(wg_domain_value(domain, trial->configuration, i)));
    return json_pack("{so so sI so so}", "values", values, "gpu_us", wg_json_number(trial->gpu_us),
                     "launches", (json_int_t)trial->launches, "wall_s",
                     wg_json_number(trial->wall_s), "failure", wg_json_text(trial->failure));
}

static struct wg_error *append_line(struct wg_journal *journal, const json_t *json)
{
    if (json_dumpf(json, journal->file, WG_JSON_FLAGS) != 0 || fputc('\n', journal->file) == EOF ||
        fflush(journal->file) != 0)
        return wg_error_from_errno("cannot write %s", journal->path);
    return NULL;
}

struct wg_error *wg_journal_append(struct wg_journal *journal, const struct wg_tune_trial *trial)
{
    json_auto_t *entry = wg_journal_entry(journal->domain, trial);
    journal->is_needless = false;
    return append_line(journal, entry);
}

static size_t find_choice(const struct wg_tune_parameter *parameter, const json_t *value)
{
    size_t choice = 0;
    for (; choice < parameter->value_count; choice++) {
        json_auto_t *written = wg_json_text(parameter->values[choice]);
        if (json_equal(written, value))
            break;
    }
    return choice;
}

static bool find_configuration(const struct wg_domain *domain, const json_t *values,
                               size_t *configuration)
{
    *configuration = 0;
    for (size_t i = 0; i < domain->parameter_count; i++) {
        const struct wg_tune_parameter *parameter = &domain->parameters[i];
        size_t choice = find_choice(parameter, json_object_get(values, parameter->name));
        if (choice == parameter->value_count)
            return false;
        *configuration = wg_domain_vary(domain, *configuration, i, choice);
    }
    return true;
}

static struct wg_error *take_entry(const struct wg_domain *domain, const json_t *entry,
                                   bool *is_known, struct wg_tune_trials *trials)
{
    const json_t *values = json_object_get(entry, "values");
    const char *failure = json_string_value(json_object_get(entry, "failure"));
    struct wg_tune_trial trial = {
        .gpu_us = failure ? NAN : json_number_value(json_object_get(entry, "gpu_us")),
        .launches = json_integer_value(json_object_get(entry, "launches")),
        .wall_s = json_number_value(json_object_get(entry, "wall_s")),
    };
    if (!json_is_object(values) || trial.gpu_us <= 0)
        return wg_error_create(
            "a trial needs \"values\", and a \"failure\" or a \"gpu_us\" above 0");
    if (find_configuration(domain, values, &trial.configuration) &&
        !is_known[trial.configuration]) {
        is_known[trial.configuration] = true;
        trial.failure = failure ? wg_format("%s", failure) : NULL;
        *WG_APPEND(trials->items, trials->count) = trial;
    }
    return NULL;
}

static struct wg_error *cut_at(struct wg_journal *journal, long offset)
{
    if (fseek(journal->file, offset, SEEK_SET) != 0 ||
        ftruncate(fileno(journal->file), offset) != 0)
        return wg_error_from_errno("cannot write %s", journal->path);
    return NULL;
}

static struct wg_error *start_afresh(struct wg_journal *journal, const json_t *heading)
{
    WG_TRY(cut_at(journal, 0));
    return append_line(journal, heading);
}

/* Some editors leave the last line without its end. */
static struct wg_error *end_last_line(struct wg_journal *journal)
{
    bool is_ended = fseek(journal->file, -1, SEEK_END) == 0 && fgetc(journal->file) == '\n';
    if (fseek(journal->file, 0, SEEK_END) != 0 || (!is_ended && fputc('\n', journal->file) == EOF))
        return wg_error_from_errno("cannot write %s", journal->path);
    return NULL;
}

static struct wg_error *read_trials(struct wg_journal *journal, struct wg_tune_trials *trials)
{
    WG_AUTO_FREE bool *is_known = wg_allocate(wg_domain_size(journal->domain), sizeof *is_known);
    WG_AUTO_FREE char *line = wg_allocate(MOST_LINE_BYTES, 1);
    for (size_t number = 2;; number++) {
        long offset = ftell(journal->file);
        if (!fgets(line, MOST_LINE_BYTES, journal->file))
            return end_last_line(journal);
        if (!line[strspn(line, " \t\r\n")])
            continue;
        json_error_t fault;
        json_auto_t *entry = json_loads(line, 0, &fault);
        /* Half a line at the very end was cut off by a kill or a full disk. */
        if (!entry && feof(journal->file))
            return cut_at(journal, offset);
        WG_TRY(wg_error_wrap(entry ? take_entry(journal->domain, entry, is_known, trials)
                                   : wg_error_create("%s", fault.text),
                             "line %zu of %s is damaged", number, journal->path));
    }
}

static struct wg_error *start(struct wg_journal *journal, enum wg_journal_mode mode,
                              const json_t *heading, struct wg_tune_trials *trials)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    WG_AUTO_FREE char *line = wg_allocate(MOST_LINE_BYTES, 1);
    if (!fgets(line, MOST_LINE_BYTES, journal->file))
        return start_afresh(journal, heading);
    json_auto_t *found = json_loads(line + strspn(line, byte_order_mark), 0, NULL);
    if (!json_object_get(found, "warpgauge_tune"))
        return wg_error_create("%s is not a journal of 'warpgauge tune'", journal->path);
    if (mode == WG_JOURNAL_CREATE)
        return wg_error_create("%s exists; add --resume to go on, or -f to start again",
                               journal->path);
    if (mode == WG_JOURNAL_REPLACE)
        return start_afresh(journal, heading);
    if (!json_equal(found, heading))
        return wg_error_create("%s is the journal of another command, kernel filter or release",
                               journal->path);
    return read_trials(journal, trials);
}

static struct wg_error *open_locked(struct wg_journal *journal)
{
    bool is_new = access(journal->path, F_OK) != 0;
    journal->file = fopen(journal->path, "a+e");
    if (!journal->file)
        return wg_error_from_errno("cannot open %s", journal->path);
    struct stat status;
    if (fstat(fileno(journal->file), &status) != 0 || !S_ISREG(status.st_mode))
        return wg_error_create("%s is not a regular file", journal->path);
    if (flock(fileno(journal->file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return wg_error_create("another 'warpgauge tune' is using %s", journal->path);
    journal->is_needless = is_new;
    return NULL;
}

struct wg_error *wg_journal_open(const char *path, enum wg_journal_mode mode,
                                 const struct wg_tune_target *target, struct wg_tune_trials *trials,
                                 struct wg_journal **journal)
{
    struct wg_journal *opened = wg_allocate(1, sizeof *opened);
    *opened = (struct wg_journal){.path = wg_format("%s", path), .domain = target->domain};
    json_auto_t *heading = heading_of(target);
    struct wg_error *error = open_locked(opened);
    if (!error)
        error = start(opened, mode, heading, trials);
    if (error)
        wg_journal_close(opened);
    else
        *journal = opened;
    return error;
}

void wg_journal_close(struct wg_journal *journal)
{
    if (!journal)
        return;
    if (journal->is_needless)
        unlink(journal->path);
    if (journal->file)
        fclose(journal->file);
    free(journal->path);
    free(journal);
}
