package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// untilSignal returns a context that ends at the first signal to stop. Only a second Ctrl-C ends the program
// at once: timeout may send SIGTERM twice, and a closing terminal SIGHUP as well.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	arrivals := make(chan os.Signal, 4)
	signal.Notify(arrivals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(arrivals, syscall.SIGHUP)
	}
	go func() {
		<-arrivals
		signal.Ignore(syscall.SIGPIPE) // the signal may also have ended the log's reader
		signal.Reset(os.Interrupt)
		cancel()
	}()
	return ctx
}
