// Preloaded, this makes an MPI library as strict as the standard allows: a cancelled request takes
// a while to complete and must do so before MPI_Finalize, and with NO_THREADS set there is no thread support.
// It also says which of the stand-in's GPUs it finds as it starts.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int cancelled, polls;

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  int (*current_gpu)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "standin_current_gpu");
  if (current_gpu) fprintf(stderr, "MPI starts on GPU %d\n", current_gpu());
  int code = PMPI_Init_thread(argc, argv, required, provided);
  if (getenv("NO_THREADS")) *provided = MPI_THREAD_SINGLE;
  return code;
}

int MPI_Cancel(MPI_Request *request) {
  cancelled = 1;
  return PMPI_Cancel(request);
}

int MPI_Test(MPI_Request *request, int *done, MPI_Status *status) {
  *done = 0;
  if (cancelled && polls++ < 3) return MPI_SUCCESS;
  int code = PMPI_Test(request, done, status);
  if (*done) cancelled = 0;
  return code;
}

int MPI_Finalize(void) {
  if (cancelled) {
    fputs("MPI_Finalize with a request outstanding\n", stderr);
    exit(3);
  }
  return PMPI_Finalize();
}
