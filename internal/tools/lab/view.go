package lab

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/mdsync/mdsync/internal/tools/page"
)

// view is one of the lab's three parts.
type view struct {
	Name, Title  string
	Introduction []string
	Terms        [][2]string // words that it uses, with their meanings
	controls     []control
	// show may raise a fault, which the page then gives in place of the result.
	show func(context.Context, settings) result
}

var views = []*view{&stallView, &trackerView, &scriptView}

func viewNamed(name string) *view {
	if at := slices.IndexFunc(views, func(v *view) bool { return v.Name == name }); at >= 0 {
		return views[at]
	}
	return nil
}

// result is what a view shows. Its buttons stand between the two parts.
type result struct {
	Above, Below template.HTML
	Buttons      []button
}

// button changes some settings. One with no changes is shown, but cannot be pressed.
type button struct {
	ID, Label string
	Key       string // that presses it, as a browser names it
	changes   settings
}

// screen is a view with one request's settings.
type screen struct {
	*view
	settings settings
	Result   result
	Problem  error
}

// read keeps even a value that it refuses, so that nothing that was typed is lost.
func (v *view) read(form url.Values) *screen {
	s := &screen{view: v, settings: settings{}}
	for _, c := range v.controls {
		s.settings[c.Name] = c.usual
		if form.Has(c.Name) {
			s.settings[c.Name] = form.Get(c.Name)
		}
		if err := c.check(s.settings[c.Name]); err != nil {
			s.Problem = errors.Join(s.Problem, fmt.Errorf("%s: %w", c.Label, err))
		}
	}
	return s
}

// link has only the settings that differ from the usual ones.
func (s *screen) link(changes settings) string {
	query := url.Values{}
	for _, c := range s.controls {
		value, changed := changes[c.Name]
		if !changed {
			value = s.settings[c.Name]
		}
		if value != c.usual {
			query.Set(c.Name, value)
		}
	}
	return (&url.URL{Path: s.Name, RawQuery: query.Encode()}).String()
}

// Link returns "" if the settings are too long for one.
func (s *screen) Link() string {
	if link := s.link(nil); len(link) <= mostLinkBytes {
		return link
	}
	return ""
}

func (s *screen) Target(b button) string {
	if b.changes == nil {
		return ""
	}
	return s.link(b.changes)
}

func (s *screen) Controls() (shown []shownControl) {
	for _, c := range s.controls {
		shown = append(shown, c.shown(s.settings[c.Name]))
	}
	return shown
}

// HasText reports whether the view takes more than a URL may hold.
func (s *screen) HasText() bool {
	return slices.ContainsFunc(s.controls, func(c control) bool { return c.Kind == text })
}

// Message is the problem as a sentence.
func (s *screen) Message() string {
	letters := []rune(strings.TrimSuffix(s.Problem.Error(), "."))
	if first, _, _ := strings.Cut(string(letters), " "); !strings.ContainsAny(first, ".:") { // not a file's name
		letters[0] = unicode.ToUpper(letters[0])
	}
	return string(letters) + "."
}

var (
	//go:embed lab.html
	source string
	//go:embed lab.css
	style string
	//go:embed lab.js
	script []byte

	layout = template.Must(template.New("lab").Parse(source))
)

func (s *screen) write(out io.Writer) error {
	return layout.Execute(out, map[string]any{"Screen": s, "Views": views, "Style": page.Style() + template.CSS(style)})
}
