/* Profiles and stores on a file system whose locking calls fail, as on Lustre without `flock`. */
#include "db/calibration.h"
#include "db/profile.h"
#include "db/writer.h"
#include "tests/base/testing.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIXTURES WG_TESTS_DIR "/db/fixtures/"
#define PROFILE "ré?sultat #1%.wgp"
#define STORE "store.db"

enum { WRITERS = 8, UPDATES = 4, SKIPPED = 77 };

static bool make_locks_fail(void)
{
#define REFUSE(value)                                                                              \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1),                                              \
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOLCK)
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        REFUSE(SYS_flock),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fcntl, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        REFUSE(F_GETLK),
        REFUSE(F_SETLK),
        REFUSE(F_SETLKW),
        REFUSE(F_OFD_GETLK),
        REFUSE(F_OFD_SETLK),
        REFUSE(F_OFD_SETLKW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                 &(struct sock_fprog){WG_COUNT(rules), rules}) == 0 &&
           flock(STDOUT_FILENO, LOCK_SH) != 0 && errno == ENOLCK;
}

static int enter_folder(void **state)
{
    static char bytes[1 << 17];
    *state = wg_format("%s/no-locks-XXXXXX", P_tmpdir);
    assert_int_equal(chdir(mkdtemp(*state)), 0);
    FILE *from = fopen(FIXTURES "format1.wgp", "re"), *to = fopen(PROFILE, "we");
    fwrite(bytes, 1, fread(bytes, 1, sizeof bytes, from), to);
    return fclose(from) | fclose(to);
}

/* It fails if a lock or a temporary file is left. */
static int leave_folder(void **state)
{
    WG_AUTO_FREE char *folder = *state;
    unlink(PROFILE);
    unlink(STORE);
    return chdir("/") | rmdir(folder);
}

static struct wg_error *add_note(int writer_number, int update)
{
    struct wg_writer *writer = wg_writer_extend(PROFILE);
    wg_write_note(writer, 0, WG_PASS_CUPTI, "Update %d of writer %d.", update, writer_number);
    return wg_writer_publish(writer);
}

static struct wg_error *add_gpu(int writer_number, int update)
{
    struct wg_calibration *calibration;
    WG_TRY(wg_calibration_choose(FIXTURES "format1-calibration.db", NULL, NULL, &calibration));
    snprintf(calibration->device.uuid, sizeof calibration->device.uuid, "GPU-%d-%d", writer_number,
             update);
    struct wg_error *error = wg_calibration_save(STORE, calibration);
    wg_calibration_destroy(calibration);
    return error;
}

static size_t count_notes(void)
{
    struct wg_profile *profile;
    assert_null(wg_profile_open(&(const char *){PROFILE}, 1, &profile));
    size_t count = profile->notes.count;
    wg_profile_close(profile);
    return count;
}

static size_t count_gpus(void)
{
    WG_AUTO_FREE struct wg_calibration **calibrations = NULL;
    size_t count;
    assert_null(wg_calibration_list(STORE, &calibrations, &count));
    for (size_t i = 0; i < count; i++)
        wg_calibration_destroy(calibrations[i]);
    return count;
}

/* Reads all the while, and so checks that a reader never meets half an update. */
static void write_at_once(struct wg_error *(*update)(int, int), size_t (*count)(void))
{
    size_t before = count();
    for (int writer = 0; writer < WRITERS; writer++) {
        if (fork() != 0)
            continue;
        for (int i = 0; i < UPDATES; i++)
            if (update(writer, i))
                _exit(1);
        _exit(0);
    }
    for (int running = WRITERS, status = 0; running > 0; usleep(5000)) {
        assert_true(count() >= before);
        running -= waitpid(-1, &status, WNOHANG) > 0;
        assert_int_equal(status, 0);
    }
    assert_int_equal(count() - before, WRITERS * UPDATES);
}

UNIT(writers_of_one_profile_lose_nothing)
{
    write_at_once(add_note, count_notes);
}

UNIT(writers_of_one_store_lose_nothing)
{
    assert_null(wg_calibration_save(STORE, NULL));
    assert_int_equal(chmod(STORE, 0664), 0);
    write_at_once(add_gpu, count_gpus);
    struct stat status;
    assert_int_equal(stat(STORE, &status), 0);
    assert_int_equal(status.st_mode & ACCESSPERMS, 0664);
}

UNIT(a_killed_writer_holds_nobody_up)
{
    size_t before = count_notes();
    if (fork() == 0) {
        wg_write_note(wg_writer_extend(PROFILE), 0, WG_PASS_CUPTI, "Never published.");
        raise(SIGKILL);
    }
    wait(NULL);
    assert_int_equal(access(PROFILE ".lock", F_OK), 0);
    assert_null(add_note(0, 0));
    assert_int_equal(count_notes(), before + 1);
}

UNIT(a_writer_whose_lock_was_taken_undoes_nothing)
{
    size_t before = count_notes();
    struct wg_writer *slow = wg_writer_extend(PROFILE);
    glob_t found;
    assert_int_equal(glob("*.lock/*", 0, NULL, &found), 0);
    assert_int_equal(unlink(found.gl_pathv[0]), 0);
    globfree(&found);
    assert_null(add_note(0, 0));
    struct wg_error *error = wg_writer_publish(slow);
    assert_non_null(strstr(error->message, "another writer went ahead"));
    wg_error_destroy(error);
    assert_int_equal(count_notes(), before + 1);
}

UNIT(a_write_past_the_size_limit_names_its_cause_and_leaves_the_file)
{
    size_t before = count_notes();
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max});
    struct wg_error *error = add_note(0, 0);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_string_equal(strrchr(error->message, ':'), ": File too large");
    wg_error_destroy(error);
    assert_int_equal(count_notes(), before);
}

/* The two bytes are all that `PRAGMA journal_mode = WAL` leaves behind. */
UNIT(a_profile_in_wal_mode_is_read_and_extended)
{
    enum { VERSIONS_AT = 18 };
    size_t before = count_notes();
    int file = open(PROFILE, O_WRONLY | O_CLOEXEC);
    assert_int_equal(pwrite(file, "\2\2", 2, VERSIONS_AT), 2);
    close(file);
    assert_int_equal(count_notes(), before);
    assert_int_not_equal(access(PROFILE "-wal", F_OK), 0); /* So the folder may be read-only. */
    assert_null(add_note(0, 0));
    assert_int_equal(count_notes(), before + 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, enter_folder, leave_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(writers_of_one_profile_lose_nothing),
        TEST(writers_of_one_store_lose_nothing),
        TEST(a_killed_writer_holds_nobody_up),
        TEST(a_writer_whose_lock_was_taken_undoes_nothing),
        TEST(a_write_past_the_size_limit_names_its_cause_and_leaves_the_file),
        TEST(a_profile_in_wal_mode_is_read_and_extended),
    };
    return make_locks_fail() ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED;
}
