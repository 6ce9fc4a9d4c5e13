package record

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed library
var sources embed.FS

// findCompiler returns the words of the command that compiles C.
func findCompiler() ([]string, error) {
	words := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CC")), "cc"))
	if _, err := exec.LookPath(words[0]); err != nil {
		return nil, fmt.Errorf("recording needs a C compiler, and %s was not found: load one, or name it in CC",
			words[0])
	}
	return words, nil
}

// compile returns the recording library, as a shared object.
func compile(compiler []string) (library []byte, err error) {
	scratch, err := os.MkdirTemp("", "mdsync-record")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := os.CopyFS(scratch, sources); err != nil {
		return nil, err
	}
	files, _ := fs.Glob(sources, "library/*.c") // the pattern is valid
	built := filepath.Join(scratch, libraryFile)
	arguments := []string{"-std=gnu11", "-O2", "-shared", "-fPIC", "-fvisibility=hidden", "-pthread", "-o", built}
	for _, file := range files {
		arguments = append(arguments, filepath.Join(scratch, file))
	}
	output, err := exec.Command(compiler[0], append(append(compiler[1:], arguments...), "-ldl")...).CombinedOutput()
	if err != nil {
		const mostBytes = 2000
		log := bytes.ReplaceAll(bytes.TrimSpace(output[:min(len(output), mostBytes)]), []byte("\n"), []byte("\n    "))
		return nil, fmt.Errorf("the C compiler %s cannot build the recording library (%w): name another in CC\n    %s",
			compiler[0], err, log)
	}
	return os.ReadFile(built)
}
