package main

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress is a bar on a terminal's standard error, and a screen that keeps clear of it.
// The bar is only a courtesy, so its errors are dropped.
type progress struct {
	screen *os.File
	lock   sync.Mutex
	bar    *progressbar.ProgressBar
	drawn  time.Time
}

// updater returns nil when there is no terminal.
func (p *progress) updater(unit string) func(done, total int64) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	p.drawn = time.Now()
	return func(done, total int64) {
		if time.Since(p.drawn) < 200*time.Millisecond {
			return
		}
		p.lock.Lock()
		defer p.lock.Unlock()
		p.drawn = time.Now()
		if p.bar == nil || p.bar.GetMax64() != total {
			p.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(os.Stderr),
				progressbar.OptionSetDescription(unit),
				progressbar.OptionShowCount(), progressbar.OptionSetWidth(30))
		}
		_ = p.bar.Set64(min(done, total-1)) // a finished bar can no longer be cleared
	}
}

func (p *progress) Write(text []byte) (int, error) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
	}
	return p.screen.Write(text)
}

func (p *progress) clear() { _, _ = p.Write(nil) }
