// Package formula compiles LAMMPS's equal-style and atom-style formulas.
package formula

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

// Limits on one formula, with the variables that it refers to written out.
const (
	MaxDepth  = 100
	MaxTokens = 10_000
)

// Variable is a formula or, unless it is of style equal or atom, a text.
type Variable struct {
	Text    string
	Equal   bool
	PerAtom bool   // it is of style atom
	Format  string // if set, the formula's value is printed in it
}

// Scope is what a formula can refer to, besides keywords.
type Scope struct {
	Variable  func(name string) Variable // raises a fault for an unknown one
	Constants map[string]float64         // such as dt
	Spend     func(tokens int)           // if set, may raise a fault for too many in all
}

// Formula computes a number from keywords: thermo's, and those such as c_msd[4] and count(top).
type Formula struct {
	Root     *Term
	Keywords []string
	Eval     func(value func(keyword string) float64) (float64, error)
}

var token = regexp.MustCompile(`(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|\w+(\[\d+\]){0,2}|\|[|^]|&&|[=!<>]=|\S`)

// compiler turns one formula into a term.
type compiler struct {
	scope    Scope
	tokens   []string
	seen     int
	keywords []string
	// The variable that is being read, and whether it is of style atom.
	variable string
	perAtom  bool
	draws    int
}

// Compile parses a formula. Whoever supplies its keywords checks them.
func (s Scope) Compile(text string) Formula {
	c := &compiler{scope: s}
	root := c.whole(text, 0)
	return Formula{Root: root, Keywords: c.keywords, Eval: func(thermo func(string) float64) (float64, error) {
		if value := root.Eval(thermo); !math.IsNaN(value) && !math.IsInf(value, 0) {
			return value, nil
		}
		return 0, fmt.Errorf("%.60q is not a finite number", text)
	}}
}

func (c *compiler) whole(text string, depth int) *Term {
	outer := c.tokens
	c.tokens = token.FindAllString(textfile.PlainSigns(text), MaxTokens+1)
	c.spend(len(c.tokens))
	result := c.binary(0, depth)
	if len(c.tokens) > 0 {
		fault.Raisef("unexpected %q in a formula", c.tokens[0])
	}
	c.tokens = outer
	return result
}

func (c *compiler) spend(tokens int) {
	c.seen += tokens
	if c.seen > MaxTokens {
		fault.Raisef("the formula has more than the limit of %d terms", MaxTokens)
	}
	if c.scope.Spend != nil {
		c.scope.Spend(tokens)
	}
}

func (c *compiler) next() (word string) {
	if len(c.tokens) == 0 {
		fault.Raisef("a formula ends too soon")
	}
	word, c.tokens = c.tokens[0], c.tokens[1:]
	return word
}

func (c *compiler) binary(above, depth int) *Term {
	result := c.operand(depth)
	for len(c.tokens) > 0 && operators[c.tokens[0]].precedence > above {
		sign := c.next()
		result = binary(result, sign, c.binary(operators[sign].precedence, depth))
	}
	return result
}

func (c *compiler) operand(depth int) *Term {
	if depth > MaxDepth {
		fault.Raisef("the formula refers to itself, or nests deeper than the limit of %d", MaxDepth)
	}
	word := c.next()
	if len(c.tokens) > 0 && c.tokens[0] == "[" {
		fault.Raisef("an index of %.40q that is no plain number is not supported", word)
	}
	call := len(c.tokens) > 0 && c.tokens[0] == "("
	switch {
	case word == "-" || word == "!" || functions[word] != nil && call:
		return unary(word, c.operand(depth+1))
	case word == "(":
		inner := c.binary(0, depth+1)
		if closing := c.next(); closing != ")" {
			fault.Raisef("unexpected %q in a formula", closing)
		}
		return inner
	case call && argumentCounts[word] > 0:
		return c.function(word, depth)
	case call && (slices.Contains(groupFunctions, word) || word == IsFile):
		return c.groupFunction(word)
	case strings.HasPrefix(word, "v_"):
		return c.variableNamed(word[2:], depth)
	case word == "PI":
		return &Term{Constant: math.Pi}
	case word[0] == '.' || word[0] >= '0' && word[0] <= '9':
		return &Term{Constant: fault.Must(textfile.Float(word))}
	}
	if call || !unicode.IsLetter(rune(word[0])) {
		fault.Raisef("%.40q is not supported in a formula", word)
	}
	return c.operandNamed(word)
}

func (c *compiler) operandNamed(word string) *Term {
	if value := c.scope.Constants[word]; value != 0 {
		return constant(value)
	}
	return c.keyword(word)
}

func (c *compiler) variableNamed(name string, depth int) *Term {
	defer func(outer string, perAtom bool) { c.variable, c.perAtom = outer, perAtom }(c.variable, c.perAtom)
	v := c.scope.Variable(name)
	c.variable, c.perAtom = name, v.PerAtom
	term := c.whole(v.Text, depth+1)
	if v.Format == "" {
		return term
	}
	format := fault.Must(textfile.ParseFormat(v.Format))
	return &Term{Operator: Formatted, Args: []*Term{term}, unary: func(value float64) float64 {
		printed, _ := strconv.ParseFloat(strings.TrimSpace(string(format.Append(nil, value))), 64) // or ±Inf
		return printed
	}}
}

// Formatted is the Operator that keeps only the digits that a variable's format prints.
const Formatted = "format"

func (c *compiler) groupFunction(name string) *Term {
	end := slices.Index(c.tokens, ")")
	if end < 0 {
		fault.Raisef("%s( is not closed", name)
	}
	call := name + strings.Join(c.tokens[:end+1], "")
	c.tokens = c.tokens[end+1:]
	if call == "count(all)" {
		return c.keyword("atoms")
	}
	return c.keyword(call)
}

func (c *compiler) keyword(word string) *Term {
	if !slices.Contains(c.keywords, word) {
		c.keywords = append(c.keywords, word)
	}
	return &Term{Keyword: word}
}
