package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/mdsync/mdsync/internal/text/words"
)

// MaxNesting limits the brackets, braces and dots of one TOML line, whose parsing is quadratic in them.
const MaxNesting = 256

// decode fills target from TOML, and refuses keys that it has no place for.
// Errors name the line if there is a file.
func decode(text, file string, target any) error {
	where := func(line int) string {
		if file == "" {
			return ""
		}
		return fmt.Sprintf("%s:%d: ", file, line)
	}
	for number, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		if strings.Count(line, "[")+strings.Count(line, "{")+strings.Count(line, ".") > MaxNesting {
			return fmt.Errorf("%sthe line has more than the limit of %d brackets and dots", where(number+1), MaxNesting)
		}
	}
	meta, err := toml.Decode(text, target)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		// The parser's own line is one too many when it stops at a line's end.
		line := 1 + strings.Count(text[:min(max(syntax.Position.Start, 0), len(text))], "\n")
		return fmt.Errorf("%s%s", where(line), strings.TrimPrefix(syntax.LastKey+": ", ": ")+syntax.Message)
	}
	if err == nil && len(meta.Undecoded()) > 0 {
		err = unknownKey(meta.Undecoded()[0].String(), reflect.TypeOf(target))
	}
	if err != nil {
		return errors.New(strings.TrimPrefix(file+": ", ": ") + strings.TrimPrefix(err.Error(), "toml: "))
	}
	return nil
}

func unknownKey(key string, schema reflect.Type) error {
	known := keysOf(schema, "")
	// The right word in the wrong table is likelier than a distant spelling.
	word := key[strings.LastIndex(key, ".")+1:]
	elsewhere := slices.DeleteFunc(slices.Clone(known), func(k string) bool {
		return !strings.HasSuffix("."+k, "."+word)
	})
	if len(elsewhere) > 0 {
		known = elsewhere
	}
	return fmt.Errorf("unknown key %.80q: did you mean %q?", key, words.Nearest(key, known))
}

func keysOf(t reflect.Type, prefix string) (keys []string) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(t) {
		if name := keyOf(field); name != "" {
			keys = append(append(keys, prefix+name), keysOf(field.Type, prefix+name+".")...)
		}
	}
	return keys
}

func keyOf(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
	return strings.TrimPrefix(name, "-")
}

// Override applies KEY=VALUE assignments to an *Input or *Settings. In an array
// of tables, dump.2.every changes the second dump and dump.every all of them.
func Override(target any, assignments []string) {
	for _, assignment := range assignments {
		key, value, found := strings.Cut(assignment, "=")
		key = strings.TrimSpace(key)
		err := errors.New("expected KEY=VALUE")
		if found {
			err = assign(reflect.ValueOf(target).Elem(), strings.Split(key, "."), strings.TrimSpace(value))
		}
		if errors.Is(err, errNoKey) {
			err = unknownKey(key, reflect.TypeOf(target))
		}
		check(fmt.Sprintf("--set %.80s", assignment), err)
	}
}

var errNoKey = errors.New("no such key")

// assign copies what it passes through, since ranks share the rest.
func assign(target reflect.Value, path []string, value string) error {
	if len(path) == 0 {
		return assignValue(target, value)
	}
	switch target.Kind() {
	case reflect.Pointer:
		own := reflect.New(target.Type().Elem())
		if !target.IsNil() {
			own.Elem().Set(target.Elem())
		}
		target.Set(own)
		return assign(own.Elem(), path, value)
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(target.Type()) {
			if keyOf(field) == path[0] && path[0] != "" {
				return assign(target.FieldByIndex(field.Index), path[1:], value)
			}
		}
	case reflect.Slice:
		return assignTables(target, path, value)
	case reflect.Map:
		if target.IsNil() {
			target.Set(reflect.MakeMap(target.Type()))
		}
		entry := reflect.New(target.Type().Elem()).Elem()
		err := assign(entry, path[1:], value)
		target.SetMapIndex(reflect.ValueOf(path[0]), entry)
		return err
	}
	return errNoKey
}

func assignTables(tables reflect.Value, path []string, value string) error {
	tables.Set(reflect.AppendSlice(reflect.Zero(tables.Type()), tables))
	if number, err := strconv.Atoi(path[0]); err == nil {
		if number < 1 || number > tables.Len() {
			return fmt.Errorf("there are %d of these, counted from 1", tables.Len())
		}
		return assign(tables.Index(number-1), path[1:], value)
	}
	if tables.Len() == 0 {
		tables.Set(reflect.MakeSlice(tables.Type(), 1, 1))
	}
	for k := range tables.Len() {
		if err := assign(tables.Index(k), path, value); err != nil {
			return err
		}
	}
	return nil
}

func assignValue(target reflect.Value, value string) error {
	if target.Kind() == reflect.String && !strings.HasPrefix(value, `"`) && !strings.HasPrefix(value, "'") {
		target.SetString(value) // the shell has usually eaten the quotes
		return nil
	}
	if list, ok := target.Addr().Interface().(*Words); ok && strings.IndexAny(value, `"'[`) != 0 {
		return list.UnmarshalTOML(value)
	}
	holder := reflect.New(reflect.StructOf([]reflect.StructField{
		{Name: "Value", Type: target.Type(), Tag: `toml:"value"`},
	}))
	if target.Kind() == reflect.Struct {
		holder.Elem().Field(0).Set(defaultTable(target.Type()))
	}
	if err := decode("value = "+value, "", holder.Interface()); err != nil {
		return err
	}
	target.Set(holder.Elem().Field(0))
	return nil
}

// defaultTable returns a table as an input without it would have it.
func defaultTable(table reflect.Type) reflect.Value {
	defaults := reflect.ValueOf(defaultInput())
	for _, field := range reflect.VisibleFields(defaults.Type()) {
		if field.Type == table {
			return defaults.FieldByIndex(field.Index)
		}
	}
	return reflect.Zero(table)
}
