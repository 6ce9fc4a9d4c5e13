// Package lab serves the interactive lesson. Each view is a function from the settings in its URL to a page,
// and runs the real tracker, loop or model to make it. The browser's script only fetches the next one.
package lab

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/mdsync/mdsync/internal/fault"
)

const (
	// mostRequestBytes holds the largest script and log, even if every byte of them is escaped.
	mostRequestBytes = 4 * (mostScriptBytes + mostLogBytes)
	// mostLinkBytes is the longest URL that browsers and shells all take.
	mostLinkBytes = 16_000
	patience      = 10 * time.Second
)

// Lab is one user's. Others on the same host can reach its port, and are kept out by its token.
type Lab struct {
	listener net.Listener
	token    string
	patience time.Duration
	// turn lets one view be worked out at a time, so that the lab takes one core of a login node.
	turn chan struct{}
}

// Listen takes a port of the loopback interface, or for 0 any that is free.
func Listen(port int) (*Lab, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return nil, fmt.Errorf("cannot listen on port %d (%w): give --port another, or leave it out",
			port, errors.Unwrap(err))
	}
	return &Lab{listener, rand.Text(), patience, make(chan struct{}, 1)}, nil
}

// URL returns the address of a view, which ParseLink has checked.
func (l *Lab) URL(view string) string {
	return fmt.Sprintf("http://%v/%s/%s", l.listener.Addr(), l.token, view)
}

// ParseLink takes a view and its settings from the end of any lab's URL. Without one, it gives the first view.
func ParseLink(link string) (string, error) {
	parsed, err := url.Parse(strings.TrimSpace(link))
	if err == nil {
		name := parsed.Path[strings.LastIndex(parsed.Path, "/")+1:]
		if link == "" {
			return views[0].Name, nil
		} else if viewNamed(name) != nil {
			return (&url.URL{Path: name, RawQuery: parsed.Query().Encode()}).String(), nil
		}
	}
	return "", fmt.Errorf("%.80q is not a link to a view, such as 'stall?ranks=16' or a lab's whole URL", link)
}

// Serve returns when the context ends.
func (l *Lab) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler: l, ReadTimeout: time.Minute, WriteTimeout: time.Minute, IdleTimeout: time.Minute,
		MaxHeaderBytes: 4 * mostLinkBytes,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // Serve then says so
	if err := server.Serve(l.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// refusal says why a request is not this user's own, or returns "".
// The Host may have any port, since ssh can forward the lab to another.
func (l *Lab) refusal(r *http.Request, token string) string {
	host, origin := (&url.URL{Host: r.Host}).Hostname(), r.Header.Get("Origin")
	switch {
	case !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host):
		return "The lab answers only to the names 127.0.0.1 and localhost."
	case origin != "" && origin != "http://"+r.Host:
		return "The lab takes no request from another site's page."
	case subtle.ConstantTimeCompare([]byte(token), []byte(l.token)) != 1:
		return "This URL lacks the lab's token. Use the URL that mdsync lab printed. " +
			"To open someone else's link, start your own lab with: mdsync lab 'LINK'"
	}
	return ""
}

func (l *Lab) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; connect-src 'self'; "+
		"style-src 'unsafe-inline'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")

	token, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch refusal := l.refusal(r, token); {
	case refusal != "":
		http.Error(w, refusal, http.StatusForbidden)
	case r.Method != http.MethodGet && r.Method != http.MethodPost:
		http.Error(w, "The lab takes only GET and POST.", http.StatusMethodNotAllowed)
	case name == "":
		http.Redirect(w, r, "/"+l.token+"/"+views[0].Name, http.StatusSeeOther)
	case name == "lab.js":
		header.Set("Content-Type", "text/javascript; charset=utf-8")
		_, _ = w.Write(script) // the browser may have gone
	case viewNamed(name) == nil:
		http.Error(w, "The lab has no such view.", http.StatusNotFound)
	default:
		l.serveView(w, r, viewNamed(name))
	}
}

func (l *Lab) serveView(w http.ResponseWriter, r *http.Request, v *view) {
	r.Body = http.MaxBytesReader(w, r.Body, mostRequestBytes)
	unread := r.ParseForm()
	if _, large := errors.AsType[*http.MaxBytesError](unread); large {
		unread = fmt.Errorf("that is too much text: the lab takes a script of %s and a log of %s. "+
			"For more, use mdsync advise", humanize.IBytes(mostScriptBytes), humanize.IBytes(mostLogBytes))
	}
	s := v.read(r.Form)
	s.Problem = errors.Join(unread, s.Problem)
	if s.Problem == nil {
		s.Result, s.Problem = l.inTurn(r.Context(), func(ctx context.Context) result { return v.show(ctx, s.settings) })
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if s.Problem != nil {
		w.WriteHeader(http.StatusUnprocessableEntity)
	}
	_ = s.write(w) // the browser may have gone
}

// inTurn gives up on work that takes too long. The next one still waits until that has really ended.
func (l *Lab) inTurn(ctx context.Context, work func(context.Context) result) (result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, l.patience,
		fmt.Errorf("the lab gives up after %v. Make the case smaller, or use the command line", l.patience))
	defer cancel()
	var made result
	ended := make(chan error, 1)
	select {
	case l.turn <- struct{}{}:
	case <-ctx.Done():
		return result{}, context.Cause(ctx)
	}
	go func() {
		defer func() { <-l.turn }()
		ended <- fault.Try(func() { made = work(ctx) })
	}()
	select {
	case err := <-ended:
		return made, cmp.Or(context.Cause(ctx), err)
	case <-ctx.Done():
		return result{}, context.Cause(ctx)
	}
}
