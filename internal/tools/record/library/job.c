// Copies the job's script and log. Only lmp itself knows them, since the command may be a wrapper or a job script.
#include "tables.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SCRIPT = 4 << 20, LOG_END = 256 << 10 };

char job_directory[PATH_MAX];
const char *job_words[MAX_WORDS + 1];
static char script[2 * PATH_MAX], log_file[2 * PATH_MAX];

static const char *flag_value(const char *name, const char *short_name, const char *value) {
  for (const char **word = job_words; word[0] && word[1]; word++)
    if (strcmp(word[0], name) == 0 || strcmp(word[0], short_name) == 0) value = word[1];
  return value;
}

// The script may change the working directory later.
static void make_absolute(char *path, size_t size, const char *name) {
  snprintf(path, size, "%s/%s", name[0] == '/' ? "" : job_directory, name);
}

void find_job(void) {
  static char text[32 << 10];
  FILE *file = fopen("/proc/self/cmdline", "re");
  const size_t bytes = file ? fread(text, 1, sizeof text - 1, file) : 0;
  if (file) fclose(file);
  for (size_t at = 0, k = 0; at < bytes && k < MAX_WORDS; at += strlen(text + at) + 1) job_words[k++] = text + at;
  if (!getcwd(job_directory, sizeof job_directory)) job_directory[0] = 0;
  make_absolute(script, sizeof script, flag_value("-in", "-i", "/proc/self/fd/0"));
  const char *name = flag_value("-log", "-l", "log.lammps");
  if (strcmp(name, "none") != 0) make_absolute(log_file, sizeof log_file, name);
}

// open_plain_file opens no pipe or terminal, since what we read there the job would lose.
static FILE *open_plain_file(const char *path, off_t *bytes) {
  struct stat about;
  if (stat(path, &about) != 0 || !S_ISREG(about.st_mode)) return NULL;
  *bytes = about.st_size;
  return fopen(path, "re");
}

// copy_until goes on to the end of a line, if that is near.
static void copy_until(FILE *out, FILE *in, off_t bytes) {
  for (int c = 0; (bytes > 0 || (c != '\n' && bytes > -4096)) && (c = getc_unlocked(in)) != EOF; bytes--)
    if (out) putc_unlocked(c, out);
}

// Both return ENOENT if there is nothing to keep.
int keep_script(FILE *out) {
  off_t bytes;
  FILE *in = open_plain_file(script, &bytes);
  if (!in) return ENOENT;
  copy_until(out, in, MAX_SCRIPT);
  fclose(in);
  return bytes > MAX_SCRIPT ? ENOENT : 0;
}

int keep_log(FILE *out) {
  off_t bytes;
  FILE *in = open_plain_file(log_file, &bytes);
  if (!in) return ENOENT;
  copy_until(out, in, LOG_END);
  if (bytes > 3 * LOG_END && fseeko(in, bytes - LOG_END, SEEK_SET) == 0) {
    fputs("\n# mdsync record left out the middle of this log.\n", out);
    copy_until(NULL, in, 1);
  }
  copy_until(out, in, 2 * LOG_END);
  fclose(in);
  return 0;
}
