package tests

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mdsync/mdsync/internal/engine/device/devicetest"
)

// TestCommands passes testdata/script. There, "status N ARGS" runs mdsync and requires that exit status.
func TestCommands(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"), ContinueOnError: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("REFERENCE", reference(""))
			env.Setenv("MDSYNC", binary())
			env.Setenv("LD_LIBRARY_PATH", os.Getenv("LD_LIBRARY_PATH"))
			for name, value := range devicetest.Environment() {
				env.Setenv(name, value)
			}
			return nil
		},
		Condition: func(tag string) (bool, error) { return tagged(tag), nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				status := 0
				if err := ts.Exec(binary(), args[1:]...); err != nil {
					status = err.(interface{ ExitCode() int }).ExitCode()
				}
				if status != atoi(args[0]) {
					ts.Fatalf("exit status %d", status)
				}
			},
		},
	})
}
