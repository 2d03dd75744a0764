package config

import (
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/token"
)

// list reads a list of texts. clean returns an entry's usual spelling, or says what is wrong with it.
func list[L ~[]string](into *L, clean func(string) (string, error)) func(value) {
	return func(v value) {
		*into = nil
		for items := v.items(); len(items) > 0; items = items[1:] {
			item := items[0]
			if _, ok := item.scalar(); !ok {
				item.wrong("plain entries, and put any that holds a bracket or a colon in quotes")
				continue
			}
			var line string
			known := len(v.problems)
			if text(&line)(item); len(v.problems) > known {
				continue
			}
			words := split(line, item)
			if whole, taken := rejoin(items[:min(len(items), maxCommas+1)]); taken > 0 {
				words, items = []string{whole}, items[taken-1:]
			}
			if _, err := clean(line); err != nil && len(words) == 1 {
				words = split(otherCommas.Replace(line), item)
			}
			for _, word := range words {
				if cleaned, err := clean(word); err != nil {
					item.problemf("%s %v", quote(word), err)
				} else if !slices.Contains(*into, cleaned) {
					*into = append(*into, cleaned)
					if word != otherCommas.Replace(word) && item.unquoted() {
						item.warnf("%s is read as one entry; divide entries with a plain comma, or put this one in quotes", quote(word))
					}
				}
			}
		}
	}
}

var (
	// YAML reads the lines of a list with other bullets, or with no space after its dashes, as one text.
	typedList = regexp.MustCompile(`^[` + bullets + `] |^-\S.* -\S`)
	entryMark = regexp.MustCompile(`(?:^| )(?:[` + bullets + `] |-)`)
	// It cuts a text in curly quotes at its commas.
	openQuote = regexp.MustCompile(`^[` + curlyQuotes + `][^` + curlyQuotes + `]*$`)
)

// otherCommas divide a list only where they cannot be part of a name, as they can of a label or a path.
var otherCommas = strings.NewReplacer("，", ",", "、", ",", "\u060c", ",")

// maxCommas bounds the search for a closing quote.
const maxCommas = 8

func (v value) unquoted() bool { return v.node.GetToken().Type == token.StringType }

// rejoin returns the entry in curly quotes that the first of the items begins, and how many it takes up, or 0.
func rejoin(items []value) (entry string, taken int) {
	var parts []string
	for _, item := range items {
		part, ok := item.scalar()
		if !ok || !item.unquoted() || len(parts) == 0 && !openQuote.MatchString(part) {
			break
		}
		parts = append(parts, part)
		if joined := strings.Join(parts, ", "); unquote(joined) != joined {
			return unquote(joined), len(parts)
		}
	}
	return "", 0
}

// split reads an unquoted "a, b" as the list that was meant. Taken as one name it would never match.
func split(line string, v value) []string {
	if !v.unquoted() || strings.Contains(line, "{") {
		return []string{line}
	}
	if typedList.MatchString(line) {
		line = entryMark.ReplaceAllString(line, ",")
	}
	var words []string
	for word := range strings.SplitSeq(line, ",") {
		if word = unquote(word); word != "" {
			words = append(words, word)
		}
	}
	return words
}
