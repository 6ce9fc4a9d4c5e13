// Names the function at an address. dladdr will not do: it takes milliseconds in LAMMPS's library,
// and it does not see the functions of a statically linked lmp, which is the usual build.
#include "tables.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef ElfW(Sym) Symbol;

// A Module is the program or one of its libraries. One that is stripped has no symbols.
typedef struct {
  uintptr_t base, start, end;
  const Symbol **functions; // by address
  size_t count;
  const char *names;
} Module;

enum { MAX_MODULES = 32 };
static Module module[MAX_MODULES];
static int modules;

static bool fits(size_t offset, size_t bytes, size_t file_bytes) {
  return offset <= file_bytes && bytes <= file_bytes - offset;
}

static int by_address(const void *a, const void *b) {
  const uintptr_t left = (*(const Symbol *const *)a)->st_value, right = (*(const Symbol *const *)b)->st_value;
  return (left > right) - (left < right);
}

// find_symbols takes the full table, or else the one of exported functions.
static void find_symbols(Module *m, const char *file, size_t bytes) {
  const ElfW(Ehdr) *header = (const void *)file;
  if (bytes < sizeof *header || !fits(header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr)), bytes)) return;
  const ElfW(Shdr) *sections = (const void *)(file + header->e_shoff), *table = NULL;
  for (int k = 0; k < header->e_shnum; k++)
    if (sections[k].sh_type == SHT_SYMTAB || (sections[k].sh_type == SHT_DYNSYM && !table)) table = &sections[k];
  if (!table || table->sh_link >= header->e_shnum || !fits(table->sh_offset, table->sh_size, bytes)) return;
  const ElfW(Shdr) *names = &sections[table->sh_link];
  if (!fits(names->sh_offset, names->sh_size, bytes)) return;
  const Symbol *symbols = (const void *)(file + table->sh_offset);
  const size_t count = table->sh_size / sizeof *symbols;
  m->names = file + names->sh_offset;
  m->functions = calloc(count, sizeof *m->functions);
  if (!m->functions) return;
  for (const Symbol *s = symbols; s < symbols + count; s++)
    if (ELF64_ST_TYPE(s->st_info) == STT_FUNC && s->st_size && s->st_name < names->sh_size)
      m->functions[m->count++] = s;
  qsort(m->functions, m->count, sizeof *m->functions, by_address);
}

// Only the pages that are read take memory.
static void map_symbols(Module *m, const char *path) {
  const int file = open(path[0] ? path : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  struct stat about;
  const char *mapped = MAP_FAILED;
  if (fstat(file, &about) == 0) mapped = mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (mapped != MAP_FAILED) find_symbols(m, mapped, (size_t)about.st_size);
}

static int add_module_at(struct dl_phdr_info *info, size_t size, void *address) {
  (void)size;
  for (int k = 0; k < info->dlpi_phnum; k++) {
    const uintptr_t start = info->dlpi_addr + info->dlpi_phdr[k].p_vaddr, end = start + info->dlpi_phdr[k].p_memsz;
    if (info->dlpi_phdr[k].p_type == PT_LOAD && start <= (uintptr_t)address && (uintptr_t)address < end) {
      module[modules] = (Module){.base = info->dlpi_addr, .start = start, .end = end};
      map_symbols(&module[modules++], info->dlpi_name);
      return 1;
    }
  }
  return 0;
}

static const Module *module_at(const char *address) {
  for (int k = 0; k < modules; k++)
    if (module[k].start <= (uintptr_t)address && (uintptr_t)address < module[k].end) return &module[k];
  return modules < MAX_MODULES && dl_iterate_phdr(add_module_at, (void *)address) ? &module[modules - 1] : NULL;
}

static int against_function(const void *offset, const void *entry) {
  const Symbol *function = *(const Symbol *const *)entry;
  if (*(const uintptr_t *)offset < function->st_value) return -1;
  return *(const uintptr_t *)offset - function->st_value >= function->st_size;
}

const char *function_at(const char *address) {
  const Module *m = module_at(address);
  if (!m || !m->count) return NULL;
  const uintptr_t offset = (uintptr_t)address - m->base;
  const Symbol **found = bsearch(&offset, m->functions, m->count, sizeof *m->functions, against_function);
  const char *name = found ? m->names + (*found)->st_name : "";
  return strncmp(name, "_ZN9LAMMPS_NS", 13) == 0 ? name : NULL;
}
