package main

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mdsync/mdsync/internal/text/textfile"
)

// atMostOne is for a command with one optional argument, which what names.
func atMostOne(what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) > 1 {
			return fmt.Errorf("%s takes at most one %s, and was given %d: %.200q",
				command.Name(), what, len(args), args)
		}
		return nil
	}
}

func referenceAndNew(_ *cobra.Command, args []string) error {
	const usage = "check needs two files or folders: the reference (REF), and then the results to check (NEW)"
	switch len(args) {
	case 0:
		return errors.New(usage)
	case 1:
		return fmt.Errorf("%s. NEW is missing", usage)
	case 2:
		return nil
	}
	return fmt.Errorf("%s. It was given %d: %.200q", usage, len(args), args)
}

// count is the value of a flag such as --atoms 1e6.
type count struct{ value *int64 }

func (c count) String() string { return fmt.Sprint(*c.value) }
func (count) Type() string     { return "int" }

func (c count) Set(word string) (err error) {
	*c.value, err = textfile.Count(word, math.MinInt64, math.MaxInt64)
	return err
}

// explainFlag puts a flag's error in words that do not come from Go's parsers.
func explainFlag(command *cobra.Command, err error) error {
	wanted := map[string]string{
		"int": "a whole number", "intSlice": "whole numbers with commas between them", "float64": "a number",
		"bool": "true, false or no value",
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		if flag := invalid.GetFlag(); wanted[flag.Value.Type()] != "" {
			return fmt.Errorf("--%s takes %s, and not %.60q", flag.Name, wanted[flag.Value.Type()], invalid.GetValue())
		}
	}
	if missing, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		_, usage := pflag.UnquoteUsage(missing.GetFlag())
		return fmt.Errorf("--%s needs a value (%s)", missing.GetFlag().Name, strings.TrimSuffix(usage, "."))
	}
	return fmt.Errorf("%w (%s --help lists the flags)", err, command.CommandPath())
}
