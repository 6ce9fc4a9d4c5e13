package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestManualHasTheRegisteredStyles(t *testing.T) {
	for _, page := range pages {
		text, err := os.ReadFile(filepath.Join("../../../docs", page))
		if err != nil {
			t.Fatal(err)
		}
		if !place.Match(text) || filled(string(text)) != string(text) || !strings.Contains(string(text), "` † ") {
			t.Errorf("%s is out of date: run go generate ./internal/style", page)
		}
	}
}
