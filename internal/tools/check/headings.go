package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/thermo"
)

var keywordsByTitle = func() map[string]string {
	keywords := map[string]string{"Dt": "dt"}
	for keyword, title := range thermo.Titles() {
		keywords[title] = keyword
	}
	return keywords
}()

func keywordOf(title string) string { return cmp.Or(keywordsByTitle[title], title) }

var computed = regexp.MustCompile(`^[vcf]_\w+(\[\d+\])*$`)

func isTitle(word string) bool { return keywordsByTitle[word] != "" || computed.MatchString(word) }

// looksLikeHeadings is for tables that no line announces.
func looksLikeHeadings(words []string) bool {
	if slices.ContainsFunc(words, func(word string) bool { _, numeric := number(word); return numeric }) {
		return false
	}
	return isTitle(words[0]) && slices.Contains(words, "Step") ||
		!slices.ContainsFunc(words, func(word string) bool { return !isTitle(word) })
}

var wideGap = regexp.MustCompile(`\s{2,}|\t`)

// splitHeadings cuts a line into as many titles as a row has values, or returns nil.
// thermo_modify colname can put spaces into a title, and a long one has only one space beside it.
func splitHeadings(line string, columns int) []string {
	words, spaced := strings.Fields(line), wideGap.Split(strings.TrimSpace(line), -1)
	var grouped []string
	for k, word := range words {
		if k > 0 && !isTitle(word) && !isTitle(words[k-1]) {
			grouped[len(grouped)-1] += " " + word
		} else {
			grouped = append(grouped, word)
		}
	}
	for _, titles := range [][]string{words, spaced, grouped} {
		if len(titles) == columns {
			return titles
		}
	}
	return nil
}

// numberedHeadings stands in for titles that cannot be told apart. It keeps the well-known ones at each end.
func numberedHeadings(line string, columns int) []string {
	words, titles := strings.Fields(line), make([]string, columns)
	for k := range titles {
		titles[k] = fmt.Sprint("column", k+1)
	}
	for k := 0; k < columns && isTitle(words[k]); k++ {
		titles[k] = words[k]
	}
	for k := 1; k < columns && isTitle(words[len(words)-k]); k++ {
		titles[columns-k] = words[len(words)-k]
	}
	return titles
}
