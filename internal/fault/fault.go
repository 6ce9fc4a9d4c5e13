// Package fault carries errors that end a run.
//
// Any device call, message or command can fail, and none can be retried. Raise unwinds to the
// nearest Catch, so that the step loop reads as the algorithm does, and a command as its manual does.
package fault

import (
	"errors"
	"fmt"
	"sync"
)

type raised struct{ err error }

// Raise ends the run with err, unless it is nil.
func Raise(err error) {
	if err != nil {
		panic(raised{err})
	}
}

// Raisef ends the run with a formatted error.
func Raisef(format string, args ...any) { Raise(fmt.Errorf(format, args...)) }

// Must returns value, or raises err.
func Must[T any](value T, err error) T {
	Raise(err)
	return value
}

// Catch, when deferred, stores a raised error in *err. Other panics continue.
func Catch(err *error) {
	switch value := recover().(type) {
	case nil:
	case raised:
		*err = value.err
	default:
		panic(value)
	}
}

// Try runs work and returns what it raised.
func Try(work func()) (err error) {
	defer Catch(&err)
	work()
	return nil
}

// Within runs work, and puts a place, such as a key or a keyword, before what it raises.
func Within(place string, work func()) {
	if err := Try(work); err != nil {
		Raisef("%s: %w", place, err)
	}
}

// Once does some work the first time that a cache is asked for a key.
// It returns the value or raises the fault each time.
func Once[T any](cache *sync.Map, key any, work func() T) T {
	entry, _ := cache.LoadOrStore(key, sync.OnceValues(func() (value T, err error) {
		defer Catch(&err)
		return work(), nil
	}))
	return Must(entry.(func() (T, error))())
}

type badInput struct{ error }

func (b badInput) Unwrap() error { return b.error }

// Input marks err as the user's to fix: bad input or usage.
func Input(err error) error {
	if err == nil {
		return nil
	}
	return badInput{err}
}

// Inputf formats an error and marks it as Input does.
func Inputf(format string, args ...any) error { return Input(fmt.Errorf(format, args...)) }

// ExitStatus returns 0 for no error, 2 for bad input and 1 for anything else.
func ExitStatus(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.As(err, &badInput{}):
		return 2
	}
	return 1
}

// MaxListed limits any list of errors, notes or findings that a user is shown.
const MaxListed = 20

// List joins the first errors, and counts the rest.
func List(errs []error) error {
	if more := len(errs) - MaxListed; more > 0 {
		errs = append(errs[:MaxListed:MaxListed], fmt.Errorf("and %d more", more))
	}
	return errors.Join(errs...)
}
