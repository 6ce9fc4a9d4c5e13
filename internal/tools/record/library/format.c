// Prints a rank's file: three lines of JSON, with the totals, the copies by site, and the timeline.
// A reader of thousands of ranks needs only the first line of most. All numbers are integers, so no locale changes
// them.
#include "tables.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define INT "%" PRId64

static const char *comma(int k) { return k ? "," : ""; }

static void print_string(FILE *out, const char *text) {
  fputc('"', out);
  for (const unsigned char *c = (const void *)text; *c; c++) {
    if (*c < ' ' || *c == '"' || *c == '\\')
      fprintf(out, "\\u%04x", *c);
    else
      fputc(*c, out);
  }
  fputc('"', out);
}

static void print_strings(FILE *out, const char *const *list, int most) {
  fputc('[', out);
  for (int k = 0; k < most && list[k]; k++) {
    fputs(comma(k), out);
    print_string(out, list[k]);
  }
  fputc(']', out);
}

static void print_key(FILE *out, const char *key, const char *text) {
  fprintf(out, ",\"%s\":", key);
  print_string(out, text);
}

static void print_total(FILE *out, const char *before, Total t) {
  fprintf(out, "%s[" INT "," INT "," INT "]", before, t.count, t.bytes, t.ns);
}

static void print_both_ways(FILE *out, const char *key, const Total totals[2]) {
  fprintf(out, ",\"%s\":", key);
  print_total(out, "[", totals[DOWN]);
  print_total(out, ",", totals[UP]);
  fputc(']', out);
}

// The process's status is its first thread's, which is the one that LAMMPS runs in.
static void print_cpus(FILE *out) {
  char line[1024], cpus[sizeof line] = "";
  FILE *status = fopen("/proc/self/status", "re");
  while (status && !cpus[0] && fgets(line, sizeof line, status)) sscanf(line, "Cpus_allowed_list: %s", cpus);
  if (status) fclose(status);
  print_key(out, "cpus", cpus);
}

static void print_placement(FILE *out) {
  const Placement *p = &tables.placement;
  fprintf(out, ",\"rank\":%d,\"ranks\":%d,\"local_rank\":%d", p->rank, p->ranks, p->local_rank);
  print_key(out, "host", p->host);
  print_cpus(out);
  print_key(out, "space", p->space);
  print_key(out, "visible_gpus", p->visible_gpus);
  print_key(out, "gpu_uuid", p->gpu_uuid);
  fprintf(out, ",\"gpu_index\":%d,\"gpu_node\":%d,\"cpu_node\":%d", p->gpu_index, p->gpu_node, p->cpu_node);
  fputs(",\"page_nodes\":[", out);
  for (int k = 0; k < PAGE_SAMPLES; k++) fprintf(out, "%s%d", comma(k), p->page_nodes[k]);
  fputc(']', out);
}

static void print_runs(FILE *out) {
  fputs(",\"runs\":[", out);
  for (int k = 0; k < tables.runs; k++) {
    const Run *run = &tables.run[k];
    fprintf(out, "%s{\"loops\":" INT ",\"steps\":" INT ",\"slots\":" INT, comma(k), run->loops, run->steps, run->slots);
    fprintf(out, ",\"start_ns\":" INT ",\"ns\":" INT ",\"kernel_wait_ns\":" INT, run->start_ns, run->ns,
            run->kernel_wait_ns);
    print_key(out, "function", run->function);
    print_both_ways(out, "copies", run->copies);
    print_both_ways(out, "setup", run->setup);
    fputc('}', out);
  }
  fputc(']', out);
}

static void print_speeds(FILE *out) {
  fputs(",\"speeds\":[", out);
  for (int way = DOWN; way <= UP; way++) {
    fprintf(out, "%s[", comma(way));
    for (int bin = 0, printed = 0; bin < SPEED_BINS; bin++)
      if (tables.speed[way][bin].count) print_total(out, comma(printed++), tables.speed[way][bin]);
    fputc(']', out);
  }
  fputc(']', out);
}

static void print_job(FILE *out) {
  print_key(out, "directory", job_directory);
  fputs(",\"command\":", out);
  print_strings(out, job_words, MAX_WORDS);
}

static void print_details(FILE *out) {
  fputs("{\"sites\":[", out);
  for (int k = 0; k < tables.sites; k++) {
    fprintf(out, "%s{\"call\":%d,\"callers\":", comma(k), (int)tables.site[k].call);
    print_strings(out, tables.site[k].callers, MAX_CALLERS);
    fputc('}', out);
  }
  fputs("],\"arrays\":[", out);
  for (int k = 0; k < tables.arrays; k++) {
    fprintf(out, "%s{\"name\":", comma(k));
    print_string(out, tables.array[k].name);
    print_both_ways(out, "outside", tables.array[k].outside);
    fputc('}', out);
  }
  fputs("],\"rows\":[", out);
  for (int k = 0; k < tables.rows; k++) {
    const Row *r = &tables.row[k];
    fprintf(out, "%s[%d,%d,%d,%d," INT "," INT "," INT "]", comma(k), r->run, r->site, r->array, r->way, r->total.count,
            r->total.bytes, r->total.ns);
  }
  fputs("]}\n", out);
}

static void print_spans(FILE *out) {
  fputs("{\"spans\":[", out);
  for (int k = 0; k < tables.spans; k++) {
    const Span *s = &tables.span[k];
    fprintf(out, "%s[%d," INT "," INT "," INT "," INT "," INT "]", comma(k), s->row, s->step, s->start_ns, s->wait_ns,
            s->ns, s->bytes);
  }
  fputs("],\"end\":true}\n", out);
}

void print_recording(FILE *out, bool finished) {
  Total outside[2] = {{0}};
  for (int k = 0; k < tables.arrays; k++)
    for (int way = DOWN; way <= UP; way++) add(&outside[way], tables.array[k].outside[way]);
  fprintf(out, "{\"format\":%d,\"finished\":%s", FORMAT, finished ? "true" : "false");
  fprintf(out, ",\"start_unix_ns\":" INT ",\"ns\":" INT, tables.start_unix_ns, elapsed_ns());
  print_placement(out);
  if (tables.placement.rank == 0) print_job(out);
  print_runs(out);
  print_both_ways(out, "outside", outside);
  print_speeds(out);
  fputs("}\n", out);
  print_details(out);
  print_spans(out);
}
