// Writes the files, from a thread of its own, so that a slow file system never holds up a step.
// Each file is written whole and then renamed, so a kill at any moment leaves the last whole one.
#include "tables.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[PATH_MAX], rank_file[32];
static pthread_t thread;
static pid_t owner; // of the thread, which a forked child does not have
static pthread_mutex_t stop_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stopping = PTHREAD_COND_INITIALIZER;
static atomic_bool finished;

// Only rank 0 speaks, or a full disk would be reported thousands of times. The diagnosis names the missing ranks.
static void stand_aside(int error) {
  tables.active = false;
  if (tables.placement.rank != 0) return;
  if (error == EEXIST)
    dprintf(STDERR_FILENO, "mdsync: %s already holds a recording, so this job goes on unrecorded.\n", folder);
  else
    dprintf(STDERR_FILENO, "mdsync: cannot write to %s: %s. The job goes on, and the rest of it is not recorded.\n",
            folder, strerror(error));
}

static int create(const char *name, const char *suffix, int flags, char path[2 * PATH_MAX]) {
  snprintf(path, 2 * PATH_MAX, "%s/%s%s", folder, name, suffix);
  return open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
}

static int replace(const char *name, const char *text, size_t bytes) {
  char part[2 * PATH_MAX], path[2 * PATH_MAX];
  const int file = create(name, ".part", O_TRUNC, part);
  if (file < 0) return errno;
  int error = 0;
  for (size_t done = 0; done < bytes && !error;) {
    const ssize_t written = write(file, text + done, bytes - done);
    if (written < 0) error = errno;
    done += (size_t)written;
  }
  if (close(file) != 0 && !error) error = errno;
  snprintf(path, sizeof path, "%s/%s", folder, name);
  if (!error && rename(part, path) != 0) error = errno;
  if (error) unlink(part);
  return error;
}

// store returns an errno. It writes nothing if print has nothing to give.
static int store(const char *name, int (*print)(FILE *)) {
  char *text = NULL;
  size_t bytes = 0;
  FILE *memory = open_memstream(&text, &bytes);
  if (!memory) return errno;
  const bool wanted = print(memory) == 0;
  int error = fclose(memory) != 0 ? errno : 0;
  if (wanted && !error) error = replace(name, text, bytes);
  free(text);
  return error;
}

static bool printed_last;

static int print_tables(FILE *out) {
  // At the end the lock is not needed, and is never given back if a signal's handler calls exit inside a callback.
  while (!finished && !try_lock()) pause_briefly();
  printed_last = finished;
  print_recording(out, printed_last);
  unlock();
  tables.wants_pages = true;
  return 0;
}

// Creating the rank's file fails if another job has been recorded here.
static int claim(void) {
  char path[2 * PATH_MAX];
  const int file = create(rank_file, "", O_EXCL, path);
  return file < 0 || close(file) != 0 ? errno : 0;
}

// A kill loses at most an eighth of the job, or 32 s, unless the file system is very slow. All ranks write
// at the same multiples of the interval: a step waits for every rank, so delays at different times would add up.
static void wait_for_next_write(int64_t write_ns) {
  const int64_t second = 1000000000;
  int64_t interval = second / 2;
  while (interval < 32 * second && (2 * interval <= elapsed_ns() / 8 || interval < 50 * write_ns)) interval *= 2;
  const int64_t next = (clock_ns(CLOCK_REALTIME) / interval + 1) * interval;
  const struct timespec until = {.tv_sec = next / second, .tv_nsec = next % second};
  pthread_mutex_lock(&stop_lock);
  while (!finished && pthread_cond_timedwait(&stopping, &stop_lock, &until) == 0) continue;
  pthread_mutex_unlock(&stop_lock);
}

static void *keep_writing(void *unused) {
  const bool leads = tables.placement.rank == 0;
  int error = claim();
  if (!error && leads) error = store("script", keep_script);
  while (!error) {
    const int64_t before_ns = elapsed_ns();
    error = store(rank_file, print_tables);
    const int64_t write_ns = elapsed_ns() - before_ns;
    if (!error && leads) error = store("log", keep_log);
    if (error || printed_last) break;
    wait_for_next_write(write_ns);
  }
  if (error) stand_aside(error);
  return unused;
}

// The recording's folder is the one that this library lies in, so that a launcher has only one variable to pass on.
void start_writer(void) {
  Dl_info library;
  if (!dladdr(&tables, &library) || !realpath(library.dli_fname, folder)) {
    stand_aside(ENOENT);
    return;
  }
  *strrchr(folder, '/') = 0;
  snprintf(rank_file, sizeof rank_file, "rank-%d.jsonl", tables.placement.rank);
  // The job's signals must go to its own threads, and a write past a size limit must not end it.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int error = pthread_create(&thread, NULL, keep_writing, NULL);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (error)
    stand_aside(error);
  else
    owner = getpid();
}

void stop_writer(void) {
  if (owner != getpid()) return;
  owner = 0;
  tables.active = false;
  const int64_t limit_ns = clock_ns(CLOCK_REALTIME) + INT64_C(30000000000);
  const struct timespec limit = {.tv_sec = limit_ns / 1000000000};
  pthread_mutex_lock(&stop_lock);
  finished = true;
  pthread_cond_signal(&stopping);
  pthread_mutex_unlock(&stop_lock);
  pthread_timedjoin_np(thread, NULL, &limit); // a file system that hangs must not keep the job from ending
}
