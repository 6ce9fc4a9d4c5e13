package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/tools/lab"
)

func labCommand() *cobra.Command {
	var port int
	var noBrowser bool
	command := &cobra.Command{
		Use: "lab [LINK]", Short: "Explore the stall, the tracker and your own script, in a browser",
		Long: "The lab is a web page that only you can open, and that needs no network. Its URL is printed first.\n" +
			"LINK is a view that someone has handed out. Ctrl-C ends the lab.",
		Args: atMostOne("link"), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, args []string) (err error) {
			const lastPort = 65535
			if port < 0 || port > lastPort {
				return fault.Inputf("--port must be from 1 to %d, or 0 for any that is free", lastPort)
			}
			view, err := lab.ParseLink(append(args, "")[0])
			fault.Raise(fault.Input(err))
			server, ctx := fault.Must(lab.Listen(port)), untilSignal()
			fault.Raise(show(os.Stdout, server.URL(view)+"\n"))
			fmt.Fprintln(os.Stderr, "Open that URL in a browser. Keep it to yourself: it has this lab's token. "+
				"Ctrl-C ends the lab.")
			if !noBrowser && lab.HasScreen() {
				forwarder := fault.Must(lab.Forwarder(server.URL(view)))
				defer func() { err = errors.Join(err, os.RemoveAll(forwarder)) }()
				go func() {
					if err := lab.OpenInBrowser(forwarder); err != nil {
						fmt.Fprintf(os.Stderr, "mdsync: note: no browser could be started (%v)\n", err)
					}
				}()
			}
			return server.Serve(ctx)
		},
	}
	command.Flags().IntVar(&port, "port", 0, "listen on this port of 127.0.0.1 (default: any that is free)")
	command.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the URL")
	return command
}
