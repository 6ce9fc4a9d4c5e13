package textfile

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

var typesetSigns = strings.NewReplacer("\u2212", "-", "\u2010", "-",
	"\u2011", "-", "\u2012", "-", "\u2013", "-", "\u02d7", "-", "\u02d6", "+")

// PlainSigns replaces the minus signs and dashes that come with a number pasted from a paper.
func PlainSigns(text string) string {
	for k := range len(text) {
		if text[k] >= utf8.RuneSelf {
			return typesetSigns.Replace(text)
		}
	}
	return text
}

// Float parses a finite number.
func Float(word string) (float64, error) {
	value, err := strconv.ParseFloat(PlainSigns(word), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%.40q is not a finite number", word)
	}
	return value, nil
}

// Int parses a whole number from lo to hi.
func Int(word string, lo, hi int64) (int64, error) {
	value, err := strconv.ParseInt(PlainSigns(word), 10, 64)
	if err != nil || value < lo || value > hi {
		return 0, fmt.Errorf("%.40q is not a whole number from %d to %d", word, lo, hi)
	}
	return value, nil
}

// Count is Int for a command line, where a large number may be written as 1e6 or 2.5e6.
func Count(word string, lo, hi int64) (int64, error) {
	const exactUpTo = 1 << 53
	if value, err := Float(word); err == nil && value == math.Trunc(value) && math.Abs(value) < exactUpTo {
		if count := int64(value); count >= lo && count <= hi {
			return count, nil
		}
	}
	return Int(word, lo, hi)
}

// Positive parses a number from 1e-30 to 1e30.
func Positive(word string) (float64, error) {
	value, err := Float(word)
	if err == nil && (value < 1e-30 || value > 1e30) {
		err = fmt.Errorf("%.40q is not a positive number from 1e-30 to 1e30", word)
	}
	return value, err
}

// Check raises err as a fault of the current line, unless it is nil.
func (l *Lines) Check(err error) {
	if err != nil {
		l.Failf("%w", err)
	}
}

// Float parses a word of the current line, and raises a fault if it cannot. So do Positive and Int.
func (l *Lines) Float(word string) float64 {
	value, err := Float(word)
	l.Check(err)
	return value
}

func (l *Lines) Positive(word string) float64 {
	value, err := Positive(word)
	l.Check(err)
	return value
}

func (l *Lines) Int(word string, lo, hi int64) int {
	value, err := Int(word, lo, hi)
	l.Check(err)
	return int(value)
}
