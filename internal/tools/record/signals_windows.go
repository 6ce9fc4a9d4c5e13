package record

import "os"

// Check refuses to record on Windows, so no signal is passed on.
var forwarded []os.Signal

func fromTerminal(os.Signal) bool { return false }
