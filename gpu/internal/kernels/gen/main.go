// Command gen writes what follows from the kernels' source:
//
//	gen launchers FILE   the GPU device's typed launchers
//	gen cuda FILE        all programs as one translation unit, for nvcc
//	gen opencl FOLDER    each program as a file of OpenCL C, for a compiler that needs no GPU
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/mdsync/mdsync/gpu/internal/kernels"
	"github.com/mdsync/mdsync/internal/fault"
)

func main() {
	log.SetFlags(0)
	writers := map[string]func(string){"launchers": writeLaunchers, "cuda": writeCUDA, "opencl": writeOpenCL}
	if len(os.Args) != 3 || writers[os.Args[1]] == nil {
		log.Fatal("usage: gen launchers FILE | cuda FILE | opencl FOLDER")
	}
	if err := fault.Try(func() { writers[os.Args[1]](os.Args[2]) }); err != nil {
		log.Fatal(err)
	}
}

func writeCUDA(path string) {
	var text strings.Builder
	for _, p := range kernels.Programs() {
		fmt.Fprintf(&text, "namespace %s_program {\n%s}\n", p.Kernels[0].Name, p.Source(kernels.CUDA))
	}
	fault.Raise(os.WriteFile(path, []byte(text.String()), 0o666))
}

func writeOpenCL(folder string) {
	for _, p := range kernels.Programs() {
		path := filepath.Join(folder, p.Kernels[0].Name+".cl")
		fault.Raise(os.WriteFile(path, []byte(p.Source(kernels.OpenCL)), 0o666))
	}
}
